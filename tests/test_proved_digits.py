"""Bounds in place of exact values: known answers, hard cases, and random games against the exact solvers."""

import csv
import json
import random
import re
from dataclasses import replace
from fractions import Fraction
from functools import partial
from inspect import isfunction
from itertools import product
from math import factorial
from textwrap import dedent

import numpy as np
import pytest
from flint import fmpq

import oddsbook
from in_process import build_in_process
from oddsbook.cli import main
from oddsbook.exact.columns import objects
from oddsbook.exact.values import Bounds
from oddsbook.model.solved import Intervals, Play, Solved
from oddsbook.model.strategy import Strategy
from oddsbook.results import endless
from oddsbook.results.checks import audit_solution
from oddsbook.results.claims import judge
from oddsbook.results.models.solve import explored
from oddsbook.solve import cost
from oddsbook.solve.bounds import floats, proposals, quantities, refinement, strategies
from oddsbook.solve.bounds.proposals import Proposal
from oddsbook.support.errors import OddsbookError
from oddsbook.support.paths import HOME
from reading import page_text
from solving import solved as solved_and_checked
from solving import spec_of

RULES = HOME / "config/examples/rules"
DARTS = {"family": "custom", "rules": str(RULES / "darts.py"), "future_rewards": [0, 3], "proved_digits": 12}
PIG = {"family": "custom", "rules": str(RULES / "pig.py"), "players": ["A", "B"], "proved_digits": 10}
PENALTIES = {"family": "custom", "rules": str(RULES / "penalties.py"), "players": ["Kicker", "Keeper"]}
TENNIS = """
    def start(): return 0, 0
    def moves(s):
        if max(s) >= 4 and abs(s[0] - s[1]) >= 2: return {}
        a, b = s
        return {"point": [(F(3, 5), (a + 1, b), int(a >= 3 and a > b)), (F(2, 5), (a, b + 1), 0)]}
    def deuce(s): return s == (3, 3)
    def won(s): return s[0] >= 4 and s[0] - s[1] >= 2
"""
RUN_OF_HEADS = """
    def start(): return 0
    def moves(run, n): return {} if run == n else {"flip": [(F(1, 2), run + 1, 1), (F(1, 2), 0, 1)]}
"""


def written(folder, source, **keys):
    path = folder / f"rules{len(list(folder.iterdir()))}.py"
    path.write_text("from fractions import Fraction, Fraction as F\n" + dedent(source))
    return {"family": "custom", "rules": str(path), **keys}


@pytest.fixture
def game(tmp_path):
    return partial(written, tmp_path)


def tabled(table, owners=None):
    source = f"TABLE = {table!r}\ndef start(): return 0\ndef moves(s): return TABLE.get(s, {{}})\n"
    source += "def is_odd(s): return s % 2 == 1\ndef is_two(s): return s == 2\ndef size(s): return s - 2\n"
    return source + (f"def player(s): return {owners!r}[s]\n" if owners else "")


def assert_within(bounds, exact, digits):
    if isinstance(exact, dict):
        assert bounds.keys() == exact.keys()
        for key in exact:
            assert_within(bounds[key], exact[key], digits)
        return
    low, high = bounds
    assert low <= exact <= high
    assert (high - low) * 10**digits <= max(1, abs(exact))


@pytest.mark.parametrize("digits", [1, 12, 300])
def test_darts_give_e(digits):
    result = oddsbook.solve(DARTS | {"proved_digits": digits})
    assert_within(result.bounds["value"], sum(Fraction(1, factorial(k)) for k in range(600)), digits)
    assert result.quantities["value"] is None


@pytest.mark.parametrize("future_rewards", [[2, 2], [2, 10], [1, 2]])
def test_future_rewards_are_not_paid_where_the_game_is_over(game, future_rewards):
    flips = """
        def start(): return "tails", 0
        def moves(s):
            if s[0] == "heads": return {}
            return {"flip": [(F(1, 2), (face, s[1] + 1), 1) for face in ("heads", "tails")]}
    """
    result = oddsbook.solve(game(flips, proved_digits=6, future_rewards=future_rewards))
    assert_within(result.bounds["value"], 2, 6)


def test_the_terminal_states_the_assumption(capsys):
    assert (
        main(["solve", "custom", f"rules={DARTS['rules']}", "proved_digits=3", "future_rewards=[1,3]"]) == 0
    )
    assert "only if `future_rewards` is true" in capsys.readouterr().err


