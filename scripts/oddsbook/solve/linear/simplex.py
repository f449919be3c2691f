"""Exact linear programming.

HiGHS proposes a basis in floating point. The revised simplex method then goes on from it in rational
arithmetic, and reaches the exact maximum whatever the proposal was.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum

import highspy
import numpy as np
from flint import fmpq

from oddsbook.exact.rational import to_float
from oddsbook.solve.linear.sparse_lu import ZERO, SparseLU, SparseVector
from oddsbook.support.progress import Progress, watching

ONE = fmpq(1)
_INTERIOR_POINT_FROM_ROWS = 3000
# HiGHS refuses huge coefficients, and the basis of a rough program is still a better start than none.
_LARGEST = 1e6
_PIVOTS_BETWEEN_FACTORINGS = 30
_STALLS_BEFORE_BLANDS_RULE = 200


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


class Simplex:
    """After `maximise`, `values` is an optimal vertex and `duals` proves it."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.duals: list[fmpq] = []
        self.pivots = 0
        self._basis: list[int] = []
        self._levels: list[fmpq] = []
        self._reduced_costs: SparseVector = {}
        self._updates: list[tuple[int, SparseVector]] = []

    @property
    def values(self) -> SparseVector:
        """The variables that are not zero."""
        return {variable: level for variable, level in zip(self._basis, self._levels, strict=True) if level}

    def maximise(self, objective: SparseVector, propose: bool = True) -> fmpq:
        """Start from HiGHS's basis if `propose`, and else from the last optimum."""
        proposal = propose_basis(self.program, objective) if propose else None
        if proposal or not self._basis:
            self._start_from(proposal or list(self.program.slacks))
        progress, stalls = Progress("exact pivots"), 0
        while True:
            violations = self._violations()
            self._price(violations or objective)
            entering = self._entering(bland=stalls > _STALLS_BEFORE_BLANDS_RULE)
            if entering is None:
                break
            stalls = 0 if self._pivot(entering) else stalls + 1
            progress.reached(self.pivots)
        if violations:
            raise ArithmeticError("the linear program is infeasible")
        return self.evaluate(objective)

    def evaluate(self, objective: SparseVector) -> fmpq:
        pairs = zip(self._basis, self._levels, strict=True)
        return sum((objective[variable] * level for variable, level in pairs if variable in objective), ZERO)

    def keep_only_optima(self) -> bool:
        """Confine the program to the last objective's optima. False if that leaves one point."""
        for variable in self._reduced_costs:
            self.program.signs[variable] = Sign.ZERO
        basic = set(self._basis)
        return any(sign is not Sign.ZERO and v not in basic for v, sign in enumerate(self.program.signs))

    def _start_from(self, basis: list[int]) -> None:
        while True:
            self._factors = SparseLU([self.program.columns[variable] for variable in basis])
            if not self._factors.unused_rows:
                break
            # Columns that are independent in floats can be dependent in truth.
            for position, row in zip(self._factors.unused_columns, self._factors.unused_rows, strict=True):
                basis[position] = self.program.slacks[row]
        self._basis, self._updates = basis, []
        self._levels = self._factors.solve(self.program.right_side)

    def _violations(self) -> SparseVector:
        """The objective of phase one, which pushes each variable with a wrong sign towards zero."""
        signs = self.program.signs
        return {
            variable: ONE if level < 0 else -ONE
            for variable, level in zip(self._basis, self._levels, strict=True)
            if level and signs[variable] is not Sign.FREE and (level < 0 or signs[variable] is Sign.ZERO)
        }

    def _price(self, objective: SparseVector) -> None:
        costs = [objective.get(variable, ZERO) for variable in self._basis]
        for position, direction in reversed(self._updates):
            others = sum(
                (costs[k] * rate for k, rate in direction.items() if k != position and costs[k]), ZERO
            )
            costs[position] = (costs[position] - others) / direction[position]
        self.duals = duals = self._factors.solve_transposed(costs)
        basic, self._reduced_costs = set(self._basis), {}
        for variable, sign in enumerate(self.program.signs):
            if sign is not Sign.ZERO and variable not in basic:
                cost = objective.get(variable, ZERO)
                for row, entry in self.program.columns[variable].items():
                    if dual := duals[row]:
                        cost -= dual * entry
                if cost:
                    self._reduced_costs[variable] = cost

    def _entering(self, bland: bool) -> int | None:
        """Dantzig's rule is quicker. Bland's cannot cycle."""
        signs = self.program.signs
        gains = {v: abs(cost) for v, cost in self._reduced_costs.items() if cost > 0 or signs[v] is Sign.FREE}
        if not gains:
            return None
        return min(gains) if bland else max(gains, key=gains.__getitem__)

    def _direction(self, variable: int) -> SparseVector:
        column = [ZERO] * len(self._basis)
        for row, entry in self.program.columns[variable].items():
            column[row] = entry
        rates = self._factors.solve(column)
        for position, direction in self._updates:
            if rates[position]:
                step = rates[position] / direction[position]
                for k, rate in direction.items():
                    rates[k] -= rate * step
                rates[position] = step
        return {position: rate for position, rate in enumerate(rates) if rate}

    def _pivot(self, entering: int) -> bool:
        """Move until a basic variable reaches zero. False if the step has no length."""
        direction = self._direction(entering)
        rising = self._reduced_costs[entering] > 0
        blockers = []
        for position, rate in direction.items():
            level, sign = self._levels[position], self.program.signs[self._basis[position]]
            falls = (rate > 0) == rising
            if sign is not Sign.FREE and (falls == (level >= 0) or (sign is Sign.ZERO and not level)):
                blockers.append((abs(level / rate), self._basis[position], position))
        if not blockers:
            raise ArithmeticError("the linear program is unbounded")
        *_, leaving = min(blockers)
        step = self._levels[leaving] / direction[leaving]
        if step:
            for position, rate in direction.items():
                self._levels[position] -= rate * step
        self._basis[leaving], self._levels[leaving] = entering, step
        self._updates.append((leaving, direction))
        self.pivots += 1
        if len(self._updates) >= _PIVOTS_BETWEEN_FACTORINGS:
            self._start_from(self._basis)
        return bool(step)
