"""Proves a stopping solution's best play, and works out the rest from it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mat

from oddsbook.check.audit import Audit
from oddsbook.check.stored_formulas import Test, prove_formulas
from oddsbook.exact.addresses import steps
from oddsbook.exact.expressions import Expression, evaluate
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.rational_function import ONE, VARIABLE, RationalFunction, as_function
from oddsbook.exact.values import Spread
from oddsbook.families.stopping import counting
from oddsbook.families.stopping.hands import (
    DRAW,
    TIE,
    Array,
    FalseAction,
    Hands,
    Stops,
    mean_and_bust,
    optimal_threshold,
    proved_value,
    read_policy,
)
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.model.solution import Solution

_POLICY = "The Bellman inequalities at every state"
_THEOREM = "The threshold theorem, with an independent count"
_PLAY = "Following the policy to every ending"
_EACH_THRESHOLD = "Each threshold rule, valued again"
_MOST_JOKERS_IN_AN_IDENTITY = 100
_FEWEST_COUNTS = 20


@dataclass(frozen=True)
class BestPlay:
    value: fmpq
    threshold: int | None
    # The mean points and the chance of a joker, for each threshold on the curves.
    by_threshold: dict[int, tuple[fmpq, fmpq]]


def _score(spec: StoppingSpec, points: int | None) -> fmpq | None:
    return None if points is None else fmpq(points, spec.scale)


def _prove_policy(hands: Hands, policy: Array, audit: Audit) -> tuple[fmpq, int | None] | None:
    """The value and the optimal threshold, if the policy is proved."""
    points = proved_value(hands, policy)
    if isinstance(points, FalseAction):
        audit.require(_POLICY, False, ["value"], **vars(points))
        return None
    value, threshold = points / hands.spec.scale, optimal_threshold(hands, policy)
    audit.same(_POLICY, value=value, threshold=_score(hands.spec, threshold))
    return value, threshold


def check_answer(spec: StoppingSpec, solution: Solution, audit: Audit) -> None:
    if spec.has_negative:
        _prove_policy(Hands(spec), read_policy(spec, solution), audit)
    else:
        threshold, _ = counting.break_even_score(spec)
        points, _ = counting.threshold_results(spec, [threshold])[threshold]
        audit.same(_THEOREM, value=points / spec.scale, threshold=_score(spec, threshold))


def check(spec: StoppingSpec, solution: Solution, audit: Audit) -> None:
    check_play = _check_by_policy if spec.has_negative else _check_by_theorem
    if play := check_play(spec, solution, audit):
        audit.same("Fixed counts, by counting orderings", **_fixed_counts(spec, play.value))
        _check_thresholds(spec, play, audit)
        audit.same("The normal equations of the line", **_line(spec, play.by_threshold))
    _check_formulas(spec, audit)


def _check_by_policy(spec: StoppingSpec, solution: Solution, audit: Audit) -> BestPlay | None:
    hands, policy = Hands(spec), read_policy(spec, solution)
    if (proved := _prove_policy(hands, policy, audit)) is None:
        return None
    stops, reached = hands.play(policy == DRAW), hands.reached(policy == DRAW)
    points, bust = mean_and_bust(stops)
    ties = {score for layer in reached for score in hands.scores[layer[policy[layer] == TIE]].tolist()}
    audit.same(
        _PLAY,
        value=points / spec.scale,
        bust_probability=bust,
        tie_scores=[_score(spec, score) for score in sorted(ties)],
        **_distribution(spec, stops, points / spec.scale),
        **_ordered_draws(spec, stops),
        boundary=_boundary(hands, policy, reached),
        mean_overshoot=None,
    )
    return BestPlay(*proved, counting.threshold_results(spec, spec.thresholds))


def _check_by_theorem(spec: StoppingSpec, solution: Solution, audit: Audit) -> BestPlay:
    if spec.has_induction:
        _prove_policy(Hands(spec), read_policy(spec, solution), audit)
    elif not spec.replace:
        audit.skip(_POLICY)
    (threshold, is_tie), counter = counting.break_even_score(spec), counting.counter(spec)
    results = counter.threshold_results([*spec.thresholds, threshold])
    points, bust = results[threshold]
    value = points / spec.scale
    audit.same(
        _THEOREM,
        value=value,
        threshold=_score(spec, threshold),
        bust_probability=bust,
        tie_scores=[_score(spec, threshold)] if is_tie and counter.can_draw_at(threshold) else [],
        boundary=None,
        mean_overshoot=(points / (1 - bust) - threshold) / spec.scale,
    )
    stops = counter.stops(threshold) if spec.has_distribution else None
    endings = _distribution(spec, stops, value) | _ordered_draws(spec, stops)
    if stops is not None:
        points, bust = mean_and_bust(stops)
        endings = {"value": points / spec.scale, "bust_probability": bust} | endings
    audit.same(_PLAY, **endings)
    return BestPlay(value, threshold, results)


def _boundary(hands: Hands, policy: Array, reached: list[Array]) -> dict[int, Any]:
    boundary = {}
    for drawn, layer in enumerate(reached):
        scores, draws = hands.scores[layer], policy[layer] == DRAW
        boundary[drawn] = {
            "highest_draw": _score(hands.spec, max(scores[draws].tolist(), default=None)),
            "lowest_stop": _score(hands.spec, min(scores[~draws].tolist(), default=None)),
        }
    return boundary


def _distribution(spec: StoppingSpec, stops: Stops | None, value: fmpq) -> dict[str, Any]:
    if stops is None or not spec.has_distribution:
        return {"score_distribution": None, "variance": None}
    chances: dict[fmpq, fmpq] = defaultdict(fmpq)
    for (_, points), chance in [*stops.items(), ((0, 0), mean_and_bust(stops)[1])]:
        if chance:
            chances[fmpq(points, spec.scale)] += chance
    return {"score_distribution": chances, "variance": sum((s - value) ** 2 * p for s, p in chances.items())}


def _ordered_draws(spec: StoppingSpec, stops: Stops | None) -> dict[str, Any]:
    names = ("ordered_draws", "orderings", "terms", "term_weights")
    if stops is None or not spec.has_ordered_draws:
        return dict.fromkeys(names)
    tables: dict[str, dict[int, Any]] = {name: {} for name in names}
    for (n, points), chance in stops.items():
        safe = tables["term_weights"][n] = counting.safe_draws(spec, n)
        orderings = tables["orderings"][n] = math.factorial(n) * math.comb(spec.number_cards, n)
        tables["ordered_draws"].setdefault(n, {})[_score(spec, points)] = chance / safe * orderings
        tables["terms"][n] = tables["terms"].get(n, 0) + chance / safe * points / spec.scale
    return tables


def _fixed_counts(spec: StoppingSpec, value: fmpq) -> dict[str, Any]:
    total = sum(to_fmpq(card) * count for card, count in spec.cards.items())
    mean_card, cards, jokers = total / spec.number_cards, spec.number_cards, spec.jokers
    unit = [n * counting.safe_draws(spec, n) for n in range(spec.most_draws + 1)]
    real = [height * mean_card for height in unit]
    is_parabola = jokers == 1 and not spec.replace and total > 0
    best_unit, best_real = max(unit), max(real)
    return {
        "card_total": total,
        "mean_card": mean_card,
        "unit_curve": unit,
        "best_unit_value": best_unit,
        "best_unit_counts": [n for n, height in enumerate(unit) if height == best_unit],
        "fixed_count_curve": real,
        "best_fixed_value": best_real,
        "best_fixed_counts": [n for n, height in enumerate(real) if height == best_real],
        "fixed_count_loss": value - best_real,
        "break_even_count": fmpq(cards, jokers + (not spec.replace)) if jokers else None,
        "relaxed_count": fmpq(spec.deck, 2) if is_parabola else None,
        "relaxed_value": mean_card * spec.deck / 4 if is_parabola else None,
    }


def _check_thresholds(spec: StoppingSpec, play: BestPlay, audit: Audit) -> None:
    """Where a threshold is optimal it is the best one, which its proof covers."""
    values = {t: play.by_threshold[t][0] / spec.scale for t in spec.thresholds}
    curves = {
        "threshold_curve": {_score(spec, t): value for t, value in values.items()},
        "bust_curve": {_score(spec, t): play.by_threshold[t][1] for t in spec.thresholds},
    }
    best = play.threshold
    best_value = None if best is None else play.value
    if best is None and values:
        best, best_value = max([(0, fmpq(0)), *values.items()], key=lambda pair: pair[1])
    best_rule = {
        "best_threshold": _score(spec, best),
        "best_threshold_value": best_value,
        "threshold_loss": None if best_value is None else play.value - best_value,
    }
    if values or best is None:
        audit.same(_EACH_THRESHOLD, **curves, **best_rule)
    else:
        audit.same(_EACH_THRESHOLD, **curves)
        audit.same(_POLICY if spec.has_negative else _THEOREM, **best_rule)


def _line(spec: StoppingSpec, results: dict[int, tuple[fmpq, fmpq]]) -> dict[str, Any]:
    slope = intercept = gap = None
    if spec.jokers and len(spec.thresholds) > 1:
        design = fmpq_mat([[fmpq(t, spec.scale), 1] for t in spec.thresholds])
        busts = fmpq_mat([[results[t][1]] for t in spec.thresholds])
        fit = (design.transpose() * design).solve(design.transpose() * busts)
        (slope, intercept), gap = fit.entries(), max(map(abs, (design * fit - busts).entries()))
    return {"line_slope": slope, "line_intercept": intercept, "line_largest_gap": gap}


def spread(spec: StoppingSpec, solution: Solution, address: str) -> Spread:
    (name, *entry), mean, quantities = steps(address), solution.at(address), solution.quantities
    if name in ("bust_probability", "bust_curve", "score_distribution"):
        return Spread.of_event(mean)
    if name == "unit_curve":
        return Spread.within(0, int(entry[0]), mean)
    top, bottom = max(Fraction(0), *spec.cards), min(Fraction(0), *spec.cards)
    low = sum(card * count for card, count in spec.cards.items() if card < 0)
    high = Fraction(spec.highest_points, spec.scale)
    if name == "fixed_count_curve":
        draws = int(entry[0])
        return Spread.within(max(low, draws * bottom), draws * top, mean)
    threshold = Fraction(entry[0]) if entry else quantities["threshold"]
    if entry or not spec.has_negative:
        high = threshold + top
    return Spread.within(low, high, mean, None if entry else quantities["variance"])


def _survivals(spec: StoppingSpec) -> Iterator[tuple[RationalFunction, RationalFunction]]:
    """Pairs of n and the chance that n cards hold no joker. Where that is a polynomial, n is a symbol."""
    chance = ONE
    if not spec.replace and spec.jokers <= _MOST_JOKERS_IN_AN_IDENTITY:
        # Each joker in turn must take one of the free places that are not among the first n.
        for places in range(spec.deck, spec.number_cards, -1):
            chance *= 1 - VARIABLE / places
        yield VARIABLE, chance
        return
    for drawn in range(max(spec.most_draws, _FEWEST_COUNTS) + 1):
        yield as_function(drawn), chance
        gone = 0 if spec.replace else min(drawn, spec.number_cards)
        chance *= fmpq(spec.number_cards - gone, spec.deck - gone)


def _check_formulas(spec: StoppingSpec, audit: Audit) -> None:
    def is_survival_times(factor: Callable[[RationalFunction], RationalFunction]) -> Test:
        def test(formula: Expression) -> bool:
            return all(evaluate(formula, {"n": n}) == factor(n) * chance for n, chance in _survivals(spec))

        return test

    mean_card = fmpq(spec.total_points, spec.scale * spec.number_cards)
    tests = {
        "survival": is_survival_times(lambda _: ONE),
        "unit_curve": is_survival_times(lambda n: n),
        "fixed_count_curve": is_survival_times(lambda n: n * mean_card),
    }
    prove_formulas(audit, tests)
