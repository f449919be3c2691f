"""Pydantic field types and a base model. They parse typed text and describe it in the JSON Schema."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, PlainValidator, TypeAdapter, ValidationError, WithJsonSchema
from pydantic.fields import FieldInfo

from oddsbook.config import values
from oddsbook.config.problems import MOST_SHOWN, ConfigError, Problem
from oddsbook.support.errors import did_you_mean

NUMBER = {"type": ["number", "string"]}
NUMBERS = {"anyOf": [NUMBER, {"type": "array", "items": NUMBER}]}
TEXT = {"type": ["string", "number"]}
UNKNOWN_KEY = "unknown key."


def parsed(parse: Callable[[Any], Any]) -> PlainValidator:
    """Pydantic would take a parser's optional second argument for its own `info`, so this hides it."""
    return PlainValidator(lambda raw: parse(raw))


def any_case(word: str) -> str:
    """A pattern for JSON Schema, which has no flag for letter case."""
    return "".join(f"[{letter.lower()}{letter.upper()}]" for letter in word)


def schema_of_words(*choices: str) -> WithJsonSchema:
    # Any letter case is accepted. The enum is there for an editor to offer.
    cases = "|".join(map(any_case, choices))
    return WithJsonSchema({"anyOf": [{"enum": list(choices)}, {"type": "string", "pattern": f"^({cases})$"}]})


Count = Annotated[int, parsed(values.whole), WithJsonSchema(NUMBER)]
PositiveCount = Annotated[int, parsed(lambda raw: values.whole(raw, 1)), WithJsonSchema(NUMBER)]
Number = Annotated[Fraction, parsed(values.number), WithJsonSchema(NUMBER)]
Amount = Annotated[Fraction, parsed(values.non_negative), WithJsonSchema(NUMBER)]
Flag = Annotated[bool, parsed(values.flag), WithJsonSchema({"type": ["boolean", "string"]})]
Line = Annotated[str, parsed(values.line), WithJsonSchema(TEXT)]
Text = Annotated[str, parsed(values.text), WithJsonSchema(TEXT)]


def picked(raw: Any, keys: Iterable[str]) -> dict[str, Any]:
    """The entries of a mapping that have these keys, in any letter case."""
    wanted = set(keys)
    entries: dict[str, Any] = {}
    for typed, value in raw.items() if isinstance(raw, Mapping) else ():
        if (key := values.key_name(typed)) in wanted:
            entries.setdefault(key, value)
    return entries


def named_entries(raw: Any, known: Iterable[str]) -> tuple[dict[str, Any], list[Problem]]:
    """A mapping's known keys in any letter case, and a problem for each of the others."""
    known = dict.fromkeys(known)
    if not isinstance(raw, Mapping):
        return {}, [Problem((), f"expected keys and values, found {values.shown(raw)}")]
    entries: dict[str, Any] = {}
    problems: list[Problem] = []
    for typed, value in raw.items():
        key = values.key_name(typed)
        if key in entries:
            problems.append(Problem((str(typed),), "duplicate key, apart from letter case. Keep one"))
        elif key in known:
            entries[key] = value
        else:
            hint = _key_hint(key, value, known, raw) if len(problems) < MOST_SHOWN else ""
            problems.append(Problem((str(typed),), f"{UNKNOWN_KEY} {hint}"))
    return entries, problems


def _key_hint(key: str, value: Any, known: Iterable[str], given: Mapping[Any, Any]) -> str:
    if ":" in key or "=" in key:
        return "Write `key: value`, with a space after the colon."
    hint = did_you_mean(key, known)
    if value is None and (not hint.startswith("Did") or any(f"{key}," in name for name in known)):
        return (
            f"Inside braces a comma ends a value: put quotes around text, and brackets around a list. {hint}"
        )
    nearest = hint.removeprefix("Did you mean ").removesuffix("?").split(" or ")[0]
    if picked(given, [nearest]):
        return f"{hint} `{nearest}` is set already, so keep only one."
    return hint


@cache
def _stand_ins(field: FieldInfo) -> list[str]:
    """Valid values that differ, for a key whose own value is bad."""
    adapter = TypeAdapter(field.rebuild_annotation())
    words = adapter.json_schema().get("anyOf", [{}])[0].get("enum", [])
    found = []
    for typed in [*words, "2", "3", "true", "false"]:
        with suppress(ValidationError):
            adapter.validate_python(typed)
            found.append(typed)
    return found[:2]


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    @classmethod
    def read(cls, raw: Any, other_keys: Iterable[str] = ()) -> Self:
        """Validate a mapping, or raise a ConfigError with all of its problems.

        `other_keys` belong to another model that reads the same mapping.
        """
        entries, problems = named_entries(raw, [*cls.model_fields, *other_keys])
        if not isinstance(raw, Mapping):
            raise ConfigError(problems)
        own = {key: entries[key] for key in cls.model_fields if key in entries}
        try:
            model = cls.model_validate(own)
        except ValidationError as error:
            bad = {
                str(fault["loc"][0]): fault["msg"].removeprefix("Value error, ") for fault in error.errors()
            }
            for key, message in bad.items():
                if key not in own:
                    message = "is required"
                elif own[key] is None and not cls.model_fields[key].is_required():
                    message += ". Give a value, or remove the key to get its default"
                problems.append(Problem((key,), message))
            raise ConfigError(problems + cls._contradictions_beside(bad, own)) from None
        problems += model.settle()
        if problems:
            raise ConfigError(problems)
        return model

    @classmethod
    def _contradictions_beside(cls, bad: Iterable[str], entries: dict[str, Any]) -> list[Problem]:
        """A contradiction does not hang on the bad keys if it stays the same as their values change."""
        if cls.settle is Model.settle:
            return []
        stand_ins = {key: _stand_ins(cls.model_fields[key]) for key in bad}
        try:
            filled = [entries | {key: found[turn] for key, found in stand_ins.items()} for turn in (0, 1)]
            first, second = (list(cls.model_validate(each).settle()) for each in filled)
        except (IndexError, ValidationError):
            return []  # Some key has no stand-in.
        return [found for found in first if found in second and not stand_ins.keys() & found.path[:1]]

    def settle(self) -> Iterable[Problem]:
        """Fill in the defaults that depend on other keys, and yield any contradiction."""
        return ()
