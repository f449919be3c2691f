"""Real algebraic numbers, found and compared without rounding."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, total_ordering
from itertools import count, islice, pairwise

from flint import arb, ctx, fmpq, fmpq_poly, fmpz_poly

from oddsbook.exact.decimals import rounded
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.rational_function import VARIABLE, RationalFunction

# Two values whose intervals overlap this many times are tested for equality, which is slow.
_TRIES_BEFORE_A_TIE = 3


def sign(number: fmpq) -> int:
    return int(number > 0) - int(number < 0)


def _sign_at(polynomial: fmpz_poly, point: fmpq) -> int:
    """In ball arithmetic if that settles it, since the exact value at a long fraction is enormous."""
    with ctx.workprec(2 * (point.q.bit_length() + polynomial.height_bits()) + 64):
        ball = polynomial(arb(point))
    return int(ball > 0) - int(ball < 0) or sign(polynomial(point))


@total_ordering
class Algebraic:
    """The one root of an irreducible polynomial from `low` to `high`, which are equal for a rational.

    The polynomial is primitive with a positive leading coefficient. Comparisons narrow the interval.
    """

    __slots__ = ("high", "low", "polynomial")

    def __init__(self, polynomial: fmpz_poly, low: fmpq, high: fmpq) -> None:
        self.polynomial, self.low, self.high = polynomial, low, high

    @classmethod
    def of(cls, rational: fmpq) -> "Algebraic":
        return cls(fmpz_poly([-rational.p, rational.q]), rational, rational)

    @property
    def rational(self) -> fmpq | None:
        return self.low if self.low == self.high else None

    def narrow(self, width: fmpq) -> None:
        if self.high - self.low <= width:
            return
        at_low = _sign_at(self.polynomial, self.low)
        while self.high - self.low > width:
            middle = (self.low + self.high) / 2
            if _sign_at(self.polynomial, middle) == at_low:
                self.low = middle
            else:
                self.high = middle

    def is_root_of(self, polynomial: fmpz_poly) -> bool:
        if self.rational is not None:
            return not polynomial(self.rational)
        return bool(polynomial.gcd(self.polynomial).degree() > 0)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Algebraic):
            return NotImplemented
        low, high = max(self.low, other.low), min(self.high, other.high)
        if self.polynomial != other.polynomial or low > high:
            return False
        return _sign_at(self.polynomial, low) * _sign_at(self.polynomial, high) <= 0

    def __hash__(self) -> int:
        return hash(int(self.polynomial(3)))

    def __lt__(self, other: "Algebraic") -> bool:
        if self == other:
            return False
        while self.low <= other.high and other.low <= self.high:
            for number in (self, other):
                number.narrow((number.high - number.low) / 2)
        return bool(self.high < other.low)

    def __repr__(self) -> str:
        return f"Algebraic({self.polynomial}, {self.low}, {self.high})"


def _sign_changes(polynomial: fmpz_poly, low: fmpq, high: fmpq) -> int:
    """Descartes' bound on the roots strictly between two rationals. It is exact when it is 0 or 1."""
    on_unit = fmpq_poly(polynomial)(fmpq_poly([low, high - low])).numer()
    on_ray = fmpz_poly(on_unit.coeffs()[::-1])(fmpz_poly([1, 1]))
    signs = [coefficient > 0 for coefficient in on_ray.coeffs() if coefficient]
    return sum(one != other for one, other in pairwise(signs))


def _isolate(irreducible: fmpz_poly, low: fmpq, high: fmpq) -> Iterator[Algebraic]:
    if irreducible.degree() == 1:
        yield Algebraic.of(fmpq(-irreducible[0], irreducible[1]))
        return
    intervals = [(low, high)]
    while intervals:
        start, stop = intervals.pop()
        if (changes := _sign_changes(irreducible, start, stop)) == 1:
            yield Algebraic(irreducible, start, stop)
        elif changes:
            intervals += [(start, (start + stop) / 2), ((start + stop) / 2, stop)]


def _outward(low: Algebraic, high: Algebraic) -> tuple[fmpq, fmpq]:
    """Short rationals just outside an interval, since long ones slow every root search."""
    if not low < high:
        raise ValueError("the interval is empty")
    scale = 2 ** (int((1 / (high.low - low.high)).ceil()).bit_length() + 6)
    start, stop = low.low, high.high
    if low.rational is None:
        low.narrow(fmpq(1, scale))
        start = fmpq((low.low * scale).floor(), scale)
    if high.rational is None:
        high.narrow(fmpq(1, scale))
        stop = fmpq((high.high * scale).ceil(), scale)
    return start, stop


def roots_between(polynomial: fmpz_poly, low: Algebraic, high: Algebraic) -> list[Algebraic]:
    """The distinct roots strictly between two numbers, in ascending order. A constant has none."""
    if polynomial.degree() < 1:
        return []
    start, stop = _outward(low, high)
    if not _sign_changes(polynomial, start, stop):
        return []
    roots = (root for factor, _ in polynomial.factor()[1] for root in _isolate(factor, start, stop))
    return sorted(root for root in roots if low < root < high)


def zeros_and_poles(function: RationalFunction, low: Algebraic, high: Algebraic) -> list[Algebraic]:
    """Where the function can change its sign, strictly between two numbers."""
    return sorted(roots_between(function.top, low, high) + roots_between(function.bottom, low, high))


