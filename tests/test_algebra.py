"""Rational functions, algebraic numbers and the formula parser, against SymPy."""

from decimal import Decimal

import pytest
import sympy
from flint import fmpq, fmpz_poly
from hypothesis import given
from hypothesis import strategies as st

from oddsbook.exact.algebraic import Algebraic, ValueAt, roots_between
from oddsbook.exact.expressions import evaluate, parse
from oddsbook.exact.rational_function import VARIABLE, ratio
from oddsbook.exact.tidy import function_text, radical_text
from oddsbook.publish.text.formula_tex import formula_tex
from solving import seeded

X = sympy.Symbol("x")
POLYNOMIALS = st.lists(st.integers(-6, 6), min_size=1, max_size=5).filter(any).map(fmpz_poly)
FUNCTIONS = st.builds(ratio, POLYNOMIALS, POLYNOMIALS)


def read(text):
    return evaluate(parse(text), {"x": VARIABLE})


def in_sympy(polynomial):
    return sympy.Poly([int(term) for term in reversed(polynomial.coeffs())], X)


@seeded(30)
@given(FUNCTIONS, FUNCTIONS)
def test_arithmetic_stays_in_lowest_terms_and_its_text_reads_back(one, other):
    point = fmpq(17, 19)
    combined = (one - other) * one / other + other**-2
    assert combined(point) == (one(point) - other(point)) * one(point) / other(point) + other(point) ** -2
    assert combined == ratio(combined.top * 6, combined.bottom * 6)
    for function in (one, combined):
        text = function_text(function, "x", point)
        assert read(text) == function
        assert str(sympy.sympify(text).subs(X, sympy.Rational(17, 19))) == str(function(point))


@seeded(15)
@given(POLYNOMIALS, POLYNOMIALS, POLYNOMIALS)
def test_roots_their_radicals_and_the_heights_there(one, other, lifted):
    polynomial = one * one * other
    roots = roots_between(polynomial, Algebraic.of(fmpq(-2)), Algebraic.of(fmpq(2)))
    expected = [root for root in dict.fromkeys(in_sympy(polynomial).real_roots()) if abs(root) < 2]
    assert len(roots) == len(expected)
    for root, known in zip(roots, (root.evalf(60) for root in expected), strict=True):
        assert ValueAt.of(root).decimal(30) == Decimal(f"{Decimal(str(known)):.29e}")
        if text := radical_text(root):
            assert abs(sympy.sympify(text).evalf(60) - known) < 1e-50
        height = ValueAt.of(ValueAt(ratio(lifted, fmpz_poly([1])), root).algebraic())
        assert (
            abs(sympy.Float(str(height.decimal(50)), 60) - in_sympy(lifted).as_expr().subs(X, known)) < 1e-40
        )


@pytest.mark.parametrize(
    ("polynomial", "text"),
    [
        ("20x^2 - 2x - 9", "(1 + sqrt(181))/20"),
        ("2(1 - x)^50 - 1", "1 - (1/2)**(1/50)"),
        ("(2x - 1)^3 + 1/2", "1/2 - (1/16)**(1/3)"),
        ("x^4 - 10x^2 + 1", "sqrt(5 - 2*sqrt(6))"),
        ("x^3 + x - 1", None),
    ],
)
def test_radicals_are_given_where_they_are_short(polynomial, text):
    (root,) = roots_between(read(polynomial).top, Algebraic.of(fmpq(0)), Algebraic.of(fmpq(1)))
    assert radical_text(root) == text


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("3x^2(1 \N{MINUS SIGN} x)", "3*x**2*(1 - x)"),
        ("-x² + 2^-1", "1/2 - x*x"),
        ("2^3^2 \N{MULTIPLICATION SIGN} 0.25e-1", "64/5"),
        ("1/2*x - [x - 1]/4", "(x + 1)/4"),
        ("binomial(x, 2)", "x*(x - 1)/2"),
    ],
)
def test_what_people_write(written, meant):
    assert read(written) == read(meant)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x.real", "expected an operator"),
        ("open('f')", "expected a number, a name or a bracket"),
        ("1/2x", "two ways"),
        ("(1 + x", "a closing bracket"),
        ("", "the end of the formula"),
        ("sqrt(x)", "a quotient of polynomials"),
        ("x^(1/2)", "a whole number"),
        ("1/(x - x)", "divides by zero"),
        ("9^9^9^9", "too large"),
        ("(1 + x)^100000", "degree"),
        ("factorial(10^9)", "too large"),
        ("binomial(x, 10^9)", "too large"),
        ("(" * 500 + "x" + ")" * 500, "levels"),
    ],
    ids=lambda text: text[:20],
)
def test_anything_else_is_refused_at_once(text, words):
    with pytest.raises(ValueError, match=words):
        read(text)


def test_typesetting_keeps_the_shape():
    assert formula_tex("p**5/(p**5 + (1 - p)**5)") == r"\frac{p^{5}}{p^{5} + (1 - p)^{5}}"
    assert formula_tex("Eq(-(1 + sqrt(5))/2, 2*3)") == r"- \frac{1 + \sqrt{5}}{2} = 2 \cdot 3"