def test_endless_tennis_and_its_questions(game):
    ask = {
        "level": {"chance": "deuce"},
        "after": {"chance": "won", "given": "deuce"},
        "end": {"final": "won"},
    }
    bounds = oddsbook.solve(game(TENNIS, proved_digits=15, future_rewards=[0, 1], ask=ask)).bounds
    p = Fraction(3, 5)
    wins = p**4 * (15 - 34 * p + 28 * p**2 - 8 * p**3) / (1 - 2 * p + 2 * p**2)
    exact = {"value": wins, "level": 20 * (p * (1 - p)) ** 3, "after": Fraction(9, 13)}
    assert_within(dict(bounds), exact | {"end": {"true": wins, "false": 1 - wins}}, 15)


@pytest.mark.parametrize("digits", [10, 1000])
def test_pig(digits):
    bounds = oddsbook.solve(PIG | {"parameters": {"target": 10}, "proved_digits": digits}).bounds
    assert_within(bounds["player_values"], {"A": Fraction(7776, 10961), "B": Fraction(-7776, 10961)}, digits)


@pytest.mark.parametrize("digits", [3, 200])
def test_a_simultaneous_game_with_an_irrational_value(digits):
    # v = 1 / (2 - v/2), so v = 2 - sqrt(2).
    low, high = oddsbook.solve(PENALTIES | {"proved_digits": digits}).bounds["value"]
    assert (2 - high) ** 2 < 2 < (2 - low) ** 2
    assert high - low <= Fraction(1, 10**digits)


@pytest.mark.parametrize("n", [20, 40, 70])
def test_a_wait_too_long_for_iteration_or_for_floats(game, n):
    bounds = oddsbook.solve(game(RUN_OF_HEADS, parameters={"n": n}, proved_digits=12)).bounds
    assert_within(dict(bounds), dict.fromkeys(["value", "expected_moves"], 2 ** (n + 1) - 2), 12)


@pytest.mark.parametrize("rare", [Fraction(1, 10**9), Fraction(1, 10**30)])
def test_a_small_change_is_no_sign_of_the_answer(game, rare):
    """Value iteration prefers the quick third, and moves by less than `rare` in each sweep."""
    wait = [(rare, 1, 1), (rare, 1, 0), (1 - 2 * rare, 0, 0)]
    table = {0: {"quick": [(1, 1, Fraction(1, 3))], "wait": wait}}
    assert_within(oddsbook.solve(game(tabled(table), proved_digits=8)).bounds["value"], Fraction(1, 2), 8)


@pytest.mark.parametrize("prize", [10**400, Fraction(1, 10**400), -(10**19)])
def test_rewards_beyond_floats(game, prize):
    table = {0: {"play": [(Fraction(1, 3), 1, prize), (Fraction(2, 3), 0, 0)]}}
    assert_within(oddsbook.solve(game(tabled(table), proved_digits=20)).bounds["value"], prize, 20)


def random_table(rng, owners):
    """Small rewards and few states, so that ties, free passes and games without a value are common."""

    def move():
        weights = [rng.randint(1, 3) for _ in range(rng.choice([1, 1, 2, 3]))]
        return [(Fraction(w, sum(weights)), rng.randint(0, len(owners) + 1), reward()) for w in weights]

    def reward():
        return rng.choice([0, 0, 0, 0, 0, 1, -1, Fraction(2, 3)])

    return {state: {name: move() for name in "abc"[: rng.randint(1, 3)]} for state in range(len(owners))}


def outcome(entry):
    try:
        result = oddsbook.solve(entry)
        return dict(result.quantities) | dict(result.bounds)
    except OddsbookError as error:
        assert "fails its checks" not in str(error)
        return None


