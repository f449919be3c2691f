"""The values that a quantity can have beside a rational, a flag, a word and null."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from oddsbook.exact.rational import to_fmpq, to_fraction


@dataclass(frozen=True)
class Bounds:
    """A number that is proved to lie from `low` to `high`."""

    low: Fraction
    high: Fraction


@dataclass(frozen=True)
class Formula:
    """An exact expression, as text that SymPy reads."""

    text: str


@dataclass(frozen=True)
class Estimate:
    """The mean of so many simulated games. It is not reliable if a few of them decide its standard error."""

    mean: float
    standard_error: float
    trials: int
    is_reliable: bool = True


Number = Fraction | Bounds | Estimate
Value = Number | bool | str | Formula | None


def central(number: Number) -> Fraction:
    """One rational to draw or rank a number by. It is never printed as the number."""
    if isinstance(number, Bounds):
        return (number.low + number.high) / 2
    return Fraction(number.mean) if isinstance(number, Estimate) else number


@dataclass(frozen=True)
class Spread:
    """Upper bounds on the variance of one game's result and on its distance from the mean."""

    variance: Fraction
    reach: Fraction
    is_event: bool = False

    @classmethod
    def of_event(cls, chance: Fraction) -> Self:
        exact = to_fmpq(chance)  # Python's gcd takes long on a chance of many digits.
        return cls(to_fraction(exact * (1 - exact)), Fraction(1), is_event=True)

    @classmethod
    def within(
        cls, low: Fraction | int, high: Fraction | int, mean: Fraction, variance: Fraction | None = None
    ) -> Self:
        """Without a known variance, the Bhatia-Davis bound stands in for it."""
        if variance is None:
            variance = (high - mean) * (mean - low)
        return cls(variance, max(high - mean, mean - low))
