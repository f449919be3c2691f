"""The keys of a game that is given as a Python file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.document import read_text
from oddsbook.config.fields import Line, parsed
from oddsbook.config.problems import KeyPath, Problem, refuse
from oddsbook.config.spec import Spec
from oddsbook.config.values import read_parameters
from oddsbook.frontends.rules import companions
from oddsbook.frontends.rules.companions import RulesFile
from oddsbook.frontends.rules.outline import (
    Outline,
    call_fault,
    essential_source,
    keywords,
    outline,
    place,
    takes_any_name,
)
from oddsbook.support.errors import did_you_mean

_STRING = WithJsonSchema({"type": "string"})
_PARAMETERS = WithJsonSchema(
    {"type": ["object", "null"], "additionalProperties": {"type": ["number", "string", "boolean", "array"]}}
)
_FILES = WithJsonSchema({"type": ["array", "string", "object"]})
_STORED_FORMS = ({"base64"}, {"sha256", "path"})

# A function that Oddsbook calls: the key that asks for it, its name, and the arguments before the parameters.
Call = tuple[KeyPath, str, tuple[str, ...]]


def _file_name(raw: Any) -> str:
    return re.split(r"[/\\]", values.line(raw, most=4096))[-1]


def _source(raw: Any) -> str:
    if not isinstance(raw, str):
        raise ValueError(f"expected Python source text, found {values.shown(raw)}")
    return raw.replace("\r\n", "\n").replace("\r", "\n")


def _stored_files(raw: Any) -> dict[str, companions.Stored]:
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


def _texts(raw: Any) -> list[str]:
    if isinstance(raw, Mapping | list):
        return [
            text for entry in (raw.values() if isinstance(raw, Mapping) else raw) for text in _texts(entry)
        ]
    return [str(raw)] if isinstance(raw, str | Path) else []


class RulesSpec(Spec):
    names_quantities = True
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
        description="Files, folders or patterns that the rules read. Default: those that their text names",
    )
    meaning: Line | None = Field(None, description="The words for `value`, such as `The chance of winning`")

    @property
    def calls(self) -> list[Call]:
        """Every function that the game asks of its file."""
        raise NotImplementedError

    @property
    def playing_functions(self) -> tuple[str, ...]:
        """Those that decide play. The others ask about it."""
        raise NotImplementedError

    @classmethod
    def with_files(cls, entry: dict[str, Any], folder: Path) -> dict[str, Any]:
        if "source" not in entry:
            entry = entry | {"source": _read_rules(entry.get("rules"), folder), "rules": str(entry["rules"])}
        if isinstance(entry.get("files"), Mapping):
            return entry
        try:
            stored = companions.packed(_companions(entry, folder))
        except (OSError, ValueError) as error:
            raise refuse("files", str(error)) from None
        return {key: value for key, value in entry.items() if key != "files"} | (
            {"files": stored} if stored else {}
        )

    @classmethod
    def varied(cls, entry: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
        if key.lower() in cls.swept_keys:
            return entry | {key.lower(): value}
        name, given = re.sub(r"(?i)^parameters\.", "", key), dict(entry.get("parameters") or {})
        known = _parameter_names(
            outline(_file_name(entry.get("rules", "rules.py")), _source(entry["source"]))
        )
        if known is not None and name not in known:
            expected = " or ".join([*(f"`{own}`" for own in cls.swept_keys), "a parameter"])
            raise ValueError(f"expected {expected}. {did_you_mean(name, [*known, *cls.swept_keys])}")
        return entry | {"parameters": given | {name: value}}

    @classmethod
    def sweeps_other_keys(cls) -> bool:
        return True

    def settle(self) -> Iterator[Problem]:
        try:
            file = outline(self.rules, self.source)
        except ValueError as error:
            yield Problem(("rules",), str(error))
            return
        for call in self.calls:
            yield from self.call_problems(call, file)

    def call_problems(self, call: Call, file: Outline) -> Iterator[Problem]:
        path, name, leading = call
        if not file.defines(name):
            hint = did_you_mean(name, file.signatures)
            expected = f"Expected `def {name}({', '.join(leading)}):`"
            yield Problem(
                path, f"{self.rules} defines no `{name}`. {hint if hint.startswith('Did') else expected}"
            )
        elif name in file.signatures and (
            fault := call_fault(name, file.signatures[name], leading, self.parameters)
        ):
            path = ("parameters",) if path == ("rules",) else path
            yield Problem(path, f"{place(self.rules, self.source, file.lines[name])}: {fault}")

    def unused_keys(self, claims: Sequence[Mapping[str, Any]]) -> Iterator[Problem]:
        file = outline(self.rules, self.source)
        called = {name: len(leading) for _, name, leading in self.calls}
        called |= {claim["strategy"]: 1 for claim in claims if isinstance(claim.get("strategy"), str)}
        if any(name not in file.signatures or takes_any_name(file.signatures[name]) for name in called):
            return
        known = sorted(
            {key for name, count in called.items() for key in keywords(file.signatures[name], count)}
        )
        for name in self.parameters.keys() - known:
            hint = did_you_mean(name, known) if known else "Add it to their arguments."
            takers = ", ".join(f"`{function}`" for function in called)
            yield Problem(
                ("parameters",), f"{self.rules}: none of {takers} takes the parameter `{name}`. {hint}"
            )

    def play_record(self) -> dict[str, Any]:
        record: dict[str, Any] = super().play_record() | {
            "source": essential_source(self.source, self.playing_functions)
        }
        if self.files:
            record["files"] = {
                name: essential_source(stored, None)
                if name.endswith(".py") and isinstance(stored, str)
                else stored
                for name, stored in self.files.items()
            }
        file = outline(self.rules, self.source)
        signatures = [file.signatures.get(name) for name in self.playing_functions if file.defines(name)]
        if all(signature and not takes_any_name(signature) for signature in signatures):
            taken = {name for signature in signatures if signature for name in signature.parameters}
            record["parameters"] = {
                key: value for key, value in record.get("parameters", {}).items() if key in taken
            }
        return record

    @property
    def rules_file(self) -> RulesFile:
        return RulesFile(self.rules, self.source, self.parameters, self.files or {})

    @property
    def docstring(self) -> str:
        """The rules in English: the file's docstring, or an empty text."""
        return outline(self.rules, self.source).docstring


def _read_rules(path: Any, folder: Path) -> str:
    if not isinstance(path, str | Path):
        fault = "is required" if path is None else f"found {values.shown(path)}"
        raise refuse("rules", f"{fault}: expected the path of a Python file, relative to the config")
    try:
        return read_text(folder / path)
    except ValueError as error:
        raise refuse("rules", str(error)) from None


def _companions(entry: dict[str, Any], folder: Path) -> dict[str, Path]:
    if not isinstance(entry["source"], str):
        return {}
    rules = folder / str(entry.get("rules") or "rules.py")
    folders = [rules.parent, folder, Path()]
    paths = companions.find(
        entry["source"], folders, _texts(entry.get("parameters")), _texts(entry.get("files"))
    )
    return {name: path for name, path in paths.items() if name != rules.name}


def _parameter_names(file: Outline) -> list[str] | None:
    """What any function of the file takes. None if it may take other names."""
    is_hidden = any(file.defines(name) and name not in file.signatures for name in ("start", "moves", "play"))
    if is_hidden or any(map(takes_any_name, file.signatures.values())):
        return None
    return sorted(
        {key for name, taken in file.signatures.items() for key in keywords(taken, int(name != "start"))}
    )
