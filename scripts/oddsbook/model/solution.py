"""What a solver returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, Self

from oddsbook.exact.addresses import resolve
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds, Formula


def exact_tree(value: Any) -> Any:
    """Nested lists and text-keyed dicts whose leaves are `Fraction`, bool or None."""
    if value is None or isinstance(value, bool | Fraction | Bounds | Formula):
        return value
    if isinstance(value, Mapping):
        return {str(key): exact_tree(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [exact_tree(entry) for entry in value]
    return to_fraction(value)


def _as_bounds(tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: _as_bounds(entry) for key, entry in tree.items()}
    if len(tree) == 2 and all(isinstance(end, Fraction) for end in tree):
        return Bounds(*tree)
    return [_as_bounds(entry) for entry in tree]


@dataclass
class Solution:
    """A game's quantities, and what a checker needs to accept them.

    A quantity that is no rational or flag is null in `quantities`, and stands under the same name
    in `bounds` (as `[low, high]`), `formulas` or `words`. `approximations` are irrational numbers
    rounded to 40 digits.
    """

    quantities: dict[str, Any]
    certificate: Any = field(default_factory=dict)
    formulas: dict[str, str] = field(default_factory=dict)
    approximations: dict[str, Any] = field(default_factory=dict)
    bounds: dict[str, Any] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.quantities = exact_tree(self.quantities)
        self.approximations = exact_tree(self.approximations)
        self.bounds = exact_tree(self.bounds)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        sections = {key: record.get(key, {}) for key in ("formulas", "approximations", "bounds", "words")}
        return cls(record["quantities"], record["certificate"], **sections)

    def record(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(Solution)}

    @property
    def has_best_play(self) -> bool:
        return True

    @property
    def numbers(self) -> dict[str, Any]:
        """Every quantity with its value, of whatever kind."""
        # A formula beside a rational only says how it arises.
        nulls = [name for name, value in self.quantities.items() if value is None]
        formulas = {name: Formula(self.formulas[name]) for name in nulls if name in self.formulas}
        return {**self.quantities, **self.approximations, **formulas, **_as_bounds(self.bounds), **self.words}

    def at(self, address: str) -> Any:
        """The quantity or table entry at an address such as `match_distribution.3`."""
        return resolve(self.numbers, address)[1]
