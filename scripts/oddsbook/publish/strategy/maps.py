"""Chooses the features that explain the best move, and lays out its map."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from oddsbook.frontends.rules.features import in_words, named, spoken
from oddsbook.model.choices import Column
from oddsbook.model.features import ShortRule, numbered
from oddsbook.model.flows import Indices
from oddsbook.model.rule_play import RulePlayer
from oddsbook.publish.figures.move_map import MapAxis, MoveMap, Shade
from oddsbook.publish.strategy.best_moves import ANY, DEPENDS, EMPTY, BestMoves
from oddsbook.publish.strategy.colours import can_tell_apart, move_colours, pale
from oddsbook.publish.strategy.playbook import Playbook
from oddsbook.support.arithmetic import ceil_div

MOST_CELLS_ACROSS = 250
MOST_PANELS = 6
_MOST_FEATURES = 6
_MOST_TINTED_MOVES = 3
_MOST_ROWS_COMPARED = 40_000
_OTHER_SHADES = {ANY: Shade("any move", "#D1D5DB"), DEPENDS: Shade("it depends", "#6B7280")}


@dataclass(frozen=True)
class BestMoveMap:
    """The figure, and what its caption must say."""

    figure: MoveMap
    features: list[str]
    # The share of the mapped choices whose cell names a best move.
    explained: float
    is_only_met: bool = False
    # The values of the third feature, if the panels show only some of them.
    panel_values: int | None = None
    is_coarse: bool = False
    is_cropped: bool = False
    has_ties: bool = False
    depends: bool = False
    # False if it only lists the states by name, or has more moves than colours can tell apart.
    is_readable: bool = True


class _View(NamedTuple):
    unexplained: float
    is_only_met: bool
    columns: tuple[Column, ...]


def _views(best: BestMoves, columns: list[Column], count: int) -> Iterator[_View]:
    choices = best.choices
    likeliest = np.argsort(-choices.visits, kind="stable")[:_MOST_ROWS_COMPARED]
    met = likeliest[choices.visits[likeliest] > 0]
    for chosen in combinations(columns, count):
        yield _View(share := best.unexplained(chosen, likeliest), False, chosen)
        if share and 0 < len(met) < len(likeliest) and not best.unexplained(chosen, met):
            yield _View(0, True, chosen)


def _best_view(book: Playbook, best: BestMoves) -> _View | None:
    lines = book.rule.lines if book.rule else ()
    tested = {name for line in lines for c in line.conditions for name in (c.feature, c.other)}
    columns = [column for column in book.choices.columns if column.varies and len(column.levels) > 1]
    columns = sorted(columns, key=lambda column: column.name not in tested)[:_MOST_FEATURES]
    if not columns:
        return None
    flat = min(_views(best, columns, min(2, len(columns))), key=lambda view: view[:2])
    if not flat.unexplained or len(columns) < 3:
        return flat
    deep = min(_views(best, columns, 3), key=lambda view: view[:2])
    return deep if deep.unexplained < flat.unexplained / 2 else flat


class _Laid(NamedTuple):
    """An axis, and each row's place along it or -1."""

    axis: MapAxis
    places: Indices
    is_coarse: bool


def _laid_out(column: Column, shown: Indices) -> _Laid:
    """The axis runs over the values of the `shown` rows. Past a limit, neighbours share a cell."""
    present = np.unique(column.codes[shown])
    step = ceil_div(len(present), MOST_CELLS_ACROSS)
    places = np.full(len(column.levels) + 1, -1, np.int32)
    places[present] = np.arange(len(present)) // step
    levels = [column.levels[code] for code in present[::step]]
    numbers = list(map(int, levels)) if column.is_whole else []
    label = spoken(column.name)
    axis = MapAxis(label[:1].upper() + label[1:], list(map(in_words, levels)), numbers)
    return _Laid(axis, places[column.codes], step > 1)


def best_move_map(book: Playbook) -> BestMoveMap | None:
    """None for a game without choices."""
    choices = book.choices
    if not len(choices):
        return None
    best = BestMoves(choices)
    if (view := _best_view(book, best)) is None:
        # No feature varies, so the states' own names make the axis.
        names = [book.words(state) for state in choices.states[:MOST_CELLS_ACROSS]]
        codes = np.where(np.arange(len(choices)) < len(names), np.arange(len(choices)), -1)
        view = _View(0, False, (Column("state", list(names), codes),))
    is_shown = np.all([column.codes >= 0 for column in view.columns], axis=0)
    if view.is_only_met:
        is_shown &= choices.visits > 0
    if not is_shown.any():
        view = view._replace(columns=view.columns[:1])
        is_shown = view.columns[0].codes >= 0
    if len(view.columns) == 1:
        return _strip(best, view, np.flatnonzero(is_shown))
    return _grid(best, view, np.flatnonzero(is_shown).astype(np.int32), book.rule)


