"""What a template or a post sees of a formula in a whole number."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oddsbook.config.formula import letter_of
from oddsbook.exact.addresses import resolve, steps
from oddsbook.exact.closed_forms import near, value_at
from oddsbook.exact.expressions import parse
from oddsbook.exact.values import Formula
from oddsbook.publish.text.formula_tex import lettered, printed_width
from oddsbook.publish.text.formula_view import EXACT_STYLES, bounds_around
from oddsbook.results.formulas.sequence import SequenceRecord, is_in_keeping
from oddsbook.support.errors import OddsbookError

_WIDEST_LINE = 75
_PARTS = {"limit": "its limit", "growth": "its leading term", "recurrence": "its recurrence"}


@dataclass(frozen=True)
class SequenceView:
    stored: SequenceRecord
    template = "sequence.md.j2"

    @property
    def letter(self) -> Formula:
        return Formula(letter_of(self.stored.parameter))

    @property
    def strength(self) -> str:
        return self.stored.label or "exact"

    @property
    def checks(self) -> list[str]:
        stored = self.stored
        solved = f"Each of its {len(stored.values)} values, solved and checked on its own"
        if stored.made_up_to is None:
            return [solved]
        unseen = sum(n > stored.made_up_to for n in stored.values)
        return [solved, f"The formula gives the last {unseen} of them, from which it was not made"]

    def written(self, text: str) -> Formula:
        return Formula(lettered(text, self.stored.parameter))

    def published(self, text: str) -> Formula | None:
        """None if it is too long for a line."""
        written = self.written(text)
        return written if printed_width(written.text) <= _WIDEST_LINE else None

    def _limit(self, text: str, style: str) -> Any:
        value = value_at(parse(text), {})
        if isinstance(value, Fraction):
            return value
        if value is None or style in EXACT_STYLES:
            return Formula(text)
        return bounds_around(near(value))

    def parts(self, style: str = "auto") -> dict[str, Any]:
        """Those that were found."""
        stored = self.stored
        texts = {key: getattr(stored, key) for key in ("expression", "recurrence", "growth")}
        parts: dict[str, Any] = {key: self.written(text) for key, text in texts.items() if text}
        if stored.limit:
            parts["limit"] = self._limit(stored.limit, style)
        if stored.holds_from is not None:
            parts |= {"holds_from": Fraction(stored.holds_from), "label": stored.label}
        return parts | {"values": {str(n): value for n, value in stored.terms.items()}}

    def at(self, address: str, style: str = "auto") -> Any:
        if steps(address) == ["formula"]:
            if not self.stored.label:
                raise OddsbookError("no formula was found. Cite its values, as in formula.values.3")
            address = "formula.expression" if self.stored.expression else "formula.recurrence"
        return resolve({"formula": self.parts(style)}, address)[1]

    def value_at(self, point: Fraction) -> Fraction:
        """A solved value, or past those the formula's."""
        stored, first = self.stored, min(self.stored.values)
        if point in stored.values:
            return stored.terms[int(point)]
        is_in_step = (point - first) % (list(stored.values)[1] - first) == 0
        value = stored.value_at(int(point)) if stored.expression and point > first and is_in_step else None
        if value is not None and is_in_keeping(value, stored.terms):
            return near(value)
        raise OddsbookError(f"the formula says nothing of {stored.parameter} = {point}")

    def meaning(self, address: str, of: str) -> str:
        (_, *parts), name = steps(address), self.stored.parameter
        if parts[1:]:
            return f"{of}, with {name} = {parts[1]}"
        if self.letter.text != name and parts != ["limit"]:
            name = f"{self.letter.text} = {name}"
        return f"{of}, against {name}" + "".join(f": {_PARTS[part]}" for part in parts if part in _PARTS)
