"""A histogram of each of an experiment's first few numbers."""

from fractions import Fraction

from oddsbook.families.experiment.story import facts
from oddsbook.publish.figures.charts import Curves, Figure, Series
from oddsbook.results.stored import StoredGame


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
