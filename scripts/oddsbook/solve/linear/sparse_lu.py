"""Gaussian elimination of a sparse rational matrix."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mat

ZERO = fmpq(0)
SparseVector = dict[int, fmpq]


class _Step(NamedTuple):
    row: int
    column: int
    pivot: fmpq
    rest_of_row: SparseVector
    multiples: list[tuple[int, fmpq]]


class SparseLU:
    """Factors a square matrix, given by columns, in an order that keeps it sparse.

    With `most_fill`, elimination stops at the first pivot that would update more entries than
    that, and FLINT's dense p-adic solver takes the rest. Only `solve` supports this.
    A singular matrix leaves `unused_rows` and `unused_columns`.
    """

    def __init__(self, columns: Sequence[SparseVector], most_fill: int | None = None) -> None:
        self._size = len(columns)
        self._rows: list[SparseVector] = [{} for _ in columns]
        for column, entries in enumerate(columns):
            for row, entry in entries.items():
                self._rows[row][column] = entry
        self._steps: list[_Step] = []
        self._eliminate([set(entries) for entries in columns], most_fill)
        everything = set(range(self._size))
        self.unused_rows = sorted(everything.difference(step.row for step in self._steps))
        self.unused_columns = sorted(everything.difference(step.column for step in self._steps))
        self._has_dense_rest = most_fill is not None and bool(self.unused_rows)

    def _eliminate(self, rows_of: list[set[int]], most_fill: int | None) -> None:
        rows = self._rows
        single_rows = [row for row, entries in enumerate(rows) if len(entries) == 1]
        by_count = [(len(members), column) for column, members in enumerate(rows_of)]
        heapq.heapify(by_count)
        while by_count:
            if single_rows:
                row = single_rows.pop()
                if len(rows[row]) != 1:
                    continue
                (column,) = rows[row]
            else:
                count, column = heapq.heappop(by_count)
                if not count or count != len(rows_of[column]):
                    continue
                row = min(rows_of[column], key=lambda candidate: (len(rows[candidate]), candidate))
                if most_fill is not None and (count - 1) * (len(rows[row]) - 1) > most_fill:
                    return
            rest, rows[row] = rows[row], {}
            pivot = rest.pop(column)
            others, rows_of[column] = rows_of[column] - {row}, set()
            multiples = []
            for other in others:
                target = rows[other]
                multiple = target.pop(column) / pivot
                multiples.append((other, multiple))
                for later, entry in rest.items():
                    if updated := target.get(later, ZERO) - multiple * entry:
                        target[later] = updated
                        rows_of[later].add(other)
                    else:
                        del target[later]
                        rows_of[later].discard(other)
                if len(target) == 1:
                    single_rows.append(other)
            for later in rest:
                rows_of[later].discard(row)
                heapq.heappush(by_count, (len(rows_of[later]), later))
            self._steps.append(_Step(row, column, pivot, rest, multiples))

    def solve(self, right_side: Sequence[fmpq]) -> list[fmpq]:
        """The x with A x = right_side."""
        side = list(right_side)
        for row, _, _, _, multiples in self._steps:
            if multiples and (known := side[row]):
                for other, multiple in multiples:
                    side[other] -= multiple * known
        solution = [ZERO] * self._size
        if self._has_dense_rest:
            self._solve_dense_rest(side, solution)
        for row, column, pivot, rest, _ in reversed(self._steps):
            total = side[row]
            for later, entry in rest.items():
                if known := solution[later]:
                    total -= entry * known
            if total:
                solution[column] = total / pivot
        return solution

    def _solve_dense_rest(self, side: list[fmpq], solution: list[fmpq]) -> None:
        size = len(self.unused_rows)
        position = {column: index for index, column in enumerate(self.unused_columns)}
        matrix = fmpq_mat(size, size)
        for index, row in enumerate(self.unused_rows):
            for column, entry in self._rows[row].items():
                matrix[index, position[column]] = entry
        found = matrix.solve(fmpq_mat(size, 1, [side[row] for row in self.unused_rows]))
        for column, index in position.items():
            solution[column] = found[index, 0]

    def solve_transposed(self, right_side: Sequence[fmpq]) -> list[fmpq]:
        """The y with y A = right_side."""
        side = list(right_side)
        solution = [ZERO] * self._size
        for row, column, pivot, rest, _ in self._steps:
            if side[column]:
                solution[row] = known = side[column] / pivot
                for later, entry in rest.items():
                    side[later] -= entry * known
        for row, _, _, _, multiples in reversed(self._steps):
            for other, multiple in multiples:
                if known := solution[other]:
                    solution[row] -= multiple * known
        return solution
