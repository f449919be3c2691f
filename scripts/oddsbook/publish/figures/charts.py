"""What a figure shows, as plain data. `drawing` gives every kind one style."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from oddsbook.exact.addresses import children
from oddsbook.exact.rational import to_float
from oddsbook.results.stored import StoredGame
from oddsbook.support.arithmetic import even_sample
from oddsbook.support.sheets import csv_bytes

MOST_SIMULATED_POINTS = 30
Rows = Iterator[Sequence[object]]


@dataclass(frozen=True)
class Chart:
    """`alt` describes it. An article that picks its own figures shows only those that have a `caption`."""

    alt: str
    caption: str = field(default="", kw_only=True)
    # Whether its values are shown as percentages.
    percent: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Series:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["line", "curve", "dots", "bars", "reference", "simulated", "best"] = "line"
    errors: Sequence[float] = ()
    colour: int | None = None


@dataclass(frozen=True)
class Curves(Chart):
    """With `x_names`, x counts the names."""

    x_label: str
    y_label: str
    series: Sequence[Series]
    x_names: Sequence[str] = ()
    log_y: bool = False

    def rows(self) -> Rows:
        yield "series", self.x_label, self.y_label, "standard_error"
        for series in self.series:
            for index, (x, y) in enumerate(zip(series.x, series.y, strict=True)):
                error = series.errors[index] if series.errors else None
                yield series.label, self.x_names[int(x)] if self.x_names else x, y, error


@dataclass(frozen=True)
class Shares(Chart):
    """In each panel, shares that are stacked for each x from 1."""

    x_label: str
    y_label: str
    panels: dict[str, dict[str, list[float]]]
    colours: dict[str, str]

    def rows(self) -> Rows:
        yield "panel", "share", self.x_label, self.y_label
        for panel, shares in self.panels.items():
            for name, heights in shares.items():
                yield from ((panel, name, x, height) for x, height in enumerate(heights, 1))


@dataclass(frozen=True)
class HeatMap(Chart):
    x_label: str
    y_label: str
    z_label: str
    x_names: Sequence[str]
    y_names: Sequence[str]
    heights: Sequence[Sequence[float]]
    best: Sequence[tuple[int, int]]
    best_label: str = "Highest"
    # The places of the numbers that stand in the cells, if any do, and the height at which a line is drawn.
    places: int | None = None
    contour: float | None = None

    def rows(self) -> Rows:
        yield self.x_label, self.y_label, self.z_label
        for y, row in zip(self.y_names, self.heights, strict=True):
            yield from ((x, y, height) for x, height in zip(self.x_names, row, strict=True))


@dataclass(frozen=True)
class Bars(Chart):
    """Each bar has a name, a length, and whether it stands out."""

    x_label: str
    bars: Sequence[tuple[str, float, bool]]

    def rows(self) -> Rows:
        yield "name", self.x_label
        yield from (bar[:2] for bar in self.bars)


@dataclass(frozen=True)
class Node:
    """In a tree, x runs from 0 to 1, and y counts lines of text from the top."""

    name: str
    label: str
    x: float
    y: float
    style: Literal["first", "second", "end", "text"]


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    label: str
    strong: bool = True
    colour: str | None = None


@dataclass(frozen=True)
class Diagram(Chart):
    """A tree has square-cornered branches. Any other graph is laid out by Graphviz."""

    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    is_tree: bool = True

    def rows(self) -> Rows:
        labels = {node.name: node.label for node in self.nodes}
        yield "from", "edge", "to", "to_label"
        yield from ((edge.source, edge.label, edge.target, labels[edge.target]) for edge in self.edges)


@dataclass(frozen=True)
class MixGrid(Chart):
    """Each of `bars` is a row's name and a mix for each column, or one mix if there are no `columns`.

    A choice takes its colour from its place in `choices`.
    """

    columns: Sequence[str]
    bars: Sequence[tuple[str, Sequence[Mapping[str, float]]]]
    choices: Sequence[str]

    def rows(self) -> Rows:
        yield "row", "column", "choice", "chance"
        for name, mixes in self.bars:
            for column, mix in zip(self.columns or [""], mixes, strict=True):
                yield from ((name, column, choice, chance) for choice, chance in mix.items())


@dataclass(frozen=True)
class MapAxis:
    """A name for each row or column of cells, and its whole number if all have one."""

    label: str
    names: Sequence[str]
    numbers: Sequence[int] = ()


@dataclass(frozen=True)
class Shade:
    """What a colour stands for. A `mark` is written into its large regions."""

    name: str
    colour: str
    mark: str = ""


@dataclass(frozen=True)
class MoveMap(Chart):
    """Each panel has a title and a grid, by y and then x. A cell indexes `shades`, or is -1 if empty."""

    x: MapAxis
    y: MapAxis
    panels: dict[str, list[list[int]]]
    shades: Sequence[Shade]
    has_legend: bool = True

    def rows(self) -> Rows:
        yield "panel", self.x.label, self.y.label, "best move"
        for title, grid in self.panels.items():
            for y, cells in zip(self.y.names, grid, strict=True):
                for x, cell in zip(self.x.names, cells, strict=True):
                    if cell >= 0:
                        yield title, x.replace("−", "-"), y.replace("−", "-"), self.shades[cell].name


Figure = Curves | Bars | Shares | HeatMap | Diagram | MixGrid | MoveMap


def figure_csv(figure: Figure) -> bytes:
    header, *rows = figure.rows()
    return csv_bytes(list(map(str, header)), rows)


def axis_label(meaning: str) -> str:
    """The label for "the chance of winning" is "Chance of winning"."""
    words = re.sub("^[Tt]he ", "", meaning)
    return words[:1].upper() + words[1:]


def exact_and_simulated(
    game: StoredGame,
    table: str,
    style: Literal["line", "bars"] = "line",
    keys: Sequence[str] = (),
    places: Sequence[int] = (),
) -> list[Series]:
    """A table of quantities, and a sample of its simulated points. Keys that are no numbers need `places`."""
    entries = children(game.solution.quantities[table])
    numbers = (to_float(Fraction(key)) for key in keys or entries)
    x: dict[str, float] = dict(zip(keys or entries, places or numbers, strict=True))
    series = [Series("Exact", list(x.values()), [to_float(entries[key]) for key in x], style)]
    played = [key for key in x if f"{table}.{key}" in game.simulated]
    if played := even_sample(played, MOST_SIMULATED_POINTS):
        points = [game.simulated[f"{table}.{key}"] for key in played]
        estimates, errors = ([point[name] for point in points] for name in ("estimate", "standard_error"))
        series.append(Series("Simulated", [x[key] for key in played], estimates, "simulated", errors))
    return series


def visible_keys(chances: dict[str, Fraction]) -> list[str]:
    """The keys without the tails that are too low to see."""
    floor = max(chances.values()) / 2000
    seen = [index for index, chance in enumerate(chances.values()) if chance >= floor]
    return list(chances)[max(0, seen[0] - 1) : seen[-1] + 2]
