"""Pig: roll and add, or hold and bank. A 1 loses the turn. A target of 100 gives 960,895 states."""

from fractions import Fraction


def start():
    return "A", 0, 0, 0


def player(state):
    return state[0]


def moves(state, target):
    if state == "over":
        return {}
    who, score, opponent, turn_total = state
    other = "B" if who == "A" else "A"
    roll = [(Fraction(1, 6), (other, opponent, score, 0), 0)]
    for face in range(2, 7):
        if score + turn_total + face >= target:
            roll.append((Fraction(1, 6), "over", int(who == "A")))
        else:
            roll.append((Fraction(1, 6), (who, score, opponent, turn_total + face), 0))
    if not turn_total:
        return {"roll": roll}
    return {"roll": roll, "hold": [(1, (other, opponent, score + turn_total, 0), 0)]}
