"""A zero-sum game in normal form: a saddle point, a small dense tableau, or a linear program."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from flint import fmpq

from oddsbook.solve.linear.simplex import ONE, Program, Sign, Simplex, origin_and_unit
from oddsbook.solve.linear.sparse_lu import ZERO, SparseVector

Matrix: TypeAlias = Sequence[Sequence[fmpq]]

# Up to about here, a whole tableau takes less time than starting HiGHS.
_MOST_TABLEAU_ENTRIES = 100


class MatrixSolution(NamedTuple):
    """A mix maps a row or a column to its chance, above 0."""

    value: fmpq
    row_mix: SparseVector
    column_mix: SparseVector


def solve_matrix(payoffs: Matrix) -> MatrixSolution:
    """The row player maximises. Where pure choices are optimal, they are the first such."""
    floors = [min(row) for row in payoffs]
    ceilings = [max(column) for column in zip(*payoffs, strict=True)]
    floor = max(floors)
    if floor == min(ceilings):
        return MatrixSolution(floor, {floors.index(floor): ONE}, {ceilings.index(floor): ONE})
    if len(floors) * len(ceilings) <= _MOST_TABLEAU_ENTRIES:
        return solve_by_tableau(payoffs)
    return solve_by_program(payoffs)


def solve_by_tableau(payoffs: Matrix) -> MatrixSolution:
    """With every payoff raised above 0, the most that sum(y) can be under A y <= 1 is 1 / value."""
    height, width = len(payoffs), len(payoffs[0])
    lift = ONE - min(map(min, payoffs))
    tableau = [[*(payoff + lift for payoff in row), ONE] for row in payoffs]
    tableau.append([*[-ONE] * width, ZERO])
    # Column j's variable has the number j, and row i's slack the number width + i.
    basic, idle = list(range(width, width + height)), list(range(width))
    while improving := [(idle[j], j) for j in range(width) if tableau[height][j] < ZERO]:
        _, column = min(improving)  # Bland's rule, which cannot cycle.
        _, _, row = min(
            (tableau[i][width] / tableau[i][column], basic[i], i)
            for i in range(height)
            if tableau[i][column] > ZERO
        )
        _exchange(tableau, row, column)
        basic[row], idle[column] = idle[column], basic[row]
    *duals, total = tableau[height]
    rows = {v - width: dual / total for v, dual in zip(idle, duals, strict=True) if v >= width and dual}
    columns = {j: tableau[i][width] / total for i, j in enumerate(basic) if j < width and tableau[i][width]}
    return MatrixSolution(ONE / total - lift, dict(sorted(rows.items())), dict(sorted(columns.items())))


def _exchange(tableau: list[list[fmpq]], row: int, column: int) -> None:
    inverse = ONE / tableau[row][column]
    pivot_row = [entry * inverse for entry in tableau[row]]
    for i, entries in enumerate(tableau):
        if i != row and (factor := entries[column]):
            tableau[i] = [entry - factor * share for entry, share in zip(entries, pivot_row, strict=True)]
            tableau[i][column] = -factor * inverse
    pivot_row[column] = inverse
    tableau[row] = pivot_row


def solve_by_program(payoffs: Matrix) -> MatrixSolution:
    origin, unit = origin_and_unit(payoff for row in payoffs for payoff in row)
    program = Program()
    rows = [program.variable() for _ in payoffs]
    value = program.variable(Sign.FREE)
    replies = [
        program.at_most([(value, ONE), *((row, (origin - column[row]) / unit) for row in rows)])
        for column in zip(*payoffs, strict=True)
    ]
    program.equation([(row, ONE) for row in rows], ONE)
    simplex = Simplex(program)
    best = simplex.maximise({value: ONE})
    values = simplex.values
    return MatrixSolution(
        origin + best * unit,
        {row: values[row] for row in rows if row in values},
        {column: simplex.duals[reply] for column, reply in enumerate(replies) if simplex.duals[reply]},
    )
