"""Words for `value` that say whose it is."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from oddsbook.exact.quantity import Glossary

if TYPE_CHECKING:
    from oddsbook.families.custom.spec import CustomSpec
    from oddsbook.model.solution import Solution


def for_players(spec: "CustomSpec", solution: "Solution", swept: Sequence[object]) -> Glossary:
    """The words must also fit the `swept` values. A total that is always 0, or always 1, is no chance."""
    if spec.meaning or not spec.players:
        return spec.glossary
    quantities, first = solution.quantities, spec.players[0]
    value = replace(
        spec.glossary["value"], meaning=f"The expected total reward of {first} under the best play"
    )
    fits_sweep = all(0 <= number <= 1 for number in swept if isinstance(number, Fraction))
    if quantities.get("is_probability") and (quantities.get("variance") or solution.bounds) and fits_sweep:
        result = "loses" if spec.goal == "min" else "wins"
        value = replace(
            value, meaning=f"The chance that {first} {result} under the best play", is_chance=True
        )
    return {**spec.glossary, "value": value}
