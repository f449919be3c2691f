"""The checker's own ways to value a stopping rule, in points. Shares nothing with the solver."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq, fmpz_mpoly_ctx

from oddsbook.games.stopping.spec import StoppingSpec

# The chance of stopping with each (cards drawn, score). The rest is the chance of a joker.
Stops = dict[tuple[int, int], fmpq]


def mean_and_bust(stops: Stops) -> tuple[fmpq, fmpq]:
    return sum((s * chance for (_, s), chance in stops.items()), fmpq(0)), 1 - sum(stops.values(), fmpq(0))


@dataclass
class Hands:
    """Every hand of drawn cards, numbered in mixed radix with the lowest card as the lowest digit."""

    spec: StoppingSpec

    def after_one_more(self, hand: int) -> Iterator[tuple[int, int, int]]:
        """The next hand, the card's points, and how many such cards are left."""
        rest, stride = hand, 1
        for points, count in self.spec.points.items():
            rest, held = divmod(rest, count + 1)
            if held < count:
                yield hand + stride, points, count - held
            stride *= count + 1

    def play(self, draws: Callable[[int, int], bool]) -> tuple[Stops, list[dict[int, int]]]:
        """Follow a rule `draws(hand, score)`. Also returns, by cards drawn, the score of each hand reached."""
        ways, scores, orders = {0: 1}, [{0: 0}], 1
        stops: Stops = defaultdict(fmpq)
        for drawn in range(self.spec.number_cards + 1):
            onward: dict[int, int] = defaultdict(int)
            scores.append({})
            for hand, count in ways.items():
                score = scores[drawn][hand]
                if drawn == self.spec.deck or not draws(hand, score):
                    stops[drawn, score] += fmpq(count, orders)
                    continue
                for following, points, left in self.after_one_more(hand):
                    onward[following] += count * left
                    scores[-1][following] = score + points
            ways, orders = onward, orders * (self.spec.deck - drawn)
        return dict(stops), scores

    def optimum(self) -> tuple[fmpq, str]:
        """The Bellman equations, from the full hand down: the value, and each hand's action."""
        spec, last = self.spec, self.spec.subsets - 1
        actions = bytearray(spec.subsets)
        layer, scores, orders = {last: 0}, {last: spec.total_points}, 1
        for drawn in range(spec.number_cards, -1, -1):
            earlier: dict[int, int] = defaultdict(int)
            earlier_scores = {}
            for hand, go_on in layer.items():
                keep = scores[hand] * orders
                actions[hand] = ord(
                    "s" if keep > go_on or drawn == spec.deck else "d" if keep < go_on else "t"
                )
                best = go_on if actions[hand] == ord("d") else keep
                # Taking a card from this hand is adding one to its complement.
                for complement, points, held in self.after_one_more(last - hand):
                    earlier[last - complement] += best * (spec.points[points] - held + 1)
                    earlier_scores[last - complement] = scores[hand] - points
            if drawn:
                layer, scores, orders = earlier, earlier_scores, orders * (spec.deck - drawn + 1)
        return fmpq(best, orders), actions.decode()

    def optimal_threshold(self, policy: str) -> int | None:
        """Raise the threshold until it stops nowhere that drawing is better, or draws where stopping is."""
        spec = self.spec
        threshold = max(0, math.ceil(fmpq(spec.total_points, spec.jokers + 1)))
        seen, stopped = {0}, [(0, 0)]
        threshold = max(threshold, int(policy[0] == "d"))
        while stopped and stopped[0][0] < threshold:
            score, hand = heapq.heappop(stopped)
            if policy[hand] == "s" and (spec.jokers or hand != spec.subsets - 1):
                return None
            for following, points, _ in self.after_one_more(hand):
                if following not in seen:
                    seen.add(following)
                    heapq.heappush(stopped, (score + points, following))
                    if policy[following] == "d":
                        threshold = max(threshold, score + points + 1)
        return threshold


