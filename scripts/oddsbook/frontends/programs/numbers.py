"""Numbers as they were written: 0.45 is 9/20, and 1 / 3 a third."""

import math
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any

import numpy as np

from oddsbook.frontends.programs.run import RUN

_MOST_DIGITS, _MOST_DENOMINATOR = 10, 10_000
_NO_FRACTION = "If it stands for one, write it with `Fraction`. Measure an angle in turns or degrees"


@lru_cache(maxsize=4096)
def meant(number: float) -> Fraction | None:
    """For a float that was made outside the program's own functions: a short decimal or a simple fraction."""
    if not math.isfinite(number):
        return None
    if float(written := f"{number:.{_MOST_DIGITS}g}") == number:
        return Fraction(written)
    simple = Fraction(number).limit_denominator(_MOST_DENOMINATOR)
    return simple if abs(number) < 100 and abs(simple - number) <= 2 * math.ulp(number) else None


def as_meant(thing: Any) -> Any:
    """A library's float, such as a mean of 5.4, must equal the fraction that 5.4 is in the program."""
    if isinstance(thing, float):
        return meant(float(thing)) or thing
    if type(thing) is np.ndarray and thing.dtype == float:
        return np.frompyfunc(as_meant, 1, 1)(thing)
    return thing


def exact(number: Any) -> Any:
    """An int or a `Fraction`, or None for what is no number."""
    if type(number) is int or isinstance(number, Fraction):
        return number
    if isinstance(number, int | np.integer | np.bool_):
        return int(number)
    if isinstance(number, float | np.floating):
        if (fraction := meant(float(number))) is None:
            RUN.refuse(f"the float {number} is no fraction", _NO_FRACTION)
        return fraction
    return Fraction(number) if isinstance(number, Rational) else None


def divide(top: Any, bottom: Any) -> Any:
    if type(top) is int and type(bottom) is int and bottom:
        return Fraction(top, bottom)
    if isinstance(top, int | np.integer) and isinstance(bottom, int | np.integer) and bottom:
        return Fraction(int(top), int(bottom))
    return top / bottom


def power(base: Any, exponent: Any) -> Any:
    return (
        Fraction(base) ** exponent if type(base) is type(exponent) is int and exponent < 0 else base**exponent
    )


def as_float(number: Any = 0) -> Any:
    """`float(3) / 4` stays exact, and a uniform draw stays lazy."""
    if isinstance(number, int | np.integer):
        return Fraction(int(number))
    return number if isinstance(number, Fraction) or hasattr(type(number), "terms") else float(number)
