"""The one simulation of a solved model, against its exact quantities."""

from fractions import Fraction
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.model.builder import Builder
from oddsbook.model.model import PLAY_ON
from oddsbook.simulate.models import Board
from oddsbook.support.paths import HOME
from solving import assert_simulation_agrees, simulated, solved, spec_of

WALK = """
def start(): return 2
def moves(at):
    if at in (0, 5): return {}
    return {"step": [(Fraction(2, 5), at + 1, Fraction(10**30, 7)), (Fraction(3, 5), at - 1, -1)]}
def won(at): return at == 5
def low(at): return at == 1
def height(at): return Fraction(at, 2)
def side(at): return "top" if at else "bottom"
"""
ASK = {
    "win": {"chance": "won", "given": "low"},
    "area": {"total": "height", "given": "won"},
    "end": {"final": "side"},
}
RING = """
def start(): return 0
def moves(at): return {"on": [(Fraction(1, 3), (at + 1) % 3, 0), (Fraction(2, 3), 0, 0)]}
def place(at): return at
"""
PENNIES = """
def start(): return 0
def player(at): return ("A", "B")
def moves(at):
    pays = {("h", "h"): 3, ("h", "t"): -1, ("t", "h"): -2, ("t", "t"): 1}
    return {} if at else {pair: [(1, 1, (pay, 5 - pay))] for pair, pay in pays.items()}
"""
LENGTH = {"value", "expected_moves"}
ASKED = {*LENGTH, "win", "area", "end.top", "end.bottom"}


@pytest.mark.parametrize(
    ("keys", "addresses"),
    [
        ({"source": WALK, "ask": ASK}, ASKED),
        ({"source": WALK.replace("10**30", "3"), "ask": ASK, "proved_digits": 6}, ASKED),
        ({"source": RING, "ask": {"at": {"long_run": "place"}}}, {"at.0", "at.1", "at.2"}),
        ({"source": PENNIES, "players": ["A", "B"]}, {*LENGTH, "player_values.A", "player_values.B"}),
    ],
    ids=["exact", "bounded", "long run", "mixed"],
)
def test_every_average_is_simulated_and_agrees(keys, addresses):
    spec = spec_of({"family": "custom", **keys}, HOME)
    solution = solved(spec)
    record = simulated(spec, solution, 100)
    assert {*record["curves"], *([record["quantity"]] if record["trials"] else [])} == addresses
    assert_simulation_agrees(spec, solution, 200_000)


WEIGHTS = st.sampled_from([9, 2**28, 2**62, 2**200]).flatmap(
    lambda most: st.lists(st.lists(st.integers(1, most), min_size=1, max_size=5), min_size=1, max_size=5)
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(WEIGHTS)
def test_each_outcome_gets_its_share_of_the_draws(moves):
    builder, expected = Builder(), []
    for weights in moves:
        builder.add_state(PLAY_ON, [[(Fraction(w, sum(weights)), i, 0) for i, w in enumerate(weights)]])
        expected += [(below << 63) // sum(weights) for below in accumulate(weights)]
    assert Board.of(builder.model(), Fraction(1)).cuts.tolist() == expected
