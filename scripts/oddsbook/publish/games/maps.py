"""Chooses the features that explain a player's best move, and lays out its map."""

import colorsys
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from oddsbook.exact.columns import Array
from oddsbook.frontends.rules.features import spoken
from oddsbook.model.short_rule import numbered
from oddsbook.publish.figures import style
from oddsbook.publish.figures.charts import MapAxis, MoveMap, Shade
from oddsbook.publish.games.cases import is_telling
from oddsbook.publish.text.wording import feature_words
from oddsbook.solve.short_rules.choices import Choices, FeatureColumn
from oddsbook.support.arithmetic import ceil_div

MOST_CELLS_ACROSS = 250
MOST_PANELS = 6
_MOST_FEATURES = 6
_MOST_UNMARKED_MOVES = 3
_MOST_ROWS_COMPARED = 40_000
# A map that leaves more of the choices open than this is not worth its room.
_MOST_UNEXPLAINED = 0.5
# What a cell holds, if it is not the number of a move's name.
_EMPTY, _ANY, _DEPENDS = -1, -2, -3
_OTHER_SHADES = {_ANY: Shade("any move", "#D1D5DB"), _DEPENDS: Shade("it depends", "#6B7280")}
_PALETTE = (*style.SERIES_COLOURS, style.VERMILION, "#F0E442", "#5B3A8C", "#8C5A2B", "#A6D854")


class BestMoves:
    """Every best move of a player's turns, as a row of `choices` and the number of its name."""

    def __init__(self, choices: Choices) -> None:
        self.choices, offers = choices, choices.offers
        self.names = sorted({name for offer in offers for name in offer}, key=lambda n: numbered(n) or (n, 0))
        numbers = {name: number for number, name in enumerate(self.names)}
        listed = np.array([numbers[name] for offer in offers for name in offer], np.int32)
        firsts = np.cumsum([0, *map(len, offers)], dtype=np.int32)[choices.offer_of]
        moves = np.flatnonzero(choices.is_best).astype(np.int32)
        self.rows = np.searchsorted(choices.states, choices.model.owners[moves]).astype(np.int32)
        self.numbers = listed[firsts[self.rows] + moves - choices.first_moves[self.rows]]
        # For each row: the move that is played, and whether any move is worse.
        self.played = listed[firsts + choices.played]
        self.matters = (
            np.bincount(self.rows, minlength=len(choices)) < choices.model.move_counts[choices.states]
        )

    def colours(self) -> dict[str, str]:
        """If the moves that are best somewhere outnumber the palette, they get a run from blue to yellow."""
        names = self.names
        if len(names) > len(_PALETTE):
            names = [names[number] for number in np.unique(self.numbers)]
        if len(names) <= len(_PALETTE):
            return dict(zip(names, _PALETTE, strict=False))
        shades = (
            colorsys.hls_to_rgb(0.7 - 0.56 * s, 0.32 + 0.22 * s, 0.65) for s in np.linspace(0, 1, len(names))
        )
        return {
            name: "#" + bytes(round(255 * c) for c in rgb).hex()
            for name, rgb in zip(names, shades, strict=True)
        }

    def common(self, rows: Array, cells: Array) -> tuple[Array, Array]:
        """With the rows in those cells: each cell, with each move that is best in all its rows."""
        cell_of = np.full(len(self.choices), -1, np.int32)
        cell_of[rows] = cells
        kept = cell_of[self.rows] >= 0
        keys = cell_of[self.rows[kept]].astype(np.int64) * len(self.names) + self.numbers[kept]
        keys, counts = np.unique(keys, return_counts=True)
        found, numbers = np.divmod(keys, len(self.names))
        is_common = counts >= np.bincount(cells)[found]
        return found[is_common], numbers[is_common]

    def by_cell(self, rows: Array, cells: Array, count: int) -> Array:
        """A move that is best all over each cell: the one that is played, if that is."""
        held, played = np.full(count, _EMPTY), np.full(count, _EMPTY)
        held[cells], played[cells] = _DEPENDS, self.played[rows]
        found, numbers = self.common(rows, cells)
        held[found] = numbers
        held[found[played[found] == numbers]] = numbers[played[found] == numbers]
        held[np.setdiff1d(cells, cells[self.matters[rows]])] = _ANY
        return held

    def unexplained(self, columns: Sequence[FeatureColumn], rows: Array) -> float:
        """The share of the rows whose best move these features leave open."""
        described = _described(columns, rows)
        keys = np.zeros(len(described), np.int64)
        for column in columns:
            keys = keys * len(column.levels) + column.codes[described]
        cells = np.unique(keys, return_inverse=True)[1]
        return 1 - int(np.isin(cells, self.common(described, cells)[0]).sum()) / len(rows)


def _described(columns: Sequence[FeatureColumn], rows: Array) -> Array:
    return np.asarray(rows[np.all([column.codes[rows] >= 0 for column in columns], axis=0)])


class _View(NamedTuple):
    unexplained: float
    # Whether it keeps to the states that play meets, since the features settle the move only there.
    is_only_met: bool
    columns: tuple[FeatureColumn, ...]


