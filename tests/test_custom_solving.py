"""Values of custom games: known answers, brute force, cycles, and results that repeat."""

import os
import random
import subprocess
import sys
from fractions import Fraction
from itertools import permutations, product

import pytest

import oddsbook
from conftest import ROOT
from oddsbook.config.book import load_book
from oddsbook.config.custom import QUANTITIES
from oddsbook.results.answering import checked_answer
from oddsbook.support.errors import OddsbookError
from rules_games import (
    EXAMPLES,
    HALF,
    example,
    tabled,
)
from solving import solved


def test_the_example_config_gives_the_known_answers():
    games = load_book([EXAMPLES / "custom.yaml"]).games
    # The others have tests of their own, in test_strategy_articles.py.
    found = {
        name: solved(games[name].spec).quantities for name in ("coupons", "secretary", "ruin", "solitaire")
    }
    assert found["coupons"]["value"] == found["coupons"]["expected_moves"] == Fraction(147, 10)
    assert found["coupons"]["variance"] == sum(Fraction(6 * k, (6 - k) ** 2) for k in range(6))
    assert found["secretary"]["value"] == Fraction(3349, 8400)
    assert (found["ruin"]["value"], found["ruin"]["expected_moves"]) == (Fraction(3, 10), 21)
    assert found["solitaire"]["value"] == Fraction(10709, 693)
    assert [name for name in found if found[name]["is_probability"]] == ["secretary", "ruin"]
    assert [name for name in found if found[name]["has_cycles"]] == ["coupons", "ruin"]
    assert set(found["ruin"]) == set(QUANTITIES)
    assert all(game.spec.docstring for game in games.values())


def test_the_ruin_sweep_follows_the_formula():
    for point in load_book([EXAMPLES / "custom.yaml"]).games["ruin"].sweep.points:
        chips, heads = map(Fraction, point.labels)
        odds = (1 - heads) / heads
        expected = chips / 10 if odds == 1 else (1 - odds**chips) / (1 - odds**10)
        assert checked_answer(point.spec).at("value") == expected


@pytest.mark.parametrize("highest", [1, 2, 3, 4])
def test_no_repeats_against_every_order_of_the_deck(highest):
    deck = [number for number in range(1, highest + 1) for _ in range(number)]

    def best_total(orders, drawn):
        hand = orders[0][:drawn]
        if len(set(hand)) < drawn:
            return 0
        by_next = {}
        for order in orders:
            if drawn < len(order):
                by_next.setdefault(order[drawn], []).append(order)
        return max(sum(hand) * len(orders), sum(best_total(rest, drawn + 1) for rest in by_next.values()))

    # One card more than there are numbers must repeat one.
    orders = list(permutations(deck, min(highest + 1, len(deck))))
    expected = Fraction(best_total(orders, 0), len(orders))
    assert solved(example("no_repeats", highest=highest)).at("value") == expected


def random_table(rng, cyclic, rewards):
    size, table = rng.randint(1, 4), {}
    for state in range(size):
        table[state] = {}
        for name in "abc"[: rng.randint(1, 3)]:
            weights = [rng.randint(1, 3), *(rng.randint(0, 2) for _ in range(rng.randint(0, 2)))]
            table[state][name] = [
                (
                    Fraction(w, sum(weights)),
                    rng.randint(0 if cyclic else state + 1, size),
                    rng.choice(rewards),
                )
                for w in weights
            ]
    return table


def reachable(moves, first):
    seen = [first]
    for state in seen:
        seen += {target for chance, target, _ in moves.get(state, []) if chance} - set(seen)
    return seen


def linear_solution(rows):
    for column in range(len(rows)):
        pivot = next(index for index in range(column, len(rows)) if rows[index][column])
        rows[column], rows[pivot] = rows[pivot], rows[column]
        rows[column] = top = [Fraction(entry) / rows[column][column] for entry in rows[column]]
        rows = [
            row if row is top else [a - row[column] * b for a, b in zip(row, top, strict=True)]
            for row in rows
        ]
    return [row[-1] for row in rows]


def totals(policy, states, gain):
    """The expected sum of gain(reward, next state), until play leaves `states`."""
    rows = [
        [(state == other) - sum(p for p, t, _ in policy[state] if t == other) for other in states]
        + [sum(p * gain(r, t) for p, t, r in policy[state] if p)]
        for state in states
    ]
    return dict(zip(states, linear_solution(rows), strict=True))


