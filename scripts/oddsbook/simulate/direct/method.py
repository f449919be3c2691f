"""What a first batch settled. It is stored, so that every shard plays alike."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FIRST_SEED = 0
MOST_FIRST_GAMES = 2_000
BINS = 120
# The middle 98% of the first batch spans at most this many bins. The others are for the tails.
_MIDDLE_BINS = 50


@dataclass(frozen=True)
class Column:
    """One name's results in the first batch, and the bins that they suggest."""

    kept: int
    mean: float
    is_chance: bool
    centre: float
    start: float
    width: float
    counts: list[int]


@dataclass(frozen=True)
class Method:
    first_games: int
    columns: list[Column]
    # None if the function is compiled.
    why_not_compiled: str | None
    # The most that are played where the config does not say.
    affordable_games: int


def _round_width(least: float) -> float:
    power = math.floor(math.log10(least))
    return next(width for digit in (1, 2, 5, 10) if (width := float(f"{digit}e{power}")) >= least)


def column_of(results: NDArray[np.float64], is_chance: bool) -> Column:
    kept = results[~np.isnan(results)]
    ordered = np.sort(kept).tolist() or [0.0]
    edge = len(ordered) // 100
    low, centre, high = ordered[edge], ordered[len(ordered) // 2], ordered[-1 - edge]
    is_whole = all(result.is_integer() for result in ordered)
    span = high - low or ordered[-1] - ordered[0] or 1.0
    width = _round_width(max(span / _MIDDLE_BINS, 1.0 if is_whole else 1e-300, abs(centre) * 1e-12))
    # No whole number lies on the edge of a bin.
    start = (round((low + high) / 2 / width) - BINS // 2) * width - (0.5 if is_whole else 0)
    is_chance = is_chance and set(ordered) <= {0.0, 1.0}
    places = np.clip((kept - start) * (1 / width) + 1, 0, BINS + 1).astype(int)
    counts = np.bincount(places, minlength=BINS + 2).tolist()
    mean = math.fsum(ordered) / len(ordered)
    return Column(len(kept), mean, is_chance, centre, start, width, counts)
