"""Candidates are interviewed in a random order, and you can only compare those you have seen.

After each interview, hire that candidate or pass for good. You win if you hire the best of all.
"""

from fractions import Fraction


def start():
    return 1, "best so far"


def moves(state, candidates):
    if state == "over":
        return {}
    seen, standing = state
    wins = Fraction(seen, candidates) if standing == "best so far" else 0
    options = {"hire": [(wins, "over", 1), (1 - wins, "over", 0)]}
    if seen < candidates:
        leads = Fraction(1, seen + 1)
        options["pass"] = [(leads, (seen + 1, "best so far"), 0), (1 - leads, (seen + 1, "worse"), 0)]
    return options
