"""The numbered tiles all start open. Roll two dice, and shut any open tiles that add up to the roll.
If none do, you lose. Shut them all and you win."""

from fractions import Fraction
from itertools import combinations

ROLLS = {total: Fraction(6 - abs(total - 7), 36) for total in range(2, 13)}


def start(tiles):
    return tuple(range(1, tiles + 1)), None


def ways(still_open, roll):
    sets = (own for size in range(1, 5) for own in combinations(still_open, size))
    return {"shut " + "+".join(map(str, own)): own for own in sets if sum(own) == roll}


def moves(state):
    still_open, roll = state
    if roll is None:
        rolls = [(chance, (still_open, total), 0, f"You roll {total}") for total, chance in ROLLS.items()]
        return {"roll": rolls} if still_open else {}
    return {
        name: [(1, (left, None), int(not left))]
        for name, shut in ways(still_open, roll).items()
        for left in [tuple(tile for tile in still_open if tile not in shut)]
    }


def pick(state, merit):
    options = ways(*state)
    return max(options, key=lambda name: merit(options[name]))


def fewest(state):
    """Shut as few tiles as you can, and then the highest."""
    return pick(state, lambda shut: (-len(shut), shut[::-1]))


def most(state):
    """Shut as many tiles as you can."""
    return pick(state, len)


def lowest(state):
    """Shut the lowest tile that you can."""
    return pick(state, lambda shut: [-tile for tile in shut])
