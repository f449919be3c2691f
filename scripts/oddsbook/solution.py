"""What a solver returns, and how one entry of it is addressed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Self

from oddsbook.errors import OddsbookError, clipped, did_you_mean
from oddsbook.rational import to_fraction


def exact_tree(value: Any) -> Any:
    """Nested lists and text-keyed dicts whose leaves are `Fraction`, bool or None."""
    if value is None or isinstance(value, bool | Fraction):
        return value
    if isinstance(value, Mapping):
        return {str(key): exact_tree(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [exact_tree(entry) for entry in value]
    return to_fraction(value)


@dataclass
class Solution:
    """A game's exact quantities, and what a checker needs to accept them.

    `formulas` are LaTeX. `approximations` are irrational numbers rounded to 40 digits.
    """

    quantities: dict[str, Any]
    certificate: dict[str, Any] = field(default_factory=dict)
    formulas: dict[str, str] = field(default_factory=dict)
    approximations: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.quantities = exact_tree(self.quantities)
        self.approximations = exact_tree(self.approximations)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        return cls(
            record["quantities"],
            record["certificate"],
            record.get("formulas", {}),
            record.get("approximations", {}),
        )

    @property
    def numbers(self) -> dict[str, Any]:
        return self.quantities | self.approximations

    def at(self, address: str) -> Any:
        """The quantity or table entry at an address such as `match_distribution.3`."""
        value: Any = self.numbers
        walked: list[str] = []
        for step in steps(address):
            entries = children(value)
            if step not in entries:
                place = f"{'.'.join(walked)} has no entry" if walked else "there is no quantity"
                raise OddsbookError(f"{place} {clipped(step)!r}. {did_you_mean(step, entries)}")
            value = entries[step]
            walked.append(step)
        return value


def steps(address: str) -> list[str]:
    """`table[4][28]` and `table.4.28` are the same address."""
    return [step.strip().lower() for step in re.split(r"[.\[\]]+", address) if step.strip()] or [""]


def children(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(index): entry for index, entry in enumerate(value)}
    return value if isinstance(value, dict) else {}


def leaves(value: Any, address: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | dict):
        for key, entry in children(value).items():
            yield from leaves(entry, f"{address}.{key}")
    else:
        yield address, value
