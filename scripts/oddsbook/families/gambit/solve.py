"""Solves a Gambit game with the solver for its kind."""

from oddsbook.families.gambit.loading import game_file, hidden_game
from oddsbook.families.gambit.spec import GambitSpec
from oddsbook.model.solution import Solution
from oddsbook.solve.best_play import BestPlay
from oddsbook.solve.graphs.player_refusals import Refusal
from oddsbook.solve.graphs.players import solve_open
from oddsbook.solve.graphs.summary import summarise
from oddsbook.solve.trees.hidden_play import solve_hidden
from oddsbook.support.errors import OddsbookError


def _best_play(spec: GambitSpec) -> BestPlay:
    file = game_file(spec)
    try:
        return solve_hidden(hidden_game(spec, file)) if file.sights else solve_open(file.graph)
    except Refusal as refusal:
        raise OddsbookError(f"{spec.file}: {refusal}") from None


def answer(spec: GambitSpec) -> Solution:
    best = _best_play(spec)
    return Solution(best.quantities, best.certificate)


def solve(spec: GambitSpec) -> Solution:
    best = _best_play(spec)
    quantities, certificate = summarise(best.game)
    quantities = best.quantities | quantities
    return Solution({name: quantities[name] for name in spec.glossary}, best.certificate | certificate)
