"""The checker's own model of a deck without replacement, in points. Shares nothing with the solver."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from oddsbook.families.stopping.spec import StoppingSpec

Array = NDArray[Any]
# The chance of stopping with each (cards drawn, score). The rest is the chance of a joker.
Stops = dict[tuple[int, int], fmpq]


def mean_and_bust(stops: Stops) -> tuple[fmpq, fmpq]:
    return sum((s * chance for (_, s), chance in stops.items()), fmpq(0)), 1 - sum(stops.values(), fmpq(0))


@dataclass
class Hands:
    """Every hand of drawn cards, numbered in mixed radix with the lowest card as the lowest digit."""

    spec: StoppingSpec

    @cached_property
    def scores(self) -> Array:
        reach = sum(abs(points) * count for points, count in self.spec.points.items())
        scores: Array = np.zeros(1, dtype=np.int64 if reach < 2**62 else object)
        for points, count in self.spec.points.items():
            scores = np.add.outer(np.arange(count + 1).astype(scores.dtype) * points, scores).ravel()
        return scores

    @cached_property
    def by_size(self) -> list[Array]:
        """The hands of no card, of one card, and so on."""
        sizes: Array = np.zeros(1, dtype=np.int32)
        for count in self.spec.points.values():
            sizes = np.add.outer(np.arange(count + 1, dtype=np.int32), sizes).ravel()
        order = np.argsort(sizes)
        return np.split(order, np.searchsorted(sizes[order], range(1, self.spec.number_cards + 1)))

    def one_more(self, hands: Array) -> Iterator[tuple[Array, Array, Array]]:
        """For each kind of card: the hands that can draw it, the hands they become, and the cards left."""
        stride = 1
        for count in self.spec.points.values():
            left = count - hands // stride % (count + 1)
            able = hands[left > 0]
            yield able, able + stride, left[left > 0]
            stride *= count + 1

    def reached(self, draws: Array) -> list[Array]:
        """By cards drawn, the hands that occur when drawing at the marked ones."""
        seen, layers = np.arange(self.spec.subsets) == 0, []
        for hands in self.by_size:
            if not len(present := hands[seen[hands]]):
                break
            layers.append(present)
            for _, following, _ in self.one_more(present[draws[present]]):
                seen[following] = True
        return layers

    def play(self, draws: Array) -> Stops:
        ways = np.zeros(self.spec.subsets, dtype=object)
        ways[0], orders = 1, 1
        stops: Stops = {}
        for drawn, hands in enumerate(self.reached(draws)):
            goes_on = draws[hands] & (drawn < self.spec.deck)
            ended: Counter[int] = Counter()
            for score, count in zip(
                self.scores[hands[~goes_on]].tolist(), ways[hands[~goes_on]], strict=True
            ):
                ended[score] += count
            stops |= {(drawn, score): fmpq(count, orders) for score, count in ended.items()}
            for able, following, left in self.one_more(hands[goes_on]):
                ways[following] += ways[able] * left
            ways[hands], orders = 0, orders * (self.spec.deck - drawn)
        return stops
