"""Plays the stored strategies on the rules. In an endless game, play stops where the explored states do."""

from functools import partial

from oddsbook.exact.addresses import name_in
from oddsbook.exact.values import central
from oddsbook.families.custom.bounded.check import restore
from oddsbook.families.custom.bounded.findings import explored_questions
from oddsbook.families.custom.bounded.spread import Extremes
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.model.solution import Solution
from oddsbook.simulate import long_games
from oddsbook.simulate.chains import Board, board_of, play_for_value
from oddsbook.simulate.play import Experiment
from oddsbook.simulate.questions import MOST_GAMES, question_play
from oddsbook.simulate.stream import Array
from oddsbook.simulate.tally import Tallies


def _play(board: Board, solution: Solution, stream: Array, games: int) -> Tallies:
    tallies = play_for_value(board, stream, games)
    return {name: tally for name, tally in tallies.items() if name in solution.bounds}


def experiments(spec: CustomSpec, solution: Solution) -> list[Experiment]:
    extremes = Extremes.read(solution.certificate)
    if (most_games := long_games.most_games(extremes.longest_wait, extremes.mean_length)) == 0:
        return []
    with spec.running() as rules:
        chain = restore(spec, rules, solution.certificate).chain
        asked = explored_questions(spec, rules, chain, solution.certificate["explored"]) if spec.ask else {}
    board = board_of(chain, extremes.mean_length)
    planned = [Experiment(partial(_play, board, solution), most_games)]
    for name, question in asked.items():
        bounds = solution.numbers[name]
        near = {key: central(b) for key, b in bounds.items()} if isinstance(bounds, dict) else central(bounds)
        cap = (
            most_games if name == name_in(asked, spec.headline) else min(most_games or MOST_GAMES, MOST_GAMES)
        )
        planned.append(Experiment(question_play(board, name, question, near), cap))
    return planned
