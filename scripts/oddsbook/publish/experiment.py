"""An experiment's section: the facts that choose its sentences, its histograms and its file."""

from dataclasses import dataclass
from fractions import Fraction

from oddsbook.config.experiment import ExperimentSpec
from oddsbook.exact.values import Estimate
from oddsbook.publish.figures.charts import Curves, Figure, Series
from oddsbook.results.stored import StoredGame
from oddsbook.simulate.estimates import FirstBatch, first_batch_of
from oddsbook.simulate.record import KEPT_GAMES, stored_tallies
from oddsbook.simulate.tally import Histogram, Tally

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
    batch: FirstBatch
    results: list[Result]
    played: int


def _results(spec: ExperimentSpec, batch: FirstBatch, tallies: dict[str, Tally]) -> list[Result]:
    results: list[Result] = []
    for name, column in zip(spec.glossary, batch.columns, strict=True):
        tally, histogram = tallies[name], tallies[name].histogram
        assert histogram is not None
        is_chance = column.is_chance and tally.total == tally.squares
        drawn, figure = sum(1 for result in results if result.figure), None
        if tally.variance and any(histogram.counts[1:-1]) and not is_chance and drawn < MOST_HISTOGRAMS:
            figure = ("histogram", "second_histogram", "third_histogram")[drawn]
        words = name.replace("_", " ") if spec.names else "the result"
        deviation = float(tally.variance) ** 0.5
        results.append(Result(name, words, tally.estimate(), histogram, is_chance, deviation, figure))
    return results


def facts(game: StoredGame) -> Facts:
    spec, tallies = game.spec, stored_tallies(game.records["simulation"])
    assert isinstance(spec, ExperimentSpec)
    batch = first_batch_of(spec, game.solution)
    paragraphs = [paragraph for paragraph in spec.docstring.split("\n\n") if paragraph]
    results = _results(spec, batch, tallies)
    return Facts(paragraphs, batch, results, tallies[KEPT_GAMES].games)


def figures(game: StoredGame) -> dict[str, Figure]:
    charts: dict[str, Figure] = {}
    for result in facts(game).results:
        if result.figure:
            histogram, games = result.histogram, result.estimate.trials
            start, width = Fraction(str(histogram.start)), Fraction(str(histogram.width))
            x = [float(start + (index - Fraction(1, 2)) * width) for index in result.bins_shown]
            y = [histogram.counts[index] / games for index in result.bins_shown]
            alt = f"Histogram of {result.words} over the simulated games."
            label = result.words[:1].upper() + result.words[1:]
            charts[result.figure] = Curves(alt, label, "Share of games", [Series("Simulated", x, y, "bars")])
    return charts


def files(game: StoredGame) -> dict[str, bytes]:
    assert isinstance(game.spec, ExperimentSpec)
    return {"rules.py": game.spec.source.encode()}
