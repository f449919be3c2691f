"""Turns over cards, one at a time, under the stored policy and under each simple rule."""

import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from oddsbook.exact.rational import to_fraction
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.model.solution import Solution
from oddsbook.simulate.play import Experiment, curve_games
from oddsbook.simulate.stream import U64, Array, compiled, fill_below, pieces_of
from oddsbook.simulate.tally import Tallies, Tally
from oddsbook.support.kernels import kernel_part

MOST_SIMULATED_SCORES = 2000
_MOST_DENSE_POINTS = 2**20
_GAMES_IN_CACHE = 2**16


@compiled
def _play(
    stream: Array,
    pieces: Array,
    decks: Array,
    steps: Array,
    replace: bool,
    threshold: int,
    table: Array,
    scratch: Array,
    finals: Array,
) -> None:
    """Move each game in `finals` from 0 to its last position, or to -1 at a joker, which is kind 0.

    A card adds its step to the position. Play goes on below `threshold` and where `table`, if any, is true.
    """
    draws, playing = scratch[0], scratch[1]
    batch, games, has_table = len(draws), len(finals), len(table) > 0
    size = len(decks) // batch
    for played in range(0, games, batch):
        alive, place, positions = U64(min(batch, games - played)), 0, finals[played:]
        for slot in range(alive):
            playing[slot] = slot
        while alive and place < size:
            fill_below(stream, pieces, U64(size - place), draws, alive)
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


@compiled
def _play_every_rule(
    stream: Array,
    pieces: Array,
    games: int,
    decks: Array,
    points: Array,
    replace: bool,
    limits: Array,
    scratch: Array,
    progress: Array,
    by_count: Array,
    by_limit: Array,
) -> None:
    """Deal on to the joker, and note what each fixed count and each threshold would have kept.

    Each row holds the games not bust, their total score, and their total squared score in two parts.
    """
    draws, playing, scores, passed = scratch[0], scratch[1], progress[0], progress[1]
    (batch, size), most_draws = decks.shape, len(by_count) - 1
    for played in range(0, games, batch):
        alive, drawn = U64(min(batch, games - played)), 0
        for game in range(alive):
            playing[game], scores[game], passed[game] = game, 0, 0
        while alive and (replace or drawn < size):
            place, survivors = 0 if replace else drawn, U64(0)
            fill_below(stream, pieces, U64(size - place), draws, alive)
            drawn += 1
            for slot in range(alive):
                game, chosen = playing[slot], U64(place) + draws[slot]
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
                _add(by_limit, first, scores[game], np.int64(1))
                _add(by_limit, last, scores[game], np.int64(-1))
                if drawn <= most_draws:
                    _add(by_count, drawn, scores[game], np.int64(1))
                playing[survivors] = game
                survivors += U64(drawn < most_draws or last < len(limits))
            alive = survivors


@kernel_part
def _add(sums: Array, row: int, score: int, sign: np.int64) -> None:
    sums[row, 0] += sign
    sums[row, 1] += sign * score
    sums[row, 2] += sign * ((score * score) >> 31)
    sums[row, 3] += sign * ((score * score) & (2**31 - 1))


