"""An experiment: a file with `play`, and the names of what it returns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, PrivateAttr, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.fields import parsed
from oddsbook.config.problems import Problem
from oddsbook.config.rules_spec import RulesSpec
from oddsbook.exact.quantity import Glossary, Quantity
from oddsbook.support.errors import OddsbookError, did_you_mean

if TYPE_CHECKING:
    from oddsbook.model.solution import Solution

MOST_NAMES = 100
_NAME = re.compile(r"\w[\w -]{0,59}(?<! )")


def returned_names(raw: Any) -> dict[str, str]:
    """Each name with its meaning, which may be empty."""
    entries = dict.fromkeys(map(values.line, raw)) if isinstance(raw, list | tuple) else raw
    if not isinstance(entries, Mapping) or len(entries) > MOST_NAMES:
        raise ValueError(f"expected up to {MOST_NAMES} names with their meanings, found {values.shown(raw)}")
    for name in entries:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise ValueError(f"expected a name of letters, digits, spaces, - and _, found {name!r:.60}")
    if len({name.lower() for name in entries}) < len(entries):
        raise ValueError("expected names that differ by more than letter case")
    return {name: values.line(meaning) if meaning else "" for name, meaning in entries.items()}


def meaning_of_key(name: str, is_chance: bool) -> str:
    """The default words for a key of the dict that `play` returns."""
    return f"The {'chance' if is_chance else 'mean'} of “{name.replace('_', ' ')}”"


class ExperimentSpec(RulesSpec):
    family = "experiment"
    rule = "solve_dp"
    is_estimated = True
    family_glossary = {"value": Quantity("The mean result", is_average=True)}  # noqa: RUF012
    keys_beside_play = ("rules", "meaning", "meanings", "returns")

    meanings: Annotated[dict[str, str], parsed(returned_names), WithJsonSchema({"type": "object"})] | None = (
        Field(None, description="If `play` returns a dict, the words for each of its keys")
    )
    returns: (
        Annotated[list[str], parsed(lambda raw: list(returned_names(raw))), WithJsonSchema({"type": "array"})]
        | None
    ) = Field(None, description="The keys of that dict, the headline first. Default: as `play` gives them")

    # The keys that `play` gave when it ran. They are no part of the config, and so of `record`.
    _learnt: tuple[str, ...] | None = PrivateAttr(None)

    @property
    def names(self) -> tuple[str, ...]:
        """The keys of the dict that `play` returns. Empty if it returns none, or they are not known yet."""
        return tuple(self.returns or self._learnt or ())

    @property
    def known_glossary(self) -> Glossary | None:
        return None if self.returns is None and self._learnt is None else self.glossary

    def as_solved(self, solution: "Solution") -> Self:
        if self.known_glossary:
            return self
        solved = self.model_copy()
        try:
            solved._learnt = tuple(returned_names(solution.certificate.get("returns", [])))
        except ValueError as error:
            raise OddsbookError(f"the stored keys of `play` cannot be read: {error}") from None
        return solved

    def settle(self) -> Iterator[Problem]:
        yield from super().settle()
        if self.known_glossary:
            yield from self.unknown_meanings()

    def unknown_meanings(self) -> Iterator[Problem]:
        for name in self.meanings or {}:
            if name not in self.glossary:
                hint = did_you_mean(name, self.glossary)
                yield Problem(("meanings", name), f"`play` returns no such key. {hint}")

    @property
    def headline(self) -> str:
        return self.names[0] if self.names else "value"

    def _meaning(self, name: str, is_chance: bool) -> str:
        if given := (self.meaning if name == self.headline else None) or (self.meanings or {}).get(name):
            return given
        if not self.names:
            return "The chance of success" if is_chance else "The mean result"
        return meaning_of_key(name, is_chance)

    @property
    def glossary(self) -> Glossary:
        return {
            name: Quantity(self._meaning(name, False), is_average=True) for name in self.names or ["value"]
        }

    def glossary_for(self, solution: "Solution", swept: Sequence[object] = ()) -> Glossary:
        """A mean of flags is called a chance."""
        columns = solution.certificate["columns"]
        return {
            name: replace(quantity, meaning=self._meaning(name, column["is_chance"]))
            for (name, quantity), column in zip(self.glossary.items(), columns, strict=True)
        }


SPEC = ExperimentSpec
