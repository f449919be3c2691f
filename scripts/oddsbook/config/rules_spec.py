"""The keys of a game that is given as a Python file."""

import inspect
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.document import plain_newlines, read_named_file
from oddsbook.config.fields import Line, parsed
from oddsbook.config.problems import Problem, refuse
from oddsbook.config.python_source import (
    arguments_of,
    docstring_of,
    essential_source,
    read_source,
    syntax_fault,
)
from oddsbook.config.rules_file import Home, RulesFile, Source, Stored, home_of, listed_files, packed
from oddsbook.config.spec import Spec
from oddsbook.config.values import read_parameters

_STRING = WithJsonSchema({"type": "string"})
_PARAMETERS = WithJsonSchema(
    {"type": ["object", "null"], "additionalProperties": {"type": ["number", "string", "boolean", "array"]}}
)
_FILES = WithJsonSchema({"type": ["array", "string", "object"]})
PLAYING_FUNCTIONS = ("start", "moves", "player", "sees", "play")
_STORED_FORMS = ({"base64"}, {"sha256", "path"})


def _file_name(raw: Any) -> str:
    return re.split(r"[/\\]", values.line(raw, most=4096))[-1]


def _source(raw: Any) -> str:
    if not isinstance(raw, str):
        raise ValueError(f"expected Python source text, found {values.shown(raw)}")
    return raw if isinstance(raw, Source) else plain_newlines(raw)


def _stored_files(raw: Any) -> dict[str, Stored]:
    if isinstance(raw, Mapping) and all(
        isinstance(stored, str) or (isinstance(stored, Mapping) and set(stored) in _STORED_FORMS)
        for stored in raw.values()
    ):
        return {str(name): stored for name, stored in raw.items()}
    raise ValueError(f"expected a list of files, as in [prizes.csv], found {values.shown(raw)}")


def function_name(raw: Any) -> str:
    if not (isinstance(raw, str) and raw.strip().isidentifier()):
        raise ValueError(f"expected the name of a function in the rules file, found {values.shown(raw)}")
    return raw.strip()


FunctionName = Annotated[str, parsed(function_name), _STRING]


class RulesSpec(Spec):
    names_quantities = True
    sweeps_other_keys = True
    # The family's own keys that a sweep may vary, beside the parameters.
    swept_keys: ClassVar[tuple[str, ...]] = ()

    rules: Annotated[str, parsed(_file_name), _STRING] = Field(
        "rules.py", description="The rules file, relative to the config. Required without `source`"
    )
    source: Annotated[str, parsed(_source), _STRING] = Field(
        "", description="The text of the rules file. If it is given, no file is read"
    )
    parameters: Annotated[dict[str, Any], parsed(read_parameters), _PARAMETERS] = Field(
        {}, description="Keyword arguments for the file's functions: numbers, words, true, false or lists"
    )
    files: Annotated[dict[str, Any], parsed(_stored_files), _FILES] | None = Field(
        None,
        description="The modules and data to publish with the results: files, folders or patterns",
    )
    meaning: Line | None = Field(None, description="The words for `value`, such as `The chance of winning`")

    @classmethod
    def with_files(cls, entry: dict[str, Any], folder: Path) -> dict[str, Any]:
        rules, source = entry.get("rules"), entry.get("source")
        if isinstance(source, Source) or (source is not None and isinstance(entry.get("files"), Mapping)):
            return entry  # It is the record of a spec.
        if isinstance(rules, Mapping) and all(map(callable, rules.values())):
            rules = SimpleNamespace(**rules, __name__="rules", __doc__="")
        if inspect.isroutine(rules) or inspect.ismodule(rules) or {"moves", "play"} & set(dir(rules)):
            name = getattr(rules, "__name__", type(rules).__name__)
            return entry | {"rules": name, "source": _live_source(rules)}
        if "source" not in entry:
            source = read_named_file(entry, "rules", "a Python file", folder, read_source)
            entry = entry | {"rules": str(rules)}
        if not isinstance(source, str):
            return entry
        folders = [(folder / str(rules or "rules.py")).parent, folder, Path()]
        home = Home(list(dict.fromkeys(os.path.realpath(each) for each in folders if each.is_dir())))
        entry = entry | {"source": Source(plain_newlines(source), home)}
        if isinstance(given := entry.get("parameters"), Mapping):
            try:
                entry["parameters"] = {name: home.hide(value) for name, value in given.items()}
            except ValueError as error:
                raise refuse("parameters", str(error)) from None
        if (listed := entry.pop("files", None)) and (stored := _read_files(listed, home)):
            entry["files"] = stored
        return entry

    @classmethod
    def varied(cls, entry: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
        if key.lower() in cls.swept_keys:
            return entry | {key.lower(): value}
        name, given = re.sub(r"(?i)^parameters\.", "", key), dict(entry.get("parameters") or {})
        home = home_of(entry["source"])
        return entry | {"parameters": given | {name: home.hide(value) if home else value}}

    def settle(self) -> Iterator[Problem]:
        if fault := syntax_fault(self.rules, self.source):
            yield Problem(("rules",), fault)

    def play_record(self) -> dict[str, Any]:
        """A function that only asks a question or plays a claim is no part of it, nor are its parameters."""
        record = super().play_record()
        record["source"] = essential_source(self.source, PLAYING_FUNCTIONS)
        record.pop("files", None)  # It says only what is published.
        if (taken := arguments_of(self.source, PLAYING_FUNCTIONS)) is not None:
            record["parameters"] = {
                key: value for key, value in record.get("parameters", {}).items() if key in taken
            }
        return record

    def is_same_game(self, other: Self, claim: Mapping[str, Any]) -> bool:
        """The same text in another folder may read other files, and a live function has no text."""
        ours, theirs = self.rules_file, other.rules_file
        folders = {file.home.folders[0] for file in (ours, theirs) if file.home}
        return super().is_same_game(other, claim) and len(folders) < 2 and ours.live == theirs.live

    @property
    def rules_file(self) -> RulesFile:
        home, live = home_of(self.source), getattr(self.source, "live", None)
        parameters = {name: home.reveal(value) if home else value for name, value in self.parameters.items()}
        # A `Result` may outlive the temporary folder of its rules.
        home = home if home and Path(home.folders[0]).is_dir() else None
        return RulesFile(self.rules, str(self.source), parameters, self.files or {}, home, live)

    @property
    def docstring(self) -> str:
        """The rules in English: the file's docstring, or an empty text."""
        return docstring_of(self.source)


def _live_source(rules: Any) -> Source:
    """A module's text, or else just a docstring."""
    if inspect.ismodule(rules):
        with suppress(OSError, TypeError):
            return Source(inspect.getsource(rules), live=rules)
    return Source(repr(inspect.cleandoc(rules.__doc__ or "")), live=rules)


def _read_files(listed: Any, home: Home) -> dict[str, Stored]:
    patterns = listed if isinstance(listed, list | tuple) else [listed]
    try:
        if not all(isinstance(pattern, str | Path) and str(pattern).strip() for pattern in patterns):
            raise ValueError(f"expected a list of files, as in [prizes.csv], found {values.shown(listed)}")
        return packed(listed_files(map(str, patterns), home.folders))
    except (OSError, ValueError) as error:
        raise refuse("files", str(error)) from None
