"""Formulas of random games, against the exact solver at random rational points."""

import random
from fractions import Fraction

import pytest

from formula_games import custom, derived, value_at
from oddsbook.exact.addresses import resolve
from oddsbook.results.formulas.verification import check_formula
from solving import quantities_of

LOTTERIES = [
    ("p", "1 - p"),
    ("p/2", "1 - p/2"),
    ("p*p", "1 - p*p"),
    ("F(1, 3)", "F(2, 3)"),
    ("1/(2 + p)", "1 - 1/(2 + p)"),
]
PLAYER = "def player(state):\n    return WHO[state]\n"
HOOKS = """
def is_odd(state):
    return state % 2 == 1
def is_early(state):
    return state in (1, 4)
def cost(state, p):
    return state - p
def ending(state):
    return "High" if state == 5 else "low"
"""
ASK = {
    "odd": {"chance": "is_odd"},
    "odd_later": {"chance": "is_odd", "given": "is_early"},
    "costs": {"total": "cost", "given": "is_early"},
    "end": {"final": "ending", "given": "is_early"},
}
TARGETS = [
    "odd",
    "odd_later",
    "costs",
    "end.Low",
    "variance",
    "expected_moves",
    "moves_variance",
    "opening_worths.1",
]


def random_rules(rng, kind):
    """States 0 to 3 have moves, and 4 and 5 end the game. Every move can end it, and the first can meet 4."""
    rewards = ["0", "1", "2"] if kind == "whole" else ["0", "1", "2", "-1", "3*p", "1 - 2*p"]
    rows, who = [], []
    for state in range(4):
        who.append(("A", "B") if kind == "at once" and state != 2 else rng.choice("AB"))
        names = (
            [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (2, 1)]
            if isinstance(who[-1], tuple)
            else "abc"[: rng.randint(2, 3)]
        )
        moves = []
        for name in names:
            onward = rng.randint(state + 1, 5) if kind in ("at once", "whole") else rng.randint(0, 3)
            targets = (onward, 4 if state == 0 else rng.randint(4, 5))
            chances = rng.sample(rng.choice(LOTTERIES), 2)
            outcomes = (f"({c}, {t}, {rng.choice(rewards)})" for c, t in zip(chances, targets, strict=True))
            moves.append(f"{name!r}: [{', '.join(outcomes)}]")
        rows.append(f"    if state == {state}:\n        return {{{', '.join(moves)}}}\n")
    head = f"F, WHO = Fraction, {who}\ndef start():\n    return 0\ndef moves(state, p):\n    p = F(p)\n"
    return head + "".join(rows) + "    return {}\n" + HOOKS


def assert_agrees(entry, address, rng, varied):
    game, solution, record = derived(entry)
    check_formula(game.spec, solution, record)
    low, high = map(Fraction, record["between"])
    points = [low + (high - low) * Fraction(rng.randint(1, 996), 997) for _ in range(3)]
    points += [Fraction(piece["to"]) for piece in record["pieces"][:-1] if len(piece["to"]) < 6][:2]
    for point in points:
        plain = {key: value for key, value in entry.items() if key != "formula"} | varied(str(point))
        assert value_at(record, point) == resolve(quantities_of(plain), address)[1]
        for key, sign in (("maximum", 1), ("minimum", -1)):
            if not record[key]["value"].endswith("oo"):
                extreme = Fraction(record["numbers"][record[key]["value"]]["decimal"])
                assert sign * (extreme - value_at(record, point)) > -Fraction(1, 10**35)


def assert_custom_agrees(seed, kind, address="value", **keys):
    rng = random.Random(f"{kind} {seed}")
    entry = custom(
        random_rules(rng, kind) + PLAYER * ("players" in keys),
        {"of": address},
        goal=rng.choice(["max", "min"]),
        **keys,
    )
    assert_agrees(entry, address, rng, lambda point: {"parameters": {"p": point}})


@pytest.mark.parametrize("seed", range(4))
def test_one_player_with_cycles(seed):
    assert_custom_agrees(seed, "cycles")


@pytest.mark.parametrize("address", TARGETS)
def test_questions_and_other_quantities(address):
    assert_custom_agrees(address, "cycles", address, ask=ASK)


@pytest.mark.parametrize("seed", range(4))
def test_two_opponents_with_secrets(seed):
    rng = random.Random(seed)
    rules = (
        random_rules(rng, "whole").replace("'c':", "'b':")
        + "def sees(state, player):\n    return state % 2\n"
    )
    entry = custom(rules + PLAYER, goal=rng.choice(["max", "min"]), players=["A", "B"])
    assert_agrees(entry, "value", rng, lambda point: {"parameters": {"p": point}})


def test_an_entry_of_the_distribution():
    assert_custom_agrees(0, "whole", "reward_distribution.2")


@pytest.mark.parametrize("kind", ["cycles", "at once"])
@pytest.mark.parametrize("seed", range(4))
def test_two_opponents(seed, kind):
    assert_custom_agrees(seed, kind, players=["A", "B"])


@pytest.mark.parametrize(
    ("parameter", "rules"),
    [
        ("bets", {"hands": 3, "deal": "cards", "bet_after_check": True}),
        ("bets", {"hands": 3, "raises": 1, "may_check": False}),
        ("ante", {"weights_a": [2, 0, 1], "weights_b": [1, 3, 1], "bets": [1, 3]}),
    ],
)
def test_poker(parameter, rules):
    entry = {"family": "poker", **rules, "formula": {"parameter": parameter, "between": [0, 5]}}
    assert_agrees(entry, "value", random.Random(0), lambda point: {parameter: point})
