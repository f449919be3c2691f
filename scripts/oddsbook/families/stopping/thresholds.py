"""Decks with no negative card, where a threshold is optimal.

With total T, j jokers and score s, one more card gains (T - s - j s) / (cards left). That never
turns positive again, so stopping at the first s with no gain is optimal (the monotone case of
Chow, Robbins and Siegmund, 1971). A rule's value is the sum of the gains of its draws.
With replacement the gain is (T - j s) / (the deck), and the score is the whole state.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from flint import fmpq, fmpz

from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.support.arithmetic import ceil_div
from oddsbook.support.progress import Progress

# The number of subsets of one size with each sum.
Row = dict[int, int]


class RuleResult(NamedTuple):
    score: fmpq
    bust: fmpq


@dataclass
class Outcomes:
    """Optimal play that stops on a tie, and the threshold rules.

    `stops` maps (cards drawn, score) to its chance. With replacement, cards drawn is always 0.
    """

    value: fmpq
    threshold: int | None
    bust: fmpq
    stops: dict[tuple[int, int], fmpq] | None
    tie_scores: list[int]
    by_threshold: dict[int, RuleResult]
    boundary: dict[int, dict[str, int | None]] | None = None


def best_threshold(spec: StoppingSpec) -> int:
    return ceil_div(spec.total_points, spec.jokers + (not spec.replace))


def _subset_counts(spec: StoppingSpec, below: int) -> Iterator[Row]:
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
    if spec.replace:
        return _with_replacement(spec, [best_threshold(spec)]).value
    weights, denominator = _next_card_weights(spec)
    total, cost = spec.total_points, spec.jokers + 1
    rows = zip(weights, _subset_counts(spec, best_threshold(spec)), strict=False)
    gains = (weight * sum([ways * (total - cost * s) for s, ways in row.items()]) for weight, row in rows)
    return fmpq(sum(gains), denominator)


def outcomes(spec: StoppingSpec) -> Outcomes:
    threshold = best_threshold(spec)
    limits = sorted({*spec.thresholds, threshold})
    if spec.replace:
        return _with_replacement(spec, limits)
    rows_below: list[Row] = []
    weights, denominator = _next_card_weights(spec)
    visits: dict[int, int] = defaultdict(int)
    for weight, row in zip(weights, _subset_counts(spec, spec.total_points + 1), strict=False):
        for score, ways in row.items():
            visits[score] += weight * ways
        if spec.has_distribution:
            rows_below.append({score: ways for score, ways in row.items() if score < threshold})
    scores = sorted(visits, reverse=True)
    results, gained, risked = {}, 0, 0
    for limit in limits:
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


def _with_replacement(spec: StoppingSpec, limits: list[int]) -> Outcomes:
    """Move the chance of each score below a limit on to the next scores.

    Chances are integers over one denominator, since reducing fractions would take most of the time.
    """
    # A zero changes nothing, so it is drawn again.
    cards = {card: count for card, count in spec.points.items() if card}
    threshold, deck = best_threshold(spec), sum(cards.values()) + spec.jokers
    whole = fmpz(deck) ** (limits[-1] // min(cards, default=1) + 1)
    held, scores, busts = {0: whole}, [0], fmpz(0)
    results, stops, ties = {}, None, []
    progress = Progress("points passed", limits[-1])
    for limit in limits:
        while scores and scores[0] < limit:
            score = heapq.heappop(scores)
            share = held.pop(score) // deck
            busts += share * spec.jokers
            for card, count in cards.items():
                if score + card not in held:
                    heapq.heappush(scores, score + card)
                held[score + card] = held.get(score + card, 0) + (share if count == 1 else share * count)
            progress.reached(score)
        total = sum(score * ways for score, ways in held.items())
        results[limit] = RuleResult(fmpq(total, whole), fmpq(busts, whole))
        if limit == threshold:
            ties = [limit] if limit * spec.jokers == spec.total_points and limit in held else []
            if spec.has_distribution:
                stops = {(0, score): fmpq(ways, whole) for score, ways in held.items()}
    return Outcomes(results[threshold].score, threshold, results[threshold].bust, stops, ties, results)