@pytest.mark.parametrize("players", [None, ["A", "B"]])
@pytest.mark.parametrize("is_compiled", [False, True])
def test_random_games_hold_the_exact_value(game, monkeypatch, players, is_compiled):
    if is_compiled:
        monkeypatch.setattr(floats, "_SWEEPS_FROM_STATES", 0)
    solved = refused = 0
    for seed in range(16):
        rng = random.Random(seed + 1000 * is_compiled)
        owners = "".join(rng.choices("AB", k=rng.randint(2, 6)))
        keys = {"goal": rng.choice(["max", "min"])} | ({"players": players} if players else {})
        entry = game(tabled(random_table(rng, owners), players and owners), **keys)
        exact, bounded = outcome(entry), outcome(entry | {"proved_digits": 20})
        if exact is None:
            assert bounded is None, seed
            refused += 1
            continue
        assert_within(bounded["value"], exact["value"], 20)
        assert bounded["undecided_states"] >= exact["tie_states"]
        solved += 1
    assert solved > 3 and refused > 0


def test_random_questions_hold_the_exact_answers(game):
    solved = 0
    for seed in range(30):
        table = {s: {"a": moves["a"]} for s, moves in random_table(random.Random(seed), "AAAA").items()}
        entry = game(tabled(table), ask=ASK)
        if exact := outcome(entry):
            bounded = outcome(entry | {"proved_digits": 14})
            for name in (*ASK, "expected_moves"):
                assert_within(bounded[name], exact[name], 14)
            solved += 1
    assert solved > 5


def test_random_questions_allow_for_what_happens_beyond_the_explored_states(game):
    """A long race is cut short, with so few digits that the rest still counts."""
    ask = {"meets": {"chance": "marked"}, "meets_if": {"chance": "marked", "given": "condition"}}
    for seed in range(6):
        rng = random.Random(seed)
        near, far = rng.sample(range(1, 9), 2), rng.sample(range(33, 40), 2)
        marked = [{near[0], far[0]}, {far[0]}, {near[1]}][seed % 3]
        condition = {near[1], far[1]} if seed % 2 else {near[1]}
        source = f"""
            def start(): return 0
            def moves(s):
                steps = [(F(1, 4), -1, 0), (F(1, 2), s + 1, 0), (F(1, 4), s + 2, 0)]
                return {{"go": steps}} if 0 <= s < 99 else {{}}
            def marked(s): return s in {marked}
            def condition(s): return s in {condition}
        """
        exact = outcome(game(source, ask=ask))
        bounded = outcome(game(source, ask=ask, proved_digits=1, future_rewards=[0, 1]))
        assert bounded["explored_states"] < 99
        for name in ask:
            assert_within(bounded[name], exact[name], 1)


@pytest.mark.parametrize("top", [(1, 2), (-1, 2), (-2, -1)])
def test_a_ratio_of_bounds_holds_every_ratio_within_them(top):
    ratios = [Fraction(above, below) for above in top for below in (3, 4, 5)]
    found = quantities._ratio(Bounds(*map(Fraction, top)), Bounds(Fraction(3), Fraction(5)))
    assert found == Bounds(min(ratios), max(ratios))


def test_an_opponent_gets_the_rest_of_a_constant_sum(game):
    table = {0: {"go": [(Fraction(1, 3), 1, (5, 2)), (Fraction(2, 3), 1, (1, 6))]}}
    bounds = oddsbook.solve(game(tabled(table, "A"), players=["A", "B"], proved_digits=9)).bounds
    assert_within(bounds["player_values"], {"A": Fraction(7, 3), "B": Fraction(14, 3)}, 9)


def test_random_simultaneous_games_hold_the_value_of_a_long_finite_game(game):
    """Each round ends play with a chance of a half, so 30 rounds are within 2^-28 of the endless game."""
    for seed in range(6):
        rng = random.Random(seed)
        table = {
            state: {
                (row, column): [
                    (Fraction(1, 2), 9, rng.randint(-2, 2)),
                    (Fraction(1, 2), rng.randrange(3), 0),
                ]
                for row in "abc"
                for column in "xy"
            }
            for state in range(3)
        }
        goal = rng.choice(["max", "min"])
        entry = game(tabled(table, [("A", "B")] * 3), players=["A", "B"], goal=goal, proved_digits=25)
        low, high = oddsbook.solve(entry).bounds["value"]
        assert high - low < Fraction(1, 10**24)
        assert abs(low - shapley(table, 1 if goal == "max" else -1)) < 1e-6


