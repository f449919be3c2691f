"""What the article on a matching game needs: the facts that choose its sentences, and its figures."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle, islice
from typing import Any, cast

from oddsbook.exact.addresses import children
from oddsbook.exact.rational import to_float
from oddsbook.families.matching.spec import MatchingSpec
from oddsbook.publish.figures.charts import Curves, Figure, Series, exact_and_simulated, visible_keys
from oddsbook.results.stored import StoredGame

MOST_TABLE_ROWS = 9


@dataclass(frozen=True)
class Kind:
    """The ranks that have the same number of copies and are chanted equally often."""

    copies: int
    calls: int
    ranks: int
    key: str


def _direction(estimate: Fraction, truth: Fraction) -> str:
    return "exact" if estimate == truth else "low" if estimate < truth else "high"


def facts(game: StoredGame) -> dict[str, Any]:
    spec, quantities = cast(MatchingSpec, game.spec), game.solution.numbers
    calls, copies = Counter(islice(cycle(spec.verse), spec.dealt)), spec.copies_by_rank
    counts = Counter((copies[rank], times) for rank, times in calls.items() if copies[rank])
    kinds = [Kind(*kind, ranks, f"{kind[0]}x{kind[1]}") for kind, ranks in sorted(counts.items())]
    win, distribution = quantities["win_probability"], quantities["match_distribution"]
    peak = max(distribution)
    likeliest = [matches for matches, chance in enumerate(distribution) if chance == peak]
    first_row = max(0, likeliest[0] - MOST_TABLE_ROWS // 2)
    return {
        "kinds": kinds,
        "listed_kinds": [kind for kind in kinds if kind.key in quantities["rank_factors"]],
        # A rank with more cards than there are places for them elsewhere.
        "crowded_rank": next(
            (rank for rank, times in calls.items() if copies[rank] + times > spec.deck), None
        ),
        "is_standard_deck": (spec.ranks, spec.copies) == (13, 4),
        "chant_repeats": len(spec.verse) < spec.dealt,
        "estimate": _direction(quantities["independence_estimate"], win),
        "poisson": _direction(quantities["poisson_limit"], win),
        "poisson_is_close": 100 * abs(quantities["poisson_limit"] - win) < win,
        "distribution_is_whole": len(distribution) > spec.dealt,
        # What a cut table leaves out may hold a likelier count.
        "likeliest": likeliest if peak > 1 - sum(distribution) else [],
        "table_rows": range(first_row, min(len(distribution), first_row + MOST_TABLE_ROWS)),
        "first_match_is_whole": len(quantities["first_match"]) == spec.dealt,
    }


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
