"""Two pawns race, for a fixed number of turns. Each turn, pick a pawn and move it by one roll of a die.

At the end you score the squares covered by the pawn that is behind. No state comes twice, and 56
turns give just over a million states.
"""

from fractions import Fraction

SIXTH = Fraction(1, 6)


def start(turns=56):
    return turns, 0, 0


def moves(state):
    left, red, blue = state
    if not left:
        return {}
    return {
        "red": [(SIXTH, (left - 1, red + roll, blue), max(0, min(roll, blue - red))) for roll in range(1, 7)],
        "blue": [
            (SIXTH, (left - 1, red, blue + roll), max(0, min(roll, red - blue))) for roll in range(1, 7)
        ],
    }
