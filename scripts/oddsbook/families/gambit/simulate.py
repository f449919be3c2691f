"""Plays the stored strategies on the file's game."""

from functools import partial

from oddsbook.families.gambit.replay import solved_game
from oddsbook.families.gambit.spec import GambitSpec
from oddsbook.model.solution import Solution
from oddsbook.simulate.chains import board_of, play_for_value
from oddsbook.simulate.play import Experiment
from oddsbook.simulate.players import player_experiments


def experiments(spec: GambitSpec, solution: Solution) -> list[Experiment]:
    chain, length = solved_game(spec, solution).chain, solution.quantities["expected_moves"]
    return [Experiment(partial(play_for_value, board_of(chain, length))), *player_experiments(chain, length)]
