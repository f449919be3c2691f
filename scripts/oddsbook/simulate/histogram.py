"""The shape of simulated results. Histograms with the same bins add in any order to the same result."""

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from oddsbook.exact.rational import to_fraction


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