def shapley(table, sign):
    """The second player's best mix of two columns is at an end, or where two rows cross."""
    values = dict.fromkeys([*table, 9], 0.0)
    for _ in range(30):
        for state, moves in table.items():
            worth = {
                name: sign * sum(p * (r + values[t]) for p, t, r in move) for name, move in moves.items()
            }
            lines = [(worth[row, "x"], worth[row, "y"] - worth[row, "x"]) for row in "abc"]
            crossings = [(c - a) / (b - d) for a, b in lines for c, d in lines if b != d]
            mixes = [q for q in (0, 1, *crossings) if 0 <= q <= 1]
            values[state] = sign * min(max(a + b * q for a, b in lines) for q in mixes)
    return values[0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"future_rewards": [0, 1]}, "the rules contradict it"),
        ({"future_rewards": [2, 3]}, "the rules contradict it"),
        (
            {"proved_digits": 200, "max_states": 50},
            "do not close to 200 digits: after .* states `value` lies",
        ),
        ({"ask": {"darts": {"total": "moves"}}}, "cannot be bounded"),
    ],
)
def test_an_endless_game_is_refused_clearly(keys, message):
    with pytest.raises(OddsbookError, match=message):
        oddsbook.solve(DARTS | keys)


SIXES = """
    def start(): return 0, True
    def moves(s): return {"roll": [(F(1, 6), (s[0] + f, f == 6), f) for f in range(1, 7)]} if s[1] else {}
    def even(s): return not s[1] and s[0] % 2 == 0
    def over(s, total): return s[0] > total
    def parity(s): return s[0] % 2
"""
CLIFF = """
    def start(): return 1
    def moves(x, wall):
        return {"step": [(F(2, 3), x + 1, 0), (F(1, 3), x - 1, int(x == 1))]} if 0 < x != wall else {}
"""


@pytest.mark.parametrize("total", [60, 600])
def test_a_rare_condition_in_an_endless_game(game, total):
    """Whatever went before, the last roll is one of 1 to 5."""
    ask = {"c": {"chance": "even", "given": "over"}, "t": {"final": "parity", "given": "over"}}
    entry = game(SIXES, parameters={"total": total}, proved_digits=6, future_rewards=[1, 10], ask=ask)
    exact = {"value": Fraction(21, 5), "c": Fraction(2, 5), "t": {"0": Fraction(2, 5), "1": Fraction(3, 5)}}
    assert_within(dict(oddsbook.solve(entry).bounds), exact, 6)


def test_a_search_that_gets_nowhere_stops_early_with_advice_that_works(game, monkeypatch):
    monkeypatch.setattr(endless, "_PATIENCE", 500)
    entry = game(CLIFF, parameters={"wall": 1500}, proved_digits=6, future_rewards=[0, 1])
    with pytest.raises(OddsbookError, match=r"after 512 states .* for ever.* `max_states` above 3,000,000"):
        oddsbook.solve(entry)
    value = oddsbook.solve(entry | {"max_states": 3_000_001}).bounds["value"]
    assert_within(value, Fraction(2**1499 - 1, 2**1500 - 1), 6)


def test_a_condition_that_is_never_met_stops_the_search(game, monkeypatch):
    monkeypatch.setattr(endless, "_PATIENCE", 500)
    ask = {"c": {"chance": "even", "given": "over"}}
    entry = game(SIXES, parameters={"total": 10**9}, proved_digits=6, future_rewards=[1, 10], ask=ask)
    with pytest.raises(OddsbookError, match="after 512 states `over` has been true in none"):
        oddsbook.solve(entry | {"headline": "c"})


def test_bounds_that_close_slowly_are_pursued_or_get_fewer_digits(game, monkeypatch):
    """A fair walk leaves n states with the chance 1/n."""
    monkeypatch.setattr(endless, "_PATIENCE", 100)
    entry = game(re.sub(r"F\(., 3\)", "F(1, 2)", CLIFF), parameters={"wall": -1}, future_rewards=[0, 1])
    assert_within(oddsbook.solve(entry | {"proved_digits": 3, "max_states": 2000}).bounds["value"], 1, 3)
    with pytest.raises(OddsbookError, match="`proved_digits: 2` is within reach"):
        oddsbook.solve(entry | {"proved_digits": 20})


def test_no_check_says_that_an_endless_game_ends():
    spec = spec_of(DARTS)
    assert not any(
        "Play ends" in check.name for check in audit_solution(spec, solved_and_checked(spec)).checks
    )


