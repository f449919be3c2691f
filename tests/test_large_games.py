"""A large game is packed, solved in layers or kept on disk. With the sizes lowered, a small one is too."""

import json
import random
from collections import namedtuple
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

from oddsbook.check.bellman import BELLMAN, ValueCertificate, examine
from oddsbook.exact.columns import FileColumn
from oddsbook.exact.ratio_column import RatioColumn
from oddsbook.families.custom.solve import solve
from oddsbook.frontends.rules import batch
from oddsbook.frontends.rules.fast_walk import fast_walk
from oddsbook.frontends.rules.plain_walk import plain_walk
from oddsbook.model import flows, packed, state_graph
from oddsbook.model.lottery import FlatLotteries, Lottery
from oddsbook.model.packed import Packed
from oddsbook.model.solution import Solution
from oddsbook.model.state_graph import NO_MOVES, Menu, StateGraph
from oddsbook.results import artifacts, large_json
from oddsbook.solve.graphs import components, induction, layers
from test_custom_checks import failures
from test_custom_solving import example

SPEC = example("solitaire", cards=5)


@pytest.fixture
def stored(tmp_path, monkeypatch):
    usual = artifacts.sealed(vars(solve(SPEC)))
    monkeypatch.setattr(induction, "MOST_VALUES_IN_MEMORY", 0)
    monkeypatch.setattr(induction, "_STATES_AT_ONCE", 5)
    monkeypatch.setattr(large_json, "LARGE_BYTES", 0)
    monkeypatch.setattr(large_json, "_AT_ONCE", 7)
    artifacts.write(tmp_path / "exact.json", vars(solve(SPEC)))
    assert (tmp_path / "exact.json").read_bytes() == usual
    return tmp_path / "exact.json"


def test_the_values_stay_on_disk_and_pass(stored):
    record = artifacts.read(stored)
    assert isinstance(record["certificate"]["values"], FileColumn)
    assert isinstance(record["certificate"]["distribution"]["floors"], FileColumn)
    assert (
        list(map(str, record["certificate"]["values"]))
        == json.loads(stored.read_bytes())["certificate"]["values"]
    )
    assert not failures(SPEC, Solution.from_record(record))


@pytest.mark.parametrize(
    ("new", "failure"), [('"1"', "The Bellman equations"), ('"1/0"', "The certificate can")]
)
def test_an_altered_value_on_disk_fails(stored, new, failure):
    head, opening, rest = stored.read_text().partition('"values": [')
    stored.write_text(head + opening + rest.replace('"0"', new, 1))
    assert failures(SPEC, Solution.from_record(artifacts.parse(stored)))[0].startswith(failure)


def test_another_layout_is_read_the_usual_way(stored):
    stored.write_bytes(stored.read_bytes().replace(b"\n", b"\r\n"))
    assert not failures(SPEC, Solution.from_record(artifacts.read(stored)))


@pytest.fixture
def packing(monkeypatch):
    monkeypatch.setattr(state_graph, "MOST_UNPACKED", -1)
    monkeypatch.setattr(batch, "_FLAT_FROM_LOTTERIES", 0)
    monkeypatch.setattr(batch, "_FLAT_FROM_SHARE", 0)


@pytest.mark.parametrize("walk", [fast_walk, plain_walk])
def test_a_packed_graph_is_the_same_graph(walk, packing):
    with SPEC.running() as rules:
        usual, packed = walk(rules), walk(rules, packs=True)
    assert isinstance(packed.states, Packed) and isinstance(packed.lotteries, FlatLotteries)
    assert replace(packed, states=list(packed.states), lotteries=list(packed.lotteries)) == usual


@pytest.mark.parametrize("spec", [SPEC, example("ruin", chips=3, target=9)], ids=["layered", "with cycles"])
def test_packing_and_small_blocks_change_no_result(spec, request, monkeypatch):
    usual = artifacts.sealed(vars(solve(spec)))
    request.getfixturevalue("packing")
    monkeypatch.setattr(packed, "_REMEMBERED", 2)
    monkeypatch.setattr(components, "_STATES_AT_ONCE", 3)
    monkeypatch.setattr(flows, "_MOVES_AT_A_TIME", 5)
    monkeypatch.setattr(flows, "_STATES_AT_A_TIME", 4)
    solution = solve(spec)
    assert artifacts.sealed(vars(solution)) == usual
    assert not failures(spec, solution)


