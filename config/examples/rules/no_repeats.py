"""A deck holds one 1, two 2s, three 3s, and so on. Draw cards one at a time.

Stop whenever you like, and score the sum of your hand. A number that you already hold busts you: 0.
"""

from fractions import Fraction


def start():
    return frozenset()


def moves(hand, highest):
    if hand in ("banked", "bust"):
        return {}
    left = highest * (highest + 1) // 2 - len(hand)
    options = {"stop": [(1, "banked", sum(hand))]}
    if left:
        fresh = [(Fraction(n, left), hand | {n}, 0) for n in range(1, highest + 1) if n not in hand]
        options["draw"] = [*fresh, (Fraction(sum(n - 1 for n in hand), left), "bust", 0)]
    return options