def test_players_who_are_no_opponents_are_refused(game):
    table = {0: {"a": [(1, 1, (1, 1))], "b": [(1, 1, (0, 0))]}}
    with pytest.raises(OddsbookError, match="one player or two opponents"):
        oddsbook.solve(game(tabled(table, "A"), players=["A", "B"], proved_digits=5))


def failures(entry, forge):
    spec = spec_of(entry)
    solved = solved_and_checked(spec)
    forge(solved)
    return [check.name for check in audit_solution(spec, replace(solved)).checks if not check.passed]


def shift(name, by):
    """Move one side of every state in play, and let the stored value follow."""

    def forge(solved):
        values = solved.intervals
        moved = getattr(values, name).astype(object) + ~solved.model.is_over * objects(
            [int(by * 2**values.bits)]
        )
        solved.certificate.play.values[0] = values = replace(values, **{name: moved})
        solved.bounds["value"] = [values.at(0).low, values.at(0).high]

    return forge


FREE_PASS = {0: {"pass": [(1, 0, 0)], "play": [(Fraction(1, 2), 1, 1), (Fraction(1, 2), 1, 0)]}}


@pytest.mark.parametrize("digits", [10, 40])
def test_forged_bounds_fail(game, digits):
    entry, step = game(tabled(FREE_PASS), proved_digits=digits), Fraction(1, 10 ** (digits + 2))
    assert failures(entry, shift("low", step)) == ["The lower bound holds at every state"]
    assert failures(entry, shift("high", -step)) == ["The upper bound holds at every state"]
    assert failures(entry, shift("high", 1000 * step))[0].startswith("The bounds are as close")


def test_a_free_pass_proves_no_false_solution(game):
    """Passing for ever solves the equations with any value."""

    def forge(solved):
        shift("low", 1)(solved)
        shift("high", 1)(solved)
        solved.strategy.policy[:] = 0

    entry = game(tabled(FREE_PASS), proved_digits=5)
    assert failures(entry, forge) == ["The lower bound holds at every state"]


def test_bounds_that_ignore_the_frontier_fail():
    def forge(solved):
        solved.intervals.high[solved.model.frontier] = 0

    assert failures(DARTS, forge)[0].startswith("The upper bound holds")


def with_values(solved, **changes):
    solved.certificate.play.values[0] = replace(solved.intervals, **changes)


@pytest.mark.parametrize(
    "forge",
    [
        lambda s: s.bounds.update(value=[s.bounds["value"][1]] * 2),
        lambda s: s.bounds.update(expected_moves=[Fraction(1), Fraction(1)]),
        lambda s: s.bounds["player_values"].pop("Keeper"),
        lambda s: s.quantities.update(value=s.bounds["value"][0]),
        lambda s: s.quantities.update(undecided_states=Fraction(0)),
        lambda s: s.strategy.mixes.update({0: ({0: fmpq(1, 2), 1: fmpq(1, 2)}, s.strategy.mixes[0][1])}),
        lambda s: s.strategy.mixes.update({0: ({0: fmpq(1), 1: fmpq(1)}, {0: fmpq(1)})}),
        lambda s: s.strategy.mixes.clear(),
        lambda s: s.strategy.policy.fill(7),
        lambda s: setattr(s, "model", replace(s.model, explored=1)),
        lambda s: s.certificate.totals.clear(),
        lambda s: s.certificate.totals.update(lengths=s.values),
        lambda s: with_values(s, low=s.intervals.low.astype(float)),
        lambda s: with_values(s, high=s.intervals.high[:1]),
        lambda s: with_values(s, bits=3),
    ],
)
def test_any_other_forgery_fails(forge):
    assert failures(PENALTIES | {"proved_digits": 8}, forge)


def test_a_forged_variance_fails():
    def forge(solved):
        solved.certificate.totals["variances"].high[0] //= 2

    assert failures(DARTS, forge) == ["The bounds on what play leads to hold at every state explored"]


