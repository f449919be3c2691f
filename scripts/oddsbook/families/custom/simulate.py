"""Plays the stored strategy on the user's rules. The rules give every chance, next state and reward."""

from fractions import Fraction
from functools import partial

from oddsbook.exact.addresses import name_in
from oddsbook.exact.rational import to_fraction
from oddsbook.families.custom.asking import questions_of
from oddsbook.families.custom.bounded import simulate as bounded
from oddsbook.families.custom.certificate import most_simulated_games
from oddsbook.families.custom.replay import restore
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.model.questions import Table
from oddsbook.model.solution import Solution
from oddsbook.simulate.blocks import OwnGames
from oddsbook.simulate.chains import board_of, play_for_value
from oddsbook.simulate.experiments import own_simulation
from oddsbook.simulate.play import Experiment
from oddsbook.simulate.players import player_experiments
from oddsbook.simulate.questions import LONG_RUN_MOVES, MOST_GAMES, long_run_play, question_play


def _on_the_rules(spec: CustomSpec, solution: Solution) -> list[Experiment]:
    if spec.kind == "long_run":
        return [_long_run(spec, solution)]
    if spec.kind == "bounded":
        return bounded.experiments(spec, solution)
    if (most_games := most_simulated_games(solution)) == 0:
        return []
    with spec.running() as rules:
        chain = restore(spec, rules, solution).chain
        board = board_of(chain, solution.quantities["expected_moves"])
        asked = questions_of(spec, rules, chain)
    planned = [Experiment(partial(play_for_value, board), most_games)]
    for name, question in asked.items():
        is_headline = name == name_in(asked, spec.headline)
        cap = most_games if is_headline else min(most_games or MOST_GAMES, MOST_GAMES)
        planned.append(Experiment(question_play(board, name, question, solution.quantities[name]), cap))
    return planned + player_experiments(chain, board.mean_length, most_games)


def _long_run(spec: CustomSpec, solution: Solution) -> Experiment:
    with spec.running() as rules:
        chain = restore(spec, rules, solution).chain
        asked = questions_of(spec, rules, chain)
    tables = {
        name: (table, solution.quantities[name]) for name, table in asked.items() if isinstance(table, Table)
    }
    shares = list(map(to_fraction, solution.certificate["shares"]))
    return Experiment(long_run_play(board_of(chain, Fraction(LONG_RUN_MOVES)), shares, tables), MOST_GAMES)


def experiments(spec: CustomSpec, solution: Solution) -> list[Experiment | OwnGames]:
    own = [own_simulation(spec.rules_file, spec.play)] if spec.play else []
    return [*_on_the_rules(spec, solution), *own]
