"""Judges published numbers and strategies against a checked solution. Loads no solver."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from oddsbook import family
from oddsbook.config.claims import published_number
from oddsbook.config.spec import Spec
from oddsbook.errors import OddsbookError
from oddsbook.solution import Solution

# An honest simulation is called wrong once in a thousand times.
LEAST_P_VALUE = 0.001


def judge(spec: Spec, solution: Solution, claim: Mapping[str, Any]) -> dict[str, Any]:
    """The claim, with its verdict and the figures behind it."""
    if "quantity" in claim:
        return {**claim, **_judge_number(spec, solution, claim)}
    return {**claim, **family.part(spec.family, "claims").judge(spec, solution, claim)}


def _judge_number(spec: Spec, solution: Solution, claim: Mapping[str, Any]) -> dict[str, Any]:
    address = claim["quantity"]
    try:
        exact = solution.at(address)
    except OddsbookError as error:
        return {"verdict": "unjudged", "reason": str(error)}
    if exact is None and address in getattr(family.part(spec.family, "glossary"), "NULL_IF_NONE_EXISTS", ()):
        return {"verdict": "wrong", "reason": "this game has no such number."}
    if not isinstance(exact, Fraction):
        kind = "is not worked out for this game" if exact is None else "is not a single number"
        return {"verdict": "unjudged", "reason": f"{address} {kind}."}
    published, last_digit = published_number(claim["published"])
    gap, slack = published - exact, (last_digit or Fraction(0)) / 2
    figures = {"exact": exact, "difference": gap, "relative_error": gap / abs(exact) if exact else None}
    if "trials" in claim:
        return _judge_estimate(spec, solution, claim, gap, slack) | figures
    return {"verdict": "wrong" if abs(gap) > slack else "rounded" if gap else "exact"} | figures


def _judge_estimate(
    spec: Spec, solution: Solution, claim: Mapping[str, Any], gap: Fraction, slack: Fraction
) -> dict[str, Any]:
    """The test takes the most favourable mean that rounds to the published digits."""
    # SciPy is slow to import, and most claims do without it.
    from oddsbook import gate

    exact, trials = solution.at(claim["quantity"]), claim["trials"]
    spread = family.part(spec.family, "check").spread(spec, solution, claim["quantity"])
    nearest = min(max(Fraction(0), gap - slack), gap + slack)
    if not spread.is_event:
        distance = gate.standard_errors(nearest, trials, spread)
        p_value = 0.0 if distance is None else math.erfc(abs(distance) / math.sqrt(2))
    elif 0 <= exact + nearest <= 1:
        # A whole number of events lies behind the estimate: the first at or past the nearest mean.
        events = (math.ceil if nearest > 0 else math.floor)((exact + nearest) * trials)
        p_value = gate.binomial_p_value(events, trials, exact) if nearest else 1.0
    else:
        p_value = 0.0
    return {
        "verdict": "consistent" if p_value >= LEAST_P_VALUE else "wrong",
        "p_value": float(f"{p_value:.6g}"),
        "standard_errors": gate.standard_errors(gap, trials, spread),
    }