def spoiled(result, way):
    """A result of the same shape that is wrong, by being moved, shrunk or reversed."""
    match result:
        case bool():
            return not result
        case int() | Fraction() | fmpq():
            return result + way
        case Bounds(low, high):
            return (
                Bounds(low + Fraction(way, 10**6), high + Fraction(way, 10**6))
                if way > 0
                else Bounds(low, low)
            )
        case np.ndarray() if result.dtype == bool:
            return ~result
        case np.ndarray():
            return result + result // 1000 + 1 if way > 0 else result[::-1].copy()
        case Intervals():
            return replace(result, low=spoiled(result.low, way), high=spoiled(result.high, way))
        case Strategy():
            return Strategy(result.policy * 0)
        case Play():
            return Play(result.strategy, [spoiled(result.values[0], way)])
        case Proposal():
            return Proposal(spoiled(result.strategy, way), result.numbers)
        case Solved():
            return replace(result, bounds=spoiled(result.bounds, way))
        case dict():
            return {key: spoiled(entry, way) for key, entry in result.items()}
        case list() | tuple():
            return type(result)(spoiled(entry, way) for entry in result)
    return result


SOLVER = [floats, proposals, quantities, refinement, strategies]
FUNCTIONS = [
    (owner, name)
    for module in SOLVER
    for owner in (module, floats.FloatSolver, quantities._Sums)
    for name, function in vars(owner).items()
    if isfunction(function) and function.__module__ == module.__name__ and name != "__init__"
]
CYCLES = {
    0: {"a": [(Fraction(1, 3), 1, 2), (Fraction(1, 3), 2, 0), (Fraction(1, 3), 4, 1)], "b": [(1, 4, 1)]},
    1: {"a": [(1, 1, 0)], "b": [(Fraction(1, 2), 0, -1), (Fraction(1, 2), 3, 1)]},
    2: {"a": [(Fraction(1, 4), 1, 0), (Fraction(1, 2), 5, 3), (Fraction(1, 4), 4, 0)]},
}
ASK = {
    "meets": {"chance": "is_odd", "given": "is_two"},
    "sum": {"total": "size"},
    "sum_if": {"total": "size", "given": "is_two"},
    "last": {"final": "size", "given": "is_two"},
}


@pytest.fixture(scope="module")
def known_games(tmp_path_factory):
    """Specs, with their models and exact answers. Between them they use every function of the solver."""
    kick = {
        0: {(a, b): [(1, 1, 1 + 2 * (a == "l") if a != b else 0)] for a in "lr" for b in "lr"},
    }
    long_wait = {0: {"wait": [(Fraction(1, 10**20), 1, 1), (1 - Fraction(1, 10**20), 0, 0)]}}
    games, folder = [], tmp_path_factory.mktemp("known")
    for source, keys in [
        (tabled(CYCLES), {"ask": ASK}),
        (tabled(kick, [("A", "B")]), {"players": ["A", "B"]}),
        (tabled(long_wait), {}),
    ]:
        entry = written(folder, source, **keys)
        spec = spec_of(entry | {"proved_digits": 12})
        games.append((spec, explored(spec), dict(oddsbook.solve(entry).quantities)))
    spec = spec_of(
        written(folder, TENNIS, proved_digits=2, future_rewards=[0, 1], ask={"level": {"chance": "deuce"}})
    )
    return [*games, (spec, explored(spec), {"value": Fraction(29889, 40625), "level": Fraction(864, 3125)})]


@pytest.mark.parametrize(("owner", "name"), FUNCTIONS, ids=[name for _, name in FUNCTIONS])
def test_a_fault_in_the_solver_never_proves_a_false_bound(known_games, monkeypatch, owner, name):
    flags = quantities._Sums._flags

    def short_flags(sums, marks):
        assert sums._bits < 2000, "the fault keeps the solver adding digits"
        return flags(sums, marks)

    monkeypatch.setattr(quantities._Sums, "_flags", short_flags)
    function, calls, uses = getattr(owner, name), [], 0

    def faulty(*arguments, **keywords):
        calls.append(name)
        assert len(calls) < 150, "the fault keeps the solver going"
        return spoiled(function(*arguments, **keywords), way)

    for place in (owner, *SOLVER):
        if vars(place).get(name) is function:
            monkeypatch.setattr(place, name, faulty)
    for (spec, model, exact), way in product(known_games, (1, -1)):  # noqa: B007 (`faulty` reads `way`)
        calls.clear()
        try:
            solved = quantities.solve_bounded(model, spec.proved_digits)
        except Exception:
            solved = None
        uses += bool(calls)
        if solved and audit_solution(spec, solved).passed:
            for quantity in solved.bounds.keys() & exact.keys():
                assert_within(solved.bounds[quantity], exact[quantity], spec.proved_digits)
    assert uses, "no game uses this function"


