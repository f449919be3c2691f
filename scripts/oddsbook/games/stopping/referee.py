"""The checker's own ways to value a stopping rule, in points. Shares nothing with the solver."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpz, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_poly
from numpy.typing import NDArray

from oddsbook.games.stopping.spec import StoppingSpec

_MOST_DENSE_CARDS = 50

Array = NDArray[Any]
# The chance of stopping with each (cards drawn, score). The rest is the chance of a joker.
Stops = dict[tuple[int, int], fmpq]


def mean_and_bust(stops: Stops) -> tuple[fmpq, fmpq]:
    return sum((s * chance for (_, s), chance in stops.items()), fmpq(0)), 1 - sum(stops.values(), fmpq(0))


class Hands:
    """Every hand of drawn cards, numbered in mixed radix with the lowest card as the lowest digit."""

    def __init__(self, spec: StoppingSpec) -> None:
        self.spec = spec
        reach = sum(abs(points) * count for points, count in spec.points.items())
        self.scores: Array = np.zeros(1, dtype=np.int64 if reach < 2**62 else object)
        sizes = np.zeros(1, dtype=np.int32)
        self._kinds = []
        for points, count in spec.points.items():
            self._kinds.append((len(sizes), count))
            self.scores = np.add.outer(
                np.arange(count + 1).astype(self.scores.dtype) * points, self.scores
            ).ravel()
            sizes = np.add.outer(np.arange(count + 1, dtype=np.int32), sizes).ravel()
        by_size = np.argsort(sizes)
        self._by_size = np.split(by_size, np.searchsorted(sizes[by_size], range(1, spec.number_cards + 1)))

    def _one_more(self, hands: Array) -> Iterator[tuple[Array, Array, Array]]:
        """For each kind of card: the hands that can draw it, the hands they become, and the cards left."""
        for stride, count in self._kinds:
            left = count - hands // stride % (count + 1)
            able = hands[left > 0]
            yield able, able + stride, left[left > 0]

    def reached(self, draws: Array) -> list[Array]:
        """By cards drawn, the hands that occur when drawing at the marked ones."""
        seen, found = np.arange(self.spec.subsets) == 0, []
        for hands in self._by_size:
            if not len(present := hands[seen[hands]]):
                break
            found.append(present)
            for _, following, _ in self._one_more(present[draws[present]]):
                seen[following] = True
        return found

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
            for able, following, left in self._one_more(hands[goes_on]):
                ways[following] += ways[able] * left
            ways[hands], orders = 0, orders * (self.spec.deck - drawn)
        return stops

    def optimum(self) -> tuple[fmpq, Array]:
        """The Bellman equations, from the full hand down: the value, and each hand's action."""
        spec, orders = self.spec, 1
        worths, actions = np.zeros(spec.subsets, dtype=object), np.full(spec.subsets, b"s")
        for drawn in range(spec.number_cards, -1, -1):
            hands = self._by_size[drawn]
            if drawn < spec.number_cards:
                orders *= spec.deck - drawn
                for able, following, left in self._one_more(hands):
                    worths[able] += worths[following] * left
                worths[self._by_size[drawn + 1]] = 0
            keep = self.scores[hands].astype(object) * orders
            if drawn < spec.deck:
                actions[hands[keep < worths[hands]]], actions[hands[keep == worths[hands]]] = b"d", b"t"
            stopping = actions[hands] == b"s"
            worths[hands[stopping]] = keep[stopping]
        return fmpq(worths[0], orders), actions

    def optimal_threshold(self, policy: Array) -> int | None:
        """Raise the threshold until it stops nowhere that drawing is better, or draws where stopping is."""
        spec = self.spec
        threshold = max(0, math.ceil(fmpq(spec.total_points, spec.jokers + 1)))
        while True:
            draws = self.scores < threshold
            draws[-1] &= spec.jokers > 0
            hands = np.concatenate(self.reached(draws))
            if (draws[hands] & (policy[hands] == b"s")).any():
                return None
            too_early = hands[~draws[hands] & (policy[hands] == b"d")]
            if not len(too_early):
                return threshold
            threshold = int(self.scores[too_early].max()) + 1


