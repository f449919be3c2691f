"""Checks an experiment's tallies, for which there is no exact answer to compare."""

import math

from oddsbook.check.audit import Audit
from oddsbook.config.spec import Spec
from oddsbook.exact.rational import to_float
from oddsbook.model.certificates import read_certificate
from oddsbook.simulate.direct.method import Column, Method
from oddsbook.simulate.histogram import Histogram
from oddsbook.simulate.record import KEPT_GAMES
from oddsbook.simulate.significance import FALSE_ALARM_PER_GAME
from oddsbook.simulate.tally import Tallies, Tally
from oddsbook.support.errors import OddsbookError


def _fits(tally: Tally, histogram: Histogram) -> bool:
    """Whether the bins hold every game, and allow the mean."""
    filled = [(count, histogram.ends(index)) for index, count in enumerate(histogram.counts) if count]
    low, high = (math.fsum(count * ends[end] for count, ends in filled) / tally.games for end in (0, 1))
    slack = 1e-9 * max(-histogram.least, histogram.most)
    mean = to_float(tally.total / tally.games)
    return sum(histogram.counts) == tally.games and low - slack <= mean <= high + slack


def _distance(column: Column, histogram: Histogram) -> float:
    """The widest gap between the two distribution functions, at the edges of the bins."""
    games, gap, widest = sum(histogram.counts), 0.0, 0.0
    for first, simulated in zip(column.counts, histogram.counts, strict=True):
        gap += first / column.kept - simulated / games
        widest = max(widest, abs(gap))
    return widest


def _most_distance(games: int, level: float) -> float:
    """The Dvoretzky-Kiefer-Wolfowitz inequality, which holds for any distribution."""
    return math.sqrt(math.log(2 / level) / (2 * games))


def check_estimates(spec: Spec, tallies: Tallies, audit: Audit) -> None:
    method = read_certificate(Method, audit.solution.certificate)
    level = FALSE_ALARM_PER_GAME / (2 * len(method.columns))
    played = tallies.get(KEPT_GAMES, Tally()).games
    if played < 2:
        raise OddsbookError("an experiment has no answer but its simulation. Give it `trials` of 2 or more.")
    for name, column in zip(spec.glossary, method.columns, strict=True):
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
            check = "The results are distributed like a batch played in plain Python"
            audit.require(check, distance <= most, [name], distance=distance, most=most, games=column.kept)
