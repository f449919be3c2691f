"""Rules that draw a fixed number of cards. Their curves, and where they peak."""

from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_poly

from oddsbook.exact.rational import to_fraction
from oddsbook.families.stopping.formulas import fixed_count_formulas
from oddsbook.families.stopping.spec import StoppingSpec


def fixed_count(spec: StoppingSpec) -> tuple[dict[str, Any], dict[str, str]]:
    """Quantities and formulas. The unit curve counts every card as 1."""
    n, cards, jokers = fmpq_poly([0, 1]), spec.number_cards, spec.jokers
    mean_card = Fraction(spec.total_points, spec.scale * cards)
    # After n safe cards, the next is safe with the chance `safe / left`.
    taken = 0 * n if spec.replace else n
    safe, left = cards - taken, spec.deck - taken
    survival, unit_curve = fmpq(1), [Fraction(0)]
    for drawn in range(spec.most_draws):
        survival *= safe(drawn) / left(drawn)
        unit_curve.append(to_fraction((drawn + 1) * survival))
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
    if jokers:
        # The curve rises from n to n + 1 while (n + 1) / n times the chance of one more safe card is above 1.
        quantities["break_even_count"] = to_fraction(_root((n + 1) * safe - n * left))
    if jokers == 1 and not spec.replace and mean_card > 0:
        unit = n * left / spec.deck
        peak = _root(unit.derivative())
        quantities["relaxed_count"] = to_fraction(peak)
        quantities["relaxed_value"] = mean_card * to_fraction(unit(peak))
    return quantities, fixed_count_formulas(spec, mean_card)


def _root(linear: fmpq_poly) -> fmpq:
    constant, slope = linear.coeffs()
    return -constant / slope
