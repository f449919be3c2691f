"""Race along a board with chutes, in as few turns as you can. Each turn, roll a 4-sided or a 6-sided die.

Every 13th square slides back 20 squares, and every 100th to the start. The squares that a pawn can
rest on form one cyclic component, of just over 2,000 by default. Solve it with `goal: min`.
"""

from fractions import Fraction


def start():
    return 0


def landing(square):
    if square % 100 == 0:
        return 0
    return max(square - 20, 0) if square % 13 == 0 else square


def moves(square, squares=2200):
    if square >= squares:
        return {}
    return {
        f"d{sides}": [(Fraction(1, sides), landing(square + roll), 1) for roll in range(1, sides + 1)]
        for sides in (4, 6)
    }