def _deck(spec: StoppingSpec) -> tuple[Array, int]:
    """The kind of each card, and how many decks fit in the processor's cache."""
    kinds = np.arange(len(spec.points) + 1, dtype=np.min_scalar_type(len(spec.points)))
    deck = np.repeat(kinds, [spec.jokers, *spec.points.values()])
    return deck, min(768, max(16, 2**19 // deck.nbytes))


def _largest_score(spec: StoppingSpec) -> int:
    return max(map(abs, spec.points)) * (spec.most_draws + 1) + spec.highest_points


def _times(finals: Array) -> dict[int, int]:
    """Changes `finals`, since fresh memory for a copy can take half as long as playing the games."""
    if len(finals) and finals.dtype != object and max(finals.max(), -finals.min()) < _MOST_DENSE_POINTS:
        lowest = finals.min()
        finals -= lowest
        counts = np.bincount(finals)
        found = np.flatnonzero(counts)
        return dict(zip((found + lowest).tolist(), counts[found].tolist(), strict=True))
    return Counter(finals.tolist())


# Plays some games, and returns how many met a joker and how many kept each score.
_Player = Callable[[Array, int], tuple[int, dict[int, int]]]


def _compiled_player(spec: StoppingSpec, steps: list[int], threshold: int, table: Array) -> _Player:
    """A position is a hand's number if there is a `table` of the hands that draw, and else the score."""
    (deck, batch), step_of_kind = _deck(spec), np.array([0, *steps])
    score_of_hand = np.zeros(1, dtype=np.int64 if _largest_score(spec) < 2**62 else object)
    for points, count in spec.points.items() if len(table) else ():
        score_of_hand = np.concatenate([score_of_hand + points * held for held in range(count + 1)])

    def play(stream: Array, games: int) -> tuple[int, dict[int, int]]:
        finals, scratch = np.zeros(games, dtype=np.int64), np.zeros((2, batch), dtype=U64)
        if threshold > 0 and table[:1].all():  # The kernel always draws a first card.
            pieces, decks = pieces_of(stream), np.tile(deck, batch)
            _play(stream, pieces, decks, step_of_kind, spec.replace, threshold, table, scratch, finals)
        if not len(table):
            scores = _times(finals)
            return scores.pop(-1, 0), scores
        return int((finals < 0).sum()), _times(score_of_hand[finals[finals >= 0]])

    return play


def _long_number_player(spec: StoppingSpec, threshold: int) -> _Player:
    """Scores past 62 bits need Python's integers, and so the slower array operations."""
    deck, points = _deck(spec)[0], np.array([0, *spec.points], dtype=object)

    def play(stream: Array, games: int) -> tuple[int, dict[int, int]]:
        decks, scores = np.tile(deck, (games, 1)), np.zeros(games, dtype=object)
        playing, draws = np.flatnonzero(scores < threshold), np.zeros(games, dtype=U64)
        busted, place = np.zeros(games, dtype=bool), 0
        while len(playing) and place < spec.deck:
            fill_below(stream, pieces_of(stream), U64(spec.deck - place), draws, U64(len(playing)))
            chosen = place + draws[: len(playing)]
            kinds = decks[playing, chosen]
            decks[playing, chosen], decks[playing, place] = decks[playing, place], kinds
            scores[playing] += points[kinds]
            busted[playing] = kinds == 0
            playing, place = playing[(kinds != 0) & (scores[playing] < threshold)], place + (not spec.replace)
        return int(busted.sum()), _times(scores[~busted])

    return play


def _player(spec: StoppingSpec, solution: Solution) -> _Player:
    is_long = _largest_score(spec) >= 2**62
    if spec.has_negative or (is_long and spec.has_induction):
        table = np.frombuffer(solution.certificate["policy"].encode(), dtype=np.uint8) == ord("d")
        sizes = [count + 1 for count in spec.points.values()]
        return _compiled_player(spec, [math.prod(sizes[:kind]) for kind in range(len(sizes))], 2**62, table)
    threshold = int(solution.quantities["threshold"] * spec.scale)
    if is_long:
        return _long_number_player(spec, threshold)
    return _compiled_player(spec, list(spec.points), threshold, np.zeros(0, dtype=bool))


def _policy_experiment(spec: StoppingSpec, solution: Solution) -> Experiment:
    player, listed = _player(spec, solution), solution.quantities["score_distribution"] or {}
    addresses = {
        f"score_distribution.{score}": int(to_fraction(score) * spec.scale)
        for score in (listed if len(listed) <= MOST_SIMULATED_SCORES else ())
    }

    def play(stream: Array, games: int) -> Tallies:
        busts, scores = 0, Counter[int]()
        for played in range(0, games, _GAMES_IN_CACHE):
            more_busts, more_scores = player(stream, min(_GAMES_IN_CACHE, games - played))
            busts += more_busts
            scores.update(more_scores)
        scores[0] += busts
        return {
            "value": Tally.of_results(scores.items(), games, Fraction(1, spec.scale)),
            "bust_probability": Tally.of_event(busts, games),
            **{address: Tally.of_event(scores[points], games) for address, points in addresses.items()},
        }

    return Experiment(play)


def _simple_rules_experiment(spec: StoppingSpec) -> Experiment:
    (deck, batch), unit = _deck(spec), Fraction(1, spec.scale)
    points, limits = np.array([0, *spec.points]), np.array(spec.thresholds, dtype=np.int64)

    def play(stream: Array, games: int) -> Tallies:
        by_count, by_limit = (np.zeros((rows + 1, 4), np.int64) for rows in (spec.most_draws, len(limits)))
        scratch, progress = np.zeros((2, batch), U64), np.zeros((2, batch), np.int64)
        pieces, decks = pieces_of(stream), np.tile(deck, (batch, 1))
        _play_every_rule(
            stream, pieces, games, decks, points, spec.replace, limits, scratch, progress, by_count, by_limit
        )

        def kept(total: int, high: int, low: int) -> Tally:
            return Tally(games, total * unit, ((high << 31) + low) * unit**2)

        tallies = {}
        for draws, (safe, *sums) in enumerate(by_count[1:].tolist(), 1):
            tallies[f"unit_curve.{draws}"] = Tally.of_results([(draws, safe)], games)
            tallies[f"fixed_count_curve.{draws}"] = kept(*sums)
        for limit, (safe, *sums) in zip(spec.thresholds, by_limit.cumsum(0).tolist(), strict=False):
            tallies[f"threshold_curve.{limit * unit}"] = kept(*sums)
            tallies[f"bust_curve.{limit * unit}"] = Tally.of_event(games - safe, games)
        return tallies

    mean_draws = spec.deck // (spec.jokers + (not spec.replace)) + 1
    return Experiment(play, curve_games(3 * mean_draws))


def experiments(spec: StoppingSpec, solution: Solution) -> list[Experiment]:
    if _largest_score(spec) >= 2**31:  # The squares of such scores overflow, so only the policy is played.
        return [_policy_experiment(spec, solution)]
    return [_policy_experiment(spec, solution), _simple_rules_experiment(spec)]