def test_a_wrong_ratio_fails_the_check(known_games, monkeypatch):
    spec, model, _ = known_games[0]
    monkeypatch.setattr(quantities, "_ratio", lambda top, bottom: top)
    failed = [c for c in audit_solution(spec, quantities.solve_bounded(model, 12)).checks if not c.passed]
    assert [check.figures for check in failed] == [{"quantity": "meets"}]


@pytest.mark.parametrize(("prizes", "verdict"), [((101, -100), "unjudged"), ((0, 1), "wrong")])
def test_a_simulated_claim_allows_for_a_tied_move_that_pays_more_than_0_or_1(game, prizes, verdict):
    flips = {"calm": (1, 0), "other": prizes}
    table = {0: {name: [(Fraction(1, 2), 1, prize) for prize in pair] for name, pair in flips.items()}}
    spec = spec_of(game(tabled(table), proved_digits=6))
    solution = solved_and_checked(spec)
    assert solution.quantities["is_probability"]
    claim = {"quantity": "value", "published": "0.90", "trials": 10_000}
    assert judge(spec, solution, claim)["verdict"] == verdict


def test_a_costly_exact_solve_warns_once_and_finishes(monkeypatch, capsys):
    exact = {key: PIG[key] for key in ("family", "rules", "players")} | {"parameters": {"target": 10}}
    oddsbook.solve(exact)
    assert "proved_digits" not in capsys.readouterr().err
    monkeypatch.setattr(cost, "_MOST_BITS", 100)
    assert oddsbook.solve(exact).quantities["value"] == Fraction(7776, 10961)
    assert capsys.readouterr().err.count("`proved_digits") == 1


def test_a_large_game_with_cycles_warns_before_it_is_solved(monkeypatch, capsys):
    monkeypatch.setattr(cost, "_MOST_STATES_WITH_CYCLES", 90)
    oddsbook.solve(PIG | {"proved_digits": None, "parameters": {"target": 10}})
    assert capsys.readouterr().err.count("`proved_digits: 10`") == 1


@pytest.mark.parametrize("steps", [(1, 2), (0, 1), (7, 1)])
def test_a_large_game_that_only_moves_on_or_stays_gets_no_warning(game, monkeypatch, capsys, steps):
    monkeypatch.setattr(cost, "_MOST_STATES_WITH_CYCLES", 90)
    oddsbook.solve(game(tabled({s: {"go": [(Fraction(1, 2), s + k, 1) for k in steps]} for s in range(120)})))
    assert "proved_digits" not in capsys.readouterr().err


def test_a_board_that_must_be_solved_at_once_warns(monkeypatch, capsys):
    monkeypatch.setattr(cost, "_MOST_DENSE_STATES", 10)
    oddsbook.solve(
        {"family": "custom", "rules": str(HOME / "benchmarks/rules/grid.py"), "parameters": {"n": 16}}
    )
    assert "256 states lead to one another" in capsys.readouterr().err


STOP_OR_GO = """
    '''Each round you take the pot or roll on. A 1 or a 2 loses it all, and the pot grows to at most 10.'''
    def start(): return 0
    def moves(rolls):
        if isinstance(rolls, str): return {}
        roll = [(F(1, 3), "bust", 0), (F(2, 3), rolls + 1, 0)]
        return {"take": [(1, "paid", min(rolls, 10))], "roll": roll}
    def is_bust(state): return state == "bust"
    def ending(state): return state
    def greedy(rolls): return "take" if rolls >= 5 else "roll"
    def wise(rolls): return "take" if rolls >= 3 else "roll"
"""


def test_the_strategy_can_be_asked_about_a_state(game):
    strategy = oddsbook.solve(game(STOP_OR_GO, proved_digits=6, future_rewards=[0, 10])).strategy
    assert [strategy(1), strategy(3)] == ["roll", "take"]
    assert_within(strategy.value(3), 3, 6)
    assert_within(strategy.worths(3), {"take": 3, "roll": Fraction(8, 3)}, 6)
    with pytest.raises(KeyError, match="that were explored"):
        strategy(10**6)


