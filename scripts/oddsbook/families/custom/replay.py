"""Rebuilds a custom game with its stored play, by the checker's walk. It proves nothing."""

from oddsbook.families.custom.bounded import check as bounded
from oddsbook.families.custom.kinds import prover_of
from oddsbook.families.custom.long_run import check as long_run
from oddsbook.families.custom.solo.first_edition import upgraded
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.game import Rules
from oddsbook.model.solution import Solution
from oddsbook.model.solved_game import SolvedGame


def restore(spec: CustomSpec, rules: Rules, solution: Solution) -> SolvedGame:
    if spec.kind == "long_run":
        return long_run.restore(rules, solution.certificate)
    if spec.kind == "bounded":
        return bounded.restore(spec, rules, solution.certificate)
    certificate = upgraded(rules, solution.certificate) if solution.edition == 1 else solution.certificate
    return prover_of(spec).restore(rules, certificate)


def solved_game(spec: CustomSpec, solution: Solution) -> SolvedGame:
    """For a caller that asks the rules nothing more."""
    with spec.running() as rules:
        return restore(spec, rules, solution)
