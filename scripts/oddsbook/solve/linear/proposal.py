"""Asks HiGHS, in floating point, for a basis to start the exact simplex from."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import highspy
import numpy as np
from flint import fmpq

from oddsbook.exact.rational import to_float
from oddsbook.solve.linear.program import ONE, Program, Sign
from oddsbook.solve.linear.sparse_lu import ZERO, SparseVector
from oddsbook.support.progress import watching

_INTERIOR_POINT_FROM_ROWS = 3000
# HiGHS refuses huge coefficients, and the basis of a rough program is still a better start than none.
_LARGEST = 1e6


def origin_and_unit(payoffs: Iterable[fmpq]) -> tuple[fmpq, fmpq]:
    """Floats tell payoffs apart best as `(payoff - origin) / unit`, which changes no best play.

    Medians leave a few huge payoffs to be clipped, where the largest would shrink the rest to nothing.
    """
    ordered = sorted(payoffs) or [ZERO]
    origin = ordered[len(ordered) // 2]
    distances = sorted(abs(payoff - origin) for payoff in ordered if payoff != origin) or [ONE]
    unit = distances[(len(distances) - 1) // 2]
    # A needless shift would fill in the zeros of a sparse program.
    return origin if abs(origin) > 100 * unit else ZERO, unit


def propose_basis(program: Program, objective: SparseVector) -> list[int] | None:
    """The basic variables at what HiGHS takes for a maximum, or None if it has no basis."""
    slacks = set(program.slacks)
    variables = [v for v, sign in enumerate(program.signs) if v not in slacks and sign is not Sign.ZERO]
    rows = len(program.right_side)
    methods = ("ipm", "simplex") if rows >= _INTERIOR_POINT_FROM_ROWS else ("simplex", "ipm")
    proposal = None
    for method in methods:
        highs = _loaded(program, objective, variables)
        highs.setOptionValue("solver", method)
        with _own_thread_pool(), watching(lambda: f"HiGHS is solving a linear program of {rows:,} rows"):
            highs.run()
        basis = _basic(highs, variables + program.slacks)
        if len(basis) == rows:
            proposal = basis
            if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
                break
    return proposal


@contextmanager
def _own_thread_pool() -> Iterator[None]:
    """HiGHS keeps its pool between programs, and refuses one that asks for another number of threads."""
    highspy.Highs.resetGlobalScheduler(True)
    try:
        yield
    finally:
        highspy.Highs.resetGlobalScheduler(True)


def _loaded(program: Program, objective: SparseVector, variables: list[int]) -> highspy.Highs:
    columns = [program.columns[variable] for variable in variables]
    largest_cost = max(map(abs, objective.values()), default=ONE) or ONE
    costs = np.array([to_float(objective[v] / largest_cost) if v in objective else 0.0 for v in variables])
    totals = np.clip([to_float(total) for total in program.right_side], -_LARGEST, _LARGEST)
    is_equation = [program.signs[slack] is Sign.ZERO for slack in program.slacks]
    entries = np.array([to_float(entry) for column in columns for entry in column.values()])
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", 1)
    highs.passModel(
        len(variables),
        len(totals),
        len(entries),
        int(highspy.MatrixFormat.kColwise),
        int(highspy.ObjSense.kMaximize),
        0.0,
        costs,
        np.array([-np.inf if program.signs[v] is Sign.FREE else 0.0 for v in variables]),
        np.full(len(variables), np.inf),
        np.where(is_equation, totals, -np.inf),
        totals,
        np.cumsum([0, *map(len, columns)], dtype=np.int32),
        np.array([row for column in columns for row in column], dtype=np.int32),
        np.clip(entries, -_LARGEST, _LARGEST),
        np.zeros(len(variables), dtype=np.int32),
    )
    return highs


def _basic(highs: highspy.Highs, variables: list[int]) -> list[int]:
    basis = highs.getBasis()
    if not basis.valid:
        return []
    statuses = zip(variables, basis.col_status + basis.row_status, strict=True)
    basic_code = highspy.HighsBasisStatus.kBasic.value
    return [variable for variable, status in statuses if status.value == basic_code]
