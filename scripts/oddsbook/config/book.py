"""A whole config: the report's settings and its games."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from oddsbook.config import citations, limits, values
from oddsbook.config.document import Document, parse_document, plain_values, read_document
from oddsbook.config.fields import (
    NUMBER,
    TEXT,
    Count,
    Line,
    Model,
    PositiveCount,
    Text,
    named_entries,
    parsed,
    picked,
)
from oddsbook.config.formula import citable
from oddsbook.config.game import Game, Trials, family_of, name_problem, placed, read_game, title_of
from oddsbook.config.post import Post, figure_script, named_lines
from oddsbook.config.problems import MOST_SHOWN, ConfigError, Place, Problem, under
from oddsbook.config.rules_file import RulesFile
from oddsbook.exact.quantity import Glossary

# The rate of false alarms from a build's simulations rests on this bound.
MOST_GAMES = 500
_VERBATIM_KEYS = ("title", "date", "introduction", "templates", "post")
_NAMED = WithJsonSchema({"type": "object", "additionalProperties": {"type": "string"}})
_digits = partial(values.digit_count, most=30)
_figures = partial(named_lines, name=r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}", example="{my-chart: chart.py}")
_macros = partial(named_lines, name="[A-Za-z]+", example="{WinRate: value | percent(1)}, of letters alone")


def _title(raw: Any) -> str:
    if not (title := values.line(raw)):
        raise ValueError("expected a title, found only spaces or no text")
    return title


def _authors(raw: Any) -> list[str]:
    return [values.line(name) for name in (raw if isinstance(raw, list) else [raw]) if name is not None]


class Settings(Model):
    title: Annotated[str, parsed(_title), WithJsonSchema(TEXT)] = Field(
        "Oddsbook", description="The report's title"
    )
    authors: Annotated[
        list[str], parsed(_authors), WithJsonSchema({"anyOf": [TEXT, {"type": "array", "items": TEXT}]})
    ] = Field([], description="One name or a list")
    date: Line | None = Field(None, description="Printed as typed. Default: no date")
    introduction: Text | None = Field(None, description="Your own Markdown, printed after the summary")
    post: Line | None = Field(
        None, description="Your own Markdown file, relative to the config. It is then the whole article"
    )
    figures: Annotated[dict[str, str], parsed(_figures), _NAMED] = Field(
        {}, description="Your own Matplotlib figures by name, each a file with `draw(axes, games)`"
    )
    macros: Annotated[dict[str, str], parsed(_macros), _NAMED] = Field(
        {}, description="More macros for `numbers.tex` by name, each a citation without its brackets"
    )
    digits: Annotated[int, parsed(_digits), WithJsonSchema(NUMBER)] = Field(
        6, description="Significant digits in decimals, from 1 to 30"
    )
    templates: Line | None = Field(
        None, description="A folder, relative to the config, whose files replace those of `report/`"
    )
    seed: Count = Field(0, description="Seeds every simulation")
    trials: Trials = Field(10_000_000, description="Games to simulate for each game; 0 skips simulation")
    shard_trials: PositiveCount = Field(
        100_000_000, description="Games in one simulation job, in whole millions. It changes no result"
    )


@dataclass(frozen=True)
class Book:
    settings: Settings
    games: dict[str, Game]
    templates: Path | None
    post: Post | None = None
    figures: dict[str, RulesFile] = field(default_factory=dict)

    def trials(self, game: Game) -> int:
        return self.settings.trials if game.trials is None else game.trials


def _of_one_game(file: Path) -> Document:
    """A Python file stands for the config that has just that game, under its name."""
    name = re.sub(r"[^\w-]+", "-", file.stem).strip("-_")[:60]
    name = "game" if name_problem(name) else name
    return Document({"title": title_of(name), "games": {name: {"rules": file.name}}})


def load_book(files: Sequence[Path], overrides: Sequence[str] = ()) -> Book:
    """Later files replace the top-level keys of earlier ones. Overrides (`seed=3`) merge into them."""
    merged = Document({})
    folders: dict[str, Path] = {}
    for file in files:
        document = _of_one_game(file) if file.suffix.lower() == ".py" else read_document(file)
        if not isinstance(document.data, dict):
            found = "an empty file" if document.data is None else values.shown(document.data)
            message = (
                f"expected keys such as `games:`, found {found}. `oddsbook init NEW_FOLDER` writes an example"
            )
            raise ConfigError([Problem((), message, Place(str(file), 1))])
        replaced = set(map(values.key_name, document.data))
        merged.data = {
            key: value for key, value in merged.data.items() if values.key_name(key) not in replaced
        }
        merged.data |= document.data
        merged.places = {path: at for path, at in merged.places.items() if not replaced & set(path[:1])}
        merged.places |= document.places
        merged.problems += document.problems
        folders |= dict.fromkeys(replaced, file.parent)
    for override in overrides:
        _apply(override, merged)
    return read_book(merged, folders)


def _apply(override: str, document: Document) -> None:
    name, equals, typed = override.partition("=")
    key, place = values.key_name(name), Place("--config")
    if not (key and equals):
        document.problems.append(Problem((), f"expected key=value, found {values.shown(override)}", place))
        return
    try:
        given = Document(typed) if key in _VERBATIM_KEYS else parse_document(typed, "--config")
    except ConfigError as error:
        document.problems += [Problem((key, *fault.path), fault.message, place) for fault in error.problems]
        return
    document.problems += [Problem((key, *fault.path), fault.message, place) for fault in given.problems]
    document.data = _merged(document.data, {key: given.data})
    document.places.setdefault((key,), place)
    for path in given.places or [()]:
        if path or not isinstance(given.data, dict):
            document.places[(key, *path)] = place


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    spelling = {key.lower(): key for key in old}
    renamed = {spelling.get(key.lower(), key): value for key, value in new.items()}
    return old | {key: _merged(old.get(key), value) for key, value in renamed.items()}


def read_limits(raw: Any) -> tuple[dict[str, int], list[Problem]]:
    entries, problems = named_entries({} if raw is None else plain_values(raw), limits.LIMITS)
    lifted = {}
    for name, value in entries.items():
        try:
            lifted[name] = values.whole(value, 1)
        except ValueError as error:
            problems.append(Problem((name,), str(error)))
    return lifted, under(("limits",), ConfigError(problems))


def read_book(document: Document, folders: Mapping[str, Path]) -> Book:
    """`folders` holds, for each top-level key, the folder that its paths are relative to."""
    sections = picked(document.data, ["games", "limits", "introduction", "templates"])
    keys = {key: value for key, value in document.data.items() if not key.lower().startswith("x-")}
    lifted, problems = read_limits(sections.get("limits"))
    settings, templates = Settings(), None  # type: ignore[call-arg]
    with limits.lifted(lifted):
        try:
            settings = Settings.read(keys, other_keys=["games", "limits", "$schema"])
        except ConfigError as error:
            problems += [placed(problem, "belongs to a game under `games`") for problem in error.problems]
            with suppress(ConfigError):
                settings = Settings.read(picked(sections, ["introduction", "templates"]))
        entries = _game_entries(sections.get("games"), problems)
        games = _read_games(entries, folders.get("games", Path()), problems)
    if settings.templates:
        templates = (folders.get("templates", Path()) / settings.templates).absolute()
        if not os.path.isdir(templates):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            problems.append(Problem(("templates",), f"expected a folder, found none at {templates}"))
    post, figures = _own_files(settings, folders, problems)
    if entries:
        problems += _citation_problems(entries, games, settings.introduction or "", post)
    if problems or document.problems:
        located = [document.locate(problem) for problem in document.problems + problems]
        raise ConfigError(sorted(located, key=_reading_order))
    return Book(settings, games, templates, post, figures)


def _own_files(
    settings: Settings, folders: Mapping[str, Path], problems: list[Problem]
) -> tuple[Post | None, dict[str, RulesFile]]:
    post, figures, folder = None, {}, folders.get("figures", Path())
    try:
        post = Post.read(folders.get("post", Path()) / settings.post) if settings.post else None
    except ValueError as error:
        problems.append(Problem(("post",), str(error)))
    for name, file in settings.figures.items():
        try:
            figures[name] = figure_script(folder / file, folder)
        except ValueError as error:
            problems.append(Problem(("figures", name), str(error)))
    return post, figures


def _reading_order(problem: Problem) -> tuple[str, int]:
    return (problem.place.source, problem.place.line or 0) if problem.place else ("", 0)


def _game_entries(raw: Any, problems: list[Problem]) -> dict[str, Any]:
    if isinstance(raw, dict) and 0 < len(raw) <= MOST_GAMES:
        return raw
    found = f"{len(raw)}" if isinstance(raw, dict) else values.shown(raw)
    expected = f"1 to {MOST_GAMES} named games, as in `kuhn: {{family: poker}}`"
    problems.append(Problem(("games",), f"expected {expected}, found {found}"))
    return {}


def _read_games(entries: Mapping[str, Any], folder: Path, problems: list[Problem]) -> dict[str, Game]:
    games = {}
    folder_names: dict[str, str] = {}
    for name, entry in entries.items():
        twin = folder_names.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        message = name_problem(name)
        if twin != name:
            message = f"differs from {twin} only in case, so both may get one folder. Rename one"
        if message:
            problems.append(Problem(("games", name), message))
        try:
            games[name] = read_game(name, entry, folder)
        except ConfigError as error:
            problems += under(("games", name), error)
    return games


def _citation_problems(
    entries: Mapping[str, Any], games: Mapping[str, Game], introduction: str, post: Post | None
) -> list[Problem]:
    """`games` are those of the `entries` that could be read."""
    glossaries: dict[str, Glossary | None] = dict.fromkeys(entries)
    for name, entry in entries.items():
        with suppress(ConfigError):
            glossaries[name] = (
                games[name].spec.known_glossary if name in games else family_of(entry).fixed_glossary()
            )
        formula = games[name].formula if name in games else picked(entry, ["formula"]).get("formula")
        if (glossary := glossaries[name]) and formula:
            glossaries[name] = citable(glossary)
    problems = [
        Problem(("introduction",), fault) for _, fault in citations.faults(introduction, glossaries, None)
    ]
    if post:
        for line, fault in citations.faults(post.text, glossaries, None):
            problems.append(Problem((), fault, Place(post.path.name, line)))
    for name, entry in entries.items():
        if len(problems) <= MOST_SHOWN and isinstance(notes := picked(entry, ["notes"]).get("notes"), str):
            faults = citations.faults(notes, glossaries, name)
            problems += [Problem(("games", name, "notes"), fault) for _, fault in faults]
    return problems
