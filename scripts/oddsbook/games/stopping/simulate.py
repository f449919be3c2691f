"""Turns over cards, one at a time, under the stored policy and under each simple rule."""

import math
from collections import Counter
from fractions import Fraction
from typing import Any

import numpy as np

from oddsbook.errors import OddsbookError
from oddsbook.games.stopping.spec import StoppingSpec
from oddsbook.simulation.play import Experiment, curve_games
from oddsbook.simulation.stream import SPARE, U64, Array, compiled, fill_below
from oddsbook.simulation.tally import Tallies, Tally
from oddsbook.solution import Solution

_MOST_DENSE_POINTS = 2**20


@compiled
def _play(
    stream: Array,
    games: int,
    deck: Array,
    steps: Array,
    replace: bool,
    threshold: int,
    table: Array,
    batch: int,
) -> Array:
    """Each game's last position, or -1 after a joker, which is kind 0.

    A card adds its step to the position. Play goes on below `threshold` and where `table`, if any, is true.
    """
    size, has_table = len(deck), len(table) > 0
    decks = np.empty(batch * size, dtype=deck.dtype)
    for game in range(batch):
        decks[game * size : (game + 1) * size] = deck
    finals = np.zeros(games, dtype=np.int64)
    draws, playing = np.zeros(batch + SPARE, dtype=np.uint32), np.zeros(batch, dtype=np.uint32)
    if threshold <= 0 or (has_table and not table[0]):
        return finals
    for played in range(0, games, batch):
        alive, place, positions = U64(min(batch, games - played)), 0, finals[played:]
        for game in range(alive):
            playing[game] = game
        while alive and place < size:
            fill_below(stream, U64(size - place), draws, alive)
            undealt, survivors = decks[place:], U64(0)
            for slot in range(alive):
                game = U64(playing[slot])
                top, drawn = game * U64(size), game * U64(size) + draws[slot]
                kind = undealt[drawn]
                undealt[drawn], undealt[top] = undealt[top], kind
                position = (positions[game] + steps[kind]) | -np.int64(kind == 0)
                positions[game] = position
                playing[survivors] = game
                goes_on = U64(position) < U64(threshold)
                if has_table:
                    goes_on &= table[position]
                survivors += U64(goes_on)
            alive, place = survivors, place + (not replace)
    return finals


@compiled
def _play_every_rule(
    stream: Array, games: int, deck: Array, points: Array, replace: bool, most_draws: int, limits: Array
) -> Any:
    """Deal on to the joker, and note what each fixed count and each threshold would have kept.

    Each row holds the games not bust, their total score, and their total squared score in two parts.
    """
    size = len(deck)
    by_count, by_limit = np.zeros((most_draws + 1, 4), np.int64), np.zeros((len(limits) + 1, 4), np.int64)
    decks = np.empty((256, size), dtype=deck.dtype)
    for game in range(256):
        for place in range(size):
            decks[game, place] = deck[place]
    draws, playing = np.zeros(256 + SPARE, dtype=np.uint32), np.zeros(256, dtype=np.uint32)
    scores, passed = np.zeros(256, dtype=np.int64), np.zeros(256, dtype=np.int64)
    for played in range(0, games, 256):
        alive, drawn = U64(min(256, games - played)), 0
        for game in range(alive):
            playing[game], scores[game], passed[game] = game, 0, 0
        while alive and (replace or drawn < size):
            place, survivors = 0 if replace else drawn, U64(0)
            fill_below(stream, U64(size - place), draws, alive)
            drawn += 1
            for slot in range(alive):
                game, chosen = playing[slot], place + draws[slot]
                kind = decks[game, chosen]
                decks[game, chosen], decks[game, place] = decks[game, place], kind
                if kind == 0:
                    continue
                scores[game] += points[kind]
                first = last = passed[game]
                if not replace and drawn == size:
                    last = len(limits)
                while last < len(limits) and limits[last] <= scores[game]:
                    last += 1
                passed[game] = last
                # Thresholds first..last-1 stop here. The caller takes running sums of these differences.
                _add(by_limit, first, scores[game], 1)
                _add(by_limit, last, scores[game], -1)
                if drawn <= most_draws:
                    _add(by_count, drawn, scores[game], 1)
                playing[survivors] = game
                survivors += U64(drawn < most_draws or last < len(limits))
            alive = survivors
    return by_count, by_limit


