"""A column of rationals that are not yet in lowest terms."""

import math
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from oddsbook.exact.columns import LazyColumn


class RatioColumn(LazyColumn):
    """Whole numbers over a few shared denominators. An entry is reduced only when it is read."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._numerators, self._denominators = np.zeros(size, object), [1]
        self._denominator_of = np.zeros(size, np.intc)
        self._reduced: list[fmpq | None] = [None] * size

    def put(self, indices: NDArray[Any], numerators: NDArray[Any], denominator: int) -> None:
        """Entries start as 0, and must be put before they are read."""
        if denominator <= 0 or {type(denominator), *map(type, numerators)} != {int}:
            raise ValueError("expected whole numbers over a positive one")
        self._numerators[indices], self._denominator_of[indices] = numerators, len(self._denominators)
        self._denominators.append(denominator)

    def entry(self, index: int) -> fmpq:
        if (entry := self._reduced[index]) is None:
            denominator = self._denominators[self._denominator_of[index]]
            entry = self._reduced[index] = fmpq(self._numerators[index], denominator)
        return entry

    def on_one_denominator(self, indices: NDArray[Any], most_bits: int) -> tuple[NDArray[Any], int] | None:
        """The numerators of some entries, and their denominator. None if that is too long."""
        kinds, places = np.unique(self._denominator_of[indices], return_inverse=True)
        denominators = [self._denominators[kind] for kind in kinds]
        if (common := math.lcm(*denominators)).bit_length() > most_bits:
            return None
        if np.count_nonzero(kinds) <= 1:  # Any others were never put, and 0 needs no factor.
            return self._numerators[indices], common
        factors = np.array([common // denominator for denominator in denominators], object)
        return self._numerators[indices] * factors[places], common
