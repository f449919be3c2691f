"""Decks with no negative card, where a threshold is optimal.

With total T, j jokers and score s, one more card gains (T - s - j s) / (cards left). That never
turns positive again, so stopping at the first s with no gain is optimal (the monotone case of
Chow, Robbins and Siegmund, 1971). A rule's value is the sum of the gains of its draws.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from flint import fmpq

from oddsbook.families.stopping.outcomes import Outcomes, RuleResult
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.support.arithmetic import ceil_div
from oddsbook.support.progress import Progress

# The number of subsets of one size with each sum.
Row = dict[int, int]


def best_threshold(spec: StoppingSpec) -> int:
    return ceil_div(spec.total_points, spec.jokers + 1)


def subset_counts(spec: StoppingSpec, below: int) -> Iterator[Row]:
    """One row for each number of cards, from 0, with the sums under `below`."""
    if spec.subsets < spec.pairs:
        yield from _sparse_counts(spec, below)
        return
    cards = [points for points, count in spec.points.items() for _ in range(count)]
    gap = math.gcd(*(card - cards[0] for card in spec.points)) or 1
    # A row is one integer with a slot for each sum, so one shift and one addition add a card to it.
    # The first slot of row k is the sum of the k lowest cards.
    width = len(cards) // 8 + 1
    places = [(card - cards[0]) // gap * width * 8 for card in cards]
    packed, progress = [1], Progress("cards counted", len(cards))
    for done, place in enumerate(places):
        packed.append(0)
        for size in range(done, -1, -1):
            packed[size + 1] += packed[size] << (place - places[size])
        progress.reached(done)
    for lowest, row in zip(accumulate(cards, initial=0), packed, strict=True):
        slots = row.to_bytes(row.bit_length() // 8 + 1, "little")
        sums = zip(range(lowest, below, gap), range(0, len(slots), width), strict=False)
        yield {s: ways for s, at in sums if (ways := int.from_bytes(slots[at : at + width], "little"))}


def _sparse_counts(spec: StoppingSpec, below: int) -> list[Row]:
    rows: list[Row] = [{0: 1} if below > 0 else {}, *({} for _ in range(spec.number_cards))]
    for card, count in spec.points.items():
        choices = [(taken, taken * card, math.comb(count, taken)) for taken in range(1, count + 1)]
        for size in range(spec.number_cards - count, -1, -1):
            for taken, points, picks in choices if rows[size] else ():
                larger = rows[size + taken]
                for score, ways in rows[size].items():
                    if score + points < below:
                        larger[score + points] = larger.get(score + points, 0) + ways * picks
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
    threshold = best_threshold(spec)
    rows_below: list[Row] = []
    weights, denominator = _next_card_weights(spec)
    visits: dict[int, int] = defaultdict(int)
    for weight, row in zip(weights, subset_counts(spec, spec.total_points + 1), strict=False):
        for score, ways in row.items():
            visits[score] += weight * ways
        if spec.has_distribution:
            rows_below.append({score: ways for score, ways in row.items() if score < threshold})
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
            end: ways * fmpq(weights[end[0] - 1], denominator)
            for end, ways in _stops(spec, rows_below).items()
        }
    ties = [threshold] if threshold * (spec.jokers + 1) == spec.total_points and threshold in visits else []
    best = results[threshold]
    if not threshold:
        stops = {(0, 0): fmpq(1)}
    return Outcomes(best.score, threshold, best.bust, stops, ties, results)


def _stops(spec: StoppingSpec, rows: list[Row]) -> dict[tuple[int, int], int]:
    """For each (cards, score), the pairs of a subset below the threshold and a last card that crosses it."""
    threshold = best_threshold(spec)
    stops: dict[tuple[int, int], int] = defaultdict(int)
    for card, count in spec.points.items():
        without: dict[int, int] = {}
        for size, row in enumerate(rows, 1):
            without = {score: ways - without.get(score - card, 0) for score, ways in row.items()}
            for score, ways in without.items():
                if ways and score + card >= threshold:
                    stops[size, score + card] += ways * count
    return stops
