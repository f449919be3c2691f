"""Judges a simulated mean against an exact one, with a proved bound on false alarms."""

import math
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq

from oddsbook.exact.rational import to_float, to_fmpq
from oddsbook.exact.values import Spread

# A config holds at most 500 games, so a build's chance of a false alarm is at most 5e-7.
FALSE_ALARM_PER_GAME = 1e-9
FEWEST_EXPECTED_EVENTS = 10


@dataclass(frozen=True)
class Verdict:
    test: str
    p_value: float
    standard_errors: float | None
    informative: bool


def binomial_p_value(events: int, games: int, chance: Fraction) -> float:
    """Twice the smaller exact tail of the binomial distribution."""
    from scipy.special import betainc  # Slow to load, and many jobs test no event.

    if chance > Fraction(1, 2):
        # A float keeps the digits of a chance near 0, and loses those of a chance near 1.
        events, chance = games - events, 1 - chance
    p = to_float(chance)
    at_least = betainc(events, games - events + 1, p) if events > 0 else 1.0
    at_most = betainc(games - events, events + 1, 1 - p) if events < games else 1.0
    return min(1.0, 2 * float(min(at_least, at_most)))


def bernstein_p_value(gap: fmpq, games: int, spread: Spread) -> float:
    """Bernstein's inequality: P(|mean - exact| >= t) <= 2 exp(-n t^2 / (2 variance + 2 reach t / 3))."""
    if not gap:
        return 1.0
    if not spread.variance:
        return 0.0
    exponent = games * gap**2 / (2 * to_fmpq(spread.variance) + 2 * to_fmpq(spread.reach) * abs(gap) / 3)
    return min(1.0, 2 * math.exp(-to_float(exponent)))


def standard_errors(gap: Fraction | fmpq, games: int, spread: Spread) -> float | None:
    """The gap in units of the true standard error, which a short run cannot make zero."""
    if not spread.variance:
        return None if gap else 0.0
    size = math.sqrt(to_float(games * to_fmpq(gap) ** 2 / to_fmpq(spread.variance)))
    return -size if gap < 0 else size


def judge(total: Fraction, squares: Fraction, games: int, exact: Fraction, spread: Spread) -> Verdict:
    mean = to_fmpq(exact)
    gap = to_fmpq(total) / games - mean
    distance = standard_errors(gap, games, spread)
    if spread.is_event:
        rarer = min(mean, 1 - mean)
        informative = not rarer or games * rarer >= FEWEST_EXPECTED_EVENTS
        return Verdict("exact binomial", binomial_p_value(int(total), games, exact), distance, informative)
    # A run that shows little of the true variance has missed the rare results that carry it.
    seen_variance = squares / games - (total / games) ** 2
    informative = not spread.variance or (games >= 30 and 10 * seen_variance >= spread.variance)
    return Verdict("Bernstein bound", bernstein_p_value(gap, games, spread), distance, informative)
