"""The figures of a Gambit game."""

from oddsbook.families.gambit.story import facts
from oddsbook.publish.figures.charts import Figure
from oddsbook.results.stored import StoredGame


def figures(game: StoredGame) -> dict[str, Figure]:
    return facts(game).players.figures()
