"""The figures of a custom game: those of its kind, and its tables of chances."""

from typing import cast

from oddsbook.families.custom.articles import article_of
from oddsbook.families.custom.chance_tables import chance_charts
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.publish.figures.charts import Figure
from oddsbook.results.stored import StoredGame


def figures(game: StoredGame) -> dict[str, Figure]:
    return {**article_of(cast(CustomSpec, game.spec)).figures(game), **chance_charts(game)}
