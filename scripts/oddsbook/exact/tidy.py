"""Writes a rational function or an algebraic number as a person would, in text that SymPy reads."""

from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from oddsbook.exact.algebraic import Algebraic, ValueAt, sign
from oddsbook.exact.rational_function import VARIABLE, RationalFunction

LONGEST_RADICAL = 48
_MOST_BITS_IN_A_RADICAL = 64
_COMPLEMENT = fmpz_poly([1, -1])
# Stands for the variable until the end, so that the length of its name changes no choice.
_X = "x"

# Text, with the power that it is raised to.
Factors = list[tuple[str, int]]


def _raised(base: str, power: int | str) -> str:
    return base if power == 1 else f"{base}**{power}"


def _term(coefficient: fmpz, factors: Factors) -> str:
    parts = [_raised(base, power) for base, power in factors if power]
    if abs(coefficient) != 1 or not parts:
        parts.insert(0, str(abs(coefficient)))
    return ("-" if coefficient < 0 else "") + "*".join(parts)


def _sum(terms: Sequence[tuple[fmpz, Factors]]) -> str:
    written = [_term(coefficient, factors) for coefficient, factors in terms if coefficient]
    if len(written) == 2 and written[0].startswith("-") and not written[1].startswith("-"):
        written.reverse()
    return " + ".join(written).replace("+ -", "- ") or "0"


def _expanded(polynomial: fmpz_poly, base: str) -> str:
    terms = [(coefficient, [(base, power)]) for power, coefficient in enumerate(polynomial.coeffs())]
    return _sum(terms[::-1] if polynomial[0] < 0 else terms)


def _spellings(polynomial: fmpz_poly) -> Iterator[str]:
    """In powers of x, in powers of 1 - x, and as chances of so many successes and failures."""
    yield _expanded(polynomial, _X)
    degree = polynomial.degree()
    if degree < 3:
        return
    yield _expanded(polynomial(_COMPLEMENT), f"(1 - {_X})")
    for trials in (degree, degree + 1):
        padded = [polynomial[power] for power in range(trials, -1, -1)]
        counts = fmpz_poly(padded)(fmpz_poly([1, 1]))
        yield _sum([(counts[k], [(_X, trials - k), (f"(1 - {_X})", k)]) for k in range(trials + 1)])


def _cost(text: str) -> int:
    """Roughly its width in print."""
    return len(text.replace(f"(1 - {_X})", "(q)").replace("*", ""))


def _bracketed(polynomial: fmpz_poly) -> str:
    text = min(_spellings(polynomial), key=_cost)
    return text if text == _X else f"({text})"


def _signed_factors(polynomial: fmpz_poly, inside: fmpq) -> tuple[fmpz, list[tuple[fmpz_poly, int]]]:
    """A whole number and irreducible factors, positive at `inside` unless that leaves a minus in front."""
    content, irreducibles = polynomial.factor()
    factors = []
    for factor, power in sorted(irreducibles, key=lambda pair: (pair[0].degree(), abs(pair[0][0]))):
        if factor(inside) < 0 and not factor.is_gen():
            factor, content = -factor, content * (-1) ** power
        factors.append((factor, power))
    for index, (factor, power) in reversed(list(enumerate(factors))):
        if content < 0 and power % 2 and min(factor.coeffs()) < 0:
            factors[index], content = (-factor, power), -content
    return content, factors


def _factored(polynomial: fmpz_poly, inside: fmpq) -> tuple[fmpz, Factors]:
    content, factors = _signed_factors(polynomial, inside)
    linear: Factors = []
    others: Factors = []
    rest = fmpz_poly([1])
    for factor, power in factors:
        if factor.is_gen() or factor == _COMPLEMENT:
            linear.append((_bracketed(factor), power))
        else:
            others.append((_bracketed(factor), power))
            rest *= factor**power
    choices = [linear + others]
    if others and polynomial.degree() > 2:
        choices.append([*linear, (_bracketed(rest), 1)])
        choices.append([(_bracketed(polynomial // content), 1)])
    # Factors say more than a sum, so they may be somewhat longer.
    costs = [_cost(_term(content, factors)) * (4 if index else 3) for index, factors in enumerate(choices)]
    return content, choices[costs.index(min(costs))]


def function_text(function: RationalFunction, name: str, inside: fmpq) -> str:
    """The shortest of several forms, with factors that are positive at the point `inside`."""
    if function.constant is not None:
        return str(function.constant)
    turn = -1 if function.bottom(inside) < 0 and min(function.bottom.coeffs()) < 0 else 1
    top, above = _factored(function.top * turn, inside)
    bottom, below = _factored(function.bottom * turn, inside)
    text = _term(top, above)
    if below or bottom != 1:
        divisor = _term(bottom, below)
        is_product = len(below) + int(bottom != 1) > 1
        text += f"/({divisor})" if is_product else f"/{divisor}"
    elif top == 1 and len(above) == 1 and above[0][1] == 1 and text != _X:
        text = text[1:-1]
    return text.replace(_X, name)


def polynomial_text(polynomial: fmpz_poly, name: str) -> str:
    """Expanded, from the highest power down."""
    return _sum([(polynomial[power], [(name, power)]) for power in range(polynomial.degree(), -1, -1)])


def radical_text(number: Algebraic) -> str | None:
    """A rational, or radicals if they are short.

    They are short only where some power of the distance from a rational is of degree 1 or 2.
    """
    if number.rational is not None:
        return str(number.rational)
    polynomial, degree = number.polynomial, number.polynomial.degree()
    centre = fmpq(-polynomial[degree - 1], degree * polynomial[degree])
    inner, power = fmpq_poly(polynomial)(fmpq_poly([centre, 1])).numer().deflation()
    if inner.degree() > 2 or polynomial.height_bits() > _MOST_BITS_IN_A_RADICAL:
        return None
    import sympy  # Slow to load, and most formulas have no radical.

    side = 1 if number > Algebraic.of(centre) else -1
    raised = ValueAt((VARIABLE - centre) ** power, number).algebraic()
    roots = sympy.Poly([int(term) for term in inner.coeffs()[::-1]], sympy.Dummy()).real_roots()
    base = roots[-1 if raised > Algebraic.of(fmpq(-inner[1], 2 * inner[2] or 1)) else 0] * side**power
    shift = sympy.Rational(int(centre.p), int(centre.q))
    if degree == 2:
        text = _quadratic_text(shift + side * sympy.sqrt(base))
    else:  # SymPy would make 2**(49/50)/2 of (1/2)**(1/50).
        inside = _quadratic_text(sympy.expand(base))
        root = (
            f"sqrt({inside})"
            if power == 2
            else _raised(inside if inside.isdigit() else f"({inside})", f"(1/{power})")
        )
        text = _sum([(fmpz(sign(centre)), [(str(abs(centre)), 1)]), (fmpz(side), [(root, 1)])])
    return text if len(text) <= LONGEST_RADICAL else None


def _quadratic_text(number: Any) -> str:
    """One of SymPy's rationals or quadratic surds, over one denominator and with a positive term first."""
    top, bottom = number.as_numer_denom()
    whole, rest = top.as_coeff_Add()
    size, root = rest.as_coeff_Mul()
    text = _sum([(fmpz(int(whole)), []), (fmpz(int(size)), [(str(root), 1)])])
    return text if bottom == 1 else f"({text})/{bottom}" if whole and size else f"{text}/{bottom}"
