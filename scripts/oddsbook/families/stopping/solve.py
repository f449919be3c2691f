"""Solves a stopping game, by the method that its deck allows."""

import math
from collections import defaultdict
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly

from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.families.stopping import thresholds
from oddsbook.families.stopping.induction import Urn
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.families.stopping.thresholds import Outcomes
from oddsbook.model.solution import Solution

_MOST_JOKERS_WRITTEN_OUT = 3


def _score(spec: StoppingSpec, points: int | None) -> fmpq | None:
    return None if points is None else fmpq(points, spec.scale)


def answer(spec: StoppingSpec) -> Solution:
    if spec.has_negative:
        solved = Urn(spec).solve()
        value, threshold, certificate = solved.value, solved.threshold(), solved.certificate
    else:
        value, threshold, certificate = thresholds.value(spec), thresholds.best_threshold(spec), {}
    return Solution({"value": value / spec.scale, "threshold": _score(spec, threshold)}, certificate)


def solve(spec: StoppingSpec) -> Solution:
    solved = Urn(spec).solve() if spec.has_induction else None
    outcomes = solved.outcomes() if solved and spec.has_negative else thresholds.outcomes(spec)
    value = (solved.value if solved else outcomes.value) / spec.scale
    fixed = _fixed_count(spec)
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
    formulas = {
        "survival": _times_survival(spec, Fraction(1), []),
        "unit_curve": _times_survival(spec, Fraction(1), ["n"]),
        "fixed_count_curve": _times_survival(spec, fixed["mean_card"], ["n"]),
    }
    return Solution(quantities, solved.certificate if solved else {}, formulas)


def _distribution(spec: StoppingSpec, outcomes: Outcomes, value: fmpq) -> dict[str, Any]:
    if outcomes.stops is None or not spec.has_distribution:
        return {"score_distribution": None, "variance": None}
    chances: dict[int, fmpq] = defaultdict(fmpq, {0: outcomes.bust})
    for (_, points), chance in outcomes.stops.items():
        chances[points] += chance
    scores = {fmpq(points, spec.scale): chances[points] for points in sorted(chances) if chances[points]}
    variance = sum(score**2 * chance for score, chance in scores.items()) - value**2
    return {"score_distribution": scores, "variance": variance}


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
        "threshold_curve": {limit: scores[limit] for limit in results},
        "bust_curve": {limit: result.bust for limit, result in results.items()},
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
        "ordered_draws": counts,
        "orderings": orderings,
        "terms": {
            n: sum(score * count for score, count in row.items()) / orderings[n] for n, row in counts.items()
        },
        "term_weights": {n: fmpq(orderings[n], math.perm(spec.deck, n)) for n in counts},
    }


def _fixed_count(spec: StoppingSpec) -> dict[str, Any]:
    """The quantities of drawing a fixed number of cards. The unit curve counts every card as 1."""
    n, cards, jokers = fmpq_poly([0, 1]), spec.number_cards, spec.jokers
    mean_card = Fraction(spec.total_points, spec.scale * cards)
    # After n safe cards, the next is safe with the chance `safe / left`.
    taken = 0 * n if spec.replace else n
    safe, left = cards - taken, spec.deck - taken
    survival, unit_curve = fmpq(1), [Fraction(0)]
    for drawn in range(spec.most_draws):
        survival *= safe(drawn) / left(drawn)
        unit_curve.append(to_fraction((drawn + 1) * survival))
    curve = [mean_card * height for height in unit_curve]
    best_unit, best = max(unit_curve), max(curve)
    quantities: dict[str, Any] = {
        "mean_card": mean_card,
        "unit_curve": unit_curve,
        "best_unit_value": best_unit,
        "best_unit_counts": [count for count, height in enumerate(unit_curve) if height == best_unit],
        "fixed_count_curve": curve,
        "best_fixed_value": best,
        "best_fixed_counts": [count for count, height in enumerate(curve) if height == best],
        "break_even_count": None,
        "relaxed_count": None,
        "relaxed_value": None,
    }
    if jokers:
        # The curve rises from n to n + 1 while (n + 1) / n times the chance of one more safe card is above 1.
        quantities["break_even_count"] = _root((n + 1) * safe - n * left)
    if jokers == 1 and not spec.replace and mean_card > 0:
        unit = n * left / spec.deck
        peak = _root(unit.derivative())
        quantities["relaxed_count"] = peak
        quantities["relaxed_value"] = mean_card * to_fraction(unit(peak))
    return quantities


def _root(linear: fmpq_poly) -> fmpq:
    constant, slope = linear.coeffs()
    return -constant / slope


def _quotient(scale: Fraction, above: list[str], below: list[str]) -> str:
    if not scale:
        return "0"
    if abs(scale.numerator) != 1 or not above:
        above = [str(abs(scale.numerator)), *above]
    if scale.denominator != 1:
        below = [str(scale.denominator), *below]
    return ("-" if scale < 0 else "") + "/".join(["*".join(above), *below])


def _times_survival(spec: StoppingSpec, scale: Fraction, factors: list[str]) -> str:
    """The scale and the factors, times the chance that n cards hold no joker."""
    cards, jokers = spec.number_cards, spec.jokers
    if not jokers:
        return _quotient(scale, factors, [])
    if spec.replace:
        return _quotient(scale, [*factors, f"({Fraction(cards, spec.deck)})**n"], [])
    if jokers > _MOST_JOKERS_WRITTEN_OUT:
        above, below = f"binomial({spec.deck} - n, {jokers})", f"binomial({spec.deck}, {jokers})"
        return _quotient(scale, [*factors, above], [below])
    sizes = range(cards + 1, spec.deck + 1)
    return _quotient(scale / math.prod(sizes), [*factors, *(f"({size} - n)" for size in sizes)], [])
