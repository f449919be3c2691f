"""The figures of a matching game."""

import math

from oddsbook.exact.addresses import children
from oddsbook.exact.rational import to_float
from oddsbook.publish.figures.charts import Curves, Figure, Series, exact_and_simulated, visible_keys
from oddsbook.results.stored import StoredGame


def figures(game: StoredGame) -> dict[str, Figure]:
    found = game.solution.quantities
    keys = visible_keys(children(found["match_distribution"]))
    series = exact_and_simulated(game, "match_distribution", "bars", keys)
    if (mean := to_float(found["mean_matches"])) and found["variance_matches"]:
        poisson = [math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in series[0].x]
        series.append(Series("Poisson", series[0].x, poisson, "reference"))
    alt = "Bar chart of the chance of each number of matches when every card is dealt."
    charts: dict[str, Figure] = {"match_distribution": Curves(alt, "Matches", "Probability", series)}
    if len(found["first_match"]) > 1 and any(found["first_match"].values()):
        series = exact_and_simulated(game, "first_match", "bars", visible_keys(found["first_match"]))
        alt = "Bar chart of the chance that the first match comes at each card of the deal."
        charts["first_match"] = Curves(alt, "Card of the first match", "Probability", series)
    return charts
