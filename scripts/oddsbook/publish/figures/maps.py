"""Draws strategies: a map of the best move, or a grid of mixes."""

import textwrap
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from oddsbook.publish.figures import style
from oddsbook.publish.figures.charts import MapAxis, MixGrid, MoveMap
from oddsbook.support.arithmetic import ceil_div, even_sample
from oddsbook.support.errors import clipped

_MOST_RULED_CELLS = 45
_LONGEST_TICK = 16
# Viewers blur the edges of a small image, so each cell is many pixels.
_PIXELS = 900
# A region gets its mark if it has room for it, as a share of the panel's width.
_MARK_RADIUS = 0.022
_COLOURS = (*style.SERIES_COLOURS, style.VERMILION, style.GREY)
_LINE_INCHES = 0.16
_BAR_WIDTH = 0.94


def draw_move_map(canvas: Any, figure: MoveMap) -> tuple[float, dict[str, Any]]:
    """Returns the height in inches, and the legend's entries."""
    columns = min(len(figure.panels), 2)
    rows = ceil_div(len(figure.panels), columns)
    grid = canvas.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (title, cells) in zip(grid, figure.panels.items(), strict=False):
        _draw_panel(axes, figure, np.array(cells), columns)
        axes.set_title(clipped(title, 44 // columns))
    for spare in range(len(figure.panels), len(grid)):
        grid[spare].set_axis_off()
        grid[spare - columns].tick_params(labelbottom=True)
    x_label, y_label = textwrap.fill(figure.x.label, 40 // columns), textwrap.fill(figure.y.label, 22)
    for axes in grid[len(figure.panels) - columns : len(figure.panels)]:
        axes.set_xlabel(x_label)
    for axes in grid[::columns]:
        axes.set_ylabel(y_label)
    panel = min(max(0.19 * len(figure.y.names), 0.8), 2.9 if columns == 1 else 1.35)
    shades = even_sample(figure.shades, style.MOST_LEGEND_ENTRIES) if figure.has_legend else []
    handles = {clipped(shade.name, 24): Patch(color=shade.colour) for shade in shades}
    return 0.6 + rows * (panel + (0.25 if columns > 1 else 0)), handles


def _draw_panel(axes: Any, figure: MoveMap, cells: Any, columns: int) -> None:
    height, width = cells.shape
    colours = np.array([*(to_rgba(shade.colour) for shade in figure.shades), (0, 0, 0, 0)])
    pixels = cells.repeat(ceil_div(_PIXELS // columns, height), 0).repeat(
        ceil_div(_PIXELS // columns, width), 1
    )
    image = (colours * 255).round().astype(np.uint8)[pixels]
    extent = -0.5, width - 0.5, -0.5, height - 0.5
    axes.imshow(image, origin="lower", aspect="auto", interpolation="none", extent=extent)
    # A thin row at the edge must not hide under the axis.
    axes.set(xlim=(-0.5 - width / 100, width - 0.5), ylim=(-0.5 - height / 60, height - 0.5))
    longest = min(max(map(len, figure.x.names)), _LONGEST_TICK)
    x_ticks = _set_ticks(axes.xaxis, figure.x, max(2, 40 // columns // (longest + 1)))
    y_ticks = _set_ticks(axes.yaxis, figure.y, 14 // columns)
    for draw, count, ticks, across in (
        (axes.vlines, width, x_ticks, height),
        (axes.hlines, height, y_ticks, width),
    ):
        if count <= _MOST_RULED_CELLS // columns:
            draw(np.arange(0.5, count - 1), -0.5, across - 0.5, color="white", linewidth=0.8)
        else:
            draw(ticks, -0.5, across - 0.5, color="white", linewidth=0.3, alpha=0.6)
    _mark_regions(axes, figure, pixels[::3, ::3], cells.shape, _MARK_RADIUS * columns)


def _set_ticks(axis: Any, named: MapAxis, most: int) -> list[int]:
    """At round numbers, if the axis has enough of them."""
    ticks = even_sample(range(len(named.names)), most)
    if len(named.names) > most:
        for unit in (size * 10**power for power in range(15) for size in (2, 5, 10)):
            round_ones = [place for place, number in enumerate(named.numbers) if number % unit == 0]
            if 2 <= len(round_ones) <= most:
                ticks = round_ones
                break
    axis.set_ticks(ticks, [clipped(named.names[tick], _LONGEST_TICK) for tick in ticks])
    return ticks


def _mark_regions(axes: Any, figure: MoveMap, pixels: Any, shape: tuple[int, int], radius: float) -> None:
    """Write each move at the point that lies deepest in each of its regions."""
    if not any(shade.mark for shade in figure.shades):
        return
    from scipy import ndimage  # It is slow to import, and most maps have no marks.

    for number, shade in enumerate(figure.shades):
        inside = np.pad(pixels == number, 1)
        if not shade.mark or not inside.any():
            continue
        depths = ndimage.distance_transform_edt(inside, sampling=[1 / size for size in pixels.shape])
        regions, _ = ndimage.label(inside, np.ones((3, 3)))
        roomy = np.unique(regions[depths >= radius * max(1, 0.6 * len(shade.mark))])
        is_dark = np.dot(to_rgba(shade.colour)[:3], [0.3, 0.6, 0.1]) < 0.5
        # The backing hides the rules between cells, in which a white 1 would be lost.
        look = {"color": "white" if is_dark else style.INK, "bbox": {"fc": shade.colour, "lw": 0, "pad": 0}}
        for region in roomy:
            deepest = np.argwhere((regions == region) & (depths == depths[regions == region].max()))
            y, x = (deepest[len(deepest) // 2] - 0.5) / pixels.shape * shape - 0.5
            axes.text(x, y, shade.mark, ha="center", va="center", in_layout=False, **look)


def _colour(figure: MixGrid, choice: str) -> Any:
    place = figure.choices.index(choice)
    return _COLOURS[place] if len(figure.choices) <= len(_COLOURS) else colormaps["tab20"](place % 20)


def draw_mixes(axes: Any, figure: MixGrid) -> tuple[float, dict[str, Any]]:
    """Returns the height in inches, and the legend's entries. y counts lines of text from the top."""
    columns, line = len(figure.columns) or 1, 0.0
    room = style.CHARACTERS_ACROSS // columns - 1
    headings = [textwrap.wrap(heading, room, max_lines=3, placeholder="…") for heading in figure.columns]
    if headings:
        line = max(map(len, headings)) + 0.3
    for column, heading in enumerate(headings):
        axes.text(column, line - 0.3, "\n".join(heading), va="bottom", fontweight="bold", in_layout=False)
    for name, mixes in figure.bars:
        lines = textwrap.wrap(clipped(name, 150), style.CHARACTERS_ACROSS)
        line += len(lines)
        axes.text(0, line, "\n".join(lines), va="bottom", in_layout=False)
        for column, mix in enumerate(mixes):
            left = float(column)
            for choice, chance in mix.items():
                axes.barh(line + 0.55, chance * _BAR_WIDTH, 0.9, left, color=_colour(figure, choice))
                left += chance * _BAR_WIDTH
        line += 1.35
    axes.set(xlim=(0, columns), ylim=(line, 0))
    axes.set_axis_off()
    made = {choice for _, mixes in figure.bars for mix in mixes for choice in mix}
    legend = {choice: Patch(color=_colour(figure, choice)) for choice in figure.choices if choice in made}
    return 0.25 + line * _LINE_INCHES, legend
