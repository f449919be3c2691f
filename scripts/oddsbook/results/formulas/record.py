"""The layout of formula.json, without its certificate."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field

from oddsbook.config.formula import Request
from oddsbook.exact.expressions import evaluate, parse
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.rational_function import VARIABLE, RationalFunction
from oddsbook.model.certificates import Rational, Whole, read_certificate


@dataclass(frozen=True)
class Change:
    situation: str
    before: str | None
    after: str


@dataclass(frozen=True)
class StoredPiece:
    """`changes` lists the first few ways in which play differs from that just before the piece."""

    low: Annotated[str, Field(alias="from")]
    high: Annotated[str, Field(alias="to")]
    expression: str
    holds_at_from: bool
    holds_at_to: bool
    changes: list[Change]
    change_count: Whole


@dataclass(frozen=True)
class StoredPoint:
    at: str
    value: str | None
    continuous: bool


@dataclass(frozen=True)
class StoredExtreme:
    at: str
    value: str
    attained: bool
    places: list[str]


@dataclass(frozen=True)
class Digits:
    decimal: str
    polynomial: str | None


@dataclass(frozen=True)
class SimulatedPoint:
    """`variance`, `reach` and `is_event` are the spread of one game's result there."""

    at: Rational
    trials: Whole
    estimate: float
    standard_error: float
    total: Rational
    squares: Rational
    variance: Rational
    reach: Rational
    is_event: bool


@dataclass(frozen=True)
class FormulaRecord:
    parameter: str
    between: tuple[Rational, Rational]
    of: str
    equals: Rational | None
    pieces: list[StoredPiece]
    points: list[StoredPoint]
    maximum: StoredExtreme
    minimum: StoredExtreme
    roots: list[str]
    numbers: dict[str, Digits]
    simulated: list[SimulatedPoint]

    @property
    def request(self) -> Request:
        low, high = map(to_fraction, self.between)
        return Request(
            self.parameter, low, high, self.of, None if self.equals is None else to_fraction(self.equals)
        )

    def function(self, piece: StoredPiece) -> RationalFunction:
        return evaluate(parse(piece.expression), {self.parameter: VARIABLE})

    def near(self, number: str) -> Fraction:
        """A stored number if it is written as a fraction, and else its 40 digits."""
        return to_fraction(number) if is_fraction(number) else Fraction(Decimal(self.numbers[number].decimal))


def is_fraction(number: str) -> bool:
    return bool(re.fullmatch("-?[0-9]+(/[0-9]+)?", number))


def ends_of(place: str) -> list[str]:
    """Both ends of a stretch such as `Interval(0, 1/2)`, or the one number of any other place."""
    stretch = re.fullmatch(r"Interval[.\w]*\((.*), (.*)\)", place)
    return list(stretch.groups()) if stretch else [place]


def included_ends(place: str) -> tuple[bool, bool]:
    """Whether a place holds its lower end, and its upper end."""
    return not re.match(r"Interval\.L?open", place), not re.match(r"Interval\.R?open", place)


def read_record(record: Mapping[str, Any]) -> FormulaRecord:
    return read_certificate(FormulaRecord, record)
