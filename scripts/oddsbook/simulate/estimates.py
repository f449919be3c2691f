"""What is stored of an experiment, and the checks that need no more than that."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from oddsbook.check.audit import Audit
from oddsbook.config.spec import Spec
from oddsbook.exact.rational import to_float
from oddsbook.exact.values import Spread
from oddsbook.model.certificates import UnreadableCertificate, read_certificate
from oddsbook.model.solution import Solution
from oddsbook.simulate.record import KEPT_GAMES
from oddsbook.simulate.significance import FALSE_ALARM_PER_GAME
from oddsbook.simulate.tally import Histogram, Tallies, Tally
from oddsbook.support.errors import OddsbookError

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
class FirstBatch:
    """An experiment's certificate: what a first batch of games settled, so that every shard plays alike."""

    first_games: int
    columns: list[Column]
    # The most that are played where the config does not say.
    affordable_games: int
    # The keys of the dict that `play` returns, if it returns one.
    returns: list[str] = field(default_factory=list)
    # Whether a game changes something that later games read.
    has_memory: bool = False
    # Whether `rng` was NumPy's generator itself, as in results that were migrated.
    plain_generator: bool = False


def _round_width(least: float) -> float:
    power = math.floor(math.log10(least))
    return next(width for digit in (1, 2, 5, 10) if (width := float(f"{digit}e{power}")) >= least)


def _counts(kept: NDArray[np.float64], start: float, width: float) -> list[int]:
    with np.errstate(over="ignore"):
        places = np.clip((kept - start) * (1 / width) + 1, 0, BINS + 1).astype(int)
    return list(np.bincount(places, minlength=BINS + 2).tolist())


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
    mean = math.fsum(ordered) / len(ordered)
    return Column(len(kept), mean, is_chance, centre, start, width, _counts(kept, start, width))


def tally_of(results: NDArray[np.float64], column: Column) -> Tally:
    kept = results[~np.isnan(results)]
    if not (games := len(kept)):
        return Tally()
    # Taken from the centre, squares lose no digits to a large mean.
    distances, centre = kept - column.centre, Fraction(column.centre)
    squared = distances * distances
    first, second, fourth = (Fraction(powers.sum()) for powers in (distances, squared, squared * squared))
    bins = column.start, column.width, column.centre, tuple(_counts(kept, column.start, column.width))
    is_whole = bool((np.floor(kept) == kept).all())
    histogram = Histogram(*bins, float(kept.min()), float(kept.max()), fourth, is_whole)
    return Tally(games, first + games * centre, second + 2 * centre * first + games * centre**2, histogram)


def first_batch_of(spec: Spec, solution: Solution) -> FirstBatch:
    batch = read_certificate(FirstBatch, solution.certificate)
    if len(batch.columns) != len(spec.as_solved(solution).glossary):
        raise UnreadableCertificate("the first batch does not fit this game")
    if not 0 < batch.first_games <= MOST_FIRST_GAMES:
        raise UnreadableCertificate("the first batch is too large")
    return batch


def flags_of(spec: Spec, solution: Solution) -> list[str]:
    """The quantities whose results are True and False."""
    columns = first_batch_of(spec, solution).columns
    return [name for name, column in zip(spec.glossary, columns, strict=True) if column.is_chance]


def check(spec: Spec, solution: Solution, audit: Audit) -> None:
    batch = first_batch_of(spec, solution)
    for name, column in zip(spec.as_solved(solution).glossary, batch.columns, strict=True):
        adds_up = sum(column.counts) == column.kept <= batch.first_games
        holds = adds_up and solution.numbers.get(name, "absent") is None
        audit.require("The first batch adds up", holds, [name], games=batch.first_games)


check_answer = check


def spread(spec: Spec, solution: Solution, address: str) -> Spread:
    raise OddsbookError(f"{address} is an estimate, and has no proved spread.")


def _fits(tally: Tally, histogram: Histogram) -> bool:
    """Whether the bins hold every game, and allow the mean."""
    filled = [(count, histogram.ends(index)) for index, count in enumerate(histogram.counts) if count]
    low, high = (math.fsum(count * ends[end] for count, ends in filled) / tally.games for end in (0, 1))
    slack = 1e-9 * max(-histogram.least, histogram.most)
    mean = to_float(tally.total / tally.games)
    return sum(histogram.counts) == tally.games and low - slack <= mean <= high + slack


def _distance(column: Column, histogram: Histogram) -> float:
    """The Kolmogorov distance between the first batch and the simulation, at the edges of the bins."""
    games, gap, widest = sum(histogram.counts), 0.0, 0.0
    for first, simulated in zip(column.counts, histogram.counts, strict=True):
        gap += first / column.kept - simulated / games
        widest = max(widest, abs(gap))
    return widest


def _most_distance(games: int, level: float) -> float:
    """The Dvoretzky-Kiefer-Wolfowitz inequality, which holds for any distribution."""
    return math.sqrt(math.log(2 / level) / (2 * games))


def check_estimates(spec: Spec, tallies: Tallies, audit: Audit) -> None:
    batch = first_batch_of(spec, audit.solution)
    level = FALSE_ALARM_PER_GAME / (2 * len(batch.columns))
    played = tallies.get(KEPT_GAMES, Tally()).games
    if played < 2:
        raise OddsbookError("an experiment has no answer but its simulation. Give it `trials` of 2 or more.")
    for name, column in zip(spec.glossary, batch.columns, strict=True):
        tally = tallies.get(name, Tally())
        if tally.games < 2 or tally.histogram is None:
            which = "all but one of" if tally.games else "all"
            raise OddsbookError(f"`play` gave None for {name} in {which} {played:,} games. Raise `trials`.")
        histogram = tally.histogram
        fits = len(histogram.counts) == len(column.counts) and _fits(tally, histogram)
        audit.require("The mean fits the histogram", fits, [name], trials=tally.games)
        if fits and column.kept:
            distance = _distance(column, histogram)
            most = _most_distance(column.kept, level) + _most_distance(tally.games, level)
            check = "The results are distributed like the first batch"
            audit.require(check, distance <= most, [name], distance=distance, most=most, games=column.kept)
