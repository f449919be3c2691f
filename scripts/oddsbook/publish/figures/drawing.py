"""Draws figures with Matplotlib, as SVG and PDF, with their data as CSV."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise
from typing import Any

import matplotlib
import matplotlib.figure
import matplotlib.style
import numpy as np
from fontTools import subset
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import LineCollection
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from oddsbook.publish.figures import charts, style
from oddsbook.publish.figures.charts import Bars, Curves, Figure, HeatMap, MixGrid, MoveMap, Series, Shares
from oddsbook.publish.figures.diagrams import draw_diagram
from oddsbook.publish.figures.maps import draw_mixes, draw_move_map
from oddsbook.publish.text.numbers import Formatter
from oddsbook.support.errors import clipped

_MOST_BARS = 80
_MOST_MARKERS = 30
# The room that a legend's key takes, in characters.
_LEGEND_KEY = 5
_METADATA: dict[str, Any] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


@contextmanager
def styled(has_maths: bool = False) -> Iterator[None]:
    """Around both the drawing and the saving. A notebook's own settings come back afterwards."""
    with (
        matplotlib.style.context(["default", style.SETTINGS | {"text.parse_math": has_maths}]),
        warnings.catch_warnings(),
    ):
        # The report job warns once about each missing glyph.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


@contextmanager
def _without_layout_tables() -> Iterator[None]:
    """A PDF holds glyphs that are already placed, so its fonts need no tables for placing them.

    Subsetting those takes half of a figure's time, and Matplotlib has no setting to drop them.
    """
    options = subset.Options
    unused = ["GSUB", "GPOS", "GDEF", "MATH", "kern"]
    subset.Options = lambda **given: options(**{"drop_tables": options().drop_tables + unused} | given)
    try:
        yield
    finally:
        subset.Options = options


def new_canvas() -> Any:
    size = style.WIDTH_INCHES, 2.5
    return matplotlib.figure.Figure(size, dpi=72, layout=ConstrainedLayoutEngine(h_pad=0.055))


def saved(name: str, canvas: Any) -> dict[str, bytes]:
    """It is laid out once for both formats. While a figure has a layout engine, saving draws it twice."""
    FigureCanvasSVG(canvas)
    if engine := canvas.get_layout_engine():
        engine.execute(canvas)
        canvas.set_layout_engine(None)
    files = {}
    for suffix, metadata in _METADATA.items():
        with _without_layout_tables():
            canvas.savefig(buffer := io.BytesIO(), format=suffix, metadata=metadata)
        files[f"{name}.{suffix}"] = buffer.getvalue()
    return files


