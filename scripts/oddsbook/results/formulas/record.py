"""The layout of formula.json, without its certificate, and the verdict on a published formula."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import count
from typing import Annotated, Any

from flint import fmpq
from pydantic import Field

from oddsbook.config.formula import Request, published_function
from oddsbook.exact.algebraic import Algebraic, rational_between
from oddsbook.exact.expressions import evaluate, parse
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.rational_function import VARIABLE, RationalFunction
from oddsbook.model.certificates import Rational, Whole, read_certificate
from oddsbook.results.verdicts import Verdict
from oddsbook.support.errors import OddsbookError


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
        equals = None if self.equals is None else to_fraction(self.equals)
        return Request(self.parameter, low, high, self.of, equals)

    def function(self, piece: StoredPiece) -> RationalFunction:
        return evaluate(parse(piece.expression, self.parameter), {self.parameter: VARIABLE})

    def near(self, number: str) -> Fraction:
        """A stored number if it is written as a fraction, and else its 40 digits."""
        return to_fraction(number) if is_fraction(number) else Fraction(Decimal(self.numbers[number].decimal))


def is_fraction(number: str) -> bool:
    return bool(re.fullmatch("-?[0-9]+(/[0-9]+)?", number))


def ends_of(place: str) -> list[str]:
    """Both ends of an interval such as `Interval(0, 1/2)`, or the one number of any other place."""
    interval = re.fullmatch(r"Interval[.\w]*\((.*), (.*)\)", place)
    return list(interval.groups()) if interval else [place]


def included_ends(place: str) -> tuple[bool, bool]:
    """Whether a place holds its lower end, and its upper end."""
    return not re.match(r"Interval\.L?open", place), not re.match(r"Interval\.R?open", place)


def read_record(record: Mapping[str, Any]) -> FormulaRecord:
    return read_certificate(FormulaRecord, record)


def _points_in(stored: FormulaRecord, piece: StoredPiece) -> Iterator[fmpq]:
    """Ever more of them, the simplest first."""
    low, high = (Algebraic.of(to_fmpq(stored.near(end))) for end in (piece.low, piece.high))
    return (rational_between(low, high, fmpq(1, parts)) for parts in count(2))


def _counter_example(stored: FormulaRecord, piece: StoredPiece, claimed: RationalFunction) -> dict[str, Any]:
    """Two different rational functions agree at only a few points."""
    exact = stored.function(piece)
    at = next(x for x in _points_in(stored, piece) if claimed.bottom(x) and claimed(x) != exact(x))
    return {"at": to_fraction(at), "claimed": to_fraction(claimed(at)), "exact": to_fraction(exact(at))}


def judge_formula(claim: Mapping[str, Any], record: Mapping[str, Any] | None) -> Verdict:
    """`record` is the game's formula.json. `right_pieces` counts from 0."""
    if record is None:
        raise OddsbookError("a claimed formula needs the game's formula.json.")
    stored = read_record(record)
    try:
        claimed = published_function(str(claim["formula"]), stored.request)
    except ValueError as error:
        raise OddsbookError(f"a claimed formula cannot be read: {error}") from None
    is_right = [stored.function(piece) == claimed for piece in stored.pieces]
    if all(is_right):
        return Verdict("exact")
    right = [number for number, holds in enumerate(is_right) if holds]
    example = _counter_example(stored, stored.pieces[is_right.index(False)], claimed)
    return Verdict("wrong", example | {"right_pieces": right})
