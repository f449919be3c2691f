"""Rebuilds a Gambit game with its stored play. It proves nothing."""

from oddsbook.check.best_reply import stored_behaviour
from oddsbook.check.equilibrium import read_equilibrium
from oddsbook.check.unfolding import unfold_plainly
from oddsbook.families.gambit.loading import game_file, hidden_game
from oddsbook.families.gambit.spec import GambitSpec
from oddsbook.frontends.gambit.game_file import GameFile
from oddsbook.model.behaviour import played
from oddsbook.model.solution import Solution
from oddsbook.model.solved_game import SolvedGame


def solved_game(spec: GambitSpec, solution: Solution) -> SolvedGame:
    return restore(spec, game_file(spec), solution)


def restore(spec: GambitSpec, file: GameFile, solution: Solution) -> SolvedGame:
    if not file.sights:
        return read_equilibrium(file.graph, solution.certificate).solved(file.graph)
    tree = unfold_plainly(hidden_game(spec, file))
    return played(tree, stored_behaviour(tree, solution.certificate))
