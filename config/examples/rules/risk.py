"""A battle in Risk. The attacker rolls a die for each army, up to three. The defender sees them, and then
rolls one die or, with two armies or more, two. The highest dice are compared, and then the second highest.
The lower die loses an army, and the defender wins ties. The battle ends when one side has none left."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product


@cache
def top_two(dice):
    """Each roll as its two highest dice, with its chance."""
    rolls = Counter(tuple(sorted(roll, reverse=True)[:2]) for roll in product(range(1, 7), repeat=dice))
    return [(Fraction(count, 6**dice), roll) for roll, count in rolls.items()]


def start(attack, defence):
    return attack, defence, ()


def player(state):
    return "Defender" if state[2] else "Attacker"


def moves(state):
    attackers, defenders, dice = state
    if not attackers or not defenders:
        return {}
    if not dice:
        return {"attack": [(p, (attackers, defenders, roll), 0) for p, roll in top_two(min(attackers, 3))]}

    def fight(chance, roll):
        hits = [attack > defence for attack, defence in zip(dice, roll, strict=False)]
        left = attackers - hits.count(False), defenders - hits.count(True), ()
        return chance, left, int(left[1] == 0), f"The defender rolls {' and '.join(map(str, roll))}"

    names = ["one die", "two dice"][:defenders]
    return {name: [fight(*each) for each in top_two(count)] for count, name in enumerate(names, 1)}


def always_two(state):
    """Always roll two dice."""
    return "two dice"


def watch_the_second(state):
    """Roll one die if the attacker's second die is 4 or more."""
    dice = state[2]
    return "one die" if len(dice) == 2 and dice[1] >= 4 else "two dice"
