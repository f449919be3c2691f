"""Decks with no negative card, where a threshold is optimal.

With total T, j jokers and score s, one more card gains (T - s - j s) / (cards left). That never
turns positive again, so stopping at the first s with no gain is optimal (the monotone case of
Chow, Robbins and Siegmund, 1971). A rule's value is the sum of the gains of its draws.
"""

import math
from collections import defaultdict

from flint import fmpq

from oddsbook.games.stopping.outcomes import Outcomes, RuleResult
from oddsbook.games.stopping.spec import StoppingSpec
from oddsbook.progress import Progress

# For each number of cards, the number of subsets with each sum.
Rows = list[dict[int, int]]


def best_threshold(spec: StoppingSpec) -> int:
    return -(-spec.total_points // (spec.jokers + 1))


def subset_counts(spec: StoppingSpec, below: int) -> Rows:
    cards = [points for points, count in spec.points.items() for _ in range(count)]
    lowest = cards[0]
    gap = math.gcd(*(card - lowest for card in spec.points)) or 1
    if (spec.total_points - lowest * len(cards)) // gap > spec.states:
        return _sparse_counts(cards, below)
    # A row is one integer with a slot for each sum, so one shift and one addition add a card to it.
    width = len(cards) // 8 + 1
    packed, progress = [1], Progress("cards counted", len(cards))
    for done, card in enumerate(cards):
        shift = (card - lowest) // gap * width * 8
        packed = [1, *(old + (fewer << shift) for fewer, old in zip(packed, [*packed[1:], 0], strict=True))]
        progress.reached(done)
    rows = []
    for size, row in enumerate(packed):
        slots = row.to_bytes(row.bit_length() // 8 + 1, "little")
        sums = zip(range(size * lowest, below, gap), range(0, len(slots), width), strict=False)
        rows.append({s: ways for s, at in sums if (ways := int.from_bytes(slots[at : at + width], "little"))})
    return rows


def _sparse_counts(cards: list[int], below: int) -> Rows:
    rows: Rows = [{0: 1} if below > 0 else {}]
    for card in cards:
        rows.append({})
        for larger, smaller in zip(rows[:0:-1], rows[-2::-1], strict=True):
            for score, ways in smaller.items():
                if score + card < below:
                    larger[score + card] = larger.get(score + card, 0) + ways
    return rows


def _next_card_weights(spec: StoppingSpec) -> tuple[list[int], int]:
    """The chance that k given cards come first and a given card next, over one denominator."""
    inverses = [
        math.comb(spec.deck, k) * (spec.deck - k) for k in range(min(spec.number_cards + 1, spec.deck))
    ]
    denominator = math.lcm(*inverses)
    return [denominator // inverse for inverse in inverses], denominator


def value(spec: StoppingSpec) -> fmpq:
    weights, denominator = _next_card_weights(spec)
    total, cost = spec.total_points, spec.jokers + 1
    rows = zip(weights, subset_counts(spec, best_threshold(spec)), strict=False)
    gains = (weight * sum([ways * (total - cost * s) for s, ways in row.items()]) for weight, row in rows)
    return fmpq(sum(gains), denominator)


def outcomes(spec: StoppingSpec) -> Outcomes:
    threshold, rows = best_threshold(spec), subset_counts(spec, spec.total_points + 1)
    weights, denominator = _next_card_weights(spec)
    visits: dict[int, int] = defaultdict(int)
    for weight, row in zip(weights, rows, strict=False):
        for score, ways in row.items():
            visits[score] += weight * ways
    scores = sorted(visits, reverse=True)
    results, gained, risked = {}, 0, 0
    for limit in sorted({*spec.thresholds, threshold}):
        while scores and scores[-1] < limit:
            score = scores.pop()
            gained += visits[score] * (spec.total_points - (spec.jokers + 1) * score)
            risked += visits[score] * spec.jokers
        results[limit] = RuleResult(fmpq(gained, denominator), fmpq(risked, denominator))
    stops = None
    if spec.has_distribution:
        stops = {
            end: ways * fmpq(weights[end[0] - 1], denominator) for end, ways in _stops(spec, rows).items()
        }
    ties = [threshold] if threshold * (spec.jokers + 1) == spec.total_points and threshold in visits else []
    best = results[threshold]
    return Outcomes(
        best.score, threshold, best.bust, stops if threshold else {(0, 0): fmpq(1)}, ties, results
    )


def _stops(spec: StoppingSpec, rows: Rows) -> dict[tuple[int, int], int]:
    """For each (cards, score), the pairs of a subset below the threshold and a last card that crosses it."""
    threshold = best_threshold(spec)
    rows = [{score: ways for score, ways in row.items() if score < threshold} for row in rows]
    stops: dict[tuple[int, int], int] = defaultdict(int)
    for card, count in spec.points.items():
        without: dict[int, int] = {}
        for size, row in enumerate(rows, 1):
            without = {score: ways - without.get(score - card, 0) for score, ways in row.items()}
            for score, ways in without.items():
                if ways and score + card >= threshold:
                    stops[size, score + card] += ways * count
    return stops
