"""An experiment: a file with `play(rng)`, and the names of what it returns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.fields import parsed
from oddsbook.config.problems import Problem
from oddsbook.config.rules_spec import RulesSpec
from oddsbook.exact.quantity import Glossary, Quantity
from oddsbook.frontends.rules.returns import written_names
from oddsbook.support.errors import OddsbookError, did_you_mean

if TYPE_CHECKING:
    from oddsbook.model.solution import Solution
    from oddsbook.simulate.direct.calling import Play

MOST_NAMES = 100
_NAME = re.compile(r"\w[\w -]{0,59}(?<! )")


def _names(raw: Any) -> dict[str, str]:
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


class ExperimentSpec(RulesSpec):
    family = "experiment"
    rule = "solve_dp"
    is_estimated = True
    family_glossary = {"value": Quantity("The mean result", is_average=True)}  # noqa: RUF012
    keys_beside_play = ("rules", "meaning", "meanings", "returns")

    meanings: Annotated[dict[str, str], parsed(_names), WithJsonSchema({"type": "object"})] | None = Field(
        None, description="If `play` returns a dict, the words for each of its keys"
    )
    returns: (
        Annotated[list[str], parsed(lambda raw: list(_names(raw))), WithJsonSchema({"type": "array"})] | None
    ) = Field(None, description="The keys of that dict, the headline first. Default: as `play` gives them")

    @property
    def play(self) -> "Play":
        # A config must be readable without NumPy.
        from oddsbook.simulate.direct.calling import Play

        return Play(self.rules_file, "play", tuple(self.returns or ()))

    def settle(self) -> Iterator[Problem]:
        if problems := list(super().settle()):
            yield from problems
            return
        try:
            if self.returns is None:
                names = written_names(self.source, "play", bool(self.files))
                self.returns = list(_names(self.play.first_names() if names is None else names))
        except ValueError as error:
            yield Problem(("rules",), f"in the dict that `play` returns: {error}")
        except OddsbookError as error:
            yield Problem(("rules",), str(error))
        else:
            for name in (self.meanings or {}).keys() - self.glossary.keys():
                yield Problem(
                    ("meanings", name), f"`play` returns no such key. {did_you_mean(name, self.glossary)}"
                )

    @property
    def headline(self) -> str:
        return self.returns[0] if self.returns else "value"

    def _meaning(self, name: str, is_chance: bool) -> str:
        if given := (self.meaning if name == self.headline else None) or (self.meanings or {}).get(name):
            return given
        if not self.returns:
            return "The chance of success" if is_chance else "The mean result"
        words = name.replace("_", " ")
        return f"The chance of “{words}”" if is_chance else f"The mean of “{words}”"

    @property
    def glossary(self) -> Glossary:
        return {
            name: Quantity(self._meaning(name, False), is_average=True) for name in self.returns or ["value"]
        }

    def glossary_for(self, solution: "Solution", swept: Sequence[object] = ()) -> Glossary:
        """A mean of flags is called a chance."""
        columns = solution.certificate["columns"]
        return {
            name: replace(quantity, meaning=self._meaning(name, column["is_chance"]))
            for (name, quantity), column in zip(self.glossary.items(), columns, strict=True)
        }


SPEC = ExperimentSpec
