"""The facts that choose the sentences about a stopping game."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from typing import Any, cast

from oddsbook.families.stopping.spec import StoppingSpec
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
