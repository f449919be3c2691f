"""A short rule, which picks a move from the features of a state."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal, TypeAlias

from oddsbook.exact.rational import to_fraction, to_text
from oddsbook.model.model import Feature

Features: TypeAlias = Mapping[str, Feature]
Relation: TypeAlias = Literal[">=", "<=", ">", "<", "==", "!="]

_ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_NUMBERED = re.compile(r"(\D*?)([-−]?[0-9]{1,18}(?:/[1-9][0-9]{0,17})?)(\D*)")


def is_number(feature: object) -> bool:
    return type(feature) is int or type(feature) is Fraction


@dataclass(frozen=True)
class Condition:
    """One test: of `feature` against `word`, or else against `number` plus the feature `other`, if any.

    It is false of a state that lacks a feature, or has a word where it needs a number.
    """

    feature: str
    relation: Relation
    number: str = "0"
    other: str | None = None
    word: str | bool | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", self.number):
            raise ValueError("expected a rational as the number of a condition")
        if self.word is not None and (self.number, self.other) != ("0", None):
            raise ValueError("expected a word or a number in a condition, but not both")

    @classmethod
    def against(cls, feature: str, relation: Relation, value: Feature) -> "Condition":
        if isinstance(value, str | bool):
            return cls(feature, relation, word=value)
        return cls(feature, relation, to_text(value))

    def holds(self, features: Features) -> bool:
        left, right = features.get(self.feature), self._right_side(features)
        if left is None or right is None:
            return False
        if self.relation in _ORDERS:
            return is_number(left) and is_number(right) and bool(_ORDERS[self.relation](left, right))
        return (left == right) == (self.relation == "==")

    def _right_side(self, features: Features) -> Feature | None:
        if self.word is not None:
            return self.word
        number = _number(self.number)
        if self.other is None:
            return number
        other = features.get(self.other)
        if not number:
            return other
        return other + number if isinstance(other, int | Fraction) and is_number(other) else None


@lru_cache(maxsize=256)
def _number(text: str) -> int | Fraction:
    number = to_fraction(text)
    return number.numerator if number.denominator == 1 else number


def numbered(move: str) -> tuple[str, Fraction] | None:
    """ "bet 3" as "bet #" and 3. None for a name that does not hold one number."""
    if match := _NUMBERED.fullmatch(move):
        return f"{match[1]}#{match[3]}", Fraction(match[2].replace("−", "-"))
    return None


@dataclass(frozen=True)
class Action:
    """The move of this name, or the lowest or highest on offer of the moves such as "bet #"."""

    name: str
    pick: Literal["named", "lowest", "highest"] = "named"

    def among(self, moves: Sequence[str]) -> int | None:
        """None if it is not on offer."""
        if self.pick == "named":
            return moves.index(self.name) if self.name in moves else None
        alike = {
            index: split[1]
            for index, move in enumerate(moves)
            if (split := numbered(move)) and split[0] == self.name
        }
        return (min if self.pick == "lowest" else max)(alike, key=alike.__getitem__, default=None)


@dataclass(frozen=True)
class Line:
    conditions: tuple[Condition, ...]
    action: Action


@dataclass(frozen=True)
class ShortRule:
    """A decision list: play by the first line whose conditions all hold and whose move is on offer.

    Where no line applies, play the first move.
    """

    lines: tuple[Line, ...]

    @property
    def tests(self) -> int:
        return sum(len(line.conditions) for line in self.lines)

    def decide(self, features: Features, moves: Sequence[str]) -> tuple[int, int]:
        """The index of the move, and that of the line which gives it, or -1."""
        for number, line in enumerate(self.lines):
            if all(condition.holds(features) for condition in line.conditions):
                move = line.action.among(moves)
                if move is not None:
                    return move, number
        return 0, -1
