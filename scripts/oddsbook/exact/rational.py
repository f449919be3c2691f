"""Conversions between text, `Fraction` and FLINT's rationals, at any number of digits."""

import numbers
from fractions import Fraction
from typing import Any, cast

from flint import fmpq, fmpz


class _LowestTerms:
    """`Fraction` copies any Rational without a gcd, which takes long on 30,000 digits."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator, self.denominator = numerator, denominator


numbers.Rational.register(_LowestTerms)


def to_fmpq(value: Any) -> fmpq:
    """An int, `Fraction`, FLINT number or text such as "5/54" as an `fmpq`."""
    if type(value) is fmpq:
        return value
    if isinstance(value, str):
        numerator, _, denominator = value.partition("/")
        return fmpq(fmpz(numerator), fmpz(denominator or 1))
    if isinstance(value, Fraction):
        return fmpq(int(value.numerator), int(value.denominator))  # They may be NumPy's.
    return fmpq(value)


def to_fraction(value: Any) -> Fraction:
    if type(value) is not fmpq and isinstance(value, int | Fraction):  # That second test is slow.
        return value if isinstance(value, Fraction) else Fraction(value)
    exact = to_fmpq(value)
    return Fraction(cast(Fraction, _LowestTerms(int(exact.p), int(exact.q))))


def to_text(value: Any) -> str:
    """Lowest terms, as "5/54" or "28". Python's own `str` refuses more than 4,300 digits."""
    return str(to_fmpq(value))


def to_float(value: Any) -> float:
    """The nearest float, clamped so that huge values can still be drawn or proposed."""
    exact = to_fmpq(value)
    try:
        return int(exact.p) / int(exact.q)
    except OverflowError:
        return 1e300 if exact > 0 else -1e300
