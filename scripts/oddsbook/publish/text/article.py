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
from oddsbook.config.problems import MOST_SHOWN
from oddsbook.exact.addresses import steps
from oddsbook.publish.text.blocks import Block, Blocks, trace_of
from oddsbook.publish.text.cited import Cited
from oddsbook.publish.text.expressions import Expressions
from oddsbook.publish.text.numbers import is_short
from oddsbook.publish.text.views import GameView, Trace
from oddsbook.publish.text.wording import Wording
from oddsbook.results.stored import StoredGame
from oddsbook.support.errors import OddsbookError
from oddsbook.support.paths import TEMPLATE_DELIMITERS, TEMPLATES

_CALLABLE_MODULES = (
    *("builtins", "collections", "fractions", "jinja2.", "markupsafe"),
    *("oddsbook.exact.", "oddsbook.families.", "oddsbook.publish.", "oddsbook.results.sweeps"),
)
BLOCK_MARK = "OddsbookPutsABlockHere"
# Pandoc's rule: no space inside either dollar sign, and no digit after the second.
_MATHS = re.compile(r"\$\$.+?\$\$|(?<!\\)\$(?=\S)(?:[^$\n]|\n(?!\n))*?(?<=[^\s\\])\$(?!\d)", re.S)
# LaTeX's own marks for maths. Within a line, \[ is Markdown's plain bracket.
_LATEX_MATHS = re.compile(
    citations.PATTERN.pattern
    + r"|(?<!\\)\\\( *(?P<inline>\S(?:(?!\n\n).)*?) *\\\)|(?m:^\\\[(?P<display>(?:(?!\n\n|\\\]).)+)\\\] *$)",
    re.S,
)
# Stands between a dollar sign and the cited amount that follows it.
_MONEY_MARK = "\0"


def _with_dollars(match: re.Match[str]) -> str:
    if match["inline"]:
        return f"${match['inline']}$"
    return f"$${match['display']}$$" if match["display"] else match[0]


@dataclass(frozen=True)
class Note:
    """The user's Markdown, with a mark where each of its blocks goes.

    `typed` is the text as they wrote it.
    """

    place: str
    markdown: str
    typed: str
    is_post: bool = False


class _Mistake(Exception):
    """In the user's own text, so the templates on the way to it are not named."""


class Sandbox(SandboxedEnvironment):
    """Allows only the methods of plain values, and of what is made for templates.

    Jinja's own sandbox would allow those of NumPy, pandas and Pydantic, which read and write files.
    """

    def is_safe_callable(self, obj: Any) -> bool:
        is_native = isinstance(obj, BuiltinMethodType) and not isinstance(obj.__self__, ModuleType)
        module = type(obj.__self__).__module__ if is_native else getattr(obj, "__module__", None) or ""
        return module.startswith(_CALLABLE_MODULES) and super().is_safe_callable(obj)


def template_folders(own: Path | None) -> list[Path]:
    return [*filter(None, [own]), TEMPLATES]


