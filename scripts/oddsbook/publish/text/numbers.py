"""The one number formatter: a fraction, a decimal or "1 in N". It prints no digit that is not known."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from oddsbook.exact.decimals import (
    MOST_PROVED_DIGITS,
    estimated_decimal,
    kept_below_one,
    outward,
    proved_decimal,
    rounded,
)
from oddsbook.exact.rational import to_text
from oddsbook.exact.values import Bounds, Estimate, Number, central
from oddsbook.support.errors import OddsbookError

MOST_DIGITS_WHOLE = 50
MOST_DIGITS_INLINE = 12
_KEPT_AT_EACH_END = 12

Notation = Literal["markdown", "tex", "plain"]
_SIGNS: dict[Notation, dict[str, str]] = {
    "markdown": {
        "-": "−",
        ",": ",",
        "~": "\xa0≈\xa0",
        "...": "…",
        "%": "%",
        "1 in": "1\xa0in\xa0",
        "+-": "\xa0±\xa0",
        "to": " to ",
        "about": "about ",
    },
    "tex": {
        "-": "-",
        ",": "{,}",
        "~": r" \approx ",
        "...": r"\ldots ",
        "%": r"\%",
        "1 in": r"1\text{ in }",
        "+-": r" \pm ",
        "to": r"\text{ to }",
        "about": r"{\approx}\,",
    },
    "plain": {
        "-": "-",
        ",": ",",
        "~": " ~ ",
        "...": "...",
        "%": "%",
        "1 in": "1 in ",
        "+-": " +/- ",
        "to": " to ",
        "about": "about ",
    },
}


def digit_counts(value: Fraction) -> tuple[int, int]:
    top, _, bottom = to_text(abs(value)).partition("/")
    return len(top), len(bottom)


def is_short(value: object, most_digits: int = MOST_DIGITS_INLINE) -> bool:
    """Whether it is a rational that fits in a line of text."""
    if not isinstance(value, Fraction | int):
        return False
    bits = value.numerator.bit_length() + value.denominator.bit_length()
    return bits < 4 * most_digits + 4 and sum(digit_counts(Fraction(value))) <= most_digits


def _hundredfold(value: Number) -> Number:
    if isinstance(value, Bounds):
        return Bounds(100 * value.low, 100 * value.high)
    if isinstance(value, Estimate):
        return Estimate(100 * value.mean, 100 * value.standard_error, value.trials)
    return 100 * value


def _reciprocal(value: Number) -> Number | None:
    """None unless the number is known to be above 0."""
    if isinstance(value, Bounds):
        return Bounds(1 / value.high, 1 / value.low) if value.low > 0 else None
    if isinstance(value, Estimate):
        if value.mean <= 2 * value.standard_error:
            return None
        # An error downwards moves the reciprocal further than one upwards.
        error = value.standard_error / value.mean / (value.mean - value.standard_error)
        return Estimate(1 / value.mean, error, value.trials)
    return 1 / value if value > 0 else None


@dataclass(frozen=True)
class Formatter:
    digits: int
    notation: Notation = "markdown"
    may_shorten: bool = True

    def _sign(self, name: str) -> str:
        return _SIGNS[self.notation][name]

    def _positional(self, number: Decimal) -> str:
        text = f"{number:,f}" if number.adjusted() >= 5 else f"{number:f}"
        return text.replace("-", self._sign("-")).replace(",", self._sign(","))

    def _written(self, number: Decimal, digits: int = 0, may_pad: bool = True) -> str:
        """Without `may_pad`, no zero stands in the place of a whole digit that is not known."""
        fits = -6 < number.adjusted() < max(digits, 15)
        if fits and (may_pad or int(number.as_tuple().exponent) <= 0):
            return self._positional(number)
        mantissa, _, power = f"{number:e}".replace("+", "").partition("e")
        text = {
            "markdown": f"{mantissa}\xa0×\xa010^{power}^",
            "tex": rf"{mantissa} \times 10^{{{power}}}",
            "plain": f"{mantissa}e{power}",
        }[self.notation]
        return text.replace("-", self._sign("-"))

    def _proved(self, bounds: Bounds, digits: int) -> str:
        """The digits that the bounds settle or, if there are none, the bounds."""
        number = proved_decimal(bounds, digits)
        if number is None:
            return self._sign("to").join(self._written(end) for end in outward(bounds))
        if digits <= number.adjusted() < 15:
            number = proved_decimal(bounds, number.adjusted() + 1) or number
        return self._written(number, may_pad=bounds.low == bounds.high)

    def _rounded(self, value: Number, digits: int | None) -> tuple[str, bool]:
        """The decimal, and whether it is the whole number."""
        digits = digits or self.digits
        if isinstance(value, Bounds):
            return self._proved(value, digits), False
        if isinstance(value, Estimate):
            number = estimated_decimal(value)[0]
            if len(number.as_tuple().digits) > max(digits, number.adjusted() + 1):
                number = kept_below_one(Fraction(value.mean), max(digits, number.adjusted() + 1))[0]
            return self._written(number, may_pad=not value.standard_error), False
        number, exact = kept_below_one(value, digits)
        if digits <= number.adjusted() < 15:
            number, exact = rounded(value, len(str(int(abs(value)))))
        return self._written(number, digits), exact

    def decimal(self, value: Number, digits: int | None = None) -> str:
        return self._rounded(value, digits)[0]

    def fixed(self, value: Number, places: int, style: str = "decimal") -> str:
        """With so many places, rounded half away from 0. Raises OddsbookError if they are not known."""
        if style == "odds" and (games := _reciprocal(value)):
            return self._sign("1 in") + self.fixed(games, places)
        as_percent = style == "percent"
        value, unit = _hundredfold(value) if as_percent else value, Fraction(1, 10**places)
        ends = (value.low, value.high) if isinstance(value, Bounds) else (central(value),)
        units, *others = {(1 if end > 0 else -1) * int(abs(end) / unit + Fraction(1, 2)) for end in ends}
        if others or (isinstance(value, Estimate) and value.standard_error >= 10 * unit):
            known = Formatter(self.digits, "plain").fraction(value) + "%" * as_percent
            raise OddsbookError(f"so many places are not known: it is {known}. Ask for fewer")
        return self._positional(Decimal(f"{to_text(units)}e-{places}")) + self._sign("%") * as_percent

    def about(self, value: Number, digits: int | None = None) -> str:
        """A decimal for prose, which admits to being rounded."""
        text, exact = self._rounded(value, digits)
        return text if exact else self._sign("about") + text

    def relation(self, value: Number) -> str:
        """ "= 0.5" or "≈ 0.333333", to follow an exact form."""
        text, exact = self._rounded(value, None)
        return f" = {text}" if exact else self._sign("~") + text

    def percent(self, value: Number, digits: int | None = None) -> str:
        digits = digits or self.digits
        if isinstance(value, Fraction) and rounded(value, digits)[0] == 1 and value < 1:
            chance = kept_below_one(value, digits)[0]
            value, digits = Fraction(chance), len(chance.as_tuple().digits)
        elif isinstance(value, Bounds) and value.high <= 1 and rounded(value.low, digits)[0] == 1:
            digits = MOST_PROVED_DIGITS
        return self.decimal(_hundredfold(value), digits) + self._sign("%")

    def odds(self, value: Number, digits: int | None = None) -> str:
        games = _reciprocal(value)
        return self.decimal(value) if games is None else self._sign("1 in") + self.decimal(games, digits)

    def fraction(self, value: Number) -> str:
        """Lowest terms. Past `MOST_DIGITS_WHOLE`, only the ends of each part.

        Bounds and estimates have no fraction, and give all that is known of them.
        """
        if isinstance(value, Bounds):
            return self.about(value, MOST_PROVED_DIGITS)
        if isinstance(value, Estimate):
            return self._sign("+-").join(self._written(part) for part in estimated_decimal(value))
        parts = to_text(abs(value)).split("/")
        if self.may_shorten and max(map(len, parts)) > MOST_DIGITS_WHOLE:
            parts = [self._shortened(part) for part in parts]
        elif len(parts) == 1 and is_short(value):
            return self.decimal(value, MOST_DIGITS_INLINE)
        sign = self._sign("-") if value < 0 else ""
        if self.notation == "tex" and len(parts) == 2:
            return rf"{sign}\frac{{{parts[0]}}}{{{parts[1]}}}"
        return sign + "/".join(parts)

    def _shortened(self, digits: str) -> str:
        if len(digits) <= 2 * _KEPT_AT_EACH_END + 2:
            return digits
        return digits[:_KEPT_AT_EACH_END] + self._sign("...") + digits[-_KEPT_AT_EACH_END:]

    def short(self, value: Number) -> str:
        """The fraction if it fits in a line of text, and else the decimal."""
        return self.fraction(value) if is_short(value) else self.decimal(value)

    def given(self, value: Number) -> str:
        """A number of the rules, which must not be rounded if it can be helped."""
        return self.fraction(value) if is_short(value, 30) else self.about(value)

    def auto(self, value: Number) -> str:
        """As `short`, with the decimal after a fraction and the standard error after an estimate."""
        if not isinstance(value, Fraction):
            return self.fraction(value)
        if is_short(value) and value.denominator > 1:
            return self.fraction(value) + self.relation(value)
        return self.short(value)
