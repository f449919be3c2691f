"""Roll a fair die until every face has come up at least once. How many rolls does that take?"""

from fractions import Fraction


def start():
    # The state is the number of different faces seen. Which ones they are does not matter.
    return 0


def moves(seen, faces):
    if seen == faces:
        return {}
    repeat = Fraction(seen, faces)
    # Each roll has a reward of 1, so the total counts the rolls.
    return {"roll": [(repeat, seen, 1), (1 - repeat, seen + 1, 1)]}
