"""Every proof trusts the walk, so it is compared with a naive reading of random rules."""

import random
import sys
from collections import Counter, OrderedDict, namedtuple
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from oddsbook.frontends.loading import loaded
from oddsbook.frontends.models import wanted_by
from oddsbook.frontends.rules import walk
from oddsbook.frontends.rules.exploration import Exploration
from oddsbook.frontends.rules.labels import sort_key
from oddsbook.model import builder
from oddsbook.support.errors import OddsbookError
from solving import spec_of

Pair = namedtuple("Pair", "a b")
NAMES = ["bet 2", "bet 10", "call"]  # In the order in which they are numbered.
STATES = [
    [*range(20)],
    [(a, b) for a in (-1, 2, 10) for b in (0, 3, "x", "y")] + [(), (2,)],
    [0, 7, "end", None, Fraction(1, 2), (1, None), (1, (2,)), Pair(5, "a"), frozenset("ab"), (True, "b")],
]
# Each overflows the array that holds the one before it.
SIZES = [2, 200, 40_000, 2**32, 2**70]


def random_table(rng, players):
    states = [0, *rng.choice(STATES)]

    def number(size):
        return Fraction(rng.randint(-size, size), rng.choice([1] * 20 + [2, 7]))

    def reward(size):
        if players and rng.random() < 0.5:
            return tuple(number(size) for _ in range(players))
        return number(size) if players < 3 else Fraction(0)

    def outcomes(size):
        weights = [1, *(rng.choice([0, 1, 1, 2, rng.randint(1, size)]) for _ in range(rng.randrange(5)))]
        rng.shuffle(weights)
        return [(Fraction(weight, sum(weights)), rng.choice(states), reward(size)) for weight in weights]

    return {
        state: {name: outcomes(size) for name in rng.sample(NAMES, rng.randint(state == 0, 3))}
        for state in states
        for size in [rng.choice(SIZES[: rng.randint(1, len(SIZES))])]
    }


def written(rng, moves, rarity):
    """The same moves, each part in a rare form with the chance `rarity`."""
    shared = {}

    def form(usual, *rare):
        return rng.choice(rare) if rng.random() < rarity else usual

    def number(exact):
        if isinstance(exact, tuple):
            return form(tuple, list)(map(number, exact))
        top, bottom = exact.as_integer_ratio()
        rare = [Fraction(top, bottom)]
        if max(abs(top), bottom) < 2**31:
            rare += [Fraction(np.int64(top), bottom), Fraction(top, np.int64(bottom))]
            rare += [np.int64(top)] * (bottom == 1) + [bool(top)] * (exact in (0, 1))
        return form(top if bottom == 1 else shared.setdefault(exact, exact), *rare)

    def listed(outcomes):
        triples = [form(tuple, list)([number(p), target, number(paid)]) for p, target, paid in outcomes]
        return form(list, tuple, iter)(triples)

    return form(dict, OrderedDict)({name: listed(outcomes) for name, outcomes in moves.items()})


def naive(table, players):
    def shares(reward):
        return reward if isinstance(reward, tuple) else (reward, *[-reward] * (players - 1))

    states, rows = [0], []
    for state in states:
        row = []
        for name in filter(table[state].get, NAMES):
            outcomes = [outcome for outcome in table[state][name] if outcome[0]]
            states += sorted({target for _, target, _ in outcomes} - set(states), key=sort_key)
            row.append(
                (name, Counter((p, states.index(target), shares(paid)) for p, target, paid in outcomes))
            )
        rows.append((row, (len(repr(state)) % 2 if players else 0,) if len(row) > 1 else ()))
    return states, rows


def read_back(model):
    def outcomes(move):
        scale = sum(weight for weight, _, _ in move)
        return Counter(
            (Fraction(weight, scale), target, tuple(Fraction(str(share)) for share in paid))
            for weight, target, paid in move
        )

    return list(model.labels.states), [
        (
            list(zip(model.menu(s).names, map(outcomes, model.moves_in_full(s)), strict=True)),
            model.menu(s).choosers,
        )
        for s in range(len(model))
    ]


def walked(table, players, rng):
    rarity = rng.choice([0, 0.02, 0.3])
    rules = SimpleNamespace(start=lambda: 0, moves=lambda state: written(rng, table[state], rarity))
    if players:
        rules.player = lambda state: "AB"[len(repr(state)) % 2]
    names = {"players": list("ABC"[:players])} if players else {}
    spec = spec_of({"family": "custom", "rules": rules} | names)
    with loaded(spec.rules_file) as file:
        return Exploration(file, wanted_by(spec)).walked(sys.maxsize)


@pytest.mark.parametrize("players", [0, 2, 3])
def test_the_walk_reads_what_the_rules_say(players, monkeypatch):
    monkeypatch.setattr(walk, "_STATES_AT_A_TIME", 4)
    monkeypatch.setattr(builder, "_OUTCOMES_IN_LISTS", 7)
    for seed in range(40):
        table = random_table(rng := random.Random(seed), players)
        assert read_back(walked(table, players, rng)) == naive(table, players), seed


def test_a_chance_that_is_a_little_off_is_refused():
    for seed in range(40):
        table = random_table(rng := random.Random(seed), 0)
        outcomes = rng.choice([move for state in naive(table, 0)[0] for move in table[state].values()])
        chance, target, reward = outcomes[at := rng.randrange(len(outcomes))]
        outcomes[at] = chance + Fraction(rng.choice([-1, 1]), rng.choice(SIZES) + 1), target, reward
        with pytest.raises(OddsbookError, match=r"not 1|is negative"):
            walked(table, 0, rng)
