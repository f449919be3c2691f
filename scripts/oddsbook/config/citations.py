"""How notes cite a quantity: `<< value >>`, `<< kuhn.value | fraction >>`, `<< value | box >>`."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from oddsbook.config.claims import quantity_problem
from oddsbook.errors import OddsbookError, did_you_mean

STYLES = ("auto", "fraction", "decimal", "percent", "odds", "box")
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
    if style not in STYLES:
        raise OddsbookError(f"{match[0]}: unknown style {style!r}. {did_you_mean(style, STYLES)}")
    if own_game is None and len(families) == 1:
        own_game = next(iter(families))
    near_a_game = bool(rest and difflib.get_close_matches(first, families))
    if first in families and rest:
        game, name = first, rest
    elif own_game and not (near_a_game and quantity_problem(families[own_game], name)):
        game = own_game
    else:
        raise OddsbookError(f"{match[0]}: expected game.quantity. {did_you_mean(first, families)}")
    if message := quantity_problem(families[game], name):
        raise OddsbookError(f"{match[0]}: {message}")
    return Citation(game, name, style)


def faults(markdown: str, families: Mapping[str, str], own_game: str | None) -> Iterator[str]:
    for match in PATTERN.finditer(markdown):
        if match["name"]:
            try:
                resolve(match, families, own_game)
            except OddsbookError as error:
                yield str(error)
