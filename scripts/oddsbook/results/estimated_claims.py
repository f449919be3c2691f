"""Judges a published number against an estimate. At best it is consistent."""

import math
from fractions import Fraction

from oddsbook.exact.rational import to_float
from oddsbook.exact.values import Estimate
from oddsbook.results.verdicts import Published, Verdict

# A verdict names an author, so our own bad luck may cause a false one only once in a million times.
LEAST_P_VALUE = 1e-6
_DOUBT = "the estimate's standard error cannot be trusted."


def judge_against_estimate(
    estimate: Estimate, published: Published, their_trials: int | None, is_chance: bool
) -> Verdict:
    """A published number that was itself simulated, in `their_trials` games, adds its own error.

    Only a chance can be called wrong: any other mean may rest on a huge result that never came up.
    """
    gap = published.value - Fraction(estimate.mean)
    figures = {"estimate": estimate.mean, "standard_error": estimate.standard_error, "difference": gap}
    if not estimate.is_reliable or not estimate.standard_error:
        return Verdict("unjudged", figures, _DOUBT)
    error = Fraction(estimate.standard_error)
    if their_trials:
        error *= Fraction(math.sqrt(1 + estimate.trials / their_trials))
    unexplained = max(Fraction(0), abs(gap) - published.slack)
    p_value = float(f"{math.erfc(to_float(unexplained / error) / math.sqrt(2)):.6g}")
    test = {
        "relative_error": gap / abs(Fraction(estimate.mean)) if estimate.mean else None,
        "standard_errors": to_float(gap / error),
        "p_value": p_value,
    }
    if p_value >= LEAST_P_VALUE:
        return Verdict("consistent", figures | test)
    return Verdict("wrong" if is_chance else "disagrees", figures | test)