def _best_view(best: BestMoves, rows: Array) -> _View | None:
    """Two features, or three if that is far better. Those that the short rule tests come first."""
    choices, rules = best.choices, best.choices.solved.certificate.rules
    tests = [test for stated in rules for line in stated.rule.lines for test in line.conditions]
    tested = {name for test in tests for name in (test.feature, test.other)}
    columns = [column for column in choices.columns if len(column.levels) > 1]
    columns = sorted(columns, key=lambda column: column.name not in tested)[:_MOST_FEATURES]
    sample = rows[:: ceil_div(len(rows), _MOST_ROWS_COMPARED)]
    met = sample[choices.solved.reached[choices.states[sample]]]

    def view(chosen: tuple[FeatureColumn, ...]) -> _View:
        share = best.unexplained(chosen, sample)
        if share and 0 < len(met) < len(sample) and not best.unexplained(chosen, met):
            return _View(0, True, chosen)
        return _View(share, False, chosen)

    def best_of(count: int) -> _View:
        return min(map(view, combinations(columns, count)), key=lambda view: view[:2])

    if not columns:
        return None
    flat = best_of(min(2, len(columns)))
    if flat.unexplained and len(columns) > 2 and (deep := best_of(3)).unexplained < flat.unexplained / 2:
        return deep
    return flat if flat.unexplained < 1 else best_of(1)


def _axis(column: FeatureColumn, rows: Array) -> tuple[MapAxis, Array]:
    """With each row's place along it. Past a limit, neighbours share a cell."""
    present, places = np.unique(column.codes[rows], return_inverse=True)
    step = ceil_div(len(present), MOST_CELLS_ACROSS)
    levels, label = [column.levels[code] for code in present[::step]], spoken(column.name)
    numbers = list(map(int, levels)) if column.is_whole else []
    return MapAxis(label[:1].upper() + label[1:], list(map(feature_words, levels)), numbers), places // step


def _strip(best: BestMoves, column: FeatureColumn, rows: Array) -> MoveMap:
    """One feature across, and a row for each move."""
    x, places = _axis(column, rows)
    cells, numbers = best.common(rows, places)
    (used, heights), colours = np.unique(numbers, return_inverse=True), best.colours()
    shades = [Shade(best.names[n], colours[best.names[n]]) for n in used] or [_OTHER_SHADES[_DEPENDS]]
    grid = np.full((len(shades), len(x.names)), _EMPTY)
    grid[heights, cells] = heights
    grid[:, (grid == _EMPTY).all(axis=0)] = len(shades)
    y = MapAxis("Best move", [shade.name for shade in shades])
    return MoveMap("", x, y, {"": grid.tolist()}, [*shades, _OTHER_SHADES[_DEPENDS]], has_legend=False)


def _grid(best: BestMoves, columns: Sequence[FeatureColumn], rows: Array) -> MoveMap:
    across, down, *third = columns
    panel_of, titles = np.zeros(len(best.choices), np.int8), [""]
    for column in third:
        present = np.unique(column.codes[rows])
        chosen = present[np.unique(np.linspace(0, len(present) - 1, MOST_PANELS).round().astype(int))]
        rows = rows[np.isin(column.codes[rows], chosen)]
        panel_of[rows] = np.searchsorted(chosen, column.codes[rows])
        titles = [f"{spoken(column.name)}: {feature_words(column.levels[code])}" for code in chosen]
    # Where a large map ends in a margin in which nothing matters, the margin goes.
    matters = rows[best.matters[rows]]
    for column in (across, down):
        if len(matters) and len(column.levels) > MOST_CELLS_ACROSS // 4:
            low, high = column.codes[matters].min() - 5, column.codes[matters].max() + 5
            rows = rows[(low <= column.codes[rows]) & (column.codes[rows] <= high)]
    (x, x_places), (y, y_places) = _axis(across, rows), _axis(down, rows)
    shape = len(titles), len(y.names), len(x.names)
    held = best.by_cell(
        rows, np.ravel_multi_index((panel_of[rows], y_places, x_places), shape), int(np.prod(shape))
    )
    kinds = sorted(set(held.tolist()) - {_EMPTY}, key=lambda kind: (kind < 0, abs(kind)))
    colours, has_marks = best.colours(), sum(kind >= 0 for kind in kinds) > _MOST_UNMARKED_MOVES
    shades, cells = list[Shade](), np.full(len(held), _EMPTY)
    for kind in kinds:
        cells[held == kind] = len(shades)
        if kind < 0:
            shades.append(_OTHER_SHADES[kind])
        else:
            split = numbered(name := best.names[kind])
            shades.append(
                Shade(name, colours[name], (feature_words(split[1]) if split else name) * has_marks)
            )
    return MoveMap("", x, y, dict(zip(titles, cells.reshape(shape).tolist(), strict=True)), shades)


def move_map(best: BestMoves) -> MoveMap | None:
    """None if no feature varies. It has a caption only if it tells a reader something."""
    choices, solved = best.choices, best.choices.solved
    rows = np.flatnonzero(is_telling(solved, choices.states)).astype(np.int32)
    if not len(rows) or (view := _best_view(best, rows)) is None:
        return None
    if view.is_only_met:
        rows = rows[solved.reached[choices.states[rows]]]
    columns = sorted(view.columns, key=lambda column: -len(column.levels))
    if not len(rows := _described(columns, rows)):
        return None
    figure = _strip(best, columns[0], rows) if len(columns) == 1 else _grid(best, columns, rows)
    *others, last = (spoken(column.name) for column in columns)
    whose = f"{solved.model.players[choices.player]}’s" if solved.model.seats > 1 else "The"
    words = f"{whose} {'best ' * solved.is_exact}move, by {', '.join(others)}{' and ' * bool(others)}{last}"
    words += ", in the states that the best play can reach." if view.is_only_met else "."
    moves = [shade.name for shade in figure.shades if shade not in _OTHER_SHADES.values()]
    # A run of shades means something only for moves that differ by a number.
    is_clear = len(moves) <= len(_PALETTE) or sum(numbered(name) is None for name in moves) <= 1
    is_list = len(columns) == 1 and not columns[0].numeric_levels and len(figure.x.names) == len(rows)
    is_telling_map = len(moves) > 1 and is_clear and not is_list and view.unexplained <= _MOST_UNEXPLAINED
    return replace(figure, alt=f"A map. {words}", caption=words if is_telling_map else "")
