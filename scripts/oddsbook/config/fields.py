"""Pydantic field types and a base model. They parse typed text and describe it in the JSON Schema."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, PlainValidator, ValidationError, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.problems import ConfigError, Problem
from oddsbook.errors import did_you_mean

NUMBER = {"type": ["number", "string"]}
NUMBERS = {"anyOf": [NUMBER, {"type": "array", "items": NUMBER}]}
TEXT = {"type": ["string", "number"]}


def parsed(parse: Callable[[Any], Any]) -> PlainValidator:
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


def named_entries(raw: Any, known: Iterable[str]) -> tuple[dict[str, Any], list[Problem]]:
    """A mapping's known keys in any letter case, and a problem for each of the others."""
    known = list(known)
    if not isinstance(raw, Mapping):
        return {}, [Problem((), f"expected keys and values, found {values.shown(raw)}")]
    entries: dict[str, Any] = {}
    problems = []
    for typed, value in raw.items():
        key = str(typed).strip().lower()
        if key in entries:
            problems.append(Problem((str(typed),), "duplicate key, apart from letter case. Keep one"))
        elif key in known:
            entries[key] = value
        else:
            hint = "Put a space after the colon." if ":" in key else did_you_mean(key, known)
            problems.append(Problem((str(typed),), f"unknown key. {hint}"))
    return entries, problems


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
        try:
            model = cls.model_validate({key: entries[key] for key in cls.model_fields if key in entries})
        except ValidationError as error:
            for fault in error.errors():
                message = fault["msg"].removeprefix("Value error, ")
                problems.append(
                    Problem(fault["loc"], "is required" if fault["type"] == "missing" else message)
                )
            raise ConfigError(problems) from None
        problems += model.settle()
        if problems:
            raise ConfigError(problems)
        return model

    def settle(self) -> Iterable[Problem]:
        """Fill in the defaults that depend on other keys, and yield any contradiction."""
        return ()
