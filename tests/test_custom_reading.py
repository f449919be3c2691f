"""The solver's walk and the checker's find the same game, and the same mistakes."""

from fractions import Fraction

import pytest

from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules import batch, fast_walk
from oddsbook.frontends.rules.plain_walk import plain_walk
from oddsbook.frontends.rules.states import is_simple
from oddsbook.model.solution import Solution
from oddsbook.support.errors import OddsbookError
from test_custom_checks import failures
from test_custom_solving import HALF, example, solved, tabled

TOP = "import collections, numpy, sys\nHALF = Fraction(1, 2)\nPair = collections.namedtuple('Pair', 'a b')\n"


def spec_of(body):
    return CustomSpec.read({"source": f"{TOP}def start(): return 0\ndef moves(state):\n    {body}\n"})


def walked(spec, walk=plain_walk):
    with spec.running() as rules:
        return walk(rules)


@pytest.mark.parametrize(
    "offered",
    [
        "{'b': [(1, 1, 0)], 'a 10': ((1, 'x', 2),), 'a 9': [[1, None, Fraction(1, 3)]]}",
        "{'a': [(HALF, 1, 1), (Fraction(1, 3), 2, True), (Fraction(1, 6), 1, 1)]}",
        "{'a': [(0, [], 0.5), (0, 1, 1), (1, 2, 0)], 'b': [(1, 3, 0), (0, 4, 0)]}",
        "{'a': [(0, 1, Fraction(0.1)), (1, 2, 0)]}",
        "{'a': [(HALF, (1, (True, HALF)), 0), (HALF, Pair(float('inf'), frozenset('ab')), 0)]}",
        "{'a': [(True, 1, numpy.int64(3))], 'b': [(HALF, 1, 0), (HALF, 1, 0)]}",
        "collections.OrderedDict(z=[(Fraction(2, 3), 1, HALF), (Fraction(1, 3), 2, 0)], a=[(1, 2, 0)])",
        "{}",
    ],
)
def test_both_walks_agree(offered):
    spec = spec_of(f"return {offered} if state == 0 else {{}}")
    assert walked(spec) == walked(spec, fast_walk.fast_walk)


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
        "[iter((1, 1, 0))]",
        "{(1, 1, 0)}",
        "[(1, 1, 1 / 0)]",
        "sys.exit()",
    ],
)
def test_a_mistake_that_equals_a_sound_move_gets_the_careful_message(outcomes):
    spec = spec_of(f"return {{'a': [(HALF, 1, 0), (HALF, 2, 0)], 'b': {outcomes}}}")
    with pytest.raises(OddsbookError) as careful:
        walked(spec)
    with pytest.raises(OddsbookError) as quick:
        walked(spec, fast_walk.fast_walk)
    assert str(quick.value) == str(careful.value)


def test_simple_states():
    assert all(map(is_simple, [1, "a", None, (), (1, ("a", frozenset({2, None})))]))
    assert not any(map(is_simple, [True, 1.0, HALF, [], (1, (True,)), frozenset({1.0})]))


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
def test_equal_states_of_other_types_are_compared(twins, step, is_one_move):
    one, other = twins[::step]
    opening = f"{{'a': [(1, {one}, 0)], 'b': [(1, {other}, 0)]}}"
    if is_one_move:
        opening = f"{{'a': [(HALF, {one}, 0), (HALF, {other}, 0)]}}"
    assert len(walked(spec_of(f"return {opening} if state == 0 else {{}}"))) == 2
    with pytest.raises(OddsbookError, match="are equal in Python"):
        walked(spec_of(f"return {opening} if state == 0 or repr(state) == repr({one}) else {{}}"))


def test_a_start_that_is_not_simple_is_compared():
    source = "def start(): return True\ndef moves(state): return {'a': [(1, 1, 0)]} if state is True else {}"
    with pytest.raises(OddsbookError, match="are equal in Python"):
        walked(CustomSpec.read({"source": source}))


def test_equal_names_keep_their_own_types():
    graph = walked(tabled({0: {1: [(1, 1, 0)]}, 1: {True: [(1, 2, 0)]}}))
    assert [repr(name) for menu in graph.menus for name in menu.names] == ["1", "True"]


def test_more_lotteries_than_the_cache_holds(monkeypatch):
    monkeypatch.setattr(batch, "_MOST_REMEMBERED", 2)
    assert solved(example("secretary", candidates=10)).at("value") == Fraction(3349, 8400)


def forged(values, ranks):
    return Solution({"value": values[0]}, {"values": values, "ranks": ranks, "levels": None})


@pytest.mark.parametrize(("goal", "claimed"), [("max", 1), ("min", 2), ("max", 3), ("min", 0)])
def test_a_value_must_be_attained_and_unbeaten(goal, claimed):
    spec = tabled({0: {"one": [(1, 1, 1)], "two": [(1, 1, 2)]}}, goal=goal)
    assert failures(spec, forged([claimed, 0], [1, 0]), True) == ["The Bellman equations at every state"]


def test_faults_are_reported_from_the_most_basic():
    table = {0: {"on": [(1, 1, 0)]}, 1: {"on": [(1, 2, 0)]}}
    solution = forged([0, 0, 5], [0, 0, 0])
    assert failures(tabled(table), solution, True) == ["The Bellman equations at every state"]
    longer = table | {2: {"on": [(1, 3, 0)]}}
    assert failures(tabled(longer), solution, True) == ["The certificate has every state of the rules"]
    with pytest.raises(OddsbookError, match="sum to 1/2"):
        failures(tabled(table | {2: {"on": [(HALF, 2, 0)]}}), solution, True)
