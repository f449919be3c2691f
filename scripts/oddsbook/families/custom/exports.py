"""The policy table and the rules file."""

from typing import cast

from oddsbook.families.custom.articles import article_of
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.results.stored import StoredGame
from oddsbook.support.files import Content


def files(game: StoredGame) -> dict[str, Content]:
    spec = cast(CustomSpec, game.spec)
    return {**article_of(spec).files(game), "rules.py": spec.source.encode()}
