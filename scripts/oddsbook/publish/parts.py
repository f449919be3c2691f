"""What a family gives the report: a Protocol for each part, and a typed loader."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol, cast

from oddsbook.config.families import load_optional_part, load_part
from oddsbook.config.spec import Spec

if TYPE_CHECKING:
    from oddsbook.publish.figures.charts import Figure
    from oddsbook.publish.play.playable import Playable
    from oddsbook.results.stored import StoredGame
    from oddsbook.support.files import Content


class Illustrator(Protocol):
    """`article.py`, or `figures.py`."""

    def figures(self, game: "StoredGame", /) -> "dict[str, Figure]":
        """Charts as plain data, by their file names."""


class Storyteller(Protocol):
    """`article.py`, or `story.py`."""

    def facts(self, game: "StoredGame", /) -> object:
        """What chooses the sentences of the family's template, where it is `game.story`."""


class Exporter(Protocol):
    """`exports.py`, optional."""

    def files(self, game: "StoredGame", /) -> Mapping[str, "Content"]:
        """More files for `tables/`. Each table of quantities gets its CSV anyway."""


class Host(Protocol):
    """`play.py`, optional: the game that a reader plays in the page."""

    def playable(self, game: "StoredGame", /) -> "Playable | str":
        """A model with its words, or why the game cannot be played."""


def illustrator(spec: Spec) -> Illustrator:
    return cast(Illustrator, load_part(spec.family, "figures"))


def storyteller(spec: Spec) -> Storyteller:
    return cast(Storyteller, load_part(spec.family, "story"))


def exporter(spec: Spec) -> Exporter | None:
    return cast(Exporter | None, load_optional_part(spec.family, "exports"))


def host(spec: Spec) -> Host | None:
    return cast(Host | None, load_optional_part(spec.family, "play"))
