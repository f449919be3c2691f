"""The checker's own model of a deck without replacement, in points, and its proof of a stored policy.

It takes each action as given, and searches for none. A hand's premium is what the policy adds to its
score: 0 where it stops, and where it draws the expected gain of that card plus the next hand's premium.
If drawing has a premium above 0 just where the policy draws, then score plus premium is a
supermartingale under every policy, and is never below the score. So no policy beats the premium of
the empty hand, and this one earns it.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from oddsbook.families.stopping.spec import Certificate, StoppingSpec
from oddsbook.model.certificates import UnreadableCertificate, read_certificate
from oddsbook.model.solution import Solution

Array = NDArray[Any]
# The chance of stopping with each (cards drawn, score). The rest is the chance of a joker.
Stops = dict[tuple[int, int], fmpq]
DRAW, STOP, TIE = b"d", b"s", b"t"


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
            stopping, ended = hands[~goes_on], Counter[int]()
            for score, count in zip(self.scores[stopping].tolist(), ways[stopping], strict=True):
                ended[score] += count
            stops |= {(drawn, score): fmpq(count, orders) for score, count in ended.items()}
            for able, following, left in self.one_more(hands[goes_on]):
                ways[following] += ways[able] * left
            ways[hands], orders = 0, orders * (self.spec.deck - drawn)
        return stops


@dataclass(frozen=True)
class FalseAction:
    hand: int
    stored: str
    premium_of_drawing: fmpq | None


def read_policy(spec: StoppingSpec, solution: Solution) -> Array:
    letters = read_certificate(Certificate, solution.certificate).policy
    if len(letters) != spec.subsets or set(letters) - set("dst"):
        raise UnreadableCertificate(f"policy: expected d, s or t for each of {spec.subsets:,} hands")
    return np.frombuffer(letters.encode(), dtype="S1")


def proved_value(hands: Hands, policy: Array) -> fmpq | FalseAction:
    """The value in points, or a hand at which the proof fails."""
    spec = hands.spec
    if not spec.jokers and policy[-1] != STOP:
        return FalseAction(spec.subsets - 1, policy[-1].decode(), None)
    # A layer's premiums are whole multiples of 1/orders.
    premiums, orders = np.zeros(spec.subsets, dtype=object), 1
    for drawn in reversed(range(min(spec.number_cards + 1, spec.deck))):
        layer = hands.by_size[drawn]
        gains = spec.total_points - (spec.jokers + 1) * hands.scores[layer].astype(object)
        premiums[layer] = gains * orders
        for able, following, left in hands.one_more(layer):
            premiums[able] += premiums[following] * left
        orders *= spec.deck - drawn
        drawing, actions = premiums[layer], policy[layer]
        is_false = ((drawing > 0) != (actions == DRAW)) | ((drawing == 0) != (actions == TIE))
        if is_false.any():
            hand = int(layer[is_false][0])
            return FalseAction(hand, policy[hand].decode(), fmpq(premiums[hand], orders * spec.scale))
        premiums[layer[actions != DRAW]] = 0
        if drawn < spec.number_cards:
            premiums[hands.by_size[drawn + 1]] = 0  # Frees their long integers.
    return fmpq(premiums[0], orders)


def optimal_threshold(hands: Hands, policy: Array) -> int | None:
    """The first threshold that takes a best action wherever it leads, from a proved policy.

    A hand at which it stops too early refutes every threshold up to that hand's score, and one at
    which it draws too late refutes every higher threshold.
    """
    spec = hands.spec
    threshold = max(0, math.ceil(fmpq(spec.total_points, spec.jokers + 1)))
    while True:
        draws = hands.scores < threshold
        draws[-1] &= spec.jokers > 0
        met = np.concatenate(hands.reached(draws))
        if (draws[met] & (policy[met] == STOP)).any():
            return None
        too_early = met[~draws[met] & (policy[met] == DRAW)]
        if not len(too_early):
            return threshold
        threshold = int(hands.scores[too_early].max()) + 1
