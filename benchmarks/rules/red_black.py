"""Turn over a shuffled deck of red and black cards. Red wins 1 and black loses 1. Stop when you like.

No state comes twice, and 1,000 cards of each colour give just over a million states.
"""

from fractions import Fraction


def start(each=1000):
    return each, each


def moves(state):
    if state in ("over", (0, 0)):
        return {}
    red, black = state
    draw = [
        (Fraction(red, red + black), (red - 1, black), 1),
        (Fraction(black, red + black), (red, black - 1), -1),
    ]
    return {"draw": draw, "stop": [(1, "over", 0)]}
