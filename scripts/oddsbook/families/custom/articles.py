"""Each kind of custom game has an `article.py` in its folder, and a template in sections/custom/."""

from collections.abc import Mapping
from typing import Protocol

from oddsbook.families.custom.bounded import article as bounded
from oddsbook.families.custom.long_run import article as long_run
from oddsbook.families.custom.players import article as players
from oddsbook.families.custom.solo import article as solo
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.publish.figures.charts import Figure
from oddsbook.results.stored import StoredGame
from oddsbook.support.files import Content


class KindArticle(Protocol):
    """What a kind adds to the rules, the questions and the distribution, which all kinds share."""

    def facts(self, game: StoredGame, /) -> object:
        """The template has it as `game.story.own`."""

    def figures(self, game: StoredGame, /) -> dict[str, Figure]: ...

    def files(self, game: StoredGame, /) -> Mapping[str, Content]: ...


_ARTICLES: dict[str, KindArticle] = {
    "long_run": long_run,
    "bounded": bounded,
    "hidden": players,
    "players": players,
    "solo": solo,
}


def article_of(spec: CustomSpec) -> KindArticle:
    return _ARTICLES[spec.kind]
