"""The walk reads each way to write a move, and keeps apart what the rules can tell apart."""

import pytest

from oddsbook.config.custom import CustomSpec
from oddsbook.frontends.models import explore as walked
from oddsbook.support.errors import OddsbookError
from rules_games import (
    tabled,
)

TOP = "import collections, numpy, sys\nHALF = Fraction(1, 2)\nPair = collections.namedtuple('Pair', 'a b')\n"


def spec_of(body):
    return CustomSpec.read({"source": f"{TOP}def start(): return 0\ndef moves(state):\n    {body}\n"})


@pytest.mark.parametrize(
    "outcomes",
    [
        "[(HALF, 1, 0)]",
        "[]",
        "[(2, 1, 0), (-1, 2, 0)]",
        "[(0.5, 1, 0), (0.5, 2, 0)]",
        "[(HALF, 1, 0), (HALF, 2, 0), (0.0, 3, 0)]",
        "[(HALF, 1, 0), (HALF, 2, 0.0)]",
        "[(HALF, 1.0, 0), (HALF, 2, 0)]",
        "[(1, (1, frozenset({(2, 0.5)})), 0)]",
        "[(1, Pair(1, numpy.float64(2)), 0)]",
        "[(1, (1, [2]), 0)]",
        "[(1, 1)]",
        "{(1, 1, 0)}",
        "[(1, 1, 1 / 0)]",
        "sys.exit()",
    ],
)
def test_a_mistake_that_equals_a_sound_move_is_refused(outcomes):
    spec = spec_of(f"return {{'a': [(HALF, 1, 0), (HALF, 2, 0)], 'b': {outcomes}}}")
    with pytest.raises(OddsbookError, match=r"^rules.py, line 6 .*in state 0"):
        walked(spec)


@pytest.mark.parametrize("is_one_move", [False, True])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "twins",
    [
        ("1", "True"),
        ("(1, (1,))", "(1, (Fraction(1),))"),
        ("(1, 2)", "Pair(1, 2)"),
        ("frozenset({1})", "frozenset({True})"),
        ("(True, 1)", "(1, True)"),
    ],
)
def test_equal_states_of_other_types_are_kept_apart(twins, step, is_one_move):
    one, other = twins[::step]
    opening = f"{{'a': [(1, {one}, 0)], 'b': [(1, {other}, 0)]}}"
    if is_one_move:
        opening = f"{{'a': [(HALF, {one}, 0), (HALF, {other}, 0)]}}"
    assert len(walked(spec_of(f"return {opening} if repr(state) == '0' else {{}}"))) == 3


def test_the_start_is_kept_apart_too():
    source = "def start(): return True\ndef moves(state): return {'a': [(1, 1, 0)]} if state is True else {}"
    assert list(walked(CustomSpec.read({"source": source})).labels) == ["True", "1"]


def test_equal_names_keep_their_own_types():
    model = walked(tabled({0: {1: [(1, 1, 0)]}, 1: {True: [(1, 2, 0)]}}))
    assert [repr(model.labels.moves(state)) for state in (0, 1)] == ["(1,)", "(True,)"]
