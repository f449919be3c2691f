"""A first post: the generated article, with a citation in the place of each number."""

import re
from collections.abc import Iterator
from fractions import Fraction

from oddsbook.config.book import Book
from oddsbook.config.formula import letter_of
from oddsbook.config.game import Game
from oddsbook.exact.addresses import resolve, steps
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds, Estimate
from oddsbook.publish import parts
from oddsbook.publish.figures.catalogue import figures_of, strategies_figure
from oddsbook.publish.games.story import Story
from oddsbook.publish.text.claim_rows import strategy_name
from oddsbook.results.answering import checked_in_full, solved_whole

_MOST_PIECES = 4


def _text(words: str) -> str:
    """With a backslash only where Markdown needs one."""
    return re.sub(r"[\\`*_\[\]<>#$^~|&]", r"\\\g<0>", words)


def _paragraphs(entry: Game, seed: int, level: str) -> Iterator[str]:
    name, game = entry.name, solved_whole(entry, checked_in_full(entry.spec, entry.claimed_functions), seed)
    figures, headline, spec = figures_of(game), game.spec.headline, game.spec
    game.records["plots"] = {"captions": {key: own.caption for key, own in figures.items() if own.caption}}
    if entry.credit:
        yield f"*{_text(entry.credit)}*"
    yield f"<< {name}.rules >>"
    if "equilibria" in game.solution.quantities:
        yield f'<< {name}.table("payoffs") >>'
    quantity, answer = game.quantity(headline), game.solution.at(headline)
    if isinstance(answer, Fraction | Bounds | Estimate):
        is_chance = quantity.is_chance or quantity.meaning.startswith("The chance")
        style = "percent" if is_chance else "decimal"
        is_whole = False
        if isinstance(answer, Fraction):
            size = answer * 100 if is_chance else answer
            is_whole = (size * 100).denominator == 1
            # Two places would make a small number vague, and a likely event certain.
            if size.denominator > 1 and abs(size) >= 1 and not (is_chance and size > 99):
                style += "(2)"
        meaning = quantity.meaning_of(resolve(game.solution.numbers, headline)[0][1:])
        first, *entry_keys = steps(headline)
        address = first + "".join(f'["{key}"]' for key in entry_keys)
        yield f"{_text(meaning)} is {'' if is_whole else 'about '}<< {name}.{address} | {style} >>."
    yield f"<< {name}.answer >>"
    if (formula := game.records.get("formula", {})).get("label"):
        yield f"<< {name}.formula | box >>"
    pieces = [f"{name}.formula.pieces[{number}]" for number in range(len(formula.get("pieces", ())))]
    for piece in pieces if len(pieces) <= _MOST_PIECES else ():
        ends = f"<< {piece}.from | fraction >> and << {piece}.to | fraction >>"
        named = " = ".join(dict.fromkeys(map(_text, (letter_of(formula["parameter"]), formula["parameter"]))))
        yield f"With {named} between {ends}, the formula is << {piece}.expression >>."
    story = parts.storyteller(spec).facts(game)
    has_strategy = story.seats if isinstance(story, Story) else spec.strategy_quantities
    if has_strategy:
        yield from (f"{level} How to play", f"<< {name}.strategy >>")
    for claim in game.claims:
        is_function = isinstance(claim.get("strategy"), str) and "player" not in claim
        if is_function and to_fraction(claim.get("loss") or 0):
            loss = f"{name}.claims.{claim['strategy']}.loss"
            said = _text(strategy_name(claim).rstrip("."))
            yield f"<< require({loss} > 0) >>The rule “{said}” gives up << {loss} >>."
    picture = story.picture if isinstance(story, Story) else next(iter(figures), None)
    shown = ["strategies" if strategies_figure(game) else picture]
    if "formula" in figures:
        shown.append("formula")
    if "sweep" in figures and figures["sweep"].caption:
        shown.append("sweep")
    yield from (f'<< {name}.figure("{key}") >>' for key in dict.fromkeys(shown) if key)
    if any("strategy" not in claim for claim in game.claims):
        yield f'<< {name}.table("claims") >>'
    if not spec.is_estimated:
        yield f"<< {name}.play >>"


def draft(book: Book) -> str:
    games, settings = list(book.games.values()), book.settings
    is_alone = len(games) == 1
    title = games[0].title if is_alone and "title" not in settings.model_fields_set else settings.title
    paragraphs = [f"# {_text(title)}"]
    for game in games:
        paragraphs += [] if is_alone else [f"## {_text(game.title)}"]
        paragraphs += _paragraphs(game, settings.seed, "##" if is_alone else "###")
    return "\n\n".join(paragraphs) + "\n"
