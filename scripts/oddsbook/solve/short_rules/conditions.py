"""Every condition that a rule could test on a sample of states, all scored at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from oddsbook.exact.columns import Array
from oddsbook.exact.rational import to_float
from oddsbook.model.model import Feature
from oddsbook.model.short_rule import Condition, Relation
from oddsbook.solve.short_rules.choices import FeatureColumn

MOST_FEATURES = 24
MOST_COMPARED_FEATURES = 6
# Of two rules that do as well, the one that is less awkward to say wins.
_AWKWARDNESS: dict[Relation, float] = {">": 0, ">=": 0.05, "==": 0.1, "<=": 0.2, "<": 0.2, "!=": 0.5}
_COMPARISON, _OFFSET = 0.6, 1.5


class _Span(NamedTuple):
    """The condition holds in the bins from `low` up to `high` or, for "!=", in the axis's others."""

    condition: Condition
    low: int
    high: int


class _Axis(NamedTuple):
    """Each row's bin, or -1 where nothing can be asked of it."""

    bins: Array
    size: int
    spans: list[_Span]


def _binned(keys: Array) -> tuple[Array, Array]:
    present = np.unique(keys[~np.isnan(keys)])
    return present, np.where(np.isnan(keys), -1, np.searchsorted(present, keys))


def _feature_axis(column: FeatureColumn, rows: Array) -> _Axis:
    present, bins = _binned(np.where(column.codes[rows] < 0, np.nan, column.codes[rows]))
    numbers = int(np.searchsorted(present, column.numeric_levels))
    spans = []
    signs = [to_float(column.levels[int(code)]) for code in present[:numbers]]
    if signs and signs[0] < 0 < signs[-1]:
        spans.append(_Span(Condition(column.name, ">"), int(np.searchsorted(signs, 0, "right")), numbers))
    for place, code in enumerate(present):
        level = column.levels[int(code)]
        if 0 < place < numbers:
            spans.append(_Span(Condition.against(column.name, ">=", level), place, numbers))
        if place < numbers - 1:
            spans.append(_Span(Condition.against(column.name, "<=", level), 0, place + 1))
        spans.append(_Span(Condition.against(column.name, "==", level), place, place + 1))
        if len(present) > 2:
            spans.append(_Span(Condition.against(column.name, "!=", level), place, place + 1))
    return _Axis(bins, len(present), spans)


def _comparison_axis(one: FeatureColumn, other: FeatureColumn, rows: Array, with_offsets: bool) -> _Axis:
    """Whole numbers are compared by their difference, other numbers by its sign, and words for equality."""
    seen = [[c.levels[code] if code >= 0 else None for code in c.codes[rows]] for c in (one, other)]
    levels: set[Feature] = {level for side in seen for level in side if level is not None}
    is_numeric = all(c.numeric_levels == len(c.levels) for c in (one, other))
    has_offsets = with_offsets and one.is_whole and other.is_whole
    keys = {level: to_float(level) if is_numeric else index for index, level in enumerate(levels)}
    left, right = (np.array([np.nan if v is None else keys[v] for v in side], float) for side in seen)
    gaps = (
        left - right if has_offsets else np.sign(left - right) if is_numeric else np.sign(abs(left - right))
    )
    present, bins = _binned(gaps)
    below, above = int(np.searchsorted(present, 0)), int(np.searchsorted(present, 0, "right"))
    ranges: list[tuple[Relation, int, int, int]] = [("==", 0, below, above), ("!=", 0, below, above)]
    if is_numeric:
        size = len(present)
        ranges += [(">", 0, above, size), (">=", 0, below, size), ("<", 0, 0, below), ("<=", 0, 0, above)]
    if has_offsets:
        ranges += [(">=", int(gap), place, len(present)) for place, gap in enumerate(present) if place]
        ranges += [("<=", int(gap), 0, place + 1) for place, gap in enumerate(present[:-1])]
    spans = [
        _Span(Condition(one.name, relation, str(offset), other.name), low, high)
        for relation, offset, low, high in ranges
    ]
    return _Axis(bins, len(present), spans)


def _axes(columns: list[FeatureColumn], rows: Array, with_offsets: bool) -> Iterator[_Axis]:
    varying = [column for column in columns if column.varies][:MOST_FEATURES]
    for column in varying:
        yield _feature_axis(column, rows)
    for one, other in combinations(varying[:MOST_COMPARED_FEATURES], 2):
        if bool(one.numeric_levels) == bool(other.numeric_levels):
            yield _comparison_axis(one, other, rows, with_offsets)


def _awkwardness(condition: Condition) -> float:
    if condition.other is None:
        return _AWKWARDNESS[condition.relation] * (0.1 if condition.word not in (None, False) else 1)
    return _AWKWARDNESS[condition.relation] + (_COMPARISON if condition.number == "0" else _OFFSET)


@dataclass(frozen=True)
class Candidates:
    """Conditions, the plainest first. The bins of all axes are numbered in one run, after a spare bin 0."""

    conditions: list[Condition]
    awkwardness: list[float]
    bins: Array
    # For each condition: its axis, the axis's range of bins, its own range, and whether that is left out.
    axis: Array
    first: Array
    stop: Array
    low: Array
    high: Array
    is_outside: Array

    @classmethod
    def of(cls, columns: list[FeatureColumn], rows: Array, with_offsets: bool) -> Self:
        """An offset is the 3 in "x is at least 3 more than y"."""
        listed, bins, first = [], [], 1
        for number, axis in enumerate(_axes(columns, rows, with_offsets)):
            bins.append(np.where(axis.bins < 0, 0, axis.bins + first))
            for condition, low, high in axis.spans:
                place = number, first, first + axis.size, first + low, first + high
                listed.append((_awkwardness(condition), condition, place))
            first += axis.size
        listed.sort(key=lambda entry: entry[0])
        conditions = [condition for _, condition, _ in listed]
        axes, firsts, stops, lows, highs = np.array([place for *_, place in listed], int).reshape(-1, 5).T
        is_outside = np.array([condition.relation == "!=" for condition in conditions], bool)
        awkwardness = [entry[0] for entry in listed]
        return cls(conditions, awkwardness, np.array(bins, int), axes, firsts, stops, lows, highs, is_outside)

    def truth(self, index: int) -> Array:
        bins = self.bins[self.axis[index]]
        inside: Array = (self.low[index] <= bins) & (bins < self.high[index])
        return (bins > 0) & ~inside if self.is_outside[index] else inside

    def totals(self, gains: Array) -> Array:
        """For each condition, the sum of the gains of the rows where it holds."""
        counted = np.flatnonzero(gains)
        weights = np.tile(gains[counted], len(self.bins))
        by_bin = np.bincount(self.bins[:, counted].ravel(), weights, self.stop.max())
        before = np.concatenate([[0], by_bin.cumsum()])
        totals: Array = before[self.high] - before[self.low]
        return np.where(self.is_outside, before[self.stop] - before[self.first] - totals, totals)