def brute_force(table, sign):
    """The best value over all policies that end, or None if endless play makes that no answer."""
    live = reachable({s: [o for move in table[s].values() for o in move] for s in table}, 0)
    states = [state for state in live if state in table]
    best, idle = {}, set()
    for picks in product(*(table[state].values() for state in states)):
        policy = dict(zip(states, picks, strict=True))
        reach = {state: reachable(policy, state) for state in states}
        recurrent = [s for s in states if all(s in reach.get(t, []) for t in reach[s])]
        for state in recurrent:
            if not any(r for t in reach[state] for p, _, r in policy[t] if p):
                idle.add(state)
                continue
            lap = totals(policy, [t for t in reach[state] if t != state], lambda r, _: r)
            if sign * sum(p * (r + lap.get(t, 0)) for p, t, r in policy[state]) >= 0:
                return None
        if not recurrent:
            for state, value in totals(policy, states, lambda r, _: sign * r).items():
                best[state] = max(best.get(state, value), value)
    return sign * best[0] if best and all(best[state] >= 0 for state in idle) else None


@pytest.mark.parametrize(
    ("cyclic", "rewards", "least_refused"),
    [(False, [-2, 0, 1, Fraction(5, 3)], 0), (True, [0, 0, 0, 0, 1, -1], 6), (True, [-1, -2, 0, HALF], 6)],
)
def test_random_games_against_every_policy(cyclic, rewards, least_refused):
    rng, refused = random.Random(7), 0
    for _ in range(50):
        table, sign = random_table(rng, cyclic, rewards), rng.choice([1, -1])
        spec, expected = tabled(table, goal="max" if sign > 0 else "min"), brute_force(table, sign)
        if expected is None:
            refused += 1
            with pytest.raises(OddsbookError, match="This cycle can repeat"):
                solved(spec)
            continue
        solution = solved(spec)
        assert solution.at("value") == expected, table
        names = {
            int(solution.model.labels[s]): solution.model.menu(s).names for s in range(len(solution.model))
        }
        played = zip(names.items(), solution.strategy.policy, solution.reached, strict=True)
        policy = {s: table[s][own[move]] for (s, own), move, is_reached in played if own and is_reached}
        means = totals(policy, list(policy), lambda r, _: r)
        squares = totals(policy, list(policy), lambda r, t, means=means: r * r + 2 * r * means.get(t, 0))
        assert means[0] == expected
        assert solution.at("variance") == squares[0] - expected**2
        assert solution.at("expected_moves") == totals(policy, list(policy), lambda r, t: 1)[0]
    assert least_refused <= refused <= 38


@pytest.mark.parametrize(
    ("table", "words", "cycle"),
    [
        (
            {0: {"go": [(HALF, 1, 0), (HALF, 9, 1)]}, 1: {"sit": [(1, 1, 0)]}},
            "never ends. End the game",
            ["1 sit"],
        ),
        (
            {0: {"up": [(1, 1, 2)], "quit": [(1, 9, 0)]}, 1: {"down": [(1, 0, -1)]}},
            "better without limit",
            ["0 up", "1 down"],
        ),
        ({0: {"pass": [(1, 0, 0)], "pay": [(1, 9, -1)]}}, "beats every way to end", ["0 pass"]),
        # Stopping once ahead wins 1 for sure, though 0 solves the Bellman equation.
        ({0: {"flip": [(HALF, 0, 1), (HALF, 0, -1)], "quit": [(1, 9, 0)]}}, "need not settle", ["0 flip"]),
    ],
)
def test_endless_play_is_refused_with_its_cycle(table, words, cycle):
    with pytest.raises(OddsbookError, match=words) as refusal:
        checked_answer(tabled(table))
    pairs = [step.split() for step in cycle]
    lines = [f'  in state {state}, move "{move}"' for state, move in pairs]
    assert str(refusal.value).split("\n")[1:] == [*lines, f"  and back to state {pairs[0][0]}"]


def test_a_long_cycle_is_shortened():
    with pytest.raises(OddsbookError, match=r"\.\.\. 28 more\n  and back to state 0"):
        checked_answer(tabled({state: {"on": [(1, (state + 1) % 40, 0)]} for state in range(40)}))


def test_a_free_pass_ties_and_is_not_played():
    solution = solved(tabled({0: {"pass": [(1, 0, 0)], "roll": [(HALF, 9, 3), (HALF, 9, 0)]}}))
    assert (solution.at("value"), solution.at("tie_states")) == (Fraction(3, 2), 1)
    assert solution.strategy.policy[0] == 1


def test_a_fee_on_the_way_to_a_free_pass_does_no_harm():
    table = {0: {"enter": [(1, 1, -5)]}, 1: {"leave": [(1, 9, 2)], "pass": [(1, 1, 0)], "redo": [(1, 0, 0)]}}
    assert solved(tabled(table)).at("value") == -3


