"""The extremes, roots and numbers of a formula are checked by code that did not find them."""

from dataclasses import replace

import pytest
from oddsbook.check.parametric import NotProved

from formula_games import formula_of, one_move
from oddsbook.exact.algebraic import ValueAt
from oddsbook.exact.piecewise import Piecewise
from oddsbook.exact.rational_function import RationalFunction
from oddsbook.results.formulas import description

# Two equal humps at irrational points, over a flat floor.
HUMPS = one_move(
    '{"a": [(1, 1, p * (1 - p) * (1 - 2 * p) ** 2)], "b": [(1, 1, Fraction(1, 100))]}', {"equals": "1/20"}
)


def with_open_ends(extreme):
    return replace(extreme, places=[place._replace(has_high=False) for place in extreme.places])


@pytest.mark.parametrize(
    ("owner", "name", "fault", "words"),
    [
        (RationalFunction, "slope_numerator", lambda slope: slope.derivative(), "`maximum`"),
        (Piecewise, "extreme", lambda best: replace(best, places=best.places[:1]), "`maximum`"),
        (Piecewise, "extreme", lambda best: replace(best, is_attained=False), "`maximum`"),
        (Piecewise, "extreme", lambda best: replace(best, value=None), "`maximum`"),
        (Piecewise, "extreme", with_open_ends, "`minimum`"),
        (Piecewise, "solutions", lambda roots: roots[1:], "`roots`"),
        (Piecewise, "solutions", lambda roots: roots[:1] * len(roots), "`roots`"),
        (ValueAt, "decimal", lambda digits: digits.next_plus(), "is not 0"),
        (description, "radical_text", lambda text: text and text.replace("sqrt(2)", "sqrt(3)"), "is not 0"),
        (description, "polynomial_text", lambda text: f"{text} + 1", "no root"),
    ],
)
def test_a_fault_in_the_search_fails_the_build(monkeypatch, owner, name, fault, words):
    sound = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: fault(sound(*arguments)))
    with pytest.raises(NotProved, match=words):
        formula_of(HUMPS)


def test_a_symmetric_tie_of_high_degree_needs_no_resultant(monkeypatch):
    monkeypatch.delattr(ValueAt, "_vanishing_polynomial")
    record = formula_of(one_move('{"a": [(1, 1, sum(q * (1 - q) ** 30 * (1 + q**7) for q in (p, 1 - p)))]}'))
    assert sum(map(float, record["maximum"]["places"])) == pytest.approx(1)


@pytest.mark.parametrize("tilt", [1, -1])
def test_a_near_tie_is_no_tie(tilt):
    outcomes = f'{{"a": [(1, 1, p * (1 - p) * (1 - 2 * p) ** 2 + {tilt} * p / 10**120)]}}'
    (place,) = formula_of(one_move(outcomes))["maximum"]["places"]
    assert (float(place) > 0.5) == (tilt > 0)


def test_a_function_is_spelled_alike_on_both_sides_of_a_pole():
    below, above = formula_of(one_move('{"a": [(1, 1, 1 / (3 * p - 1))]}'))["pieces"]
    assert below["expression"] == above["expression"]
