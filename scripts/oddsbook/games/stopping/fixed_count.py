"""Rules that draw a fixed number of cards. SymPy derives their curves and where they peak."""

from fractions import Fraction
from typing import Any

import sympy

from oddsbook.games.stopping.spec import StoppingSpec

_MOST_JOKERS_WRITTEN_OUT = 3


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def fixed_count(spec: StoppingSpec) -> tuple[dict[str, Any], dict[str, str]]:
    """Quantities and formulas. The unit curve counts every card as 1."""
    n, cards, jokers = sympy.Symbol("n", positive=True), spec.number_cards, spec.jokers
    mean_card = Fraction(spec.total_points, spec.scale * cards)
    if spec.replace:
        survival = sympy.Rational(cards, spec.deck) ** n
        one_more = sympy.Rational(cards, spec.deck)
    else:
        survival = sympy.binomial(spec.deck - n, jokers) / sympy.binomial(spec.deck, jokers)
        one_more = (cards - n) / (spec.deck - n)
        if jokers <= _MOST_JOKERS_WRITTEN_OUT:
            survival = sympy.Mul(*((cards + extra - n) / (cards + extra) for extra in range(1, jokers + 1)))
    unit = n * survival
    unit_curve = [_fraction(unit.subs(n, count)) for count in range(spec.most_draws + 1)]
    curve = [mean_card * height for height in unit_curve]
    best_unit, best = max(unit_curve), max(curve)
    quantities: dict[str, Any] = {
        "mean_card": mean_card,
        "unit_curve": unit_curve,
        "best_unit_value": best_unit,
        "best_unit_counts": [count for count, height in enumerate(unit_curve) if height == best_unit],
        "fixed_count_curve": curve,
        "best_fixed_value": best,
        "best_fixed_counts": [count for count, height in enumerate(curve) if height == best],
        "break_even_count": None,
        "relaxed_count": None,
        "relaxed_value": None,
    }
    formulas = {
        "survival": sympy.latex(survival),
        "unit_curve": sympy.latex(unit),
        "fixed_count_curve": sympy.latex(sympy.Rational(mean_card) * unit),
    }
    if not spec.replace and jokers <= _MOST_JOKERS_WRITTEN_OUT:
        formulas = {
            name: _as_one_fraction(sympy.Rational(factor), n**power, cards, jokers, n)
            for name, factor, power in (
                ("survival", 1, 0),
                ("unit_curve", 1, 1),
                ("fixed_count_curve", mean_card, 1),
            )
        }
    if jokers:
        # The curve rises from n to n + 1 while (n + 1) / n times the chance of one more safe card is above 1.
        quantities["break_even_count"] = _root(sympy.numer(sympy.together((n + 1) * one_more - n)), n)
    if jokers == 1 and not spec.replace and mean_card > 0:
        peak = quantities["relaxed_count"] = _root(sympy.diff(unit, n), n)
        quantities["relaxed_value"] = mean_card * _fraction(unit.subs(n, sympy.Rational(peak)))
    return quantities, formulas


def _root(linear: Any, unknown: Any) -> Fraction:
    (root,) = sympy.Poly(linear, unknown).ground_roots()
    return _fraction(root)


def _as_one_fraction(factor: Any, lead: Any, cards: int, jokers: int, n: Any) -> str:
    """SymPy would multiply the constant into a lone bracket, and hide the curve's shape."""
    scale = factor / sympy.rf(cards + 1, jokers)
    brackets = [sympy.Add(cards + extra, -n) for extra in range(1, jokers + 1)]
    factors = [part for part in (abs(scale.p), lead, *brackets) if part != 1] if scale else [0]
    top = sympy.latex(sympy.Mul(*factors, evaluate=False))
    return ("-" if scale < 0 else "") + (top if scale.q == 1 else rf"\frac{{{top}}}{{{scale.q}}}")
