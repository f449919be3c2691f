"""Which moves are best all over a group of states."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oddsbook.frontends.rules.labels import move_key
from oddsbook.model.choices import Choices, Column
from oddsbook.model.flows import Indices

# What a cell holds, if it is not the number of a move's name.
EMPTY, ANY, DEPENDS = -1, -2, -3


@dataclass(frozen=True)
class BestMoves:
    """Every best move of every choice, as a row and the number of a name."""

    choices: Choices

    @cached_property
    def names(self) -> list[str]:
        return sorted({name for offer in self.choices.offers for name in offer}, key=move_key)

    def name_numbers(self, rows: Indices, moves: Indices) -> Indices:
        numbers = {name: number for number, name in enumerate(self.names)}
        offers = self.choices.offers
        flat = np.array([numbers[name] for offer in offers for name in offer], np.int32)
        firsts = np.cumsum([0, *map(len, offers)], dtype=np.int32)
        found: Indices = flat[firsts[self.choices.offer_of[rows]] + moves]
        return found

    @cached_property
    def pairs(self) -> tuple[Indices, Indices]:
        choices = self.choices
        moves = np.flatnonzero(choices.is_best).astype(np.int32)
        rows = np.maximum(np.searchsorted(choices.first_moves, moves, "right") - 1, 0).astype(np.int32)
        is_choice = choices.flows.owners()[moves] == choices.states[rows]
        rows, moves = rows[is_choice], moves[is_choice]
        return rows, self.name_numbers(rows, moves - choices.first_moves[rows])

    def common(self, cell_of: Indices) -> tuple[Indices, Indices]:
        """Each cell with each move that is best in all its rows. A row in the cell -1 is left out."""
        rows, names = self.pairs
        kept = cell_of[rows] >= 0
        keys = cell_of[rows[kept]].astype(np.int64) * len(self.names) + names[kept]
        keys, counts = np.unique(keys, return_counts=True)
        cells, names = np.divmod(keys, len(self.names))
        is_common = counts >= np.bincount(cell_of[cell_of >= 0])[cells]
        return cells[is_common], names[is_common]

    def cells(self, cell_of: Indices, count: int) -> Indices:
        """A move that is best all over each cell: the one that is played, if that is."""
        choices, rows = self.choices, np.flatnonzero(cell_of >= 0).astype(np.int32)
        held, played = np.full(count, EMPTY), np.full(count, EMPTY)
        held[cell_of[rows]] = DEPENDS
        played[cell_of[rows]] = self.name_numbers(rows, choices.played[rows])
        cells, names = self.common(cell_of)
        held[cells] = names
        held[cells[played[cells] == names]] = names[played[cells] == names]
        matters = ~choices.over_moves(np.logical_and, choices.is_best)[rows]
        held[np.setdiff1d(cell_of[rows], cell_of[rows[matters]])] = ANY
        return held

    def unexplained(self, columns: Sequence[Column], rows: Indices) -> float:
        """The share of the rows whose best move these features leave open."""
        keys, cell_of = np.zeros(len(rows), np.int64), np.full(len(self.choices), -1)
        for column in columns:
            keys = keys * len(column.levels) + column.codes[rows]
        has_all = np.all([column.codes[rows] >= 0 for column in columns], axis=0)
        cell_of[rows[has_all]] = np.unique(keys[has_all], return_inverse=True)[1]
        return 1 - float(np.isin(cell_of[rows], self.common(cell_of)[0]).mean())