@pytest.mark.parametrize("heads", [HALF, Fraction(2, 5), Fraction(3, 5)])
def test_a_large_component_with_stakes_and_a_pass(heads):
    table = {
        held: {
            stake: [(heads, held + stake, int(held + stake == 48)), (1 - heads, held - stake, 0)]
            for stake in range(min(held + 16, 48 - held) + 1)
        }
        for held in range(-15, 48)
    }
    # From a quarter of the target: bold play if the coin is bad, timid play if it is good.
    expected = heads**2 if heads <= HALF else (1 - Fraction(2, 3) ** 16) / (1 - Fraction(2, 3) ** 64)
    assert solved(tabled(table)).at("value") == expected


def test_a_difference_that_floats_miss_decides_the_policy():
    tiny = Fraction(1, 10**40)
    ring = {
        s: {
            name: [(HALF, (s + 1) % 40, reward), (HALF, 99, reward)]
            for name, reward in [("a", 1), ("b", 1 + tiny)]
        }
        for s in range(40)
    }
    found = solved(tabled(ring)).quantities
    assert (found["value"], found["tie_states"]) == (2 + 2 * tiny, 0)


def test_a_game_that_is_over_at_the_start():
    found = solved(tabled({})).quantities
    assert (found["value"], found["states"], found["expected_moves"], found["opening_worths"]) == (
        0,
        1,
        0,
        [],
    )


def test_impossible_outcomes_are_dropped():
    quarter = Fraction(1, 4)
    solution = solved(
        tabled({0: {"go": [(0, [], 5), (quarter, 1, 2), (0, 0, 1), (quarter, 1, 2), (HALF, 1, 0)]}})
    )
    assert (solution.at("states"), solution.at("has_cycles"), solution.at("variance")) == (2, False, 1)


def test_equal_states_of_different_types_are_kept_apart():
    third = Fraction(1, 3)
    table = {
        0: {"go": [(third, 1, 0), (third, True, 0), (third, Fraction(1), 0)]},
        1: {"end": [(1, 2, True)]},
    }
    found = solved(tabled(table)).quantities
    assert (found["value"], found["states"]) == (1, 5)


def test_moves_are_in_the_order_of_their_names():
    solution = solved(tabled({0: {name: [(1, 1, len(name))] for name in ("stop", "bet 10", "bet 2")}}))
    assert solution.model.menu(0).names == ("bet 2", "bet 10", "stop")
    assert solution.at("opening_worths") == [5, 6, 4]


@pytest.mark.parametrize("back", [False, True])
@pytest.mark.parametrize(("goal", "value"), [("max", 3), ("min", Fraction(5, 3))])
def test_a_game_whose_numbering_is_or_is_not_an_order(back, goal, value):
    third = Fraction(1, 3)
    table = {
        0: {"a": [(1, 1, 3)], "b": [(third, 2, 1), (2 * third, 3, 0)]},
        2: {"on": [(1, 1, 4)]},
        3: {"on": [(1, 2, -4)] if back else [(1, 1, 0)]},
    }
    assert solved(tabled(table, goal=goal)).at("value") == value


def test_a_deep_game_needs_no_recursion():
    source = "def start(): return 5000\ndef moves(n): return {'on': [(1, n - 1, 1)]} if n else {}"
    assert oddsbook.solve({"family": "custom", "source": source}).quantities["expected_moves"] == 5000


SETS_AND_CLASSES = """
from __future__ import annotations
import dataclasses, enum
Phase = enum.Enum("Phase", "OPEN SHUT")
END = object()

@dataclasses.dataclass(frozen=True)
class Table:
    left: frozenset[str]
    phase: Phase | None

def start():
    return Table(frozenset({"ace", "king", "queen", "jack"}), None)

def moves(state):
    if state is END:
        return {}
    takes = {card: [(1, Table(state.left - {card}, Phase.SHUT), 1)] for card in state.left}
    chance = Fraction(1, len(state.left) + 1)
    draws = [(chance, Table(state.left - {card}, Phase.OPEN), len(card)) for card in state.left]
    return takes | {"draw": [*draws, (chance, END, 0)]}
"""

SOLVE_AND_PLAY = """
import sys
from oddsbook.config.custom import CustomSpec
from oddsbook.frontends.rules.repeatability import digest
from oddsbook.results.answering import checked_in_full
from oddsbook.simulate.play import play_blocks
game = CustomSpec.read({"source": sys.argv[1]})
solved = checked_in_full(game)
print(solved.quantities, digest(solved.model), list(solved.model.labels), solved.strategy.policy)
print(play_blocks(game, solved, 0, 1000, range(1)))
"""


def test_results_do_not_depend_on_the_hash_seed():
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", SOLVE_AND_PLAY, SETS_AND_CLASSES],
            env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": str(ROOT / "scripts")},
            text=True,
        )
        for seed in "12"
    )
    assert first == second
    assert "(left={'ace', 'jack', 'king'}, phase=OPEN)" in first
    assert "0x" not in first
