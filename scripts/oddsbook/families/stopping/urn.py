"""Backward induction for optimal stopping while drawing from an urn without replacement.

A state is the number drawn of each kind, coded in mixed radix with the first kind lowest.
States with equally many draws form a layer, and each layer is solved at once.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.support.progress import Progress

Array = NDArray[Any]
DRAW, STOP, TIE = b"dst"


class Induction(NamedTuple):
    value: Fraction
    actions: Array


@dataclass
class Urn:
    """`counts[k]` items add `rewards[k]` each. Each of the `fatal` items ends play with nothing."""

    rewards: Sequence[int]
    counts: Sequence[int]
    fatal: int

    @cached_property
    def items(self) -> int:
        return sum(self.counts) + self.fatal

    @cached_property
    def strides(self) -> list[int]:
        return [math.prod(count + 1 for count in self.counts[:kind]) for kind in range(len(self.counts))]

    @cached_property
    def largest(self) -> int:
        return sum(abs(reward) * count for reward, count in zip(self.rewards, self.counts, strict=True))

    @cached_property
    def scores(self) -> Array:
        scores: Array = np.zeros(1, dtype=np.int64 if self.largest < 2**62 else object)
        for reward, count in zip(self.rewards, self.counts, strict=True):
            scores = np.concatenate([scores + reward * taken for taken in range(count + 1)])
        return scores

    @cached_property
    def layers(self) -> list[Array]:
        drawn = np.zeros(1, dtype=np.uint16 if self.items < 2**16 else np.int64)
        for count in self.counts:
            drawn = np.concatenate([drawn + taken for taken in range(count + 1)])
        return np.split(np.argsort(drawn, kind="stable"), np.cumsum(np.bincount(drawn))[:-1])

    @cached_property
    def _place(self) -> Array:
        """Each state's place in its layer."""
        place = np.zeros(len(self.scores), dtype=np.int64)
        for layer in self.layers:
            place[layer] = np.arange(len(layer))
        return place

    def draws(self, drawn: int) -> list[tuple[Array, Array, Array]]:
        """For each kind: the layer's states that can draw it, how many are left, and where they go."""
        layer, by_kind = self.layers[drawn], []
        for stride, count in zip(self.strides, self.counts, strict=True):
            left = count - layer // stride % (count + 1)
            able = np.flatnonzero(left)
            by_kind.append((able, left[able], self._place[layer[able] + stride]))
        return by_kind

    def solve(self) -> Induction:
        """A layer's values are integers over one denominator: the orderings of what is left to draw."""
        last = len(self.layers) - 1
        fits = math.perm(self.items, last) * max(self.largest, 1) < 2**63
        number_type = np.int64 if fits else object
        actions = np.zeros(len(self.scores), dtype=np.uint8)
        values: Array = np.zeros(0, dtype=number_type)
        denominator, solved, progress = 1, 0, Progress("states solved", len(self.scores))
        for drawn in range(last, -1, -1):
            progress.reached(solved)
            layer = self.layers[drawn]
            solved += len(layer)
            go_on: Array = np.zeros(len(layer), dtype=number_type)
            if drawn < last:
                denominator *= self.items - drawn
                for able, left, following in self.draws(drawn):
                    go_on[able] += values[following] * left.astype(number_type)
            keep = self.scores[layer].astype(number_type) * denominator
            if drawn == self.items:
                actions[layer], values = STOP, keep
            else:
                actions[layer] = np.where(keep > go_on, STOP, np.where(keep < go_on, DRAW, TIE))
                values = np.maximum(keep, go_on)
        return Induction(Fraction(int(values[0]), denominator), actions)