def test_packed_items_keep_their_types():
    Pair = namedtuple("Pair", "left right")
    items = [
        (1, 2),
        (True, 2),
        Pair(1, 2),
        (Fraction(1), 2),
        (np.int64(1), 2),
        frozenset({"a"}),
        10**30,
        None,
    ]
    held = Packed(items)
    assert list(map(repr, held)) == list(map(repr, items))
    assert (held[-1], held[1:3], len(held)) == (None, items[1:3], len(items))


def onward_graph(rng):
    """Every move leads to a later state, or back to an end."""
    size = rng.randint(2, 25)
    graph, ends = StateGraph(list(range(size)), minimises=rng.random() < 0.5), []
    for state in range(size):
        if state == size - 1 or (state and rng.random() < 0.2):
            graph.add_state(NO_MOVES, ())
            ends.append(state)
            continue
        moves = []
        for _ in range(rng.randint(1, 3)):
            weights = tuple(rng.randint(1, 3) for _ in range(rng.randint(1, 3)))
            lottery = Lottery(
                weights, sum(weights), tuple(rng.choice([0, 0, 0, 1, -1, 10**20]) for _ in weights)
            )
            moves.append((rng.choices([*ends, *range(state + 1, size)], k=len(weights)), lottery))
        graph.add_state(Menu(tuple(range(len(moves)))), moves)
    return graph


@pytest.fixture
def in_layers(monkeypatch):
    monkeypatch.setattr(layers, "LEAST_MEAN_WIDTH", 0)

    def solved(graph):
        with monkeypatch.context() as patch:
            patch.setattr(induction, "LEAST_LAYERED", 0)
            return induction.solve_unreduced(graph)

    return solved


def test_layers_agree_with_induction_state_by_state(in_layers):
    for seed in range(100):
        graph = onward_graph(random.Random(seed))
        usual, layered = induction.solve_decisions(graph), in_layers(graph)
        assert isinstance(layered.values, RatioColumn)
        assert (list(layered.values), list(layered.policy)) == (usual.values, usual.policy)
        assert (layered.tied, list(layered.ranks)) == (usual.tied, usual.ranks)
        findings = examine(graph, ValueCertificate(layered.values, layered.ranks, None), layered.policy)
        assert not findings.faults and findings.misplayed is None


def test_a_false_value_among_whole_numbers_fails(in_layers):
    for seed in range(30):
        graph = onward_graph(rng := random.Random(seed))
        values, state = in_layers(graph).values, rng.randrange(len(graph))
        (numerator,), denominator = values.on_one_denominator(np.array([state]), 10**6)
        values.put(np.array([state]), np.array([7 * numerator + 1], object), 7 * denominator)
        assert BELLMAN in examine(graph, ValueCertificate(values, range(len(graph), 0, -1), None)).faults


@pytest.mark.parametrize(
    "lottery", [Lottery((1,), 1, (fmpq(1, 2),)), Lottery((1, 3**2000 - 1), 3**2000, (1, 0))]
)
def test_layers_give_way_to_fractional_rewards_and_long_numbers(lottery, in_layers):
    graph = StateGraph([0, 1])
    graph.add_state(Menu(("go",)), [([1] * len(lottery.weights), lottery)])
    graph.add_state(NO_MOVES, ())
    assert in_layers(graph).values == [fmpq(lottery.rewards[0]) / lottery.scale, 0]


def test_visits_in_blocks_solve_their_equations(monkeypatch):
    monkeypatch.setattr(flows, "_STATES_AT_A_TIME", 3)
    for seed in range(20):
        flow = flows.Flows.of(graph := onward_graph(random.Random(seed)))
        moves = flow.moves_of(np.zeros(len(graph), int))
        inflow = np.zeros((len(graph), len(graph)))
        for state in np.flatnonzero(~flow.is_over):
            for chance, target, _ in graph.move(state, 0).outcomes():
                inflow[target, state] += float(chance)
        expected = np.linalg.solve(np.eye(len(graph)) - inflow, np.eye(len(graph))[0])
        assert flows.visits(flow.links(moves)) == pytest.approx(expected)
