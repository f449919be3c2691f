"""The facts that choose the sentences about a custom game."""

import ast
import re
from dataclasses import dataclass
from typing import cast

from oddsbook.families.custom.articles import article_of
from oddsbook.families.custom.chance_tables import ChanceTable, chance_tables
from oddsbook.families.custom.meanings import counts_moves
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.results.stored import StoredGame

MOST_LISTED_LINES = 80


@dataclass(frozen=True)
class CustomStory:
    paragraphs: list[list[str]]
    # The code of the rules, unless it is long.
    listing: list[str] | None
    tables: dict[str, ChanceTable]
    # Whether the total reward is the number of moves.
    is_length: bool
    # The facts of the game's kind.
    own: object


def _paragraphs(docstring: str) -> list[list[str]]:
    """The lines of a paragraph flow together, except the items of a list."""
    paragraphs = filter(str.strip, re.split(r"\n\s*\n", docstring))
    return [
        [" ".join(line.split()) for line in re.split(r"\n(?=\s*(?:[-*•]|\d+[.)]) )", p)] for p in paragraphs
    ]


def _code_lines(spec: CustomSpec) -> list[str]:
    """The rules file after its docstring, with no two blank lines in a row."""
    skipped = ast.parse(spec.source).body[0].end_lineno if spec.docstring else 0
    code = "\n".join(spec.source.split("\n")[skipped:])
    return re.sub(r"\n\s*\n", "\n\n", code).strip("\n").split("\n")


def facts(game: StoredGame) -> CustomStory:
    spec = cast(CustomSpec, game.spec)
    lines = _code_lines(spec)
    listing = lines if len(lines) <= MOST_LISTED_LINES else None
    return CustomStory(
        _paragraphs(spec.docstring),
        listing,
        chance_tables(game),
        counts_moves(game.solution),
        article_of(spec).facts(game),
    )