@dataclass
class Sums:
    """With no negative card, the product of (1 + y x^points) counts hands by size and score."""

    spec: StoppingSpec

    @cached_property
    def counts(self) -> dict[tuple[int, int], int]:
        ring = fmpz_mpoly_ctx.get(("y", "x"))
        product = ring.constant(1)
        for points, count in self.spec.points.items():
            product *= ring.from_dict({(0, 0): 1, (1, points): 1}) ** count
        return {(int(size), int(score)): int(ways) for (size, score), ways in product.terms()}

    def threshold_results(self, thresholds: Sequence[int]) -> dict[int, tuple[fmpq, fmpq]]:
        """Start from never stopping, and take back each draw made at the threshold or above."""
        spec = self.spec
        sizes = range(min(spec.deck, spec.number_cards + 1))
        orders = math.perm(spec.deck, len(sizes))
        weights = [math.factorial(k) * math.perm(spec.deck - k - 1, len(sizes) - k - 1) for k in sizes]
        common = math.gcd(orders, *weights)
        orders, weights = orders // common, [*(weight // common for weight in weights), 0]
        draws_at: dict[int, int] = defaultdict(int)
        for (size, score), ways in self.counts.items():
            draws_at[score] += ways * weights[size]
        mean, bust = (0, orders) if spec.jokers else (spec.total_points * orders, 0)
        scores, results = sorted(draws_at), {}
        for threshold in sorted(thresholds, reverse=True):
            while scores and scores[-1] >= threshold:
                score = scores.pop()
                mean -= draws_at[score] * ((spec.total_points - score) - spec.jokers * score)
                bust -= draws_at[score] * spec.jokers
            results[threshold] = fmpq(mean, orders), fmpq(bust, orders)
        return results

    def stops(self, threshold: int) -> Stops:
        """By the last card. Dividing the product by that card's factor is an alternating sum."""
        if threshold <= 0:
            return {(0, 0): fmpq(1)}
        ways: dict[tuple[int, int], int] = defaultdict(int)
        counts, highest = self.counts, max(self.spec.points)
        for size, score in [key for key in counts if threshold - highest <= key[1] < threshold]:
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

    def _draws_at(self, below: int) -> dict[int, fmpq]:
        spec, draws_at = self.spec, {}
        cards = {points: count for points, count in spec.points.items() if points}
        scores, fresh = set(), {0} if below > 0 else set()
        while fresh:
            scores |= fresh
            fresh = {score + card for score in fresh for card in cards if score + card < below} - scores
        for score in sorted(scores):
            arrivals = sum(draws_at.get(score - card, 0) * count for card, count in cards.items())
            draws_at[score] = (arrivals + fmpq(0 if score else spec.deck)) / (
                spec.deck - spec.points.get(0, 0)
            )
        return draws_at

    def threshold_results(self, thresholds: Sequence[int]) -> dict[int, tuple[fmpq, fmpq]]:
        spec, results = self.spec, {}
        pending = sorted(self._draws_at(max(thresholds, default=0)).items(), reverse=True)
        draws = scored = fmpq(0)
        for threshold in sorted(thresholds):
            while pending and pending[-1][0] < threshold:
                score, times = pending.pop()
                draws, scored = draws + times, scored + times * score
            mean = (draws * spec.total_points - scored * spec.jokers) / spec.deck
            results[threshold] = mean, draws * spec.jokers / spec.deck
        return results

    def stops(self, threshold: int) -> Stops:
        stops: Stops = defaultdict(fmpq, {(0, 0): fmpq(1)} if threshold <= 0 else {})
        for score, times in self._draws_at(threshold).items():
            for card, count in self.spec.points.items():
                if score + card >= threshold:
                    stops[0, score + card] += times * count / self.spec.deck
        return dict(stops)


def threshold_results(spec: StoppingSpec, thresholds: Sequence[int]) -> dict[int, tuple[fmpq, fmpq]]:
    """The mean score and the chance of a joker, when stopping at each threshold or above."""
    if not spec.has_negative:
        return (Renewals if spec.replace else Sums)(spec).threshold_results(thresholds)

    def result(threshold: int) -> tuple[fmpq, fmpq]:
        return mean_and_bust(Hands(spec).play(lambda _, score: score < threshold)[0])

    return {threshold: result(threshold) for threshold in thresholds}


def safe_draws(spec: StoppingSpec, draws: int) -> fmpq:
    """The chance that the first cards hold no joker."""
    if spec.replace:
        return fmpq(spec.number_cards, spec.deck) ** draws
    return fmpq(math.perm(spec.number_cards, draws), math.perm(spec.deck, draws))
