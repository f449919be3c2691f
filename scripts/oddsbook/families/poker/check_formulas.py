"""Proves that each stored equation of indifference is the one whose coefficients were checked."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial

from oddsbook.check.audit import Audit
from oddsbook.check.stored_formulas import Test, prove_formulas
from oddsbook.exact.expressions import Expression, evaluate
from oddsbook.exact.rational_function import VARIABLE


def _is_equation(unknown: str, lines: Mapping[str, Sequence[Fraction]], formula: Expression) -> bool:
    expected = [VARIABLE * slope + constant for constant, slope in (lines["bold"], lines["meek"])]
    return (
        formula.kind == "Eq" and [evaluate(side, {unknown: VARIABLE}) for side in formula.parts] == expected
    )


def check_formulas(audit: Audit) -> None:
    """Run it after the check of `indifference`, which it relies on."""
    equations = audit.solution.quantities.get("indifference", {}) if audit.passed else None
    if equations is not None:
        tests: dict[str, Test] = {
            f"indifference_{player}": partial(_is_equation, unknown, equations[player])
            for player, unknown in (("a", "q"), ("b", "c"))
            if player in equations
        }
        prove_formulas(audit, tests)
