"""Exact sums over simulated games. They add in any order to the same result."""

import math
import operator
import sys
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any, Self

from oddsbook.exact.rational import to_float, to_fraction
from oddsbook.exact.values import Estimate

# The variance, and so the standard error, is known to about one part in the root of this.
_FEWEST_EFFECTIVE_GAMES = 50


@dataclass(frozen=True)
class Histogram:
    """Bins of one width from `start`. The first and last of `counts` are the results outside them.

    `fourths` is the sum of the fourth powers of the distances from `centre`.
    """

    start: float
    width: float
    centre: float
    counts: tuple[int, ...]
    least: float
    most: float
    fourths: Fraction
    is_whole: bool

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        return cls(**{**record, "counts": tuple(record["counts"]), "fourths": to_fraction(record["fourths"])})

    def __add__(self, other: Self) -> Self:
        return replace(
            self,
            counts=tuple(map(operator.add, self.counts, other.counts)),
            least=min(self.least, other.least),
            most=max(self.most, other.most),
            fourths=self.fourths + other.fourths,
            is_whole=self.is_whole and other.is_whole,
        )

    def ends(self, index: int) -> tuple[float, float]:
        """The least and the most that a result among `counts[index]` can be."""
        low = self.least if index == 0 else self.start + (index - 1) * self.width
        high = self.most if index == len(self.counts) - 1 else self.start + index * self.width
        if self.is_whole and max(-low, high) < 2**52:
            low, high = math.ceil(low), math.floor(high)
        return max(low, self.least), min(high, self.most)


@dataclass(frozen=True)
class Tally:
    """Results with no known spread also keep a histogram."""

    games: int = 0
    total: Fraction = Fraction(0)
    squares: Fraction = Fraction(0)
    histogram: Histogram | None = None

    @classmethod
    def of_event(cls, times: int, games: int) -> Self:
        return cls(games, Fraction(int(times)), Fraction(int(times)))

    @classmethod
    def of_results(cls, counts: Iterable[tuple[Any, int]], games: int, unit: Fraction = Fraction(1)) -> Self:
        """From pairs (result in units, times). Games that are not listed scored 0."""
        total = squares = 0
        for result, times in counts:
            total += result * times
            squares += result * result * times
        return cls(games, total * unit, squares * unit**2)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        histogram = Histogram.from_record(record["histogram"]) if "histogram" in record else None
        return cls(record["trials"], to_fraction(record["total"]), to_fraction(record["squares"]), histogram)

    def __add__(self, other: Self) -> Self:
        ours, theirs = self.histogram, other.histogram
        histogram = ours + theirs if ours and theirs else ours or theirs
        sums = self.total + other.total, self.squares + other.squares
        return type(self)(self.games + other.games, *sums, histogram)

    @property
    def variance(self) -> Fraction:
        return max(Fraction(0), self.squares - self.total**2 / self.games) / max(self.games - 1, 1)

    @property
    def effective_games(self) -> int:
        """The effective sample size of the variance: (sum of d^2)^2 / sum of d^4, for d from the centre.

        For a rare event it is their number. Under a tail too heavy for a variance, it stays small for ever.
        """
        if self.histogram is None:
            return self.games
        centre, fourths = Fraction(self.histogram.centre), self.histogram.fourths
        squares = self.squares - 2 * centre * self.total + self.games * centre**2
        return round(squares**2 / fourths) if fourths else 0

    def estimate(self) -> Estimate:
        error = math.sqrt(to_float(self.variance / self.games))
        is_reliable = self.effective_games >= _FEWEST_EFFECTIVE_GAMES
        return Estimate(to_float(self.total / self.games), error, self.games, is_reliable)

    def record(self) -> dict[str, Any]:
        estimate = self.estimate()
        record = {
            "trials": self.games,
            "estimate": estimate.mean,
            "standard_error": estimate.standard_error,
            "total": self.total,
            "squares": self.squares,
        }
        if self.histogram is None:
            return record
        return record | {"is_reliable": estimate.is_reliable, "histogram": asdict(self.histogram)}


# Each tally estimates the quantity at its address.
Tallies = dict[str, Tally]


def add_into(tallies: Tallies, more: Tallies) -> None:
    for address, tally in more.items():
        tallies[address] = tallies.get(address, Tally()) + tally


def warn_of_doubt(subject: str, tallies: Tallies) -> None:
    for name, tally in tallies.items():
        if tally.histogram and not tally.estimate().is_reliable:
            cause = (
                "a few games make up most of the variance, as with a heavy tail or few `trials`"
                if tally.variance
                else "every game gave the same result"
            )
            print(
                f"Warning: {subject}: the standard error of {name} cannot be trusted: {cause}.",
                file=sys.stderr,
            )
