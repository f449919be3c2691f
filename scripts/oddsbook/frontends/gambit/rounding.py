"""Reads chances such as 0.3333333333333333 as the simple fractions that they stand for."""

from flint import fmpq

from oddsbook.frontends.gambit.tokens import Number

# Three chances of 0.3 are more likely a slip than a rounding.
FEWEST_PLACES = 3
_FLOAT_ERROR = fmpq(1, 2**52)


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the least denominator from `low`, above 0, to `high`, by continued fractions."""
    wholes = []
    while low.ceil() > high:
        wholes.append(whole := low.floor())
        low, high = 1 / (high - whole), 1 / (low - whole)
    simplest = fmpq(low.ceil())
    for whole in reversed(wholes):
        simplest = whole + 1 / simplest
    return simplest


def _unrounded(chance: Number) -> fmpq:
    error = max(fmpq(1, 10**chance.places), chance.value * _FLOAT_ERROR)
    if chance.value <= error:
        return chance.value
    return simplest_between(chance.value - error, chance.value + error)


def meant_chances(written: list[Number]) -> list[fmpq] | None:
    """Simple fractions that sum to 1, each within a unit of its decimal's last place, or None.

    Shorter decimals are kept as they stand if they can be, as in 0.125, 0.2916666667, 0.5833333334.
    """
    lengths = sorted({chance.places for chance in written if chance.places >= FEWEST_PLACES}, reverse=True)
    unrounded = [_unrounded(chance) if chance.places >= FEWEST_PLACES else chance.value for chance in written]
    for places in lengths:
        meant = [
            simple if chance.places >= places else chance.value
            for chance, simple in zip(written, unrounded, strict=True)
        ]
        if sum(meant, fmpq(0)) == 1:
            return meant
    return None
