"""The facts that choose the sentences of an experiment's section."""

from dataclasses import dataclass

from oddsbook.exact.values import Estimate
from oddsbook.families.experiment.spec import ExperimentSpec
from oddsbook.model.certificates import read_certificate
from oddsbook.results.stored import StoredGame
from oddsbook.simulate.direct.method import Method
from oddsbook.simulate.histogram import Histogram
from oddsbook.simulate.record import KEPT_GAMES, stored_tallies
from oddsbook.simulate.tally import Tally

MOST_HISTOGRAMS = 3
# A bar that is this many times lower than the highest cannot be seen.
_LEAST_VISIBLE = 1000


@dataclass(frozen=True)
class Result:
    """One of the numbers that `play` returns."""

    name: str
    words: str
    estimate: Estimate
    histogram: Histogram
    is_chance: bool
    deviation: float
    figure: str | None

    @property
    def bins_shown(self) -> range:
        counts = self.histogram.counts
        highest = max(counts[1:-1])
        seen = [index for index in range(1, len(counts) - 1) if counts[index] * _LEAST_VISIBLE >= highest]
        return range(seen[0], seen[-1] + 1)

    @property
    def games_not_shown(self) -> int:
        return self.estimate.trials - sum(self.histogram.counts[index] for index in self.bins_shown)

    @property
    def successes(self) -> int:
        return round(self.estimate.mean * self.estimate.trials)


@dataclass(frozen=True)
class Facts:
    paragraphs: list[str]
    listing: list[str]
    method: Method
    results: list[Result]
    played: int


def _results(spec: ExperimentSpec, method: Method, tallies: dict[str, Tally]) -> list[Result]:
    results: list[Result] = []
    for name, column in zip(spec.glossary, method.columns, strict=True):
        tally, histogram = tallies[name], tallies[name].histogram
        assert histogram is not None
        is_chance = column.is_chance and tally.total == tally.squares
        drawn, figure = sum(1 for result in results if result.figure), None
        if tally.variance and any(histogram.counts[1:-1]) and not is_chance and drawn < MOST_HISTOGRAMS:
            figure = ("histogram", "second_histogram", "third_histogram")[drawn]
        words = name.replace("_", " ") if spec.returns else "the result"
        deviation = float(tally.variance) ** 0.5
        results.append(Result(name, words, tally.estimate(), histogram, is_chance, deviation, figure))
    return results


def facts(game: StoredGame) -> Facts:
    spec, tallies = game.spec, stored_tallies(game.records["simulation"])
    assert isinstance(spec, ExperimentSpec)
    method = read_certificate(Method, game.solution.certificate)
    paragraphs = [paragraph for paragraph in spec.docstring.split("\n\n") if paragraph]
    results = _results(spec, method, tallies)
    return Facts(paragraphs, spec.source.splitlines(), method, results, tallies[KEPT_GAMES].games)
