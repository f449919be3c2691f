"""Correct rounding of a rational of any size, and the digits that bounds or an estimate warrant."""

from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal, Inexact
from fractions import Fraction

from oddsbook.exact.values import Bounds, Estimate

MOST_PROVED_DIGITS = 100
# A chance that is short of 1 by less than 10 to this power is rounded down.
_LEAST_SHORTFALL = -40


def _context(digits: int, rounding: str = ROUND_HALF_UP) -> Context:
    return Context(prec=digits, rounding=rounding, Emin=MIN_EMIN, Emax=MAX_EMAX)


def rounded(value: Fraction, digits: int, rounding: str = ROUND_HALF_UP) -> tuple[Decimal, bool]:
    """The value to so many significant digits, and whether that is all of it."""
    context = _context(digits, rounding)
    top, bottom = abs(value.numerator), value.denominator
    # Decimal is slow on long integers. A few spare digits and a mark for any rest round the same way.
    # A bit is worth 0.30103 digits.
    shift = digits + 3 - (top.bit_length() - bottom.bit_length()) * 30103 // 100000
    head, rest = divmod(top * 10 ** max(shift, 0), bottom * 10 ** max(-shift, 0))
    sign = "-" if value < 0 else ""
    number = context.create_decimal(f"{sign}{head}{int(rest > 0)}e{-shift - 1}")
    exact = not context.flags[Inexact]
    return (number.normalize(context) if exact else number), exact


def kept_below_one(value: Fraction, digits: int) -> tuple[Decimal, bool]:
    """As `rounded`, but a chance just short of 1 never passes for a certainty.

    It gets the digits that show its shortfall or, if those are too many, is rounded down.
    """
    number, exact = rounded(value, digits)
    if number != 1 or value >= 1:
        return number, exact
    power = rounded(1 - value, 2)[0].adjusted()
    return rounded(value, 1 - power) if power > _LEAST_SHORTFALL else rounded(value, digits, ROUND_FLOOR)


def _at_place(number: Decimal, power: int) -> Decimal:
    """Rounded or padded, so that its last digit is worth 10^power."""
    context = _context(max(1, number.adjusted() - power + 2))
    placed = number.quantize(Decimal((0, (1,), power)), context=context)
    return placed if placed else placed.copy_abs()


def _common_rounding(bounds: Bounds, digits: int) -> Decimal | None:
    """What every number within the bounds rounds to, if they all agree."""
    low, high = rounded(bounds.low, digits)[0], rounded(bounds.high, digits)[0]
    if low != high or (low == 1 and bounds.low < 1 and bounds.high <= 1):
        return None
    return _at_place(low, low.adjusted() + 1 - digits) if low else Decimal(0)


def proved_digits(bounds: Bounds) -> int:
    """The most significant digits to which the number is known. It is 0 if the bounds hold 0 and more."""
    if bounds.low == bounds.high:
        return MOST_PROVED_DIGITS
    size = max(abs(bounds.low), abs(bounds.high))
    most = min(MOST_PROVED_DIGITS, rounded(size / (bounds.high - bounds.low), 1)[0].adjusted() + 2)
    return next((digits for digits in range(most, 0, -1) if _common_rounding(bounds, digits) is not None), 0)


def proved_decimal(bounds: Bounds, digits: int = MOST_PROVED_DIGITS) -> Decimal | None:
    """The correct rounding to `digits`, or to as many as are proved. None if no digit is.

    Bounds around 0.125 settle three digits but not two, so they get three where two are asked.
    """
    if bounds.low == bounds.high:
        return kept_below_one(bounds.low, digits)[0]
    most = proved_digits(bounds)
    roundings = (_common_rounding(bounds, count) for count in range(max(1, min(digits, most)), most + 1))
    return next((number for number in roundings if number is not None), None)


def outward(bounds: Bounds) -> tuple[Decimal, Decimal]:
    """Short decimals that enclose the bounds, with the digits that tell them apart."""
    size, width = max(abs(bounds.low), abs(bounds.high)), bounds.high - bounds.low
    digits = min(MOST_PROVED_DIGITS, 2 + max(0, rounded(size / width, 1)[0].adjusted())) if width else 2
    return rounded(bounds.low, digits, ROUND_FLOOR)[0], rounded(bounds.high, digits, ROUND_CEILING)[0]


def estimated_decimal(estimate: Estimate) -> tuple[Decimal, Decimal]:
    """The mean and its standard error, both cut at the error's first digit, or its second after a 1 or 2."""
    if not estimate.standard_error:
        return rounded(Fraction(estimate.mean), 12)[0].normalize(), Decimal(0)
    error = rounded(Fraction(estimate.standard_error), 2)[0]
    power = error.adjusted() - 1 if error.as_tuple().digits[0] <= 2 else error.adjusted()
    return _at_place(Decimal(estimate.mean), power), _at_place(error, power)


def plain_decimal(value: Fraction, digits: int = 15) -> str:
    """As a program reads it: 0.0925926 or 1.2e-400."""
    return plain_text(kept_below_one(value, digits)[0], digits)


def plain_text(number: Decimal, digits: int = 15) -> str:
    return f"{number:f}" if -7 < number.adjusted() < max(digits, 15) else f"{number:e}"
