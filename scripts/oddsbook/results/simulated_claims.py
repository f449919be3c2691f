"""Judges a number that its author found by simulation."""

import math
from fractions import Fraction

from oddsbook.exact.values import Spread
from oddsbook.results.verdicts import Published, Verdict

# An honest simulation is called wrong once in a thousand times.
LEAST_P_VALUE = 0.001


def judge_simulated(published: Published, trials: int, exact: Fraction, spread: Spread) -> Verdict:
    """The test takes the most favourable mean that rounds to the published digits."""
    # SciPy is slow to import, and most claims do without it.
    from oddsbook.simulate import significance

    mean = min(max(exact, published.low), published.high)
    if not spread.is_event:
        distance = significance.standard_errors(mean - exact, trials, spread)
        p_value = 0.0 if distance is None else math.erfc(abs(distance) / math.sqrt(2))
    elif not 0 <= mean <= 1:
        p_value = 0.0
    elif mean == exact:
        p_value = 1.0
    else:
        # A whole number of events lies behind the estimate: the first at or past that mean.
        events = math.ceil(mean * trials) if mean > exact else math.floor(mean * trials)
        p_value = significance.binomial_p_value(events, trials, exact)
    figures = {
        "p_value": float(f"{p_value:.6g}"),
        "standard_errors": significance.standard_errors(published.value - exact, trials, spread),
    }
    return Verdict("consistent" if p_value >= LEAST_P_VALUE else "wrong", figures)