def figure_files(figures: Mapping[str, Figure]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    with styled():
        for name, figure in figures.items():
            files |= saved(name, drawn(figure)) | {f"{name}.csv": charts.figure_csv(figure)}
    return files


def drawn(figure: Figure) -> Any:
    canvas = new_canvas()
    width = style.WIDTH_INCHES
    if isinstance(figure, Curves):
        height = _draw_curves(canvas, figure)
    elif isinstance(figure, Shares):
        height = _draw_shares(canvas, figure)
    elif isinstance(figure, HeatMap):
        width, height = _draw_heat_map(canvas, figure)
    elif isinstance(figure, Bars):
        height = _draw_bars(canvas.subplots(), figure)
    elif isinstance(figure, MixGrid):
        height, handles = draw_mixes(canvas.subplots(), figure)
        height += _add_legend(canvas, handles)
    elif isinstance(figure, MoveMap):
        height, handles = draw_move_map(canvas, figure)
        height += _add_legend(canvas, handles) if handles else 0
    else:
        width, height = draw_diagram(canvas.subplots(), figure)
    canvas.set_size_inches(width, height)
    for text in canvas.findobj(Text):
        text.set_fontsize(max(text.get_fontsize(), style.LEAST_POINTS))
    return canvas


def _add_legend(canvas: Any, handles: Mapping[str, Any]) -> float:
    """A legend under the figure, in as many columns as fit. Returns its height in inches."""
    labels = [clipped(label, style.CHARACTERS_ACROSS - _LEGEND_KEY) for label in handles]
    widths = [len(label) + _LEGEND_KEY for label in labels]
    columns = (
        len(labels) if sum(widths) <= style.CHARACTERS_ACROSS else style.CHARACTERS_ACROSS // max(widths)
    )
    canvas.legend(handles.values(), labels, loc="outside lower center", ncols=columns)
    return 0.2 * math.ceil(len(labels) / columns)


def _name_ticks(axis: Any, names: Sequence[str], room: int) -> None:
    """Names as many ticks as fit into `room` characters."""
    shown = [clipped(name, 16) for name in names]
    step = math.ceil(len(names) * (max(map(len, shown)) + 2) / room)
    axis.set_ticks(range(0, len(names), step), shown[::step])


def _draw_series(axes: Any, series: Series, number: int) -> Any:
    colour, x, y = style.SERIES_COLOURS[number % 5], series.x, series.y
    if series.style == "simulated":
        errors, size = 2 * np.array(series.errors), 3.2 if len(x) <= _MOST_MARKERS else 2.2
        colour = style.VERMILION if series.colour is None else colour
        return axes.errorbar(x, y, errors, fmt="o", color=colour, ms=size, elinewidth=0.9, zorder=4)
    if series.style == "best":
        return axes.plot(x, y, "o", ms=10, mfc="none", mec=style.INK, mew=1, zorder=5)[0]
    if series.style == "reference":
        colour = style.INK if series.colour is None else colour
        return axes.plot(x, y, linestyle=(0, (4, 2.5)), color=colour, linewidth=1, zorder=3)[0]
    if series.style == "dots":
        size = 5 if len(x) <= _MOST_MARKERS else 3
        return axes.plot(x, y, style.SERIES_MARKERS[number % 5], color=colour, ms=size)[0]
    if series.style == "bars":
        gap = min((right - left for left, right in pairwise(x)), default=1)
        if (x[-1] - x[0]) / gap > _MOST_BARS:
            return axes.vlines(x, 0, y, color=style.SKY, linewidth=1.8)
        return axes.bar(x, y, 0.78 * gap, color=style.SKY)
    marker = style.SERIES_MARKERS[number % 5] if len(x) <= _MOST_MARKERS and series.style == "line" else ""
    return axes.plot(x, y, color=colour, linewidth=1.5, marker=marker, ms=5, mfc="white")[0]


def _draw_curves(canvas: Any, figure: Curves) -> float:
    axes = canvas.subplots()
    handles: dict[str, Any] = {}
    for number, series in enumerate(figure.series):
        handle = _draw_series(axes, series, number if series.colour is None else series.colour)
        handles.setdefault(series.label, handle)
    axes.set(xlabel=textwrap.fill(figure.x_label, 42), ylabel=textwrap.fill(figure.y_label, 26))
    axes.grid(axis="y")
    every_x = {x for series in figure.series for x in series.x}
    if len(every_x) == 1:
        axes.set_xlim(min(every_x) - 2, min(every_x) + 2)
    if figure.x_names:
        _name_ticks(axes.xaxis, figure.x_names, 44)
    elif all(float(x).is_integer() for x in every_x):
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    if figure.log_y:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    if figure.percent:
        axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{100 * y:g}%".replace("-", "−")))
    return 2.3 + (_add_legend(canvas, handles) if len(handles) > 1 else 0)


def _draw_shares(canvas: Any, figure: Shares) -> float:
    panels = canvas.subplots(len(figure.panels), sharex=True, squeeze=False)[:, 0]
    for axes, (title, shares) in zip(panels, figure.panels.items(), strict=True):
        heights = np.array(list(shares.values()))
        count = heights.shape[1]
        # Neighbours with the same shares are one step, so that the file stays small at any count.
        firsts = np.flatnonzero(np.r_[True, (np.diff(heights) != 0).any(axis=0)])
        edges, top = np.r_[firsts, count] + 0.5, heights[:, firsts].sum(axis=0)
        for name, height in zip(shares, heights[:, firsts], strict=True):
            axes.stairs(top, edges, baseline=top - height, fill=True, color=figure.colours[name], linewidth=0)
            top = top - height
        if count <= _MOST_MARKERS:
            axes.vlines(np.arange(1.5, count), 0, 1, color="white", linewidth=2 if count < 14 else 1)
        axes.set(title=textwrap.fill(clipped(title, 84), 46), xlim=(0.5, count + 0.5), ylim=(0, 1))
        axes.set_yticks([0, 0.5, 1], ["0", "50%", "100%"] if figure.percent else ["0", "½", "1"])
        ticks = MaxNLocator(13 if count < 14 else 6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        axes.xaxis.set_major_locator(ticks)
    panels[-1].set_xlabel(figure.x_label)
    canvas.supylabel(figure.y_label, fontsize=style.LEAST_POINTS)
    named = list(figure.colours.items())[: style.MOST_LEGEND_ENTRIES]
    legend = _add_legend(canvas, {name: Patch(color=colour) for name, colour in named})
    titles = 0.15 * sum(len(axes.get_title("left").splitlines()) for axes in panels)
    return 0.5 + legend + titles + len(panels) * (0.75 if len(panels) <= 2 else 0.55)


def _number(value: float, places: int, percent: bool) -> str:
    """Rounded as the text is. Python would make 39.25% into 39.2%, beside a sentence that says 39.3%."""
    if not math.isfinite(value):
        return ""
    return Formatter(places).fixed(Fraction(str(value)), places, "percent" if percent else "decimal")


def _draw_bars(axes: Any, figure: Bars) -> float:
    names, lengths, stand_out = zip(*figure.bars, strict=True)
    lines = [textwrap.fill(name, 24, max_lines=3, placeholder="…") for name in names]
    colours = [style.BLUE if own else style.SKY for own in stand_out]
    # Enough places for three digits, and to tell the bars apart.
    size = max(map(abs, lengths)) * (100 if figure.percent else 1) or 1
    least = max(0, 2 - math.floor(math.log10(size)))
    texts = ([_number(x, places, figure.percent) for x in lengths] for places in range(least, least + 4))
    labels = max(texts, key=lambda own: len(set(own)))
    axes.barh(range(len(names)), lengths, 0.62, color=colours)
    # To the left of a negative bar, its number would run into its name.
    for row, (length, label) in enumerate(zip(lengths, labels, strict=True)):
        place = max(length, 0), row
        axes.annotate(label, place, (3, 0), textcoords="offset points", va="center", annotation_clip=False)
    axes.set(xlabel=textwrap.fill(figure.x_label, 34), xticks=[], yticks=range(len(names)), yticklabels=lines)
    axes.invert_yaxis()
    axes.margins(x=0.3)
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(length=0)
    return 0.45 + len(names) * (0.16 + 0.14 * max(line.count("\n") + 1 for line in lines))


def _draw_heat_map(canvas: Any, figure: HeatMap) -> tuple[float, float]:
    axes, heights = canvas.subplots(), np.array(figure.heights)
    image = axes.imshow(heights, cmap="viridis", origin="lower", aspect="auto", interpolation="none")
    axes.set(xlabel=figure.x_label, ylabel=figure.y_label)
    width, height = style.WIDTH_INCHES, 2.8
    x_room, most_y_ticks = 34, 12
    if figure.places is None:
        scale = PercentFormatter(1) if figure.percent else None
        canvas.colorbar(image, label=textwrap.fill(figure.z_label, 30), format=scale)
    else:
        for (y, x), value in np.ndenumerate(heights):
            text = _number(value, figure.places, figure.percent)
            colour = "white" if image.norm(value) < 0.55 else style.INK
            axes.text(x, y, text, ha="center", va="center_baseline", color=colour)
        letters = max(len(text.get_text()) for text in axes.texts)
        width = max(width, 0.6 + len(figure.x_names) * (0.09 * letters + 0.06))
        height = 0.6 + 0.24 * len(figure.y_names)
        x_room, most_y_ticks = len(figure.x_names) * (letters + 2), len(figure.y_names)
    _name_ticks(axes.xaxis, figure.x_names, x_room)
    _name_ticks(axes.yaxis, figure.y_names, most_y_ticks * (min(16, max(map(len, figure.y_names))) + 2))
    legend = {}
    if figure.contour is not None:
        # Along the cells' edges, where it crosses no number.
        is_above, edges = heights >= figure.contour, []
        edges += [[(x + 0.5, y - 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(is_above, axis=1))]
        edges += [[(x - 0.5, y + 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(is_above, axis=0))]
        line = LineCollection(edges, color=style.VERMILION, linewidth=2.2, capstyle="round")
        level = f"{100 * figure.contour:g}%" if figure.percent else f"{figure.contour:g}"
        legend[level] = axes.add_collection(line, autolim=False)
    if figure.best and figure.places is None:
        (legend[figure.best_label],) = axes.plot(
            *zip(*figure.best, strict=True), "o", ms=6, mfc="white", mec=style.INK
        )
    return width, height + (_add_legend(canvas, legend) if legend else 0)
