"""The base of every family's spec: the rules of one game, in one canonical form."""

import math
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any, ClassVar, Literal

from oddsbook import family
from oddsbook.config import limits
from oddsbook.config.fields import Model, picked
from oddsbook.errors import did_you_mean


class Spec(Model):
    family: ClassVar[str]
    rule: ClassVar[Literal["derive_exact", "solve_lp", "solve_dp"]]
    headline: ClassVar[str] = "value"
    simulation_plays_solution: ClassVar[bool] = True
    sweeps_whole_lists: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def with_files(cls, entry: dict[str, Any], folder: Path) -> dict[str, Any]:
        """The config entry with the files that it names read in, so that a spec stands alone."""
        return entry

    @classmethod
    def varied(cls, entry: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
        """The config entry at one value of a swept key. Raises ValueError for an unknown key."""
        if key.lower() not in cls.model_fields:
            raise ValueError(f"unknown key. {did_you_mean(key, cls.model_fields)}")
        return entry | {key.lower(): value}

    @classmethod
    def sweeps_other_keys(cls) -> bool:
        """Whether the family has its own `varied`, and so its own keys to sweep."""
        return "varied" in vars(cls)

    @property
    def lower_is_better(self) -> bool:
        return False

    def record(self) -> dict[str, Any]:
        """JSON that is also a config entry for the same game."""
        fields = {key: getattr(self, key) for key in type(self).model_fields}
        return {"family": self.family} | {
            key: plain(value) for key, value in fields.items() if value is not None
        }


def plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    return str(value) if isinstance(value, Fraction) else value


def spec_class(name: str) -> type[Spec]:
    found: type[Spec] = family.part(name, "spec").SPEC
    return found


def stored_spec(record: Mapping[str, Any]) -> Spec:
    """A spec that passed the limits when it was written."""
    if record["family"] not in family.names():
        raise ValueError(f"unknown family {record['family']!r}")
    model = spec_class(record["family"])
    with limits.lifted(dict.fromkeys(limits.LIMITS, math.inf)):
        return model.read(picked(record, model.model_fields))
