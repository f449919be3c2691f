"""What a stopping game's other optimal rules give: those that draw on a tie, and equivalent thresholds."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from oddsbook.exact.addresses import steps
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.families.stopping import counting
from oddsbook.families.stopping.hands import DRAW, STOP, TIE, Array, Hands, mean_and_bust, read_policy
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.model.solution import Solution
from oddsbook.results.verdicts import Optima, Published, Witnesses

# What an ending adds to a quantity, from the cards drawn and the points kept. Both are None after a joker.
Worth = Callable[[int | None, int | None], Fraction | int]


def optima(
    spec: StoppingSpec, solution: Solution, address: str, near: Published, _: Witnesses
) -> Optima | None:
    name, *entry = steps(address)
    if name in ("threshold", "best_threshold"):
        return _thresholds(spec, solution, name, near)
    if name == "mean_overshoot":
        return _overshoots(spec, solution, near)
    if not solution.quantities["tie_scores"]:
        return None
    if name in ("boundary", "tie_scores") and spec.has_negative:
        return _scores_met(spec, solution, entry)
    if (worth := _worth(spec, solution, name, entry)) is None:
        return None
    if spec.has_negative or name in ("ordered_draws", "terms"):
        ends = _extremes_by_hand(spec, solution, worth)
    elif name == "bust_probability":
        ends = _busts(spec)
    else:
        ends = _extremes(spec, worth)
    return Optima([Bounds(min(ends), max(ends))])


def _grid_points(spec: StoppingSpec, low: Fraction, high: Fraction) -> set[Fraction]:
    """The scores from `low` to `high` that are nearest to each end."""
    inward = (
        Fraction(math.ceil(low * spec.scale), spec.scale),
        Fraction(math.floor(high * spec.scale), spec.scale),
    )
    return {score for score in inward if low <= score <= high}


def _bust_if_worth(spec: StoppingSpec, threshold: Fraction, value: Fraction) -> Fraction | None:
    """The threshold's chance of a joker, if its expected score is `value`."""
    limit = max(0, math.ceil(threshold * spec.scale))
    if (
        spec.replace
        and spec.total_points
        and limit > counting.break_even_score(spec)[0] + 2 * max(spec.points)
    ):
        return None  # It surely draws at a loss, and would take long to count.
    points, bust = counting.threshold_results(spec, [limit])[limit]
    return to_fraction(bust) if points / spec.scale == to_fmpq(value) else None


def _thresholds(spec: StoppingSpec, solution: Solution, name: str, near: Published) -> Optima | None:
    best = solution.quantities["value" if name == "threshold" else "best_threshold_value"]
    if solution.quantities[name] is None:
        return None
    candidates = {near.value, *_grid_points(spec, near.low, near.high)}
    return Optima([Bounds(t, t) for t in candidates if _bust_if_worth(spec, t, best) is not None])


def _busts(spec: StoppingSpec) -> list[Fraction]:
    """With no negative card: the chance of a joker when stopping on every tie, and when drawing on it."""
    threshold, is_tie = counting.break_even_score(spec)
    limits = [threshold, threshold + 1] if is_tie else [threshold]
    results = counting.threshold_results(spec, limits)
    return [to_fraction(results[limit][1]) for limit in limits]


def _overshoots(spec: StoppingSpec, solution: Solution, near: Published) -> Optima | None:
    """The mean kept score, less any optimal threshold that leads to it."""
    if spec.has_negative:
        return None
    value, busts = solution.quantities["value"], [bust for bust in _busts(spec) if bust < 1]
    over_stored = [value / (1 - bust) - solution.quantities["threshold"] for bust in busts]
    attained = [Bounds(min(over_stored), max(over_stored))]
    for bust in busts:
        kept = value / (1 - bust)
        for threshold in _grid_points(spec, kept - near.high, kept - near.low):
            if threshold >= 0 and _bust_if_worth(spec, threshold, value) == bust:
                attained.append(Bounds(kept - threshold, kept - threshold))
    return Optima(attained)