@compiled
def _add(sums: Array, row: int, score: int, sign: int) -> None:
    sums[row, 0] += sign
    sums[row, 1] += sign * score
    sums[row, 2] += sign * ((score * score) >> 31)
    sums[row, 3] += sign * ((score * score) & (2**31 - 1))


def _count(finals: Array) -> Counter[int]:
    if finals.max() < _MOST_DENSE_POINTS:
        finals += 1
        counts = np.bincount(finals)
        found = np.flatnonzero(counts)
        return Counter(dict(zip((found - 1).tolist(), counts[found].tolist(), strict=True)))
    return Counter(dict(zip(*(part.tolist() for part in np.unique(finals, return_counts=True)), strict=True)))


def _score_of_hand(spec: StoppingSpec, hand: int) -> int:
    score = 0
    for points, count in spec.points.items():
        hand, held = divmod(hand, count + 1)
        score += points * held
    return score


def experiments(spec: StoppingSpec, solution: Solution) -> list[Experiment]:
    counts, unit = list(spec.points.values()), Fraction(1, spec.scale)
    deck = np.repeat(np.arange(len(counts) + 1, dtype=np.uint32), [spec.jokers, *counts])
    largest = max(map(abs, spec.points)) * (spec.most_draws + 1) + spec.highest_points
    by_hand = spec.has_negative or (largest >= 2**62 and spec.has_induction)
    if by_hand:
        table = np.frombuffer(solution.certificate["policy"].encode(), dtype=np.uint8) == ord("d")
        steps, threshold = (
            [math.prod(count + 1 for count in counts[:kind]) for kind in range(len(counts))],
            2**62,
        )
    elif largest < 2**62:
        table = np.zeros(0, dtype=bool)
        steps, threshold = list(spec.points), int(solution.quantities["threshold"] * spec.scale)
    else:
        raise OddsbookError("These scores have too many digits to simulate. Set `trials: 0` for this game.")
    step_of_kind, batch = np.array([0, *steps]), min(512, max(16, 2**19 // deck.nbytes))
    listed = solution.quantities["score_distribution"] or {}

    def play_the_policy(stream: Array, games: int) -> Tallies:
        finals = _count(_play(stream, games, deck, step_of_kind, spec.replace, threshold, table, batch))
        busts = finals.pop(-1, 0)
        scores = Counter({0: busts})
        for position, times in finals.items():
            scores[_score_of_hand(spec, position) if by_hand else position] += times
        curve = {
            f"score_distribution.{score}": Tally.of_event(scores[int(Fraction(score) * spec.scale)], games)
            for score in listed
        }
        value = Tally.of_results(scores.items(), games, unit)
        return {"value": value, "bust_probability": Tally.of_event(busts, games)} | curve

    def play_the_simple_rules(stream: Array, games: int) -> Tallies:
        points, limits = np.array([0, *spec.points]), np.array(spec.thresholds, dtype=np.int64)
        by_count, by_limit = _play_every_rule(
            stream, games, deck, points, spec.replace, spec.most_draws, limits
        )
        tallies = {}
        for draws, (safe, total, high, low) in list(enumerate(by_count.tolist()))[1:]:
            tallies[f"unit_curve.{draws}"] = Tally.of_results([(draws, safe)], games)
            tallies[f"fixed_count_curve.{draws}"] = Tally(games, total * unit, ((high << 31) + low) * unit**2)
        for limit, (safe, total, high, low) in zip(
            spec.thresholds, by_limit.cumsum(0).tolist(), strict=False
        ):
            tallies[f"threshold_curve.{limit * unit}"] = Tally(
                games, total * unit, ((high << 31) + low) * unit**2
            )
            tallies[f"bust_curve.{limit * unit}"] = Tally.of_event(games - safe, games)
        return tallies

    if largest >= 2**31:  # The squares of such scores overflow, so only the policy is played.
        return [Experiment(play_the_policy)]
    mean_draws = spec.deck // (spec.jokers + (not spec.replace)) + 1
    return [Experiment(play_the_policy), Experiment(play_the_simple_rules, curve_games(4 * mean_draws))]
