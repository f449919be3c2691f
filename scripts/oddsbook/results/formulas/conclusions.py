"""Checks what formula.json concludes from the proved pieces: the extremes, the roots and each number.

It shares only exact arithmetic with the code that found them. The range is cut into cells on which
the formula rises, falls or is flat. So it is bounded by its limits at their ends, and it passes a
level within a cell only if those limits lie on both sides, and then once.
"""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import groupby, pairwise
from typing import NamedTuple

from flint import arb, ctx, fmpq

from oddsbook.check.parametric import NotProved, require
from oddsbook.exact.algebraic import Algebraic, ValueAt, rational_between, roots_between, sign
from oddsbook.exact.expressions import Expression, evaluate, parse
from oddsbook.exact.piecewise import Piecewise, Place
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.rational_function import VARIABLE, RationalFunction, as_function
from oddsbook.results.formulas.record import FormulaRecord, StoredExtreme, ends_of, included_ends, is_fraction

_BITS_FOR_RADICALS = 1024


class _Cell(NamedTuple):
    """One point, or the open interval between two. `function` is None at a point with no value."""

    low: Algebraic
    high: Algebraic
    function: RationalFunction | None
    slope: int = 0

    def side(self, end: Algebraic, level: ValueAt) -> int | None:
        """Whether the limit at an end is below, at or above the level."""
        if self.function is None:
            return None
        if end.is_root_of(self.function.bottom):
            return self.slope if end == self.high else -self.slope
        return ValueAt(self.function, end).compare(level)

    def is_at(self, level: ValueAt) -> bool:
        return not self.slope and self.side(self.low, level) == 0


def _cells(curve: Piecewise) -> Iterator[_Cell]:
    for cut, value, piece in zip(curve.cuts, curve.values, [*curve.pieces, None], strict=True):
        yield _Cell(cut, cut, value.function if value else None)
        if piece is None:
            return
        top, bottom = piece.function.top, piece.function.bottom
        slope = top.derivative() * bottom - top * bottom.derivative()
        for low, high in pairwise([cut, *roots_between(slope, cut, piece.high), piece.high]):
            if low != cut:
                yield _Cell(low, low, piece.function)
            yield _Cell(low, high, piece.function, sign(slope(rational_between(low, high))))


def _span(stored: FormulaRecord, text: str) -> tuple[fmpq, fmpq]:
    """All that a written number can stand for: itself, or whatever rounds to its digits."""
    middle, half = stored.near(text), Fraction(0)
    if not is_fraction(text):
        half = Fraction(10) ** int(Decimal(stored.numbers[text].decimal).as_tuple().exponent) / 2
    return to_fmpq(middle - half), to_fmpq(middle + half)


def _is_written(stored: FormulaRecord, text: str, number: ValueAt) -> bool:
    low, high = _span(stored, text)
    if low == high:
        return bool(number.rational == low)
    return next(
        bool(low <= start and stop <= high)
        for start, stop in number.intervals()
        if not (start < low <= stop or start <= high < stop)
    )


def _is_place(stored: FormulaRecord, text: str, place: Place) -> bool:
    ends = ends_of(text)
    return (
        included_ends(text) == (place.has_low, place.has_high)
        and _is_written(stored, ends[0], ValueAt.of(place.low))
        and _is_written(stored, ends[-1], ValueAt.of(place.high))
    )


def _place(cells: Iterable[_Cell]) -> Place:
    run = list(cells)
    return Place(run[0].low, run[-1].high, run[0].low == run[0].high, run[-1].low == run[-1].high)


