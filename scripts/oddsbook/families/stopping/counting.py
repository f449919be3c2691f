"""The checker's own ways to value a threshold or a fixed count, in points. Shares nothing with the solver."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq, fmpz, fmpz_mpoly, fmpz_mpoly_ctx, fmpz_poly

from oddsbook.families.stopping.hands import Hands, Stops, mean_and_bust
from oddsbook.families.stopping.spec import StoppingSpec

_MOST_DENSE_CARDS = 50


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


def counter(spec: StoppingSpec) -> Sums | Renewals:
    """For a deck with no negative card."""
    return Renewals(spec) if spec.replace else Sums(spec)


def break_even_score(spec: StoppingSpec) -> tuple[int, bool]:
    """The lowest score at which one more card gains nothing, and whether it loses nothing either."""

    def gain(score: int) -> int:
        return spec.total_points - (0 if spec.replace else score) - spec.jokers * score

    # `bisect` takes no range past 63 bits.
    low, high = 0, spec.total_points
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if gain(middle) > 0 else (low, middle)
    return low, gain(low) == 0


def threshold_results(spec: StoppingSpec, thresholds: Sequence[int]) -> dict[int, tuple[fmpq, fmpq]]:
    """The mean score and the chance of a joker, when stopping at each threshold or above."""
    if not spec.has_negative:
        return counter(spec).threshold_results(thresholds)
    hands = Hands(spec)
    return {threshold: mean_and_bust(hands.play(hands.scores < threshold)) for threshold in thresholds}


def safe_draws(spec: StoppingSpec, draws: int) -> fmpq:
    """The chance that the first cards hold no joker."""
    if spec.replace:
        return fmpq(spec.number_cards, spec.deck) ** draws
    return fmpq(math.perm(spec.number_cards, draws), math.perm(spec.deck, draws))
