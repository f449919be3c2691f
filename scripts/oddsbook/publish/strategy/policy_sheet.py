"""The whole policy as a table: a row for each move of each state, with a column for each feature."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from oddsbook.exact.decimals import plain_decimal
from oddsbook.exact.rational import to_fraction, to_text
from oddsbook.frontends.rules.labels import label
from oddsbook.model.choices import Column, feature_columns
from oddsbook.model.features import Features
from oddsbook.model.flows import Indices
from oddsbook.model.strategy import worth
from oddsbook.publish.strategy.playbook import Playbook
from oddsbook.support.arithmetic import even_sample
from oddsbook.support.files import Content
from oddsbook.support.sheets import csv_bytes

MOST_MOVES = 500_000
MOST_EXACT_DIGITS = 30_000_000
MOST_STATES_IN_ONE_PIECE = 200_000
_COLUMNS = ("number", "state", "reached", "move", "best", "exact", "decimal", "played")
_ROWS_AT_A_TIME = 20_000


@dataclass(frozen=True)
class SheetSize:
    """Past the limits, the file has only the move played in each state, or no fractions."""

    has_every_move: bool
    has_fractions: bool


def sheet_size(book: Playbook) -> SheetSize:
    solved, moves = book.choices.solved, len(book.graph.lotteries)
    sample = even_sample(range(len(book.graph)), 200)
    digits = sum(len(to_text(solved.values[state])) for state in sample) / len(sample)
    rows = moves if moves <= MOST_MOVES else len(book.graph)
    return SheetSize(moves <= MOST_MOVES, solved.is_exact and rows * digits <= MOST_EXACT_DIGITS)


def policy_rows(book: Playbook, size: SheetSize) -> tuple[list[str], Iterator[list[object]]]:
    """The header and the rows. `best` is false of a move with which the game cannot end."""
    choices, graph = book.choices, book.graph
    states = np.flatnonzero(~choices.flows.is_over)
    columns, rows = choices.columns, np.full(len(graph), -1)
    rows[choices.states] = np.arange(len(choices))
    if not book.has_own_features and len(choices) < len(states):
        described: Iterator[Features] = (book.namer.features(graph.states[state]) for state in states)
        columns, rows[states] = feature_columns(described), np.arange(len(states))
    columns = [column for column in columns if column.name != "state" or book.has_own_features]
    names = [f"feature {column.name}" if column.name in _COLUMNS else column.name for column in columns]
    return [*_COLUMNS, *names], _rows(book, size, states, columns, rows)


def _rows(
    book: Playbook, size: SheetSize, states: Indices, columns: list[Column], rows: Indices
) -> Iterator[list[object]]:
    choices, graph, values = book.choices, book.graph, book.choices.solved.values
    is_reached = book.state_visits > 0
    for state in map(int, states):
        row, played, first = rows[state], int(choices.policy[state]), graph.first_move[state]
        features = [c.levels[c.codes[row]] if row >= 0 and c.codes[row] >= 0 else None for c in columns]
        names, head = graph.menus[state].names, [state, label(graph.states[state]), bool(is_reached[state])]
        for move in range(len(names)) if size.has_every_move else [played]:
            exact = values[state] if move == played else worth(graph.move(state, move), values)
            numbers = to_text(exact) if size.has_fractions else None, plain_decimal(to_fraction(exact))
            is_best = bool(choices.is_best[first + move])
            yield [*head, label(names[move]), is_best, *numbers, move == played, *features]


def policy_csv(book: Playbook) -> Content:
    """That of a large game comes in pieces, so that it is never in memory as a whole."""
    pieces = _pieces(*policy_rows(book, sheet_size(book)))
    return pieces if len(book.graph) > MOST_STATES_IN_ONE_PIECE else b"".join(pieces)


def _pieces(header: list[str], rows: Iterator[list[object]]) -> Iterator[bytes]:
    yield (heading := csv_bytes(header, []))
    while batch := list(islice(rows, _ROWS_AT_A_TIME)):
        yield csv_bytes(header, batch)[len(heading) :]