def test_a_report_with_claims_sweeps_and_notes_verifies(game, tmp_path):
    ask = {"bust": {"chance": "is_bust"}, "end": {"final": "ending"}}
    claims = [{"strategy": "greedy"}, {"strategy": "wise"}, {"quantity": "value", "published": "0.85"}]
    games = {
        "pot": game(STOP_OR_GO, proved_digits=6, future_rewards=[0, 10], ask=ask, claims=claims),
        "wait": game(
            tabled(FREE_PASS) + "def idle(s): return 'pass'", proved_digits=6, claims=[{"strategy": "idle"}]
        ),
        "pig": PIG | {"parameters": {"target": 12}, "sweep": {"target": [4, 8]}},
        "kick": PENALTIES | {"proved_digits": 9, "notes": "It is << value | decimal >>."},
    }
    games["pig"]["claims"] = [{"player": "B", "strategy": "hold_at_ten"}]
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"trials": 5000, "games": games}))
    build_in_process(tmp_path / "built", config)
    results = tmp_path / "built/results"
    judged = {
        name: json.loads((results / name / "claims.json").read_text())["claims"]
        for name in ("pot", "wait", "pig")
    }
    assert [claim["verdict"] for claims in judged.values() for claim in claims] == [
        *("suboptimal", "consistent", "wrong", "suboptimal", "suboptimal")
    ]
    assert_within(map(Fraction, judged["pot"][0]["loss_bounds"]), Fraction(8, 9) - Fraction(160, 243), 6)
    text = page_text((results / "report/index.html").read_text(encoding="utf-8"))
    wanted = (
        "The proof assumes",
        "if future_rewards is true",
        "No loss is proved",
        "It is 0.58578",
        "guarantees",
    )
    assert [words for words in wanted if words not in text] == []
    assert not re.search(r"(?<!sub)optimal", text, re.IGNORECASE)
    assert main(["verify", str(results)]) == 0


def test_no_output_shows_an_answer_as_stronger_than_it_is(game, tmp_path):
    tie = {0: {"calm": [(1, 1, 2)], "wild": [(Fraction(1, 2), 1, 102), (Fraction(1, 2), 1, -98)]}}
    fee = "def start(): return 0\ndef moves(s, fee): return {} if s else {'go': [(1, 1, F(1, 3) - fee)]}"
    tail = "def play(rng, n): return n / rng.random() + rng.choice(1)"
    games = {
        "kick": PENALTIES | {"proved_digits": 1},
        "tie": game(
            tabled(tie), proved_digits=3, claims=[{"quantity": "value", "published": "2.9", "trials": 10000}]
        ),
        "tail": {"family": "experiment", "source": tail, "parameters": {"n": 1}, "sweep": {"n": [1, 2]}},
        "darts": DARTS | {"proved_digits": 3, "sweep": {"goal": ["max", "min"]}},
        "fee": game(fee, proved_digits=3, parameters={"fee": 0}, sweep={"fee": [0, "1/3"]}),
    }
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"trials": 1000, "games": games}))
    build_in_process(tmp_path / "built", config)
    results = tmp_path / "built/results"
    shared = json.loads((results / "kick/figures/play.json").read_text())["shared"]
    advice = [entry for entry in shared if "best" in entry]
    assert advice and all(len(entry["best"]) == 2 and not any(entry["losses"]) for entry in advice)
    assert json.loads((results / "tie/claims.json").read_text())["claims"][0]["verdict"] == "unjudged"
    assert "Proved,0.333333333333,0," in (results / "fee/figures/sweep.csv").read_text()
    summary = page_text((results / "report/index.html").read_text(encoding="utf-8"))
    assert "Estimated, with a standard error that cannot be trusted" in summary
    assumed, doubted = "only if `future_rewards` is true", "the standard error cannot be trusted"
    for name, caveat in [
        ("darts/tables/quantities.csv", assumed),
        ("darts/tables/policy.csv", assumed),
        ("darts/sweep.csv", assumed),
        ("tail/tables/quantities.csv", doubted),
        ("tail/sweep.csv", doubted),
        ("fee/tables/quantities.csv", None),
        ("fee/sweep.csv", None),
    ]:
        assert next(csv.DictReader((results / name).read_text().splitlines())).get("caveat") == caveat, name
    assert re.findall(
        r"(?m)^\\oddsqualify(\{\w+\}\{value.*)", (results / "report/numbers.tex").read_text()
    ) == [
        f"{{tail}}{{value}}{{{doubted}}}",
        r"{darts}{value}{only if \texttt{future\_rewards} is true}",
    ]
