"""Shuffle some numbered cards with one joker, and turn them over one at a time.

Stop whenever you like, and score the sum of the cards turned over. The joker ends the game with 0.
"""

from fractions import Fraction


def start():
    return frozenset()


def moves(drawn, cards):
    if drawn == "over":
        return {}
    left = [card for card in range(1, cards + 1) if card not in drawn]
    chance = Fraction(1, len(left) + 1)
    return {
        "stop": [(1, "over", sum(drawn))],
        "draw": [(chance, drawn | {card}, 0) for card in left] + [(chance, "over", 0)],
    }