def _is_extreme(stored: FormulaRecord, cells: list[_Cell], claim: StoredExtreme, direction: int) -> bool:
    ends = [(cell, cell.function, end) for cell in cells if cell.function is not None for end in cell[:2]]
    limits = [ValueAt(function, end) for _, function, end in ends if not end.is_root_of(function.bottom)]
    places = []
    if claim.value == ("oo" if direction > 0 else "-oo"):
        poles = [(cell, end) for cell, function, end in ends if end.is_root_of(function.bottom)]
        neared = [end for cell, end in poles if cell.slope == (direction if end == cell.high else -direction)]
    else:
        # Several limits may round to the same digits. One of them must be passed nowhere.
        levels = (limit for limit in limits if _is_written(stored, claim.value, limit))
        bounds = (v for v in levels if all(cell.side(end, v) != direction for cell, _, end in ends))
        if (level := next(bounds, None)) is None:
            return False
        places = [_place(run) for is_at, run in groupby(cells, lambda cell: cell.is_at(level)) if is_at]
        neared = [end for cell, _, end in ends if cell.side(end, level) == 0]
    if claim.attained != bool(places):
        return False
    places = places or [Place(end, end) for end, _ in groupby(neared)]
    if not places or len(places) != len(claim.places):
        return False
    first = places[0]
    is_first = _is_written(stored, claim.at, ValueAt.of(first.low))
    if not first.has_low:
        is_first = first.low < Algebraic.of(to_fmpq(stored.near(claim.at))) < first.high
    return is_first and all(_is_place(stored, *pair) for pair in zip(claim.places, places, strict=True))


def _is_crossing(stored: FormulaRecord, text: str, cell: _Cell, level: ValueAt) -> bool:
    """Whether the cell's one crossing of the level is among the numbers that the text stands for."""
    low, high = map(Algebraic.of, _span(stored, text))
    low, high = max(low, cell.low), min(high, cell.high)
    return low <= high and cell.side(low, level) != cell.slope and cell.side(high, level) != -cell.slope


def _are_roots(stored: FormulaRecord, cells: list[_Cell], equals: fmpq) -> bool:
    level = ValueAt(as_function(equals), cells[0].low)
    roots: list[Place | _Cell] = []
    for is_at, run in groupby(cells, lambda cell: cell.is_at(level)):
        if is_at:
            roots.append(_place(run))
        else:
            roots += [cell for cell in run if {cell.side(end, level) for end in cell[:2]} == {-1, 1}]
    return len(roots) == len(stored.roots) and all(
        _is_place(stored, text, root) if isinstance(root, Place) else _is_crossing(stored, text, root, level)
        for text, root in zip(stored.roots, roots, strict=True)
    )


def _ball(radicals: Expression) -> arb:
    parts = [_ball(part) for part in radicals.parts]
    match radicals.kind:
        case "sum":
            return sum(parts, arb(0))
        case "product":
            return math.prod(parts, start=arb(1))
        case "minus":
            return -parts[0]
        case "over":
            return 1 / parts[0]
        case "power":
            return parts[0] ** parts[1]
        case "sqrt":
            return parts[0].sqrt()
    return arb(evaluate(radicals, {}).constant)


def _require_number(stored: FormulaRecord, text: str) -> None:
    """Its radicals and its polynomial must agree with its digits."""
    digits, (low, high) = stored.numbers[text], _span(stored, text)
    if is_radical := text != digits.decimal and not is_fraction(text):
        with ctx.workprec(_BITS_FOR_RADICALS):
            require(arb(low) < (ball := _ball(parse(text))) < arb(high), f"{text} is not {digits.decimal}")
    if digits.polynomial:
        polynomial = evaluate(parse(digits.polynomial), {stored.parameter: VARIABLE}).top
        has_root = sign(polynomial(low)) * sign(polynomial(high)) <= 0
        if not has_root and low < high:  # Two roots may share their digits.
            has_root = bool(roots_between(polynomial, Algebraic.of(low), Algebraic.of(high)))
        with ctx.workprec(_BITS_FOR_RADICALS):
            has_root = has_root and (not is_radical or polynomial(ball).contains(0))
        require(has_root, f"{text} is no root of its polynomial")


def require_conclusions(stored: FormulaRecord, curve: Piecewise) -> None:
    for text in stored.numbers:
        try:
            _require_number(stored, text)
        except ValueError as error:
            raise NotProved(f"a number cannot be read: {error}") from None
    for point, cut, value in zip(stored.points, curve.cuts, curve.values, strict=True):
        is_value = point.value is None and value is None
        if point.value and value:
            is_value = _is_written(stored, point.value, value)
        require(is_value and _is_written(stored, point.at, ValueAt.of(cut)), f"the point {point.at} is wrong")
    cells = list(_cells(curve))
    require(_is_extreme(stored, cells, stored.maximum, 1), "`maximum` is not the formula's highest point")
    require(_is_extreme(stored, cells, stored.minimum, -1), "`minimum` is not the formula's lowest point")
    if stored.equals is not None:
        require(_are_roots(stored, cells, stored.equals), "`roots` are not all the solutions of `equals`")
