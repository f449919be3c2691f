"""Estimates the answer to a question by playing, and counting only the games that meet its condition."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from oddsbook.exact.rational import to_fraction
from oddsbook.model.questions import Asked, Chance, Table, Total
from oddsbook.simulate.chains import Board, Games, counted
from oddsbook.simulate.stream import U64, Array, cut_points
from oddsbook.simulate.tally import Tallies, Tally, add_into

Play = Callable[[Array, int], Tallies]

MOST_GAMES = 2_000_000
MOST_KEYS = 200
LONG_RUN_MOVES = 100
_EVENT, _CONDITION = 1, 2


def _key_numbers(table: Table, size: int) -> Array:
    numbers = np.zeros(size, np.int64)
    for number, states in enumerate(table.states.values()):
        numbers[states] = number
    return numbers


def _table_tallies(name: str, table: Table, exact: Mapping[str, Fraction], key_numbers: Array) -> Tallies:
    """For the likeliest keys."""
    times = dict(zip(table.states, np.bincount(key_numbers, minlength=len(table.states)), strict=True))
    likeliest = set(sorted(exact, key=exact.__getitem__, reverse=True)[:MOST_KEYS])
    return {
        f"{name}.{key}": Tally.of_event(times[key], len(key_numbers)) for key in exact if key in likeliest
    }


def question_play(board: Board, name: str, asked: Asked, exact: Fraction | Mapping[str, Fraction]) -> Play:
    marks = np.zeros(len(board.marks), np.uint8)
    marks[list(asked.given.states) if asked.given else slice(None)] = _CONDITION
    if isinstance(asked, Chance):
        marks[list(asked.event.states)] |= _EVENT
    board = replace(board, marks=marks)
    if isinstance(asked, Total):
        board = board.paying_on_arrival([asked.amounts.get(state, 0) for state in range(len(marks))])

    def tallies_of(games: Games) -> Tallies:
        count = len(games.lengths)
        if isinstance(asked, Chance):
            return {name: Tally.of_event(int(np.count_nonzero(games.marks & _EVENT)), count)}
        if isinstance(asked, Total):
            first = to_fraction(asked.amounts.get(0, 0))
            results = [(total * board.unit + first, times) for total, times in counted(games.totals)]
            return {name: Tally.of_results(results, count)}
        assert isinstance(exact, Mapping)
        return _table_tallies(name, asked, exact, _key_numbers(asked, len(marks))[games.last_states])

    def play(stream: Array, games: int) -> Tallies:
        tallies: Tallies = {}
        for batch in board.batches(stream, games):
            if (kept := (batch.marks & _CONDITION) > 0).any():
                add_into(tallies, tallies_of(Games(*(column[kept] for column in batch))))
        return tallies

    return play


def long_run_play(
    board: Board, shares: Sequence[Fraction], tables: Mapping[str, tuple[Table, Mapping[str, Fraction]]]
) -> Play:
    """Start each game in a state drawn by the stored shares, and see where it is after many moves.

    If the shares are right they stay as they are, and the games are independent, as one long game is not.
    """
    cuts = np.array(cut_points(shares), U64)

    def play(stream: Array, games: int) -> Tallies:
        draws = np.random.default_rng(stream).integers(2**63, size=games, dtype=U64)
        ends = board.play(stream, np.searchsorted(cuts, draws, side="right"), LONG_RUN_MOVES).last_states
        tallies: Tallies = {}
        for name, (table, exact) in tables.items():
            tallies |= _table_tallies(name, table, exact, _key_numbers(table, len(shares))[ends])
        return tallies

    return play
