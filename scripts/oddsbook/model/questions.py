"""A question about play, as marks on the states that play reaches."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from oddsbook.model.lottery import Reward


class Event(NamedTuple):
    """Play visits one of `states`. The name is that of the function that picks them."""

    name: str
    states: frozenset[int]


@dataclass(frozen=True)
class Chance:
    event: Event
    given: Event | None = None


@dataclass(frozen=True)
class Total:
    """The expected sum of `amounts` over the visited states. A state that is not listed adds nothing."""

    amounts: Mapping[int, Reward]
    given: Event | None = None


@dataclass(frozen=True)
class Table:
    """For each key, the chance of ending in one of its states, or their long-run share of the visits."""

    states: Mapping[str, list[int]]
    given: Event | None = None


Asked: TypeAlias = Chance | Total | Table
