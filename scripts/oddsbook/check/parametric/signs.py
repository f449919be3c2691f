"""Gathers the inequalities of a proof. Each is tested at one point, and holds as far as its nearest root."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

from flint import fmpq, fmpz_poly

from oddsbook.exact.algebraic import Algebraic, roots_between, sign
from oddsbook.exact.rational_function import RationalFunction
from oddsbook.model.parametric import Witness
from oddsbook.support.errors import OddsbookError


class NotProved(OddsbookError):
    """An identity or an inequality of a formula's proof does not hold."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise NotProved(fault)


@dataclass
class Signs:
    point: fmpq
    _functions: dict[RationalFunction, int] = field(default_factory=dict)

    def of(self, function: RationalFunction) -> int:
        """The function's sign, which the proof may rely on. Only the zero function has the sign 0."""
        if not function:
            return 0
        if function not in self._functions:
            self._functions[function] = sign(function.top(self.point)) * sign(function.bottom(self.point))
            require(self._functions[function], f"an inequality is an equation at {self.point} alone")
        return self._functions[function]

    def finite(self, function: RationalFunction) -> None:
        """Rely on the function having no pole."""
        self.of(RationalFunction(function.bottom))

    def _polynomials(self) -> Iterator[fmpz_poly]:
        parts = (RationalFunction(part) for f in self._functions for part in (f.top, f.bottom))
        for part in sorted(set(parts), key=lambda function: function.degree):
            yield part.top

    def extent(self, low: Algebraic, high: Algebraic) -> tuple[Algebraic, Algebraic]:
        """The widest open interval around the point, within this one, on which every sign stays as it is."""
        point = Algebraic.of(self.point)
        require(low < point < high, f"the point {self.point} is outside its piece")
        for polynomial in self._polynomials():
            for root in roots_between(polynomial, low, high):
                low, high = (max(low, root), high) if root < point else (low, min(high, root))
        return low, high


@dataclass(frozen=True)
class Proved:
    """What holds wherever the signs of a proof do."""

    function: RationalFunction
    # What is played in each situation that play can reach, in words.
    play: dict[str, str]


class Prover(Protocol):
    """One game and one of its quantities, with the parameter as a symbol."""

    @property
    def depends_on_strategy(self) -> bool:
        """Whether two optimal strategies can give the quantity different values."""

    def is_singular(self, point: Algebraic, /) -> bool:
        """Whether the game at this point can be unlike those beside it, as when a chance is 0."""

    def prove(self, witness: Witness, signs: Signs, /) -> Proved:
        """Checks the identities, and leaves the inequalities in `signs`. Raises NotProved."""
