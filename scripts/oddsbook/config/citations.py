"""How notes cite a quantity: `<< value >>`, `<< kuhn.value | fraction >>`, `<< value | box >>`."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from oddsbook.config.claims import quantity_problem
from oddsbook.config.problems import MOST_SHOWN
from oddsbook.errors import OddsbookError, clipped, did_you_mean

STYLES = ("auto", "fraction", "decimal", "percent", "odds", "box")
# A game whose family is misspelt has that problem listed, and its quantities cannot be checked.
UNKNOWN_FAMILY = ""
# Code is matched so that it can be passed over: it shows a citation without making one.
PATTERN = re.compile(
    r"(?P<code>```.*?```|`[^`\n]*`)|<<(?P<name>[^<>|\n$]+)(?:\|(?P<style>[^<>|\n]*))?>>", re.S
)


@dataclass(frozen=True)
class Citation:
    game: str
    address: str
    style: str


def resolve(match: re.Match[str], families: Mapping[str, str], own_game: str | None) -> Citation:
    """`families` maps each game's name to its family."""
    name, style = match["name"].strip(), (match["style"] or "auto").strip().lower()
    first, _, rest = name.partition(".")
    cited = clipped(match[0], 100)
    if style not in STYLES:
        raise OddsbookError(f"{cited}: unknown style {clipped(style)!r}. {did_you_mean(style, STYLES)}")
    if own_game is None and len(families) == 1:
        own_game = next(iter(families))

    def problem(game: str, address: str) -> str | None:
        known = families[game] != UNKNOWN_FAMILY
        return quantity_problem(families[game], address, tables_too=True) if known else None

    games = {game.lower(): game for game in families}
    named = games.get(first.strip().lower()) if rest else None
    # A game may have the name of a table, so either reading of `terms.5` can be the one that exists.
    for game, address in ((named, rest), (own_game, name)):
        if game and not problem(game, address):
            return Citation(game, address, style)
    if named:
        raise OddsbookError(f"{cited}: {problem(named, rest)}")
    if own_game and not (rest and difflib.get_close_matches(first[:100].lower(), games)):
        raise OddsbookError(f"{cited}: {problem(own_game, name)}")
    raise OddsbookError(f"{cited}: expected game.quantity. {did_you_mean(first, families)}")


def faults(markdown: str, families: Mapping[str, str], own_game: str | None) -> Iterator[str]:
    found = 0
    for match in {match[0]: match for match in PATTERN.finditer(markdown) if match["name"]}.values():
        try:
            resolve(match, families, own_game)
        except OddsbookError as error:
            yield str(error)
            if (found := found + 1) > MOST_SHOWN:
                return
