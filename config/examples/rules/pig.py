"""Pig is a race with one die. On your turn, roll as often as you dare and add up the faces.
Hold, and the turn total joins your score. Roll a 1, and you lose the turn total and the turn.
The first to reach the target wins, and A begins."""

from fractions import Fraction


def start():
    return "A", 0, 0, 0


def player(state):
    return state[0]


def moves(state, target, sides=6):
    if state == "over":
        return {}
    who, score, opponent, turn_total = state
    other, chance = "B" if who == "A" else "A", Fraction(1, sides)
    roll = [(chance, (other, opponent, score, 0), 0, "a 1")]
    for face in range(2, sides + 1):
        if score + turn_total + face >= target:
            roll.append((chance, "over", int(who == "A"), f"a {face}"))
        else:
            roll.append((chance, (who, score, opponent, turn_total + face), 0, f"a {face}"))
    if not turn_total:
        return {"roll": roll}
    return {"roll": roll, "hold": [(1, (other, opponent, score + turn_total, 0), 0)]}


def state_words(state):
    if state == "over":
        return None
    who, score, opponent, turn_total = state
    a, b = (score, opponent) if who == "A" else (opponent, score)
    return f"A has {a}, and B has {b}. The turn is {who}'s, with {turn_total} at stake."


def hold_at_ten(state):
    return "hold" if state[3] >= 10 else "roll"
