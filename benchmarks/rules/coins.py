"""Flip a coin 316 times, and win if your score ends above 0.
Before each flip, pick the small coin, worth ±1, or the large one, worth ±2.

This is the README's game, with enough flips for 200,000 states.
"""

from fractions import Fraction


def start():
    return 316, 0


def moves(state):  # Each move's outcomes, as (probability, next state, reward).
    flips, score = state

    def flip(points):
        return [
            (Fraction(1, 2), (flips - 1, new), int(flips == 1 and new > 0))
            for new in (score + points, score - points)
        ]

    return {"small coin": flip(1), "large coin": flip(2)} if flips else {}