@dataclass
class Sums:
    """With no negative card, the product of (1 + y x^points) counts hands by size and score."""

    spec: StoppingSpec

    @cached_property
    def _product(self) -> fmpz_mpoly:
        ring = fmpz_mpoly_ctx.get(("y", "x"))
        product = ring.constant(1)
        for points, count in self.spec.points.items():
            product *= ring.from_dict({(0, 0): 1, (1, points // self.spec.step): 1}) ** count
        return product

    def _counts(self) -> Iterator[tuple[int, int, fmpz]]:
        """Size, score and count, one term at a time. All at once they would take gigabytes."""
        product, step = self._product, self.spec.step
        for term in range(len(product)):
            size, score = product.monomial(term)
            yield int(size), int(score) * step, product.coefficient(term)

    def _weighted_counts(self, weights: list[fmpz]) -> Iterator[tuple[int, fmpz]]:
        """Scores, each with a count of hands times the weight of their size. A score may come again."""
        spec = self.spec
        if spec.number_cards > _MOST_DENSE_CARDS or spec.total_points > spec.step * spec.number_cards**2:
            return ((score, ways * weights[size]) for size, score, ways in self._counts())
        # A few small cards fill every score, and then a dense polynomial for each size is quicker.
        by_size = [fmpz_poly([1])]
        for points in Counter(spec.points).elements():
            by_size.append(fmpz_poly())
            for size in range(len(by_size) - 1, 0, -1):
                by_size[size] += by_size[size - 1].left_shift(points // spec.step)
        total = sum(map(fmpz_poly.__mul__, by_size, weights), fmpz_poly())
        return ((power * spec.step, times) for power, times in enumerate(total.coeffs()))

    def can_draw_at(self, score: int) -> bool:
        if score % self.spec.step:
            return False
        sizes = range(min(self.spec.deck, self.spec.number_cards + 1))
        return any(self._product[size, score // self.spec.step] for size in sizes)

    def threshold_results(self, thresholds: Sequence[int]) -> dict[int, tuple[fmpq, fmpq]]:
        """Start from never stopping, and take back each draw made at the threshold or above."""
        spec = self.spec
        sizes = range(min(spec.deck, spec.number_cards + 1))
        orders = math.perm(spec.deck, len(sizes))
        weights = [math.factorial(k) * math.perm(spec.deck - k - 1, len(sizes) - k - 1) for k in sizes]
        common = math.gcd(orders, *weights)
        orders, weights = orders // common, [*(weight // common for weight in weights), 0]
        factors, limits = list(map(fmpz, weights)), sorted(set(thresholds))
        draws, scored = [fmpz(0)] * (len(limits) + 1), [fmpz(0)] * (len(limits) + 1)
        for score, times in self._weighted_counts(factors):
            if passed := bisect_right(limits, score):
                draws[passed] += times
                scored[passed] += times * score
        mean, bust = (0, orders) if spec.jokers else (spec.total_points * orders, 0)
        results = {}
        for threshold in reversed(limits):
            times, points = draws.pop(), scored.pop()
            mean -= (times * spec.total_points - points) - spec.jokers * points
            bust -= times * spec.jokers
            results[threshold] = fmpq(mean, orders), fmpq(bust, orders)
        return results

    def stops(self, threshold: int) -> Stops:
        """By the last card. Dividing the product by that card's factor is an alternating sum."""
        if threshold <= 0:
            return {(0, 0): fmpq(1)}
        ways: dict[tuple[int, int], int] = defaultdict(int)
        counts = {(size, score): int(count) for size, score, count in self._counts() if score < threshold}
        lowest = threshold - max(self.spec.points)
        for size, score in [key for key in counts if key[1] >= lowest]:
            for card, copies in self.spec.points.items():
                if score + card >= threshold:
                    steps = range(min(size, score // card) + 1)
                    terms = [counts.get((size - i, score - i * card), 0) for i in steps]
                    ways[size + 1, score + card] += copies * (sum(terms[::2]) - sum(terms[1::2]))
        deck = self.spec.deck
        return {(n, s): fmpq(count, n * math.comb(deck, n)) for (n, s), count in ways.items() if count}


@dataclass
class Renewals:
    """With replacement, the expected number of draws made at each score obeys a renewal equation."""

    spec: StoppingSpec

    def _draws_at(self, below: int) -> tuple[dict[int, fmpz], fmpz]:
        """By score, over a common denominator: the expected draws there, divided by the deck."""
        cards = {points: count for points, count in self.spec.points.items() if points}
        scores: set[int] = set()
        fresh, moving = {0} if below > 0 else set(), sum(cards.values()) + self.spec.jokers
        while fresh:
            scores |= fresh
            fresh = {score + card for score in fresh for card in cards if score + card < below} - scores
        denominator = fmpz(moving) ** (max(scores, default=0) // min(cards, default=1) + 1)
        draws_at: dict[int, fmpz] = {}
        for score in sorted(scores):
            arrivals = sum(draws_at[score - card] * n for card, n in cards.items() if score - card in scores)
            draws_at[score] = (arrivals if score else denominator) // moving
        return draws_at, denominator

    def threshold_results(self, thresholds: Sequence[int]) -> dict[int, tuple[fmpq, fmpq]]:
        spec, results = self.spec, {}
        draws_at, denominator = self._draws_at(max(thresholds, default=0))
        pending, draws, scored = sorted(draws_at, reverse=True), fmpz(0), fmpz(0)
        for threshold in sorted(thresholds):
            while pending and pending[-1] < threshold:
                score = pending.pop()
                draws, scored = draws + draws_at[score], scored + draws_at[score] * score
            gained = draws * spec.total_points - scored * spec.jokers
            results[threshold] = fmpq(gained, denominator), fmpq(draws * spec.jokers, denominator)
        return results

    def can_draw_at(self, score: int) -> bool:
        return score in self._draws_at(score + 1)[0]

    def stops(self, threshold: int) -> Stops:
        draws_at, denominator = self._draws_at(threshold)
        ends: dict[int, fmpz] = defaultdict(fmpz, {0: denominator} if threshold <= 0 else {})
        for score, times in draws_at.items():
            for card, count in self.spec.points.items():
                if score + card >= threshold:
                    ends[score + card] += times * count
        return {(0, score): fmpq(times, denominator) for score, times in ends.items()}


def threshold_results(spec: StoppingSpec, thresholds: Sequence[int]) -> dict[int, tuple[fmpq, fmpq]]:
    """The mean score and the chance of a joker, when stopping at each threshold or above."""
    if not spec.has_negative:
        return (Renewals if spec.replace else Sums)(spec).threshold_results(thresholds)
    hands = Hands(spec)
    return {threshold: mean_and_bust(hands.play(hands.scores < threshold)) for threshold in thresholds}


def safe_draws(spec: StoppingSpec, draws: int) -> fmpq:
    """The chance that the first cards hold no joker."""
    if spec.replace:
        return fmpq(spec.number_cards, spec.deck) ** draws
    return fmpq(math.perm(spec.number_cards, draws), math.perm(spec.deck, draws))