class Article:
    """With a post, `markdown` is only that, and `checks` is the page that it links to.

    `params` are the report job's: the config's settings for the article and for each game.
    """

    def __init__(
        self, params: Mapping[str, Any], games: Sequence[StoredGame], own_templates: Path | None
    ) -> None:
        self.notes: list[Note] = []
        self._wording = Wording(params["digits"])
        self._games = {}
        for number, game in enumerate(games, 1):
            # Other names could clash with a box's anchor, which ends in a number, or be no valid anchor.
            anchor = (
                f"game-{game.name}" if re.fullmatch(r"[a-zA-Z0-9-]*[a-zA-Z]", game.name) else f"game{number}"
            )
            entry = params["games"][game.name]
            self._games[game.name] = GameView(game, anchor, entry["credit"], entry["notes"])
        self.views = list(self._games.values())
        environment = self._environment(own_templates)
        self.blocks = Blocks(environment, self._wording, list(params.get("figures", ())))
        self._expressions, self._post = Expressions(self._games, self.blocks), params.get("post")
        # Each number in a post's sentences: its line, its citation, as it is printed, and its entry.
        self._cited: list[tuple[int, str, Markup, Trace]] = []
        self.checks: str | None = None
        try:
            if self._post:
                self.markdown = environment.get_template("post.md.j2").render(post=self._post["text"])
                for view in self.views:
                    shown = [t for t in view.traces if f"#result-{t.anchor}}}" in self.markdown]
                    view.traces = shown + [trace for *_, trace in self._cited if trace in view.traces]
                self.checks = environment.get_template("checks.md.j2").render(
                    games=self.views, cited=self._cited
                )
            else:
                article = environment.get_template("article.md.j2")
                self.markdown = article.render(games=self.views, introduction=params["introduction"])
        except _Mistake as mistake:
            raise OddsbookError(str(mistake)) from None
        except jinja2.TemplateSyntaxError as error:
            raise OddsbookError(f"{error.name}, line {error.lineno}: {error.message}") from None
        except (
            jinja2.TemplateError,
            OddsbookError,
            ArithmeticError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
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

    def macro(self, name: str, expression: str) -> Cited:
        """One of the config's `macros`."""
        text = expression.strip()
        match = citations.PATTERN.fullmatch(text if text.startswith("<<") else f"<< {text} >>")
        try:
            if not match or isinstance(cited := self._expressions.value(match, None), Block):
                raise OddsbookError("expected the citation of one value")
            cited.printed(self._wording)
        except OddsbookError as error:
            raise OddsbookError(f"macros.{name}: {error}") from None
        return cited

    def _read_note(self, markdown: str, game: GameView | None) -> tuple[int, list[Markup]]:
        """Fill in the citations. Returns the note's number and its blocks."""
        place = self._post["name"] if self._post else f"games.{game.name}.notes" if game else "introduction"
        markdown = _LATEX_MATHS.sub(_with_dollars, markdown)
        # A citation that stands for a number after a dollar sign is money, and not the end of maths.
        masked = citations.PATTERN.sub(lambda match: re.sub(".", "0", match[0]), markdown)
        maths = [match.span() for match in _MATHS.finditer(masked)]
        blocks, mistakes = list[Markup](), list[str]()

        def where(match: re.Match[str]) -> str:
            return f"{place}, line {citations.line_of(match)}" if self._post else place

        def in_maths(match: re.Match[str]) -> bool:
            return any(start <= match.start() < end for start, end in maths)

        def filled(match: re.Match[str]) -> str:
            # In maths, a box is its number.
            unboxed = re.sub(r"(?i)\|\s*box\s*>>$", ">>", match[0])
            bare = citations.PATTERN.match(unboxed) if in_maths(match) else match
            found = self._expressions.value(bare or match, game.name if game else None)
            try:
                if isinstance(found, Block):
                    if in_maths(match):
                        raise OddsbookError("a block cannot stand in maths")
                    blocks.append(Markup(found.markdown))
                    return f"\n\n{BLOCK_MARK}\n\n"
                text = found.printed(self._wording, in_maths(match))
            except OddsbookError as error:
                raise OddsbookError(f"{match[0]}: {error}") from None
            if self._post and found.sources:
                typed, said = " ".join(match["expression"].split()), Markup(found.printed(self._wording))
                self._cited.append((citations.line_of(match), typed, said, trace_of(found, typed)))
            if in_maths(match):
                return f"{{{text}}}"
            if markdown.endswith("$", 0, match.start()) and all(end != match.start() for _, end in maths):
                return _MONEY_MARK + text
            # A whole number and a full stop at the start of a line would open a list.
            opens_line = not markdown[: match.start()].rpartition("\n")[2].strip(" >*-")
            return text + "\\" * (opens_line and text.isdigit() and markdown.startswith(".", match.end()))

        def fill(match: re.Match[str]) -> str:
            try:
                return filled(match) if match["expression"] else match["code"] or ""
            except OddsbookError as error:
                mistakes.append(f"{where(match)}: {error}")
                return ""

        text = re.sub(rf"\\?\${_MONEY_MARK}(−?)", r"\1\\$", citations.PATTERN.sub(fill, markdown))
        for match in re.finditer(r"(?<!\\)<<", masked) if self._post else ():
            if not in_maths(match):
                mistakes.append(
                    f"{where(match)}: << is not closed by >> in its paragraph. For the sign, write \\<\\<"
                )
        if mistakes:
            raise _Mistake("\n".join(mistakes[:MOST_SHOWN]))
        self.notes.append(Note(place, text, markdown, bool(self._post)))
        return len(self.notes) - 1, blocks
