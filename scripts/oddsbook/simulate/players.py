"""Simulates each player's total."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from oddsbook.model.strategy import Chain
from oddsbook.simulate.chains import Board, board_of, play_for_value
from oddsbook.simulate.play import Experiment
from oddsbook.simulate.stream import Array
from oddsbook.simulate.tally import Tallies

_MOST_GAMES = 10**6


def _play(board: Board, name: str, stream: Array, games: int) -> Tallies:
    return {f"player_values.{name}": play_for_value(board, stream, games)["value"]}


def player_experiments(
    chain: Chain, mean_length: Fraction, most_games: int | None = None
) -> list[Experiment]:
    """None in a game of one player."""
    experiments = []
    for player, name in enumerate(chain.graph.players):
        board = board_of(replace(chain, graph=chain.graph.paying(player)), mean_length)
        experiments.append(
            Experiment(partial(_play, board, name), min(most_games or _MOST_GAMES, _MOST_GAMES))
        )
    return experiments