def _worth(spec: StoppingSpec, solution: Solution, name: str, entry: list[str]) -> Worth | None:
    """A quantity as the mean of something that the ending decides, if it is one that depends on play."""
    if name not in ("bust_probability", "variance", "score_distribution", "ordered_draws", "terms"):
        return None
    value, keys = solution.quantities["value"], [Fraction(key) for key in entry]

    def worth(drawn: int | None, points: int | None) -> Fraction | int:
        score = Fraction(points or 0, spec.scale)
        if name == "bust_probability":
            return int(points is None)
        if name == "variance":
            return Fraction(score - value) ** 2
        if name == "score_distribution":
            return int(score == keys[0])
        if drawn is None or drawn != keys[0]:
            return 0
        if name == "terms":
            return score / to_fraction(counting.safe_draws(spec, drawn))
        return math.perm(spec.deck, drawn) if score == keys[1] else 0

    return worth


def _extremes(spec: StoppingSpec, worth: Worth) -> list[Fraction]:
    """With no negative card, each draw on a tie moves the distribution of the score the same way."""
    threshold, _ = counting.break_even_score(spec)
    means = []
    # Without a joker only zeros are left at a tie, and drawing them changes no score.
    for limit in (threshold, threshold + 1) if spec.jokers else (threshold,):
        stops = counting.counter(spec).stops(limit)
        kept = sum(to_fmpq(worth(*end)) * chance for end, chance in stops.items())
        means.append(to_fraction(kept + to_fmpq(worth(None, None)) * mean_and_bust(stops)[1]))
    return means


def _actions(hands: Hands, solution: Solution) -> Array:
    if hands.spec.has_negative:
        return read_policy(hands.spec, solution)
    threshold, _ = counting.break_even_score(hands.spec)
    actions = np.where(hands.scores < threshold, DRAW, np.where(hands.scores == threshold, TIE, STOP))
    if not hands.spec.jokers:
        actions[-1] = STOP
    return actions


def _extremes_by_hand(spec: StoppingSpec, solution: Solution, worth: Worth) -> list[Fraction]:
    """The least and the most over every way to settle the ties, from the longest hands down."""
    hands = Hands(spec)
    actions = _actions(hands, solution)
    layers, ends = hands.reached(actions != STOP), []
    for pick in (np.minimum, np.maximum):
        means = np.zeros(spec.subsets, dtype=object)
        for drawn, layer in reversed(list(enumerate(layers))):
            drawing = layer[actions[layer] != STOP]
            means[drawing] = to_fmpq(worth(None, None)) * spec.jokers
            for able, following, left in hands.one_more(drawing):
                means[able] += means[following] * left
            means[drawing] /= spec.deck - drawn
            stopping = layer[actions[layer] != DRAW]
            scores = hands.scores[stopping].tolist()
            worths = {points: to_fmpq(worth(drawn, points)) for points in set(scores)}
            kept = np.array([worths[points] for points in scores], dtype=object)
            means[stopping] = np.where(actions[stopping] == TIE, pick(means[stopping], kept), kept)
        ends.append(to_fraction(means[0]))
    return ends


def _scores_met(spec: StoppingSpec, solution: Solution, entry: list[str]) -> Optima:
    """An entry of `boundary` or `tie_scores` is the score of a hand that some optimal rule meets."""
    hands, policy = Hands(spec), read_policy(spec, solution)
    layers = hands.reached(policy != STOP)
    if len(entry) == 1:
        met = np.concatenate(layers)
        met = met[policy[met] == TIE]
    else:
        met = layers[int(entry[0])]
        met = met[policy[met] != (STOP if entry[1] == "highest_draw" else DRAW)]
    scores = [Fraction(points, spec.scale) for points in set(hands.scores[met].tolist())]
    return Optima(possible=[Bounds(score, score) for score in scores])
