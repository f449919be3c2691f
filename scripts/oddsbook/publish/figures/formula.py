"""A formula's curve, with its breakpoints, its best point and simulated points."""

import math
from fractions import Fraction

from oddsbook.config.formula import parameter_of
from oddsbook.exact.expressions import parse
from oddsbook.exact.rational import to_float, to_fmpq
from oddsbook.exact.rational_function import RationalFunction
from oddsbook.publish.figures.charts import Curves, Series, axis_label
from oddsbook.results.formulas.record import FormulaRecord, read_record
from oddsbook.results.stored import StoredGame

_STEPS = 240
# Towards a pole, the curve is drawn to this many times its usual size.
_MOST_RISE = 4


def _height(function: RationalFunction, at: Fraction) -> float:
    """Worked out in rationals, since the terms of a long polynomial cancel badly in floats."""
    point = to_fmpq(at)
    return to_float(function(point)) if function.bottom(point) else math.nan


def _curve(stored: FormulaRecord) -> tuple[list[float], list[float]]:
    """A gap parts two pieces that do not meet."""
    low, high = stored.request.low, stored.request.high
    grid = [low + (high - low) * Fraction(step, _STEPS) for step in range(_STEPS + 1)]
    xs: list[float] = []
    ys: list[float] = []
    for piece, start in zip(stored.pieces, stored.points, strict=False):
        if xs and not start.continuous:
            xs, ys = [*xs, xs[-1]], [*ys, math.nan]
        first, last, function = stored.near(piece.low), stored.near(piece.high), stored.function(piece)
        points = [first, *(point for point in grid if first < point < last), last]
        xs += map(to_float, points)
        ys += [_height(function, point) for point in points]
    if stored.maximum.value == "oo" or stored.minimum.value == "-oo":
        sizes = sorted(abs(y) for y in ys if not math.isnan(y))
        ys = [y if abs(y) <= _MOST_RISE * sizes[len(sizes) * 3 // 4] else math.nan for y in ys]
    return xs, ys


def _marks(stored: FormulaRecord, seeks_lowest: bool) -> list[Series]:
    def series(points: list[tuple[str, str]]) -> tuple[list[float], list[float]]:
        xs, ys = ([to_float(stored.near(point[axis])) for point in points] for axis in (0, 1))
        return xs, ys

    marks = []
    if breakpoints := [(point.at, point.value) for point in stored.points[1:-1] if point.value]:
        marks.append(Series("Breakpoint", *series(breakpoints), "dots", colour=0))
    best = stored.minimum if seeks_lowest else stored.maximum
    if best.attained and stored.maximum.value != stored.minimum.value:
        marks.append(
            Series("Lowest" if seeks_lowest else "Highest", *series([(best.at, best.value)]), "best")
        )
    if stored.equals is not None:
        ends = [to_float(end) for end in stored.between]
        marks.append(Series(f"Equals {stored.equals}", ends, [to_float(stored.equals)] * 2, "reference"))
    if played := stored.simulated:
        xs, ys = [to_float(point.at) for point in played], [point.estimate for point in played]
        marks.append(Series("Simulated", xs, ys, "simulated", [point.standard_error for point in played]))
    return marks


def _sequence_figure(game: StoredGame) -> Curves:
    # SymPy is slow to import.
    from oddsbook.exact.closed_forms import near, value_at
    from oddsbook.results.formulas.sequence import read_sequence

    stored = read_sequence(game.records["formula"])
    xs, ys = list(stored.values), list(map(to_float, stored.values.values()))
    series, quantity = [Series("Solved exactly", xs, ys, "dots", colour=0)], game.quantity(stored.of)
    if stored.holds_from is not None:
        held = [n for n in xs if n >= stored.holds_from]
        name = "Formula" if stored.expression else "Recurrence"
        series.insert(0, Series(name, held, [to_float(stored.value_at(n)) for n in held], "curve", colour=1))
    if stored.limit and (limit := value_at(parse(stored.limit), {})) is not None:
        series.append(Series("Limit", [xs[0], xs[-1]], [to_float(near(limit))] * 2, "reference"))
    label = stored.of if quantity.keys else axis_label(quantity.meaning)
    is_steep = min(ys) > 0 and max(ys) > 10_000 * min(ys) and stored.limit != "0"
    alt = f"{label} as {stored.parameter} goes from {xs[0]} to {xs[-1]}."
    return Curves(alt, stored.parameter, label, series, log_y=is_steep)


def formula_figure(game: StoredGame) -> Curves:
    if "values" in game.records["formula"]:
        return _sequence_figure(game)
    stored = read_record(game.records["formula"])
    quantity, words = game.quantity(stored.of), parameter_of(game.spec, stored.request).words
    label = stored.of if quantity.keys else axis_label(quantity.meaning)
    seeks_lowest = game.spec.lower_is_better and stored.of == game.spec.headline
    alt = f"{label} as {words or stored.parameter} goes from {stored.between[0]} to {stored.between[1]}."
    series = [Series("Formula", *_curve(stored)), *_marks(stored, seeks_lowest)]
    return Curves(alt, axis_label(words) if words else stored.parameter, label, series)
