"""Checks a custom game's certificate against the rules, with no code of the solver."""

from oddsbook.check.audit import Audit
from oddsbook.check.player_rules import check_player_rules
from oddsbook.check.player_spread import player_spread
from oddsbook.check.questions import check_questions, question_spread
from oddsbook.check.short_rule import check_short_rule
from oddsbook.check.summary import check_summary, play_spread
from oddsbook.exact.addresses import name_in
from oddsbook.exact.values import Spread
from oddsbook.families.custom.asking import questions_of
from oddsbook.families.custom.bounded import check as bounded
from oddsbook.families.custom.bounded.spread import bounded_spread
from oddsbook.families.custom.kinds import prover_of
from oddsbook.families.custom.long_run import check as long_run
from oddsbook.families.custom.solo import check as solo
from oddsbook.families.custom.solo.first_edition import upgraded
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.answers import describer
from oddsbook.model.solution import Solution


def check_answer(spec: CustomSpec, solution: Solution, audit: Audit) -> None:
    if spec.headline.lower() != "value":
        check(spec, solution, audit)
        return
    with spec.running() as rules:
        if spec.kind == "solo":
            solo.prove_value_alone(rules, solution.certificate, audit)
        elif spec.kind == "bounded":
            bounded.check(spec, rules, solution, audit, value_only=True)
        else:
            prover_of(spec).prove(rules, solution.certificate, audit)


def check(spec: CustomSpec, solution: Solution, audit: Audit) -> None:
    with spec.running() as rules:
        if spec.kind == "long_run":
            long_run.check(spec, rules, solution, audit)
            return
        if spec.kind == "bounded":
            bounded.check(spec, rules, solution, audit)
            return
        certificate = upgraded(rules, solution.certificate) if solution.edition == 1 else solution.certificate
        if game := prover_of(spec).prove(rules, certificate, audit):
            check_summary(game, certificate, audit)
            check_questions(game.chain, questions_of(spec, rules, game.chain), certificate, audit)
            if spec.kind == "players":
                check_player_rules(game, describer(rules, spec.features), certificate, audit)
            if spec.kind == "solo":
                check_short_rule(game, describer(rules, spec.features), certificate, audit)


def spread(spec: CustomSpec, solution: Solution, address: str) -> Spread:
    if spec.kind == "bounded":
        return bounded_spread(solution, address)
    if name := name_in(spec.questions, address):
        return question_spread(solution, name, address)
    if name_in(["player_values"], address):
        return player_spread(solution, address)
    return play_spread(solution, address)
