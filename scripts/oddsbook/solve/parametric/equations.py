"""Linear equations whose coefficients are rational functions."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from oddsbook.exact.rational_function import ONE, ZERO, Operand, RationalFunction, as_function, total
from oddsbook.model.parametric import MOST_DEGREE, Steps, Vector
from oddsbook.solve.linear.sparse_lu import SparseLU
from oddsbook.support.errors import OddsbookError


class Equation(NamedTuple):
    """The sum of each unknown times its coefficient is `constant`. An unknown may come more than once."""

    terms: Iterable[tuple[int, RationalFunction]]
    constant: RationalFunction


def within_degree(function: RationalFunction) -> RationalFunction:
    if function.degree > MOST_DEGREE:
        raise OddsbookError(f"the formula's degree passes the limit of {MOST_DEGREE}. Make the game smaller.")
    return function


class _Entry(RationalFunction):
    """An entry of the elimination, which so stops at the limit, and not hours later."""

    __slots__ = ()

    @classmethod
    def of(cls, function: RationalFunction) -> "_Entry":
        return cls(within_degree(function).top, function.bottom)

    def __add__(self, other: Operand) -> "_Entry":
        return self.of(super().__add__(other))

    def __mul__(self, other: Operand) -> "_Entry":
        product = super().__mul__(other)
        return _Entry(product.top, product.bottom)

    def __neg__(self) -> "_Entry":
        return _Entry(-self.top, self.bottom)


def solve_equations(equations: Sequence[Equation], unknowns: int) -> Vector:
    """An unknown that the equations leave free is 0. A contradictory equation is passed over."""
    size = max(unknowns, len(equations))
    # The elimination only adds, multiplies and divides, so it takes functions as it takes rationals.
    columns: list[dict[int, Any]] = [{} for _ in range(size)]
    for row, equation in enumerate(equations):
        for unknown, coefficient in equation.terms:
            if entry := columns[unknown].pop(row, ZERO) + coefficient:
                columns[unknown][row] = _Entry.of(entry)
    constants: list[Any] = [equation.constant for equation in equations] + [ZERO] * (size - len(equations))
    solution = map(as_function, SparseLU(columns).solve(constants)[:unknowns])
    return [within_degree(RationalFunction(entry.top, entry.bottom)) for entry in solution]


def expected_totals(steps: Steps) -> Vector:
    """Solves v(s) = the sum of chance * (reward + v(target)), for a chain that ends."""
    equations = [
        Equation(
            [(state, ONE), *((target, -chance) for chance, target, _ in outcomes)],
            total(chance * reward for chance, _, reward in outcomes),
        )
        for state, outcomes in enumerate(steps)
    ]
    return solve_equations(equations, len(steps))
