"""The revised simplex method in rational arithmetic. Any starting basis reaches the exact maximum."""

from flint import fmpq

from oddsbook.solve.linear.program import ONE, Program, Sign
from oddsbook.solve.linear.proposal import propose_basis
from oddsbook.solve.linear.sparse_lu import ZERO, SparseLU, SparseVector
from oddsbook.support.progress import Progress

_PIVOTS_BETWEEN_FACTORINGS = 30
_STALLS_BEFORE_BLANDS_RULE = 200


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
