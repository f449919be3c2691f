"""The questions under `ask`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, get_args

from pydantic import Field

from oddsbook.config import values
from oddsbook.config.fields import Line, Model
from oddsbook.config.problems import ConfigError, Problem
from oddsbook.config.rules_spec import FunctionName
from oddsbook.exact.quantity import Quantity

Kind = Literal["chance", "total", "final", "long_run"]
_KINDS: tuple[Kind, ...] = get_args(Kind)
_MEANINGS = {
    "chance": "The chance that play meets a state with “{}”",
    "total": "The expected sum of “{}” over the states visited",
    "final": "The chance of each final value of “{}”",
    "long_run": "The long-run share of each value of “{}”",
}
_ENTRIES = {
    "final": "The chance that the final {name} is {key}",
    "long_run": "The long-run share of the visits where {name} is {key}",
}


class Question(Model):
    chance: FunctionName | None = Field(None, description="The chance that it is true of some visited state")
    total: FunctionName | None = Field(None, description="Its expected sum over the visited states")
    final: FunctionName | None = Field(
        None, description="A table: each of its values at the last state, with its chance"
    )
    long_run: FunctionName | None = Field(
        None, description="A table: each of its values, with its long-run share of the visits"
    )
    given: FunctionName | None = Field(None, description="On condition that it is true of some visited state")
    meaning: Line | None = Field(None, description="The words for the answer")

    def settle(self) -> Iterator[Problem]:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            yield Problem((), f"expected exactly one of {', '.join(_KINDS)}, as in {{chance: has_won}}")
        elif self.long_run and self.given:
            yield Problem(("given",), "does not go with `long_run`")

    @property
    def kind(self) -> Kind:
        return next(kind for kind in _KINDS if getattr(self, kind))

    @property
    def function(self) -> str:
        return str(getattr(self, self.kind))

    @property
    def is_table(self) -> bool:
        return self.kind in ("final", "long_run")

    @property
    def quantity(self) -> Quantity:
        name = self.function.replace("_", " ")
        condition = f", given “{self.given.replace('_', ' ')}”" if self.given else ""
        meaning = _MEANINGS[self.kind].format(name) + condition
        entry = _ENTRIES[self.kind].replace("{name}", name) + condition if self.is_table else None
        keys = (self.function,) if self.is_table else ()
        return Quantity(
            self.meaning or meaning,
            keys,
            has_text_keys=self.is_table,
            is_average=True,
            is_chance=self.kind != "total",
            entry_meaning=None if self.meaning else entry,
        )


def read_questions(raw: Any) -> dict[str, Question]:
    """Raises ValueError with the cause."""
    if not isinstance(raw, Mapping):
        raise ValueError(
            f"expected named questions, as in {{wins: {{chance: has_won}}}}, found {values.shown(raw)}"
        )
    questions: dict[str, Question] = {}
    for typed, entry in raw.items():
        name = str(typed).strip()
        if not re.fullmatch(r"[^\W_][\w-]{0,59}", name):
            raise ValueError(
                f"expected a name of up to 60 letters, digits, - and _, found {values.shown(name)}"
            )
        if name.lower() in map(str.lower, questions):
            raise ValueError(f"{name} differs from another question only in letter case. Rename one")
        try:
            questions[name] = Question.read(entry)
        except ConfigError as error:
            raise ValueError("; ".join(f"{name}: {problem}" for problem in error.problems)) from None
    return questions
