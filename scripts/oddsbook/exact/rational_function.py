"""Quotients of integer polynomials in one variable. FLINT has the polynomials, but no such type."""

from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

from flint import fmpq, fmpz, fmpz_poly

Operand: TypeAlias = "RationalFunction | int | Fraction | fmpq | fmpz"

_ONE = fmpz_poly([1])


class RationalFunction:
    """`top / bottom` in lowest terms, with a positive leading coefficient below. Build one with `ratio`."""

    __slots__ = ("_hash", "bottom", "top")

    def __init__(self, top: fmpz_poly, bottom: fmpz_poly = _ONE) -> None:
        self.top, self.bottom = top, bottom
        self._hash: int | None = None

    @property
    def degree(self) -> int:
        return int(max(self.top.degree(), self.bottom.degree()))

    @property
    def bits(self) -> int:
        """The size of the largest coefficient."""
        return int(max(self.top.height_bits(), self.bottom.height_bits()))

    @property
    def size(self) -> int:
        """A bound on the bits of all the coefficients."""
        return sum(int(len(part) * part.height_bits()) for part in (self.top, self.bottom))

    @property
    def constant(self) -> fmpq | None:
        """The value, if it is the same everywhere."""
        return fmpq(self.top[0], self.bottom[0]) if self.degree == 0 else None

    def __call__(self, point: fmpq) -> fmpq:
        """Raises ZeroDivisionError at a pole."""
        return fmpq(self.top(point)) / self.bottom(point)

    def slope_numerator(self) -> fmpz_poly:
        """A polynomial with the sign of the derivative."""
        return self.top.derivative() * self.bottom - self.top * self.bottom.derivative()

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RationalFunction | int | Fraction | fmpq):
            return NotImplemented
        other = as_function(other)
        return bool(self.top == other.top and self.bottom == other.bottom)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((int(self.top(3)), int(self.bottom(3))))
        return self._hash

    def __repr__(self) -> str:
        return f"({self.top}) / ({self.bottom})"

    def __neg__(self) -> "RationalFunction":
        return RationalFunction(-self.top, self.bottom)

    def __add__(self, other: Operand) -> "RationalFunction":
        other = as_function(other)
        if not other or not self:
            return self or other
        if self.bottom == other.bottom:
            return ratio(self.top + other.top, self.bottom)
        # Only a factor that both denominators share can cancel (Knuth, volume 2, 4.5.1).
        shared = self.bottom.gcd(other.bottom)
        own, others = self.bottom // shared, other.bottom // shared
        reduced = ratio(self.top * others + other.top * own, shared)
        return RationalFunction(reduced.top, reduced.bottom * own * others)

    def __mul__(self, other: Operand) -> "RationalFunction":
        other = as_function(other)
        first, second = ratio(self.top, other.bottom), ratio(other.top, self.bottom)
        if not first or not second:
            return ZERO
        return RationalFunction(first.top * second.top, first.bottom * second.bottom)

    def __pow__(self, exponent: int) -> "RationalFunction":
        if exponent < 0:
            return self._inverse() ** -exponent
        return RationalFunction(self.top**exponent, self.bottom**exponent)

    def _inverse(self) -> "RationalFunction":
        if not self:
            raise ZeroDivisionError("division by zero")
        sign = 1 if self.top.leading_coefficient() > 0 else -1
        return RationalFunction(self.bottom * sign, self.top * sign)

    def __sub__(self, other: Operand) -> "RationalFunction":
        return self + -as_function(other)

    def __rsub__(self, other: Operand) -> "RationalFunction":
        return -self + other

    def __truediv__(self, other: Operand) -> "RationalFunction":
        return self * as_function(other)._inverse()

    def __rtruediv__(self, other: Operand) -> "RationalFunction":
        return self._inverse() * other

    __radd__ = __add__
    __rmul__ = __mul__


ZERO = RationalFunction(fmpz_poly())
ONE = RationalFunction(_ONE)
VARIABLE = RationalFunction(fmpz_poly([0, 1]))


def ratio(top: fmpz_poly, bottom: fmpz_poly) -> RationalFunction:
    if bottom.is_one():
        return RationalFunction(top)
    if bottom.is_zero():
        raise ZeroDivisionError("division by zero")
    shared = top.gcd(bottom)
    if bottom.leading_coefficient() < 0:
        shared = -shared
    if shared.is_one():
        return RationalFunction(top, bottom)
    return RationalFunction(top // shared, bottom // shared)


def as_function(value: Operand) -> RationalFunction:
    if isinstance(value, RationalFunction):
        return value
    return RationalFunction(fmpz_poly([int(value.numerator)]), fmpz_poly([int(value.denominator)]))


def total(terms: Iterable[RationalFunction]) -> RationalFunction:
    return sum(terms, ZERO)


def function_line(function: RationalFunction) -> str:
    """The coefficients from the constant up, above and below, as they are stored."""
    return "/".join(" ".join(map(str, part.coeffs())) for part in (function.top, function.bottom))


def read_function(line: str) -> RationalFunction:
    top, bottom = (fmpz_poly(list(map(fmpz, part.split()))) for part in line.split("/"))
    return ratio(top, bottom)
