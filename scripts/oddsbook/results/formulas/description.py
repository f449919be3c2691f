"""The part of formula.json that people read. All its mathematics is text that SymPy reads."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from oddsbook.config.formula import Request
from oddsbook.exact.algebraic import Algebraic, ValueAt, rational_between
from oddsbook.exact.piecewise import Piecewise, Place, same_value
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.tidy import function_text, polynomial_text, radical_text
from oddsbook.results.formulas.proof import ProvedFormula
from oddsbook.results.formulas.record import Digits

DIGITS = 40
MOST_CHANGES = 20
_LONGEST_EXACT = 100
# Past this degree of a point, the polynomial of the value there is too long to be of use.
_MOST_DEGREE_FOR_A_VALUE = 12
_INTERVALS = {(True, True): "", (False, True): ".Lopen", (True, False): ".Ropen", (False, False): ".open"}


@dataclass
class _Writer:
    """Writes numbers, and keeps the digits and the polynomial of each under its text."""

    name: str
    spellings: dict[Digits, str]
    numbers: dict[str, dict[str, str | None]] = field(default_factory=dict)

    def _written(self, value: ValueAt, number: Algebraic | None) -> str:
        digits = value.decimal(DIGITS)
        # Rounded digits with no point would pass for a whole number.
        decimal = f"{digits:f}" if -7 < digits.adjusted() < DIGITS - 1 else f"{digits:e}"
        polynomial = polynomial_text(number.polynomial, self.name) if number else None
        exact = self.spellings.get(Digits(decimal, polynomial)) if value.rational is None else None
        exact = exact or (radical_text(number) if number else None)
        text = exact if exact and len(exact) <= _LONGEST_EXACT else decimal
        self.numbers[text] = {"decimal": decimal, "polynomial": polynomial}
        return text

    def point(self, point: Algebraic) -> str:
        return self._written(ValueAt.of(point), point)

    def value(self, value: ValueAt) -> str:
        is_small = value.point.polynomial.degree() <= _MOST_DEGREE_FOR_A_VALUE or value.rational is not None
        return self._written(value, value.algebraic() if is_small else None)

    def place(self, place: Place) -> str:
        if place.low == place.high:
            return self.point(place.low)
        kind = _INTERVALS[place.has_low, place.has_high]
        return f"Interval{kind}({self.point(place.low)}, {self.point(place.high)})"


def _extreme(curve: Piecewise, direction: int, write: _Writer) -> dict[str, Any]:
    extreme = curve.extreme(direction)
    first = extreme.places[0]
    at = first.low if first.has_low else Algebraic.of(rational_between(first.low, first.high))
    unbounded = "oo" if direction > 0 else "-oo"
    return {
        "at": write.point(at),
        "value": unbounded if extreme.value is None else write.value(extreme.value),
        "attained": extreme.is_attained,
        "places": list(map(write.place, extreme.places)),
    }


def _pieces(formula: ProvedFormula, write: _Writer) -> list[dict[str, Any]]:
    pieces = []
    before: dict[str, str] = {}
    ends = pairwise(formula.curve.values)
    for piece, (first, last), (at_low, at_high) in zip(
        formula.curve.pieces, formula.plays, ends, strict=True
    ):
        changes = [
            {"situation": situation, "before": before.get(situation), "after": move}
            for situation, move in first.items()
            if move != before.get(situation)
        ]
        # A new situation matters less than a change of mind that leads to it.
        changes.sort(key=lambda change: change["before"] is None)
        # A function is spelled in one way, even on both sides of a pole.
        twin = next(other for other in formula.curve.pieces if other.function == piece.function)
        inside = rational_between(twin.low, twin.high)
        pieces.append(
            {
                "from": write.point(piece.low),
                "to": write.point(piece.high),
                "expression": function_text(piece.function, write.name, inside),
                "holds_at_from": same_value(at_low, piece.limit(piece.low)),
                "holds_at_to": same_value(at_high, piece.limit(piece.high)),
                "changes": changes[:MOST_CHANGES],
                "change_count": len(changes),
            }
        )
        before = last
    return pieces


def _points(curve: Piecewise, write: _Writer) -> list[dict[str, Any]]:
    """The value at each end and breakpoint, and whether the pieces on both sides lead to it."""
    return [
        {
            "at": write.point(cut),
            "value": value and write.value(value),
            "continuous": all(
                same_value(value, piece.limit(cut)) for piece in curve.pieces[max(index - 1, 0) : index + 1]
            ),
        }
        for index, (cut, value) in enumerate(zip(curve.cuts, curve.values, strict=True))
    ]


def describe(
    formula: ProvedFormula, request: Request, numbers: dict[str, Digits] | None = None
) -> dict[str, Any]:
    """Irrational `numbers` keep their text, since another version of SymPy may spell radicals otherwise."""
    spellings = {digits: text for text, digits in (numbers or {}).items()}
    curve, write = formula.curve, _Writer(request.parameter, spellings)
    roots = [] if request.equals is None else curve.solutions(to_fmpq(request.equals))
    return request.record() | {
        "pieces": _pieces(formula, write),
        "points": _points(curve, write),
        "maximum": _extreme(curve, 1, write),
        "minimum": _extreme(curve, -1, write),
        "roots": list(map(write.place, roots)),
        "numbers": write.numbers,
    }
