"""The two walks share `Batch`, so each is compared with a naive reading of random rules."""

import random
from collections import OrderedDict, namedtuple
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules import batch, fast_walk, plain_walk
from oddsbook.frontends.rules.labels import sort_key
from oddsbook.model import state_graph
from oddsbook.model.lottery import FlatLotteries
from oddsbook.support.errors import OddsbookError

SOURCE = """
def start(): return 0
def moves(state): return OFFER(state)
def player(state): return "AB"[len(repr(state)) % 2]
"""
Pair = namedtuple("Pair", "a b")
NAMES = ["bet 2", "bet 10", "call"]  # In the order in which they are numbered.
STATES = [
    [*range(20)],
    [(a, b) for a in (-1, 2, 10) for b in (0, 3, "x", "y")] + [(), (2,)],
    [0, 7, "end", None, Fraction(1, 2), (1, None), (1, (2,)), Pair(5, "a"), frozenset("ab"), (True, "b")],
]
# Each overflows the array that holds the one before it.
SIZES = [2, 200, 40_000, 2**32, 2**70]
WALKS = [fast_walk.fast_walk, plain_walk.plain_walk]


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
            row.append((name, [(p, states.index(target), shares(paid)) for p, target, paid in outcomes]))
        rows.append((row, (len(repr(state)) % 2 if players else 0,) if len(row) > 1 else ()))
    return states, rows


def read_back(graph):
    def outcomes(targets, lottery):
        paid = [map(Fraction, map(str, lottery.rewards_to(who))) for who in range(len(graph.players) or 1)]
        assert {type(lottery.scale), *map(type, lottery.weights)} == {int}
        chances = [Fraction(weight, lottery.scale) for weight in lottery.weights]
        return list(zip(chances, targets, zip(*paid, strict=True), strict=True))

    return list(graph.states), [
        ([(name, outcomes(*graph.move(state, at))) for at, name in enumerate(menu.names)], menu.choosers)
        for state, menu in enumerate(graph.menus)
    ]


@pytest.fixture(scope="module")
def rules():
    with CustomSpec.read({"source": SOURCE, "players": ["A", "B"]}).running() as rules:
        yield rules


def offering(rules, table, players, rng):
    rarity = rng.choice([0, 0.02, 0.3])
    rules.program.namespace["OFFER"] = lambda state: written(rng, table[state], rarity)
    settings = replace(rules.settings, players=tuple("ABC"[:players]))
    return replace(rules, settings=settings, player=rules.player if players else None)


@pytest.mark.parametrize(("players", "packs"), [(0, False), (0, True), (2, False), (3, False)])
def test_both_walks_read_what_the_rules_say(rules, players, packs, monkeypatch):
    monkeypatch.setattr(state_graph, "MOST_UNPACKED", 0)
    monkeypatch.setattr(state_graph, "return_freed_memory", int)  # It is slow.
    monkeypatch.setattr(batch, "_FLAT_FROM_LOTTERIES", 4)
    monkeypatch.setattr(batch, "_MOST_REMEMBERED", 6)
    monkeypatch.setattr(fast_walk, "_CLOSELY_WATCHED", 2)
    monkeypatch.setattr(fast_walk, "_SAMPLE_EVERY", 5)
    monkeypatch.setattr(plain_walk, "_STATES_AT_ONCE", 4)
    went_flat = False
    for seed in range(30):
        table = random_table(rng := random.Random(seed), players)
        for walk in WALKS:
            graph = walk(offering(rules, table, players, rng), packs=packs)
            assert read_back(graph) == naive(table, players), (seed, walk)
            went_flat |= isinstance(graph.lotteries, FlatLotteries)
    assert went_flat == packs


def test_both_walks_refuse_a_chance_that_is_a_little_off(rules):
    for seed in range(40):
        table = random_table(rng := random.Random(seed), 0)
        outcomes = rng.choice([move for state in naive(table, 0)[0] for move in table[state].values()])
        chance, target, reward = outcomes[at := rng.randrange(len(outcomes))]
        outcomes[at] = chance + Fraction(rng.choice([-1, 1]), rng.choice(SIZES) + 1), target, reward
        for walk in WALKS:
            with pytest.raises(OddsbookError, match=r"not 1|is negative"):
                walk(offering(rules, table, 0, rng))
