"""A gambler bets one chip at a time on the toss of a coin, and wins or loses one chip.

Play ends when the chips are gone or reach the target. What is the chance of reaching the target?
"""

from fractions import Fraction


def start(chips):
    return chips


def moves(held, target, heads=Fraction(1, 2)):
    if not 0 < held < target:
        return {}
    # A reward of 1 for success and 0 otherwise makes the value a probability.
    reward = 1 if held + 1 == target else 0
    return {"bet": [(heads, held + 1, reward), (1 - heads, held - 1, 0)]}
