"""How well an answer is known: exact, proved to so many digits, or estimated."""

from fractions import Fraction
from typing import Any, Literal

from oddsbook.exact.addresses import entries_of
from oddsbook.exact.decimals import (
    MOST_PROVED_DIGITS,
    estimated_decimal,
    plain_decimal,
    plain_text,
    proved_decimal,
    proved_digits,
)
from oddsbook.exact.rational import to_text
from oddsbook.exact.values import Bounds, Estimate, Formula, Value

Strength = Literal["exact", "proved", "estimated"]


def strength(value: Any) -> Strength:
    """Of one value, or of the weakest entry of a table."""
    kinds = {type(leaf) for _, leaf in entries_of(value)}
    if Estimate in kinds:
        return "estimated"
    return "proved" if Bounds in kinds else "exact"


def strength_label(value: Any) -> str:
    """ "exact", "proved to 12 digits" or "estimated"."""
    if (word := strength(value)) != "proved":
        return word
    digits = min(proved_digits(leaf) for _, leaf in entries_of(value) if isinstance(leaf, Bounds))
    if digits in (0, MOST_PROVED_DIGITS):
        return word
    return "proved to 1 digit" if digits == 1 else f"proved to {digits} digits"


def caveat(value: Value, assumption: str) -> str | None:
    """What the label leaves unsaid. `assumption` is that of the value's game."""
    if isinstance(value, Estimate) and not value.is_reliable:
        return "the standard error cannot be trusted"
    return f"only {assumption}" if assumption and isinstance(value, Bounds) else None


def plain_forms(value: Value) -> tuple[str | None, str | None]:
    """The exact form and the decimal, as a program reads them. None for one that is not known."""
    if isinstance(value, Fraction):
        return to_text(value), plain_decimal(value)
    if isinstance(value, Bounds):
        number = proved_decimal(value)
        return None, None if number is None else plain_text(number)
    if isinstance(value, Estimate):
        return None, plain_text(estimated_decimal(value)[0])
    if isinstance(value, Formula):
        return value.text, None
    return None if value is None else str(value), None
