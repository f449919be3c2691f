"""The formulas that the report prints, as text that SymPy reads."""

import math
from collections import Counter
from fractions import Fraction

from oddsbook.families.matching.spec import MOST_KINDS, MOST_TERMS

_MOST_CALLS_WRITTEN_OUT = 29
_MOST_POWERS_WRITTEN_OUT = 4


def _term(copies: int | str, calls: int | str) -> str:
    return f"(-1)**i*binomial({calls}, i)/factorial({copies} - i)"


def _polynomial(coefficients: list[Fraction]) -> str:
    terms = []
    for power, coefficient in enumerate(coefficients):
        top = f"{coefficient.numerator}" + ("", "*x", f"*x**{power}")[min(power, 2)]
        if abs(coefficient.numerator) == 1:
            top = top.replace("1*", "", 1)
        terms.append(top if coefficient.denominator == 1 else f"{top}/{coefficient.denominator}")
    return " + ".join(terms).replace("+ -", "- ")


def factor_formulas(
    kinds: Counter[tuple[int, int]], deck: int
) -> tuple[dict[str, list[Fraction]], dict[str, str]]:
    """The first coefficients a_i of each kind of rank, keyed "<copies>x<calls>", and the formulas."""
    matchable = sorted(kind for kind in kinds if min(kind))
    factors, formulas = {}, {"term": _term("c", "m")}
    for copies, calls in matchable[:MOST_KINDS]:
        name = f"{copies}x{calls}"
        factors[name] = [
            Fraction((-1) ** i * math.comb(calls, i), math.factorial(copies - i))
            for i in range(min(copies + 1, calls + 1, MOST_TERMS))
        ]
        formulas[f"term_{name}"] = _term(copies, calls)
        if copies < MOST_TERMS and calls <= _MOST_CALLS_WRITTEN_OUT:
            formulas[f"factor_{name}"] = _polynomial(factors[name])
    misses: Counter[int] = Counter()
    for copies, calls in matchable:
        misses[copies] += calls * kinds[copies, calls]
    if 0 < len(misses) <= _MOST_POWERS_WRITTEN_OUT:
        formulas["independence"] = "*".join(
            f"({1 - Fraction(copies, deck)})**{power}" for copies, power in misses.items()
        )
    return factors, formulas
