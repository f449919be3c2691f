"""A linear program with rational coefficients."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum

from flint import fmpq

from oddsbook.solve.linear.sparse_lu import ZERO, SparseVector

ONE = fmpq(1)


class Sign(Enum):
    FREE = "free"
    NON_NEGATIVE = "non-negative"
    ZERO = "zero"


@dataclass
class Program:
    """The constraints A x = right_side. Each row has a slack variable, held at zero in an equation."""

    columns: list[SparseVector] = field(default_factory=list)
    signs: list[Sign] = field(default_factory=list)
    right_side: list[fmpq] = field(default_factory=list)
    slacks: list[int] = field(default_factory=list)

    def variable(self, sign: Sign = Sign.NON_NEGATIVE) -> int:
        self.columns.append({})
        self.signs.append(sign)
        return len(self.columns) - 1

    def equation(self, terms: Iterable[tuple[int, fmpq]], total: fmpq = ZERO) -> int:
        return self._row(terms, total, Sign.ZERO)

    def at_most(self, terms: Iterable[tuple[int, fmpq]], total: fmpq = ZERO) -> int:
        return self._row(terms, total, Sign.NON_NEGATIVE)

    def _row(self, terms: Iterable[tuple[int, fmpq]], total: fmpq, slack_sign: Sign) -> int:
        row = len(self.right_side)
        self.right_side.append(total)
        self.slacks.append(self.variable(slack_sign))
        self.columns[-1][row] = ONE
        for variable, coefficient in terms:
            column = self.columns[variable]
            if row in column:
                coefficient += column.pop(row)
            if coefficient:
                column[row] = coefficient
        return row
