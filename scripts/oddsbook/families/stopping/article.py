"""What the article on a stopping game needs: the facts that choose its sentences, and its figures."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, cast

from oddsbook.exact.rational import to_float
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.publish.figures.charts import Curves, Figure, Series, exact_and_simulated
from oddsbook.results.stored import StoredGame
from oddsbook.support.arithmetic import even_sample

MOST_TABLE_ROWS = 16
MOST_TABLE_COLUMNS = 7


def _mirror(curve: Mapping[str, Fraction]) -> Fraction | None:
    """The m with p(s) + p(m - s) = 1 at every threshold s, if there is one."""
    points = {Fraction(threshold): chance for threshold, chance in curve.items()}
    if len(points) < 3:
        return None
    total = min(points) + max(points)
    return total if all(points.get(total - s) == 1 - chance for s, chance in points.items()) else None


def _ordered_draws(table: Mapping[str, Mapping[str, Fraction]] | None) -> dict[str, Any] | None:
    if not table or list(table) == ["0"]:
        return None
    scores = sorted({score for row in table.values() for score in row}, key=Fraction)
    width = sum(max(len(str(count)) for count in row.values()) + 5 for row in table.values())
    fits = len(scores) <= MOST_TABLE_ROWS and len(table) <= MOST_TABLE_COLUMNS and width <= 76
    return {"scores": scores, "fits": fits}


def _boundary(rows: Mapping[str, Any] | None) -> dict[str, Any] | None:
    if not rows:
        return None
    both = [row for row in rows.values() if None not in row.values()]
    shown = list(rows)
    if len(rows) > MOST_TABLE_ROWS:
        shown = [drawn for drawn in rows if rows[drawn]["lowest_stop"] is not None]
    return {
        "rows": even_sample(shown, MOST_TABLE_ROWS),
        "is_cut": len(rows) > MOST_TABLE_ROWS,
        # Then the cards drawn and the score do not settle the choice.
        "overlaps": any(row["highest_draw"] >= row["lowest_stop"] for row in both),
    }


def facts(game: StoredGame) -> dict[str, Any]:
    spec, quantities = cast(StoppingSpec, game.spec), game.solution.quantities
    cards, thresholds = list(spec.cards), sorted(quantities["bust_curve"], key=Fraction)
    best = str(quantities["best_threshold"])
    landmarks = [s for s in thresholds if s in (thresholds[0], best, thresholds[-1])]
    return {
        "is_run": len(cards) > 2 and all(b - a == 1 for a, b in pairwise(cards)),
        "copies": spec.cards[cards[0]] if len(set(spec.cards.values())) == 1 else None,
        "landmarks": landmarks,
        "curve_is_sample": 0 < len(thresholds) < spec.highest_points,
        "curve_is_left_out": not thresholds and spec.highest_points > 0,
        "mirror": _mirror(quantities["bust_curve"]),
        "ordered_draws": _ordered_draws(quantities["ordered_draws"]),
        "boundary": _boundary(quantities["boundary"]),
        "stops_at_once": quantities["threshold"] == 0,
    }


def _level(label: str, along: Series, height: Fraction) -> Series:
    return Series(label, [along.x[0], along.x[-1]], [to_float(height)] * 2, "reference")


def _boundary_chart(rows: Mapping[str, Any]) -> Curves:
    series = []
    for side, label in (
        ("lowest_stop", "Lowest score that stops"),
        ("highest_draw", "Highest score that draws"),
    ):
        if points := {
            float(drawn): to_float(row[side]) for drawn, row in rows.items() if row[side] is not None
        }:
            series.append(Series(label, list(points), list(points.values()), "dots"))
    alt = "By cards drawn, the lowest score at which optimal play stops and the highest at which it draws."
    return Curves(alt, "Cards drawn", "Score", series)


def _gaps(game: StoredGame) -> Curves:
    """A curve that looks straight shows its shape once the line is taken away."""
    slope, intercept = (to_float(game.solution.quantities[key]) for key in ("line_slope", "line_intercept"))
    series = [
        replace(curve, y=[y - slope * x - intercept for x, y in zip(curve.x, curve.y, strict=True)])
        for curve in exact_and_simulated(game, "bust_curve")
    ]
    series.append(_level("Least-squares line", series[0], Fraction(0)))
    alt = "How far the chance of a joker lies from its least-squares line, at each threshold."
    return Curves(alt, "Threshold, s", "p(s) less the line", series)


def figures(game: StoredGame) -> dict[str, Figure]:
    spec, found = cast(StoppingSpec, game.spec), game.solution.quantities
    charts: dict[str, Figure] = {}
    if spec.jokers and list(spec.cards) != [1]:
        alt = "The expected score against the number of cards drawn, if every card is worth 1."
        charts["unit_curve"] = Curves(
            alt, "Cards drawn, n", "Expected score", exact_and_simulated(game, "unit_curve")
        )
    series = exact_and_simulated(game, "fixed_count_curve")
    series.append(_level("Optimal play", series[0], found["value"]))
    alt = "The expected score against a fixed number of cards drawn, beside that of optimal play."
    charts["fixed_count_curve"] = Curves(alt, "Cards drawn, n", "Expected score", series)
    if found["line_slope"] is not None:
        series = exact_and_simulated(game, "bust_curve")
        ends = [series[0].x[0], series[0].x[-1]]
        line = [to_float(found["line_slope"]) * x + to_float(found["line_intercept"]) for x in ends]
        series.append(Series("Least-squares line", ends, line, "reference"))
        alt = "The chance of a joker against the threshold, with its least-squares line."
        charts["bust_curve"] = Curves(alt, "Threshold, s", "Chance of a joker, p(s)", series)
        if 0 < 20 * found["line_largest_gap"] < 1:
            charts["bust_gap"] = _gaps(game)
    if len(found["threshold_curve"]) > 1:
        series = exact_and_simulated(game, "threshold_curve")
        best = [to_float(found["best_threshold"])], [to_float(found["best_threshold_value"])]
        series += [_level("Optimal play", series[0], found["value"]), Series("Best", *best, "best")]
        alt = "The expected score against the threshold, with the best threshold marked."
        charts["threshold_curve"] = Curves(alt, "Threshold, s", "Expected score", series)
    if found["boundary"] and found["threshold"] is None:
        charts["boundary"] = _boundary_chart(found["boundary"])
    kept = [score for score in found["score_distribution"] or {} if score != "0" or not spec.jokers]
    if len(kept) > 1:
        series = exact_and_simulated(game, "score_distribution", "bars", sorted(kept, key=Fraction))
        alt = "Bar chart of the chance of each final score under optimal play."
        charts["score_distribution"] = Curves(alt, "Final score", "Probability", series)
    return charts
