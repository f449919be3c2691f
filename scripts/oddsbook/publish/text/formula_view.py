"""What a template or a note sees of a game's formula."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from oddsbook.config.formula import parameter_of
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import resolve, steps
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.values import Bounds, Formula
from oddsbook.publish.text.formula_tex import lettered, printed_width
from oddsbook.results.claims import APPROXIMATION_ERROR
from oddsbook.results.formulas.record import (
    Change,
    FormulaRecord,
    StoredExtreme,
    StoredPoint,
    ends_of,
    included_ends,
    is_fraction,
)
from oddsbook.support.errors import OddsbookError

MOST_BOXED_PIECES = 8
MOST_CHANGE_ROWS = 14
_WIDEST_LINE = 62
_WIDEST_CASE = 40
_WIDEST_NUMBER = 24
_CHANGES_AT_A_BREAKPOINT = 4

_CHECKS = [
    "Each equation, as an identity in the parameter",
    "Each inequality over each whole piece, by root isolation",
    "The highest and lowest points and the solutions, from where it rises and falls",
]
_PARTS = {"at": "where it is {}", "value": "its {} value"}
# The styles of citation that keep an irrational number as a formula.
EXACT_STYLES = ("auto", "fraction", "box")


def bounds_around(near: Fraction) -> Bounds:
    """What an approximation tells of an irrational number."""
    return Bounds(*sorted(near * (1 + way * APPROXIMATION_ERROR) for way in (-1, 1)))


class Number(NamedTuple):
    """`exact` and `polynomial` are None unless they are short. A radical needs no polynomial."""

    exact: Formula | None
    near: Fraction
    is_fraction: bool
    polynomial: Formula | None


class Case(NamedTuple):
    expression: Formula
    low: Number
    high: Number
    has_low: bool
    has_high: bool


class Place(NamedTuple):
    """`high` is None for a single point."""

    low: Number
    high: Number | None
    has_low: bool
    has_high: bool


class ChangeRow(NamedTuple):
    at: Number
    changes: list[Change]
    others: int


@dataclass(frozen=True)
class FormulaView:
    stored: FormulaRecord
    strength = "exact"
    template = "formula.md.j2"

    @property
    def letter(self) -> Formula:
        return Formula(self.stored.request.letter)

    def words(self, spec: Spec) -> str | None:
        return parameter_of(spec, self.stored.request).words

    def written(self, text: str) -> Formula:
        return Formula(lettered(text, self.stored.parameter))

    def published(self, text: str) -> Formula | None:
        """A claimed formula, unless it is too long for a line of text."""
        written = self.written(text)
        return written if printed_width(written.text) <= _WIDEST_CASE else None

    def number(self, text: str) -> Number:
        digits = self.stored.numbers.get(text)
        is_exact = is_fraction(text) or (digits is not None and text != digits.decimal)
        exact = Formula(text) if is_exact and printed_width(text) <= _WIDEST_NUMBER else None
        polynomial = (
            self.written(digits.polynomial) if digits and digits.polynomial and not is_exact else None
        )
        if polynomial and printed_width(polynomial.text) > _WIDEST_CASE:
            polynomial = None
        return Number(exact, self.stored.near(text), is_fraction(text), polynomial)

    def places(self, texts: list[str]) -> list[Place]:
        places = []
        for text in texts:
            low, *high = map(self.number, ends_of(text))
            places.append(Place(low, high[0] if high else None, *included_ends(text)))
        return places

    @property
    def cases(self) -> list[Case]:
        """Empty if the formula is too long to read."""
        pieces = self.stored.pieces
        widest = _WIDEST_LINE if len(pieces) == 1 else _WIDEST_CASE
        written = [self.written(piece.expression) for piece in pieces]
        if len(pieces) > MOST_BOXED_PIECES or any(printed_width(each.text) > widest for each in written):
            return []
        return [
            Case(
                expression,
                self.number(piece.low),
                self.number(piece.high),
                piece.holds_at_from,
                piece.holds_at_to,
            )
            for expression, piece in zip(written, pieces, strict=True)
        ]

    @property
    def lone_points(self) -> list[StoredPoint]:
        """The ends and breakpoints at which no piece holds."""
        pieces = self.stored.pieces
        held = {piece.low for piece in pieces if piece.holds_at_from}
        held |= {piece.high for piece in pieces if piece.holds_at_to}
        return [point for point in self.stored.points if point.at not in held]

    @property
    def jumps(self) -> list[str]:
        """The breakpoints at which one piece holds, and the other does not."""
        lone = self.lone_points
        return [point.at for point in self.stored.points if not point.continuous and point not in lone]

    @property
    def degree(self) -> int:
        return max(self.stored.function(piece).degree for piece in self.stored.pieces)

    @property
    def is_constant(self) -> bool:
        return self.stored.maximum.value == self.stored.minimum.value

    @property
    def change_rows(self) -> list[ChangeRow]:
        """How play changes at the first few breakpoints."""
        rows: list[ChangeRow] = []
        for piece in self.stored.pieces[1:]:
            changes = piece.changes[:_CHANGES_AT_A_BREAKPOINT]
            if changes and sum(len(row.changes) for row in rows) < MOST_CHANGE_ROWS:
                rows.append(ChangeRow(self.number(piece.low), changes, piece.change_count - len(changes)))
        return rows

    def _end(self, text: str, style: str) -> Any:
        number = self.number(text)
        if number.is_fraction:
            return number.near
        return number.exact if number.exact and style in EXACT_STYLES else bounds_around(number.near)

    def _value(self, text: str, style: str) -> Any:
        """A number, or the two ends of an interval."""
        if text.endswith("oo"):
            return Formula(text)
        ends = [self._end(end, style) for end in ends_of(text)]
        return ends if len(ends) > 1 else ends[0]

    def _extreme(self, extreme: StoredExtreme, style: str) -> dict[str, Any]:
        return {"at": self._value(extreme.at, style), "value": self._value(extreme.value, style)}

    def parts(self, style: str = "auto") -> dict[str, Any]:
        """A decimal style gives a radical's digits."""
        pieces = [
            {"from": self._value(piece.low, style), "to": self._value(piece.high, style)}
            | {"expression": self.written(piece.expression)}
            for piece in self.stored.pieces
        ]
        return {
            "pieces": pieces,
            "maximum": self._extreme(self.stored.maximum, style),
            "minimum": self._extreme(self.stored.minimum, style),
            "roots": [self._value(root, style) for root in self.stored.roots],
        }

    def at(self, address: str, style: str = "auto") -> Any:
        """What is cited, such as `formula.maximum.at`."""
        if steps(address) != ["formula"]:
            return resolve({"formula": self.parts(style)}, address)[1]
        if (count := len(self.stored.pieces)) > 1:
            raise OddsbookError(f"it has {count} pieces. Cite one, as formula.pieces.0.expression")
        return self.written(self.stored.pieces[0].expression)

    def value_at(self, point: Fraction) -> Fraction:
        stored = self.stored
        for piece in stored.pieces:
            low, high = stored.near(piece.low), stored.near(piece.high)
            if low < point < high or (point, True) in ((low, piece.holds_at_from), (high, piece.holds_at_to)):
                return to_fraction(stored.function(piece)(to_fmpq(point)))
        raise OddsbookError(f"the formula does not hold at {stored.parameter} = {point}")

    def meaning(self, address: str, of: str) -> str:
        """`of` is the meaning of the quantity that the formula is of."""
        whole, (_, *parts) = f"{of}, against {self.stored.parameter}", steps(address)
        match parts:
            case ["roots", *_]:
                return f"{whole}: where it is {self.stored.equals}"
            case ["pieces", number, part, *_]:
                return f"{whole}: piece {int(number) + 1}, {part}"
            case ["maximum" | "minimum" as extreme, part, *_]:
                return f"{whole}: " + _PARTS[part].format("highest" if extreme == "maximum" else "lowest")
        return whole

    @property
    def checks(self) -> list[str]:
        played = len(self.stored.simulated)
        return [*_CHECKS, f"Simulation at {played} values"] if played else _CHECKS
