"""Derives, with SymPy, the formulas that the report prints."""

from collections import Counter
from fractions import Fraction

import sympy

MOST_KINDS = 6
MOST_TERMS = 7


def factor_formulas(
    kinds: Counter[tuple[int, int]], deck: int
) -> tuple[dict[str, list[Fraction]], dict[str, str]]:
    """The first coefficients a_i of each kind of rank, keyed "<copies>x<calls>", and LaTeX."""
    i, x, c, m = sympy.symbols("i x c m")
    term = (-1) ** i * sympy.binomial(m, i) / sympy.factorial(c - i)
    matchable = sorted(kind for kind in kinds if min(kind))
    factors, formulas = {}, {"term": sympy.latex(term)}
    for copies, calls in matchable[:MOST_KINDS]:
        own_term, degree = term.subs({c: copies, m: calls}), min(copies, calls)
        terms = [own_term.subs(i, k) for k in range(min(degree + 1, MOST_TERMS))]
        name = f"{copies}x{calls}"
        factors[name] = [Fraction(int(a.p), int(a.q)) for a in terms]
        formulas[f"term_{name}"] = sympy.latex(own_term)
        if copies < MOST_TERMS and calls < 30:
            polynomial = sum(a * x**k for k, a in enumerate(terms))
            formulas[f"factor_{name}"] = sympy.latex(polynomial, order="rev-lex")
    misses: Counter[int] = Counter()
    for copies, calls in matchable:
        misses[copies] += calls * kinds[copies, calls]
    if 0 < len(misses) <= 4:
        formulas["independence"] = " ".join(
            rf"\left({sympy.latex(1 - sympy.Rational(copies, deck))}\right)^{{{power}}}"
            for copies, power in misses.items()
        )
    return factors, formulas
