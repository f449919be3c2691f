"""The memory and time that each job asks of a cluster, sized from its game."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from oddsbook.config.book import Book
from oddsbook.config.spec import Workload
from oddsbook.pipeline.job import span_of
from oddsbook.simulate.blocks import BLOCK_GAMES

Wildcards = Mapping[str, str]
_BASE_MEGABYTES = 1_000
_BASE_MINUTES = 10
_MEMORY_MARGIN = 1.25
# A cluster's cores may be older, and shared.
_TIME_MARGIN = 3


@dataclass(frozen=True)
class Need:
    """A rule's resource functions. Each further attempt at a job doubles both."""

    workload: Callable[[Wildcards], Workload]

    def megabytes(self, wildcards: Wildcards, attempt: int) -> int:
        first = _BASE_MEGABYTES + _MEMORY_MARGIN * self.workload(wildcards).megabytes
        return math.ceil(first) << (attempt - 1)

    def minutes(self, wildcards: Wildcards, attempt: int) -> int:
        first = _BASE_MINUTES + _TIME_MARGIN * self.workload(wildcards).seconds / 60
        return math.ceil(first) << (attempt - 1)


def _with_trials(game: Workload, trials: int) -> Workload:
    return Workload(game.megabytes, game.seconds + trials * game.seconds_per_trial)


def _in_turn(workloads: list[Workload]) -> Workload:
    return Workload(max(each.megabytes for each in workloads), sum(each.seconds for each in workloads))


class Needs:
    """One `Need` for each kind of job."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self.solving = Need(self._solving)
        self.playing = Need(self._playing)
        self.sweeping = Need(self._sweeping)
        self.joining = Need(lambda _: Workload())
        self.reporting = Need(lambda _: _in_turn([game.spec.workload() for game in book.games.values()]))

    def _solving(self, wildcards: Wildcards) -> Workload:
        """Also bounds the jobs that check, judge or draw a solution."""
        return self._book.games[wildcards["game"]].spec.workload()

    def _playing(self, wildcards: Wildcards) -> Workload:
        trials = self._book.trials(self._book.games[wildcards["game"]])
        if piece := wildcards.get("piece"):
            trials = min(trials, len(span_of(Path(piece))) * BLOCK_GAMES)
        return _with_trials(self._solving(wildcards), trials)

    def _sweeping(self, wildcards: Wildcards) -> Workload:
        game = self._book.games[wildcards["game"]]
        assert game.sweep
        trials = self._book.trials(game) if game.spec.is_estimated else 0
        points = [game.sweep.points[index] for index in span_of(Path(wildcards["piece"]))]
        return _in_turn([_with_trials(point.spec.workload(), trials) for point in points])
