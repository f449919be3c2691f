"""A sweep as curves or, with many values of both keys, as a heat map."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from oddsbook.exact.addresses import resolve
from oddsbook.exact.decimals import proved_decimal
from oddsbook.exact.rational import to_float
from oddsbook.exact.strength import strength
from oddsbook.exact.values import Bounds, Estimate, Value, central
from oddsbook.publish.figures.charts import Curves, Figure, HeatMap, Series, axis_label
from oddsbook.publish.text.sweep_table import has_peak
from oddsbook.results.stored import StoredGame
from oddsbook.results.sweeps import SolvedSweep
from oddsbook.support.errors import clipped

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_CURVES = 4


def _positions(names: Sequence[str]) -> list[float] | None:
    try:
        return [to_float(Fraction(name)) for name in names]
    except (ValueError, ZeroDivisionError):
        return None


def _height(value: Value) -> float:
    if isinstance(value, Bounds) and value.low <= 0 <= value.high:
        return 0.0  # Their middle is noise, which would call for a logarithmic axis.
    if isinstance(value, Bounds) and (proved := proved_decimal(value)) is not None:
        return float(proved)
    return to_float(central(value)) if isinstance(value, Fraction | Bounds | Estimate) else math.nan


def _marks(sweep: SolvedSweep, grid: "DataFrame") -> list[tuple[int, int]]:
    """The row and column of each extreme point, if that is a peak."""
    rows, columns = grid.isin(sweep.best).to_numpy().nonzero()
    return list(zip(rows.tolist(), columns.tolist(), strict=True)) if has_peak(sweep) else []


def _series(sweep: SolvedSweep, grid: "DataFrame", xs: Sequence[float]) -> list[Series]:
    """A curve for each column, with its error bars and its known limit."""
    curves, extras = [], []
    key = f"{sweep.keys[1 - sweep.longer_key]} = " if len(sweep.keys) == 2 else ""
    for colour, column in enumerate(grid.columns):
        rows = sweep.frame.reindex(grid[column]).assign(x=xs)
        rows = rows.assign(y=rows["value"].map(_height)).dropna(subset="y")
        x, y = list(rows["x"]), list(rows["y"])
        name = clipped(key + column, 22) or strength(sweep.answers).capitalize()
        curves.append(Series(name, x, y, colour=colour))
        own_colour = colour if column else None
        if any(errors := [getattr(value, "standard_error", 0) for value in rows["value"]]):
            extras.append(Series(name, x, y, "simulated", errors, own_colour))
        limits = [sweep.points[int(point)]["limit"] for point in rows["point"]]
        if known := {at: to_float(limit) for at, limit in zip(x, limits, strict=True) if limit}:
            extras.append(
                Series("Known limit", list(known), list(known.values()), "reference", (), own_colour)
            )
    return curves + extras


def sweep_figure(game: StoredGame, as_map: bool = False) -> Figure | None:
    """None if no answer is a number."""
    sweep = SolvedSweep(game.records["sweep"]["keys"], game.records["sweep"]["points"])
    grid, by_row = sweep.grid(), sweep.frame["value"].map(_height)
    if by_row.isna().all():
        return None
    if numbers := _positions(list(grid.index)):
        grid = grid.iloc[sorted(range(len(grid)), key=numbers.__getitem__)]
    heights = grid.map(lambda row: by_row.get(row, math.nan))
    names, marks, along = list(grid.index), _marks(sweep, grid), sweep.keys[sweep.longer_key]
    _, *entry = resolve(game.solution.numbers, game.spec.headline)[0]
    label = axis_label(game.quantity(game.spec.headline).meaning_of(entry))
    alt = f"{label} for each value of {' and '.join(sweep.keys)}"
    is_flat = by_row.nunique() == 1 or len(sweep.best) == len(sweep.points)
    caption = "" if is_flat else f"{label}, by {' and '.join(sweep.keys)}."
    alt += f", with the {sweep.extreme} point marked." if marks else "."
    if len(grid.columns) > (1 if as_map else MOST_CURVES):
        across = "entry" if sweep.has_tables else sweep.keys[1 - sweep.longer_key]
        rows, cells, extreme = list(grid.columns), heights.T.to_numpy().tolist(), sweep.extreme.capitalize()
        return HeatMap(alt, along, across, label, names, rows, cells, marks, extreme, caption=caption)

    xs = sorted(numbers) if numbers else [float(index) for index in range(len(names))]
    series = _series(sweep, grid, xs)
    if marks:
        ys = [float(heights.to_numpy()[mark]) for mark in marks]
        series.append(Series(sweep.extreme.capitalize(), [xs[row] for row, _ in marks], ys, "best"))
    log_y = bool(by_row.max() > 300 * by_row.min() > 0)
    return Curves(alt, along, label, series, () if numbers else names, log_y, caption=caption)
