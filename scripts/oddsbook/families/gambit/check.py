"""Checks a Gambit game's certificate against its file, with no code of the solver."""

from oddsbook.check.audit import Audit
from oddsbook.check.best_reply import prove_tree
from oddsbook.check.equilibrium import prove_equilibrium
from oddsbook.check.player_spread import player_spread
from oddsbook.check.summary import check_summary, play_spread
from oddsbook.check.unfolding import unfold_plainly
from oddsbook.exact.addresses import name_in
from oddsbook.exact.values import Spread
from oddsbook.families.gambit.loading import game_file, hidden_game
from oddsbook.families.gambit.spec import GambitSpec
from oddsbook.model.solution import Solution
from oddsbook.model.solved_game import SolvedGame


def _proved(spec: GambitSpec, solution: Solution, audit: Audit) -> SolvedGame | None:
    file = game_file(spec)
    if file.sights:
        return prove_tree(unfold_plainly(hidden_game(spec, file)), solution.certificate, audit)
    return prove_equilibrium(file.graph, solution.certificate, audit)


def check_answer(spec: GambitSpec, solution: Solution, audit: Audit) -> None:
    _proved(spec, solution, audit)


def check(spec: GambitSpec, solution: Solution, audit: Audit) -> None:
    if game := _proved(spec, solution, audit):
        check_summary(game, solution.certificate, audit)


def spread(spec: GambitSpec, solution: Solution, address: str) -> Spread:
    if name_in(["player_values"], address):
        return player_spread(solution, address)
    return play_spread(solution, address)
