"""Finds the citations in a note or a post, and checks the plain ones before anything is solved."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from oddsbook.config.claims import quantity_problem
from oddsbook.config.formula import citation_problem, is_formula_address
from oddsbook.config.problems import MOST_SHOWN
from oddsbook.exact.addresses import name_in, steps
from oddsbook.exact.quantity import Glossary
from oddsbook.support.errors import OddsbookError, clipped, did_you_mean

STYLES = ("auto", "fraction", "decimal", "percent", "odds", "box")
FILTERS = ("abs", "length", "max", "min", "sum")
# In place of a problem: the address is of one of the `MEMBERS`, which only the report can check.
_A_MEMBER = "a member"
# Each game's quantities by its name. None for a game with a problem of its own that hides them.
Glossaries = Mapping[str, Glossary | None]
# Code is matched so that it can be passed over: it shows a citation without making one. A span of it may
# wrap, but not into a list's next item or a table's next row.
PATTERN = re.compile(
    r"""(?P<code>```.*?```|~~~.*?~~~|(?P<ticks>`++)(?:[^\n]|\n(?![ >]*(?:[-*+|#\n]|\d+\.)))+?(?P=ticks))"""
    r"""|(?P<comment><!--.*?-->)"""
    r"""|<<(?P<expression>(?>"[^"\n]*"|(?<=[(=])'[^'\n]*'|(?!<<|>>|\n\s*\n)[^$])+)>>""",
    re.S,
)
# What a game offers beside its quantities. docs/posts.md describes each.
MEMBERS = (
    *("claims", "sweep", "state", "parameters"),
    *("rules", "answer", "strategy", "figure", "table", "play", "section"),
)
# An address with at most a style. Its keys may hold spaces, commas and fractions, which an expression cannot.
_PLAIN = re.compile(
    r"""(?![\s\d.+−-]*(\||$))(?P<name>(?:(?! [-/] | if )[^|()"“=<>*+~/%\n]|(?<=\d)/(?=\d))+)"""
    r"(?:\|\s*(?P<style>\w+)\s*)?"
)


@dataclass(frozen=True)
class Citation:
    game: str
    address: str
    style: str


def expression_of(match: re.Match[str]) -> str:
    """Without the backslashes and curly quotes that editors put in."""
    text = re.sub(r"\\([|_*\[\]])", r"\1", match["expression"])
    return text if '"' in text else re.sub(r"[“”]|(?<=[(=\[ ])‘|’(?=[),\]])", '"', text)


def resolve(match: re.Match[str], glossaries: Glossaries, own_game: str | None) -> Citation | None:
    """None unless it is the plain address of a quantity."""
    if not (plain := _PLAIN.fullmatch(expression_of(match))) or re.match(r"\s*(-|\d+/)", plain[0]):
        return None
    name, style = plain["name"].strip(), (plain["style"] or "auto").lower()
    first, _, rest = name.partition(".")
    cited = clipped(match[0], 100)
    if style in FILTERS:
        return None
    if style not in STYLES:
        raise OddsbookError(
            f"{cited}: unknown style {clipped(style)!r}. {did_you_mean(style, STYLES + FILTERS)}"
        )
    if own_game is None and len(glossaries) == 1:
        own_game = next(iter(glossaries))

    def problem(game: str, address: str) -> str | None:
        glossary = glossaries[game]
        if steps(address)[0] in MEMBERS and not name_in(glossary or (), address):
            return _A_MEMBER
        if glossary and "formula" in glossary and is_formula_address(address):
            return citation_problem(address)
        return quantity_problem(glossary, address, tables_too=True) if glossary else None

    games = {game.lower(): game for game in glossaries}
    named = games.get(first.strip().lower()) if rest else None
    # A game may have the name of a table, so either reading of `terms.5` can be the one that exists.
    for game, address in ((named, rest), (own_game, name)):
        if game and (found := problem(game, address)) in (None, _A_MEMBER):
            return None if found else Citation(game, address, style)
    if named:
        raise OddsbookError(f"{cited}: {problem(named, rest)}")
    if own_game and not (rest and difflib.get_close_matches(first[:100].lower(), games)):
        raise OddsbookError(f"{cited}: {problem(own_game, name)}")
    raise OddsbookError(f"{cited}: expected game.quantity. {did_you_mean(first, glossaries)}")


def line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def faults(markdown: str, glossaries: Glossaries, own_game: str | None) -> Iterator[tuple[int, str]]:
    """Each with its line."""
    seen, found = set[str](), 0
    for match in PATTERN.finditer(markdown):
        try:
            if match["expression"] and match[0] not in seen:
                seen.add(match[0])
                resolve(match, glossaries, own_game)
        except OddsbookError as error:
            yield line_of(match), str(error)
            if (found := found + 1) > MOST_SHOWN:
                return
