"""The base of every family's spec: the rules of one game, in one canonical form."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from oddsbook.config import families, limits
from oddsbook.config.fields import Model, picked
from oddsbook.exact.addresses import name_in
from oddsbook.exact.quantity import Glossary, Quantity
from oddsbook.support.errors import OddsbookError, did_you_mean

if TYPE_CHECKING:
    from oddsbook.model.solution import Solution


@dataclass(frozen=True)
class Workload:
    """Rough upper estimates, on one core of a current processor. Jobs ask a cluster for some more."""

    # To solve the game or to check it, beyond what Python and its libraries take.
    megabytes: float = 1_000
    seconds: float = 60
    seconds_per_trial: float = 1e-5


class Spec(Model):
    family: ClassVar[str]
    rule: ClassVar[Literal["derive_exact", "solve_lp", "solve_dp"]]
    # The quantities of every game of the family. With `names_quantities`, a game may add its own.
    family_glossary: ClassVar[Glossary]
    names_quantities: ClassVar[bool] = False
    # Keys such as limits, wording and questions, which leave the game as it is.
    keys_beside_play: ClassVar[tuple[str, ...]] = ()
    simulation_plays_solution: ClassVar[bool] = True
    # It is explored into a stored model, which every later job reads.
    has_model: ClassVar[bool] = False
    # Its answers come from its simulation.
    is_estimated: ClassVar[bool] = False
    # Without a model: the quantities that hold the best strategy.
    strategy_quantities: ClassVar[tuple[str, ...]] = ()
    # Keys for which a range in a sweep's list is one value, such as a whole deck.
    sweeps_whole_lists: ClassVar[tuple[str, ...]] = ()
    # It has its own `varied`, for names that are no keys of the spec.
    sweeps_other_keys: ClassVar[bool] = False

    @property
    def assumption(self) -> str:
        """What the answers rest on beside the rules, if anything."""
        return ""

    if TYPE_CHECKING:
        # A class variable in most families, and a config key in some.
        @property
        def headline(self) -> str:
            """The address of the main answer."""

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
    def fixed_glossary(cls) -> Glossary | None:
        """The quantities of a game that could not be read, if its family settles them."""
        return None if cls.names_quantities else cls.family_glossary

    @property
    def lower_is_better(self) -> bool:
        return False

    @property
    def glossary(self) -> Glossary:
        """This game's quantities."""
        return self.family_glossary

    @property
    def known_glossary(self) -> Glossary | None:
        """None while only running the game can tell its quantities."""
        return self.glossary

    @property
    def may_be_estimated(self) -> bool:
        """Known before the game is run. It decides what is refused early, and which jobs get the seed."""
        return self.is_estimated

    def as_solved(self, solution: "Solution") -> "Spec":
        """The same game, with what was learnt by running it: its quantities, or that it is only estimated."""
        return self

    def workload(self) -> Workload:
        """Sizes this game's jobs on a cluster."""
        return Workload()

    def known_limit(self) -> Fraction | None:
        """What the headline tends to as the game grows, to draw beside a sweep."""
        return None

    def glossary_for(self, solution: "Solution", swept: Sequence[object] = ()) -> Glossary:
        """The same, in words that fit the solution and the headline's values in a sweep."""
        return self.glossary

    def quantity(self, address: str) -> Quantity:
        if (name := name_in(self.glossary, address)) is None:
            raise OddsbookError(f"there is no quantity {address!r}. {did_you_mean(address, self.glossary)}")
        return self.glossary[name]

    def play_record(self) -> dict[str, Any]:
        """What decides play, and so seeds a simulation and tells one game from another.

        A key at its default is left out, so that adding one to a family changes no game.
        """
        fields = type(self).model_fields
        defaults = {key: plain(field.default) for key, field in fields.items() if not field.is_required()}
        return {
            key: value
            for key, value in self.record().items()
            if key not in self.keys_beside_play and (key not in defaults or value != defaults[key])
        }

    def is_same_game(self, other: Self, claim: Mapping[str, Any]) -> bool:
        """Whether a claim about the other game can be judged on this one."""
        return self.play_record() == other.play_record()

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


def stored_spec(record: Mapping[str, Any]) -> Spec:
    """A spec that passed the limits when it was written."""
    if record["family"] not in families.names():
        raise ValueError(f"unknown family {record['family']!r}")
    model = families.spec_class(record["family"])
    with limits.lifted(dict.fromkeys(limits.LIMITS, math.inf)):
        return model.read(picked(record, model.model_fields))
