"""Plays a block of a user's own games, a few thousand at a time, and tallies them."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from oddsbook.simulate.direct.calling import Play, Results, new_generator
from oddsbook.simulate.direct.compiling import Compiled, NotCompiled, compile_play
from oddsbook.simulate.direct.method import BINS, Column, Method
from oddsbook.simulate.direct.outside import played_fairly
from oddsbook.simulate.histogram import Histogram
from oddsbook.simulate.stream import Array, compiled
from oddsbook.simulate.tally import Tally
from oddsbook.support.errors import OddsbookError
from oddsbook.support.progress import Progress

_MOST_AT_ONCE = 250_000
# Batches to the default number of games: often enough for progress and for Ctrl-C.
_BATCHES = 100


@compiled
def _sums(results: Array, centre: float, start: float, width: float, counts: Array) -> Any:
    """Sums of the first, second and fourth powers of the distances from the centre, and the extremes.

    Taken from the centre, squares lose no digits to a large mean.
    """
    first = second = fourth = 0.0
    is_whole = True
    least, most, last, scale = math.inf, -math.inf, len(counts) - 1.0, 1 / width
    for result in results:
        if result == result:
            distance = result - centre
            square = distance * distance
            first, second, fourth = first + distance, second + square, fourth + square * square
            least, most = min(least, result), max(most, result)
            is_whole &= np.floor(result) == result
            counts[np.uint64(np.int64(min(max((result - start) * scale + 1, 0.0), last)))] += 1
    return first, second, fourth, least, most, is_whole


def _tally_of_flags(results: Results, column: Column) -> Tally | None:
    """Counting is several times faster than summing. None unless the results are both 0s and 1s."""
    zeros, ones = int(np.count_nonzero(results == 0)), int(np.count_nonzero(results == 1))
    if not zeros or not ones or zeros + ones < len(results):
        return None
    counts, bin_of_zero = [0] * (BINS + 2), int(1 - column.start)
    counts[bin_of_zero : bin_of_zero + 2] = zeros, ones
    fourths = Fraction(zeros if column.centre else ones)
    histogram = Histogram(column.start, column.width, column.centre, tuple(counts), 0.0, 1.0, fourths, True)
    return Tally(zeros + ones, Fraction(ones), Fraction(ones), histogram)


def tally_of(results: Results, column: Column) -> Tally:
    if column.is_chance and (tally := _tally_of_flags(results, column)):
        return tally
    counts = np.zeros(BINS + 2, np.int64)
    sums = _sums(results, column.centre, column.start, column.width, counts)
    first, second, fourth, least, most, is_whole = sums
    if not (games := int(counts.sum())):
        return Tally()
    centre = Fraction(column.centre)
    squares = Fraction(second) + 2 * centre * Fraction(first) + games * centre**2
    bins = column.start, column.width, column.centre, tuple(counts.tolist())
    histogram = Histogram(*bins, least, most, Fraction(fourth), is_whole)
    return Tally(games, Fraction(first) + games * centre, squares, histogram)


def _sizes(games: int, method: Method) -> Iterator[int]:
    most = max(1, min(_MOST_AT_ONCE // len(method.columns), method.affordable_games // _BATCHES))
    progress = Progress("games played in this block", games)
    for done in range(0, games, most):
        progress.reached(done)
        yield min(most, games - done)


def _batches(
    play: Play, method: Method, fast: Compiled | None, stream: Array, games: int
) -> Iterator[Results]:
    rng = new_generator(stream[:4].tolist())
    if fast is None:
        with play.loaded() as hook:
            yield from (played_fairly(hook, play.names, rng, size) for size in _sizes(games, method))
        return
    for size in _sizes(games, method):
        before = rng.bit_generator.state
        if (results := fast.played(rng, size)) is None:
            rng.bit_generator.state = before
            with play.loaded() as hook:
                results = played_fairly(hook, play.names, rng, size)
        yield results


def compiled_for(play: Play, method: Method) -> Compiled | None:
    try:
        return None if method.why_not_compiled else compile_play(play)
    except NotCompiled as error:
        raise OddsbookError(f"`{play.function}` was compiled for its first batch, but now {error}.") from None


def play_block(play: Play, method: Method, fast: Compiled | None, stream: Array, games: int) -> list[Tally]:
    """A tally for each name."""
    tallies = [Tally()] * play.width
    for results in _batches(play, method, fast, stream, games):
        more = map(tally_of, results, method.columns)
        tallies = [tally + new for tally, new in zip(tallies, more, strict=True)]
    return tallies
