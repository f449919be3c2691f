"""Fills the Markdown templates with stored results."""

import re
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from types import BuiltinMethodType, ModuleType
from typing import Any
from urllib.parse import quote

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from oddsbook.config import citations
from oddsbook.config.formula import citable
from oddsbook.exact.addresses import steps
from oddsbook.publish.text.numbers import is_short
from oddsbook.publish.text.views import GameView
from oddsbook.publish.text.wording import Wording
from oddsbook.results.stored import StoredGame
from oddsbook.support.errors import OddsbookError
from oddsbook.support.paths import TEMPLATE_DELIMITERS, TEMPLATES

_CALLABLE_MODULES = (
    *("builtins", "collections", "fractions", "jinja2.", "markupsafe"),
    *("oddsbook.exact.", "oddsbook.families.", "oddsbook.publish.", "oddsbook.results.sweeps"),
)
BOX_MARK = "OddsbookPutsABoxHere"
# Pandoc's rule: no space inside either dollar sign, and no digit after the second.
_MATHS = re.compile(r"\$\$.+?\$\$|(?<!\\)\$(?=\S)(?:[^$\n]|\n(?!\n))*?(?<=[^\s\\])\$(?!\d)", re.S)


@dataclass(frozen=True)
class Note:
    """The user's Markdown, with a mark where each of `boxes` goes."""

    place: str
    markdown: str
    boxes: list[tuple[GameView, str]]


class Sandbox(SandboxedEnvironment):
    """Jinja's own sandbox would still let a template call the methods of NumPy, pandas and Pydantic, which
    read and write files. This one allows only those of plain values and of what is made for templates."""

    def is_safe_callable(self, obj: Any) -> bool:
        is_native = isinstance(obj, BuiltinMethodType) and not isinstance(obj.__self__, ModuleType)
        module = type(obj.__self__).__module__ if is_native else getattr(obj, "__module__", None) or ""
        return module.startswith(_CALLABLE_MODULES) and super().is_safe_callable(obj)


def template_folders(own: Path | None) -> list[Path]:
    return [*filter(None, [own]), TEMPLATES]


class Article:
    def __init__(
        self, order: Mapping[str, Any], games: Sequence[StoredGame], own_templates: Path | None
    ) -> None:
        self.notes: list[Note] = []
        self._wording = Wording(order["digits"])
        self._games = {}
        for number, game in enumerate(games, 1):
            anchor = (
                f"game-{game.name}" if re.fullmatch(r"[a-zA-Z0-9-]*[a-zA-Z]", game.name) else f"game{number}"
            )
            entry = order["games"][game.name]
            self._games[game.name] = GameView(game, anchor, entry["credit"], entry["notes"])
        self.anchors = {name: view.anchor for name, view in self._games.items()}
        environment = self._environment(own_templates)
        try:
            self.markdown = environment.get_template("article.md.j2").render(
                games=list(self._games.values()), introduction=order["introduction"]
            )
        except jinja2.TemplateSyntaxError as error:
            raise OddsbookError(f"{error.name}, line {error.lineno}: {error.message}") from None
        except (jinja2.TemplateError, OddsbookError, ArithmeticError, LookupError, TypeError) as error:
            frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename.endswith(".j2")]
            where = "".join(
                f"\n  in {Path(frame.filename).name}, line {frame.lineno}" for frame in frames[::-1]
            )
            raise OddsbookError(f"{error}{where}") from None

    def _environment(self, own_templates: Path | None) -> jinja2.Environment:
        environment = Sandbox(
            *TEMPLATE_DELIMITERS,
            loader=jinja2.ChoiceLoader(
                [
                    jinja2.FileSystemLoader(template_folders(own_templates)),
                    jinja2.PrefixLoader({"default": jinja2.FileSystemLoader(TEMPLATES)}),
                ]
            ),
            undefined=jinja2.StrictUndefined,
            autoescape=True,
            finalize=self._wording.printed,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters |= self._wording.filters() | {"url": lambda path: Markup(quote(path))}
        environment.tests |= {
            "short": is_short,
            "fraction": lambda value: isinstance(value, Fraction),
            "same_address": lambda one, other: steps(one) == steps(other),
            "entry_of": lambda address, table: steps(address)[0] == table,
        }
        environment.globals["read_note"] = self._read_note
        return environment

    def _read_note(self, markdown: str, game: GameView | None) -> tuple[int, list[tuple[GameView, str]]]:
        """Fill in the citations. Returns the note's number and what it boxes."""
        place = f"games.{game.name}.notes" if game else "introduction"
        glossaries = {
            name: citable(view.spec.glossary) if view.formula else view.spec.glossary
            for name, view in self._games.items()
        }
        # A citation that stands for a number after a dollar sign is money, and not the end of maths.
        masked = citations.PATTERN.sub(lambda match: "0" * len(match[0]), markdown)
        maths = [match.span() for match in _MATHS.finditer(masked)]
        boxes = []

        def fill(match: re.Match[str]) -> str:
            if match["code"]:
                return match[0]
            citation = citations.resolve(match, glossaries, game.name if game else None)
            cited = self._games[citation.game]
            try:
                value = cited.at(citation.address, citation.style)
            except OddsbookError as error:
                raise OddsbookError(f"{place}: {match[0]}: {error}") from None
            in_maths = any(start <= match.start() < end for start, end in maths)
            if citation.style == "box" and not in_maths:
                boxes.append((cited, citation.address))
                return f"\n\n{BOX_MARK}\n\n"
            text = self._wording.cited(value, "auto" if citation.style == "box" else citation.style, in_maths)
            return f"{{{text}}}" if in_maths else text

        self.notes.append(Note(place, citations.PATTERN.sub(fill, markdown), boxes))
        return len(self.notes) - 1, boxes
