"""Solves a stopping game, by the method that its deck allows."""

import math
from collections import defaultdict
from typing import Any

from flint import fmpq

from oddsbook.exact.rational import to_fmpq
from oddsbook.families.stopping import monotone, replacement
from oddsbook.families.stopping.induction import induction
from oddsbook.families.stopping.outcomes import Outcomes
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.model.solution import Solution


def _score(spec: StoppingSpec, points: int | None) -> fmpq | None:
    return None if points is None else fmpq(points, spec.scale)


def answer(spec: StoppingSpec) -> Solution:
    if spec.has_negative:
        solved = induction(spec)
        value, threshold, certificate = solved.value, solved.threshold(), solved.certificate
    else:
        method = replacement if spec.replace else monotone
        value, threshold, certificate = method.value(spec), method.best_threshold(spec), {}
    return Solution({"value": value / spec.scale, "threshold": _score(spec, threshold)}, certificate)


def solve(spec: StoppingSpec) -> Solution:
    # SymPy is slow to import, and `answer` does without it.
    from oddsbook.families.stopping.fixed_count import fixed_count

    solved = induction(spec) if spec.has_induction else None
    if solved and spec.has_negative:
        outcomes = solved.outcomes()
    else:
        outcomes = (replacement if spec.replace else monotone).outcomes(spec)
    value = (solved.value if solved else outcomes.value) / spec.scale
    fixed, formulas = fixed_count(spec)
    quantities = {
        "value": value,
        "threshold": _score(spec, outcomes.threshold),
        "bust_probability": outcomes.bust,
        "tie_scores": [_score(spec, points) for points in outcomes.tie_scores],
        "card_total": _score(spec, spec.total_points),
        "boundary": outcomes.boundary
        and {n: {side: _score(spec, p) for side, p in row.items()} for n, row in outcomes.boundary.items()},
        "mean_overshoot": None,
        **_distribution(spec, outcomes, value),
        **fixed,
        "fixed_count_loss": value - to_fmpq(fixed["best_fixed_value"]),
        **_threshold_rules(spec, outcomes, value),
        **_bust_line(spec, outcomes),
        **_ordered_draws(spec, outcomes),
    }
    if not spec.has_negative:
        quantities["mean_overshoot"] = value / (1 - outcomes.bust) - quantities["threshold"]
    return Solution(quantities, solved.certificate if solved else {}, formulas)


def _distribution(spec: StoppingSpec, outcomes: Outcomes, value: fmpq) -> dict[str, Any]:
    if outcomes.stops is None or not spec.has_distribution:
        return {"score_distribution": None, "variance": None}
    chances: dict[int, fmpq] = defaultdict(fmpq, {0: outcomes.bust})
    for (_, points), chance in outcomes.stops.items():
        chances[points] += chance
    scores = {fmpq(points, spec.scale): chances[points] for points in sorted(chances) if chances[points]}
    variance = sum(score**2 * chance for score, chance in scores.items()) - value**2
    return {
        "score_distribution": {str(score): chance for score, chance in scores.items()},
        "variance": variance,
    }


def _threshold_rules(spec: StoppingSpec, outcomes: Outcomes, value: fmpq) -> dict[str, Any]:
    results = {fmpq(limit, spec.scale): outcomes.by_threshold[limit] for limit in spec.thresholds}
    scores = {fmpq(0): fmpq(0)} | {limit: result.score / spec.scale for limit, result in results.items()}
    best = None
    if outcomes.threshold is not None:
        best = fmpq(outcomes.threshold, spec.scale)
        scores[best] = value
    elif results:
        best = max(scores, key=scores.__getitem__)
    return {
        "threshold_curve": {str(limit): scores[limit] for limit in results},
        "bust_curve": {str(limit): result.bust for limit, result in results.items()},
        "best_threshold": best,
        "best_threshold_value": None if best is None else scores[best],
        "threshold_loss": None if best is None else value - scores[best],
    }


def _bust_line(spec: StoppingSpec, outcomes: Outcomes) -> dict[str, Any]:
    """The least-squares line through the bust probabilities, and their largest distance from it."""
    if len(spec.thresholds) < 2 or not spec.jokers:
        return dict.fromkeys(("line_slope", "line_intercept", "line_largest_gap"))
    points = [(fmpq(limit, spec.scale), outcomes.by_threshold[limit].bust) for limit in spec.thresholds]
    mean_x, mean_y = (sum(coordinates) / len(points) for coordinates in zip(*points, strict=True))
    slope = sum((x - mean_x) * y for x, y in points) / sum((x - mean_x) ** 2 for x, _ in points)
    intercept = mean_y - slope * mean_x
    gap = max(abs(y - slope * x - intercept) for x, y in points)
    return {"line_slope": slope, "line_intercept": intercept, "line_largest_gap": gap}


def _ordered_draws(spec: StoppingSpec, outcomes: Outcomes) -> dict[str, Any]:
    """The table c_n(s), and the value as a sum of one term for each number of cards n."""
    if not spec.has_ordered_draws or outcomes.stops is None:
        return dict.fromkeys(("ordered_draws", "orderings", "terms", "term_weights"))
    counts: dict[int, dict[fmpq, fmpq]] = defaultdict(dict)
    for (drawn, points), chance in sorted(outcomes.stops.items()):
        counts[drawn][fmpq(points, spec.scale)] = chance * math.perm(spec.deck, drawn)
    orderings = {drawn: math.perm(spec.number_cards, drawn) for drawn in counts}
    return {
        "ordered_draws": {
            n: {str(score): count for score, count in row.items()} for n, row in counts.items()
        },
        "orderings": orderings,
        "terms": {
            n: sum(score * count for score, count in row.items()) / orderings[n] for n, row in counts.items()
        },
        "term_weights": {n: fmpq(orderings[n], math.perm(spec.deck, n)) for n in counts},
    }
