"""Random small games of hidden information, and their normal forms by brute force."""

import random
from fractions import Fraction
from itertools import count, product

from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.solve.linear.matrix_game import solve_matrix

_RULES = """
from fractions import Fraction
TABLE = {table!r}
def start():
    return 0
def player(state):
    return TABLE[state][0]
def sees(state, player):
    return TABLE[state][1][player]
def moves(state):
    return TABLE[state][2]
"""


def random_table(seed):
    """From a state to who chooses, what each player sees, and its moves. Plays part and meet again."""
    chance = random.Random(seed)
    layers = [[0], [1, 2, 3], [4, 5], [6, 7], [8]]
    table = {8: (None, {}, {})}

    def outcomes(later, size):
        weights = [chance.randint(1, 3) for _ in range(size)]
        return [(Fraction(w, sum(weights)), chance.choice(later), chance.randint(-3, 3)) for w in weights]

    for depth, layer in enumerate(layers[:-1]):
        later = 3 * layers[depth + 1] + [state for deeper in layers[depth + 2 :] for state in deeper]
        for state in layer:
            who = chance.choice(["A", "B", "A", "B", ("A", "B"), ("B", "A"), None]) if state else None
            names = list(product("lr", "lr")) if isinstance(who, tuple) else ["l", "r"] if who else ["go"]
            moves = {name: outcomes(later, chance.randint(1, 2) if state else 4) for name in names}
            table[state] = who, {player: chance.choice("xxy") for player in "AB"}, moves
    return table


def rules_of(table):
    return _RULES.format(table=table)


def plays(table, state=0, chance=Fraction(1), total=0, memories=((), ()), visited=()):
    """Each play's chance by luck alone, its total, the states visited, and what each player saw and chose."""
    who, sights, moves = table[state]
    if not moves:
        yield chance, total, (*visited, state), memories
    for name, outcomes in moves.items():
        made = dict(zip(who, name, strict=True)) if isinstance(who, tuple) else {who: name}
        after = tuple(
            (*memory, sights[player], made[player]) if player in made else memory
            for player, memory in zip("AB", memories, strict=True)
        )
        for share, target, reward in outcomes:
            yield from plays(table, target, chance * share, total + reward, after, (*visited, state))


def _pure_strategies(memories, known=()):
    """Each as the set of the memories that it allows."""
    sights = {memory[len(known)] for memory in memories if memory[: len(known)] == known and memory != known}
    options = [
        [pure for choice in "lr" for pure in _pure_strategies(memories, (*known, sight, choice))]
        for sight in sorted(sights)
    ]
    return [frozenset([known]).union(*parts) for parts in product(*options)]


def _both_players_strategies(every):
    return [_pure_strategies({play[3][player] for play in every}) for player in (0, 1)]


def small_table(seed):
    """The first from this seed on whose normal form is neither trivial nor slow."""
    return next(filter(_is_small, (random_table(f"{seed} {attempt}") for attempt in count())))


def _is_small(table):
    rows, columns = _both_players_strategies(list(plays(table)))
    return min(len(rows), len(columns)) > 3 and len(rows) * len(columns) < 400


def normal_form(table):
    every = list(plays(table))
    rows, columns = _both_players_strategies(every)
    return [
        [sum(c * total for c, total, _, (a, b) in every if a in row and b in column) for column in columns]
        for row in rows
    ]


def matrix_value(matrix, sign=1):
    return sign * to_fraction(
        solve_matrix([[to_fmpq(sign * entry) for entry in row] for row in matrix]).value
    )