def _strip(best: BestMoves, view: _View, shown: Indices) -> BestMoveMap:
    """One feature across, and a row for each move."""
    x = _laid_out(view.columns[0], shown)
    cell_of = np.full(len(best.choices), -1)
    cell_of[shown] = x.places[shown]
    cells, names = best.common(cell_of)
    used, rows = np.unique(names, return_inverse=True)
    colours = move_colours(best.choices)
    shades = [Shade(best.names[name], colours[best.names[name]]) for name in used] or [_OTHER_SHADES[DEPENDS]]
    grid = np.full((len(shades), len(x.axis.names)), EMPTY)
    grid[rows, cells] = rows
    is_open = (grid == EMPTY).all(axis=0)
    y = MapAxis("Best move", [shade.name for shade in shades])
    grid[:, is_open] = len(shades)
    feature = spoken(view.columns[0].name)
    alt = f"The best moves, by {feature}."
    figure = MoveMap(alt, x.axis, y, {"": grid.tolist()}, [*shades, _OTHER_SHADES[DEPENDS]], has_legend=False)
    has_ties = len(np.unique(cells)) < len(cells)
    facts = {"is_coarse": x.is_coarse, "has_ties": has_ties, "depends": bool(is_open.any())}
    facts["is_readable"] = bool(view.columns[0].numeric_levels) or len(x.axis.names) < len(shown)
    return BestMoveMap(figure, [feature], 1 - view.unexplained, view.is_only_met, None, **facts)


def _grid(best: BestMoves, view: _View, shown: Indices, rule: ShortRule | None) -> BestMoveMap:
    choices = best.choices
    across, down, *third = sorted(view.columns, key=lambda column: -len(column.levels))
    panel_of: Indices = np.zeros(len(choices), np.int8)
    titles, values = [""], None
    if third:
        panel_of, titles, values = _panels(third[0], shown)
        shown = shown[panel_of[shown] >= 0]
    # Where a large map ends in a margin in which nothing matters, the margin goes.
    matters = shown[~choices.over_moves(np.logical_and, choices.is_best)[shown]]
    framed = shown
    for column in (across, down):
        if len(matters) and len(column.levels) > MOST_CELLS_ACROSS // 4:
            low, high = column.codes[matters].min() - 5, column.codes[matters].max() + 5
            framed = framed[(low <= column.codes[framed]) & (column.codes[framed] <= high)]
    x, y = _laid_out(across, framed), _laid_out(down, framed)
    shape = len(titles), len(y.axis.names), len(x.axis.names)
    cell_of = np.full(len(choices), -1, np.int32)
    cell_of[framed] = np.ravel_multi_index((panel_of[framed], y.places[framed], x.places[framed]), shape)
    held = best.cells(cell_of, int(np.prod(shape)))
    advised = np.full(len(held), EMPTY)
    if rule and len(best.names) <= _MOST_TINTED_MOVES:
        advised[cell_of[framed]] = best.name_numbers(framed, RulePlayer(choices).decided(rule)[0][framed])
    shades, cells = _shaded(best, held, advised)
    features = [spoken(column.name) for column in (across, down, *third)]
    panels = dict(zip(titles, cells.reshape(shape).tolist(), strict=True))
    figure = MoveMap(f"A map of the best move, by {' and '.join(features)}.", x.axis, y.axis, panels, shades)
    best_counts = choices.over_moves(np.add, choices.is_best.astype(np.int32))[framed]
    return BestMoveMap(
        figure,
        features,
        1 - view.unexplained,
        view.is_only_met,
        values,
        is_coarse=x.is_coarse or y.is_coarse,
        is_cropped=len(framed) < len(shown),
        has_ties=bool(((best_counts > 1) & (held[cell_of[framed]] >= 0)).any()),
        depends=bool((held == DEPENDS).any()),
        is_readable=can_tell_apart([best.names[name] for name in np.unique(held[held >= 0])]),
    )


def _panels(column: Column, shown: Indices) -> tuple[Indices, list[str], int | None]:
    """Each row's panel or -1, their titles, and the number of values if some have no panel."""
    present = np.unique(column.codes[shown])
    chosen = present[np.unique(np.linspace(0, len(present) - 1, MOST_PANELS).round().astype(int))]
    panels = np.full(len(column.levels) + 1, -1, np.int8)
    panels[chosen] = np.arange(len(chosen))
    titles = [named(column.name, in_words(column.levels[code])) for code in chosen]
    return panels[column.codes], titles, len(present) if len(chosen) < len(present) else None


def _shaded(best: BestMoves, held: Indices, advised: Indices) -> tuple[list[Shade], Indices]:
    """The shades in use, and the cells as their indices. Where any move will do, the rule's is pale."""
    colours, has_marks = move_colours(best.choices), len(np.unique(held[held >= 0])) > _MOST_TINTED_MOVES
    shades, cells = [], np.full(len(held), EMPTY)
    advised = np.where(held == ANY, advised, EMPTY)
    for kind, advice in sorted(set(zip(held.tolist(), advised.tolist(), strict=True)), key=_moves_first):
        if kind >= 0:
            name, split = best.names[kind], numbered(best.names[kind])
            mark = in_words(split[1]) if split else name
            shades.append(Shade(name, colours[name], mark if has_marks else ""))
        elif advice >= 0:
            shades.append(Shade(f"{best.names[advice]}, or any", pale(colours[best.names[advice]])))
        elif kind != EMPTY:
            shades.append(_OTHER_SHADES[kind])
        if kind != EMPTY:
            cells[(held == kind) & (advised == advice)] = len(shades) - 1
    return shades, cells


def _moves_first(cell: tuple[int, int]) -> tuple[bool, int, int]:
    return cell[0] < 0, abs(cell[0]), cell[1]
