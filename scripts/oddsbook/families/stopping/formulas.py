"""The formulas for drawing a fixed number n of cards, as text that SymPy reads."""

import math
from fractions import Fraction

from oddsbook.families.stopping.spec import StoppingSpec

_MOST_JOKERS_WRITTEN_OUT = 3


def _quotient(scale: Fraction, above: list[str], below: list[str]) -> str:
    if not scale:
        return "0"
    if abs(scale.numerator) != 1 or not above:
        above = [str(abs(scale.numerator)), *above]
    if scale.denominator != 1:
        below = [str(scale.denominator), *below]
    return ("-" if scale < 0 else "") + "/".join(["*".join(above), *below])


def _times_survival(spec: StoppingSpec, scale: Fraction, factors: list[str]) -> str:
    """The scale and the factors, times the chance that n cards hold no joker."""
    cards, jokers = spec.number_cards, spec.jokers
    if not jokers:
        return _quotient(scale, factors, [])
    if spec.replace:
        return _quotient(scale, [*factors, f"({Fraction(cards, spec.deck)})**n"], [])
    if jokers > _MOST_JOKERS_WRITTEN_OUT:
        above, below = f"binomial({spec.deck} - n, {jokers})", f"binomial({spec.deck}, {jokers})"
        return _quotient(scale, [*factors, above], [below])
    sizes = range(cards + 1, spec.deck + 1)
    return _quotient(scale / math.prod(sizes), [*factors, *(f"({size} - n)" for size in sizes)], [])


def fixed_count_formulas(spec: StoppingSpec, mean_card: Fraction) -> dict[str, str]:
    return {
        "survival": _times_survival(spec, Fraction(1), []),
        "unit_curve": _times_survival(spec, Fraction(1), ["n"]),
        "fixed_count_curve": _times_survival(spec, mean_card, ["n"]),
    }
