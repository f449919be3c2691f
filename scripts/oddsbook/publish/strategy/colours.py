"""One colour for each move of a game, in all its figures."""

import colorsys
from collections.abc import Sequence

import numpy as np

from oddsbook.model.choices import Choices
from oddsbook.model.features import numbered
from oddsbook.publish.figures import style
from oddsbook.publish.strategy.best_moves import BestMoves

_PALETTE = (
    *(style.BLUE, style.ORANGE, style.GREEN, style.PURPLE, style.SKY, style.VERMILION),
    *("#F0E442", "#5B3A8C", "#8C5A2B", "#A6D854"),
)


def move_colours(choices: Choices) -> dict[str, str]:
    """If there are too many moves for the palette, it goes to those that are best somewhere.

    If those are too many as well, they get a run of shades from blue to yellow, in their names' order.
    """
    best = BestMoves(choices)
    names = best.names
    if len(names) > len(_PALETTE):
        names = [best.names[number] for number in np.unique(best.pairs[1])]
    if len(names) <= len(_PALETTE):
        return dict(zip(names, _PALETTE, strict=False))
    return {name: _shade(place / (len(names) - 1)) for place, name in enumerate(names)}


def can_tell_apart(names: Sequence[str]) -> bool:
    """A run of shades means something only for moves that differ by a number."""
    return len(names) <= len(_PALETTE) or sum(numbered(name) is None for name in names) <= 1


def pale(colour: str) -> str:
    return "#" + "".join(f"{round(0.45 * channel + 0.55 * 255):02X}" for channel in bytes.fromhex(colour[1:]))


def _shade(share: float) -> str:
    channels = colorsys.hls_to_rgb(0.7 - 0.56 * share, 0.32 + 0.22 * share, 0.65)
    return "#" + "".join(f"{round(255 * channel):02X}" for channel in channels)