def simplest_rational(low: fmpq, high: fmpq) -> fmpq:
    """The one with the lowest denominator from `low` to `high`, by continued fractions."""
    if low <= 0 <= high:
        return fmpq(0)
    wholes = []
    while low.ceil() > high:
        wholes.append(low.floor())
        low, high = 1 / (high - wholes[-1]), 1 / (low - wholes[-1])
    number = fmpq(low.ceil())
    for whole in reversed(wholes):
        number = whole + 1 / number
    return number


def rational_between(low: Algebraic, high: Algebraic, share: fmpq | None = None) -> fmpq:
    """A simple rational strictly between two numbers, near that share of the way, or the middle."""
    if not low < high:
        raise ValueError("the interval is empty")
    width = high.low - low.high
    share = fmpq(1, 2) if share is None else share
    aim, slack = low.high + width * share, width * min(share, 1 - share) / 8
    return simplest_rational(aim - slack, aim + slack)


@dataclass(frozen=True)
class ValueAt:
    """`function` at `point`, which is no pole of it.

    Its own polynomial can be enormous, so that is worked out only to settle a tie or to print a short one.
    """

    function: RationalFunction
    point: Algebraic

    @classmethod
    def of(cls, number: Algebraic) -> "ValueAt":
        return cls(VARIABLE, number)

    @cached_property
    def rational(self) -> fmpq | None:
        if self.point.rational is not None:
            return self.function(self.point.rational)
        if self.point.polynomial.degree() > self.function.degree:
            return self.function.constant
        modulus = fmpq_poly(self.point.polynomial)
        top, bottom = fmpq_poly(self.function.top) % modulus, fmpq_poly(self.function.bottom) % modulus
        quotient, rest = divmod(top, bottom)
        return quotient[0] if rest.is_zero() and quotient.degree() < 1 else None

    def intervals(self) -> Iterator[tuple[fmpq, fmpq]]:
        """Ever narrower intervals that hold the value."""
        rational = self.rational
        # Large coefficients cancel, and that costs about as many bits as they have.
        for bits in ((64 << doublings) + 2 * self.function.bits for doublings in count()):
            if rational is not None:
                yield rational, rational
                continue
            self.point.narrow(fmpq(1, 2**bits))
            with ctx.workprec(2 * bits):
                ball = arb(self.point.low).union(arb(self.point.high))
                value = self.function.top(ball) / self.function.bottom(ball)
            if value.is_finite():
                middle, radius = value.mid().fmpq(), value.rad().fmpq()
                yield middle - radius, middle + radius

    def decimal(self, digits: int) -> Decimal:
        """Rounded so that the last digit is right."""
        ends = ([rounded(to_fraction(end), digits)[0] for end in pair] for pair in self.intervals())
        return next(low for low, high in ends if low == high)

    def algebraic(self) -> Algebraic:
        if (rational := self.rational) is not None:
            return Algebraic.of(rational)
        if self.function == VARIABLE:
            return self.point
        polynomial = self._vanishing_polynomial()
        roots = (roots_between(polynomial, *map(Algebraic.of, pair)) for pair in self.intervals())
        return next(inside[0] for inside in roots if len(inside) == 1)

    def _vanishing_polynomial(self) -> fmpz_poly:
        """The resultant of the point's polynomial and top - y bottom, interpolated in y."""
        top, bottom, own = self.function.top, self.function.bottom, self.point.polynomial
        levels = (level for level in count() if (top - level * bottom).degree() == self.function.degree)
        resultant, nodes = fmpq_poly(), fmpq_poly([1])
        for level in islice(levels, own.degree() + 1):
            resultant += nodes * (own.resultant(top - level * bottom) - resultant(level)) / nodes(level)
            nodes *= fmpq_poly([-level, 1])
        return resultant.numer()

    def _mirrors(self, other: "ValueAt") -> bool:
        """Whether symmetry makes the two equal, as at p and 1 - p. That is the usual cause of a tie."""
        own, twin = self.point, other.point
        total = simplest_rational(own.low + twin.low, own.high + twin.high)
        mirror = fmpq_poly([total, -1])
        image = fmpq_poly(twin.polynomial)(mirror).numer().factor()[1][0][0]
        top, bottom = (fmpq_poly(part)(mirror) for part in (other.function.top, other.function.bottom))
        gap = top * self.function.bottom - bottom * self.function.top
        return own == Algebraic(image, total - twin.high, total - twin.low) and own.is_root_of(gap.numer())

    def compare(self, other: "ValueAt") -> int:
        """-1, 0 or 1, as this one is lower, the same or higher."""
        if self.point == other.point and self.point.is_root_of((self.function - other.function).top):
            return 0
        if self.rational is not None and self.rational == other.rational:
            return 0
        tries = _TRIES_BEFORE_A_TIE if self.rational is None and other.rational is None else None
        for ours, theirs in islice(zip(self.intervals(), other.intervals(), strict=True), tries):
            if ours[1] < theirs[0] or theirs[1] < ours[0]:
                return -1 if ours[1] < theirs[0] else 1
        if self._mirrors(other):
            return 0
        one, another = self.algebraic(), other.algebraic()
        return int(one > another) - int(one < another)
