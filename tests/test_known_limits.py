"""The limits drawn beside sweeps, derived with SymPy."""

from fractions import Fraction

import pytest
import sympy

from solving import spec_of


@pytest.mark.parametrize("copies", [1, 4])
def test_each_term_of_inclusion_and_exclusion_tends_to_that_of_an_exponential(copies):
    ranks, x = sympy.symbols("ranks x")
    one_rank = sum(sympy.binomial(copies, k) ** 2 * sympy.factorial(k) * x**k for k in range(copies + 1))
    for matches in range(5):
        ways = (one_rank**ranks).diff(x, matches).subs(x, 0) / sympy.factorial(matches)
        deals = sympy.prod(copies * ranks - dealt for dealt in range(matches))
        assert sympy.limit(ways / deals, ranks, sympy.oo) == copies**matches / sympy.factorial(matches)
    limit = spec_of({"family": "matching", "copies": copies}).known_limit()
    assert abs(sympy.Rational(limit) - sympy.exp(-copies).evalf(60)) < 1e-39


@pytest.mark.parametrize(("ante", "bet"), [(1, 2), (3, 1), (2, 7)])
def test_von_neumanns_poker(ante, bet):
    """A bets below `low` and above `high`, and B calls above `call`. Each is indifferent there."""
    low, high, call, hand = sympy.symbols("low high call hand")
    check = ante * (2 * hand - 1)
    bluff = ante * call - (ante + bet) * (1 - call)
    strong = ante * call + (ante + bet) * (2 * hand - call - 1)
    gain_by_calling = (2 * ante + bet) * low - bet * (1 - high)
    equations = [(bluff - check).subs(hand, low), (strong - check).subs(hand, high), gain_by_calling]
    cuts = sympy.solve(equations, [low, high, call])
    assert 0 < cuts[low] < cuts[call] < cuts[high] < 1
    parts = [(bluff, 0, low), (check, low, high), (strong, high, 1)]
    value = sum(sympy.integrate(worth, (hand, start, stop)) for worth, start, stop in parts).subs(cuts)
    assert spec_of({"family": "poker", "ante": ante, "bets": bet}).known_limit() == Fraction(str(value))
