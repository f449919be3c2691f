"""Questions under `ask`, and the distribution of the total, against known answers and brute force."""

import random
from collections import Counter
from fractions import Fraction

import pytest

import oddsbook
from oddsbook.check.games import spread
from oddsbook.config.custom import CustomSpec
from oddsbook.config.problems import ConfigError
from oddsbook.exact.columns import Column
from oddsbook.support.errors import OddsbookError
from rules_games import (
    HALF,
    alterations,
    example,
    failures,
    tabled,
    with_part,
)
from solving import gated, simulated, solved, spec_of
from test_custom_solving import linear_solution, random_table, reachable

CRAPS = """
DICE = [(Fraction(6 - abs(total - 7), 36), total) for total in range(2, 13)]
def start(): return "come out"
def moves(state):
    if state in ("Won", "Lost"):
        return {}
    def after(total):
        if state == "come out":
            return "Won" if total in (7, 11) else "Lost" if total in (2, 3, 12) else total
        return "Won" if total == state else "Lost" if total == 7 else state
    return {"roll": [(chance, after(total), int(after(total) == "Won")) for chance, total in DICE]}
def is_rolling(state): return state not in ("Won", "Lost")
def has_won(state): return state == "Won"
def has_point(state): return isinstance(state, int)
def outcome(state): return state
"""
ASK = {
    "Rolls": {"total": "is_rolling"},
    "later_rolls": {"total": "has_point", "given": "has_won"},
    "comeback": {"chance": "has_won", "given": "has_point"},
    "ending": {"final": "outcome"},
}


def craps(extra="", **keys):
    return spec_of({"family": "custom", "source": CRAPS + extra, "ask": ASK} | keys)


def test_craps():
    spec = craps(headline="ending.won")
    solution = solved(spec)
    assert solution.at("rolls") == Fraction(557, 165)
    assert solution.at("comeback") == Fraction(67, 165)
    assert solution.at("ending") == {"Lost": Fraction(251, 495), "Won": Fraction(244, 495)}
    audit = gated(spec, solution, simulated(spec, solution, 50_000))
    assert [(check.name, check.passed) for check in audit.checks] == [("Simulation", True)] * 6


@pytest.mark.parametrize("name", ["Rolls", "later_rolls", "comeback"])
def test_the_simulation_rejects_a_wrong_answer(name):
    spec = craps()
    solution = solved(spec)
    simulation = simulated(spec, solution, 200_000)
    solution.quantities[name] *= Fraction(11, 10)
    assert not gated(spec, solution, simulation).passed


def test_every_altered_answer_or_column_is_caught():
    spec = craps()
    solution = solved(spec)
    parts = [(("quantities", key), solution.quantities[key]) for key in ASK]
    for start, part in [*parts, (("certificate", "totals"), solution.certificate.totals)]:
        for path, other in alterations(part, start):
            assert failures(spec, with_part(solution, path, other)), path


def test_a_question_changes_neither_the_game_nor_its_simulation():
    plain, asked = (
        spec_of({"family": "custom", "source": CRAPS.split("def is_rolling")[0]}),
        craps("# A note\n"),
    )
    assert plain.play_record() == asked.play_record()
    runs = [simulated(spec, solved(spec), 1000) for spec in (plain, asked)]
    assert runs[0]["total"] == runs[1]["total"]


def paths(policy, state=0):
    """Every way to play, as its chance, its states and its total."""
    if state not in policy:
        yield Fraction(1), [state], 0
    for chance, target, reward in policy.get(state, []):
        for later, states, total in paths(policy, target) if chance else ():
            yield chance * later, [state, *states], reward + total


def asking(table, ask, functions):
    source = tabled(table).source + "".join(
        f"\ndef {name}(s): return {f!r}[s]" for name, f in functions.items()
    )
    return CustomSpec.read({"source": source, "ask": ask})


def random_functions(rng):
    def column(*choices):
        return [rng.choice(choices) for _ in range(10)]

    return {
        "f": column(True, False),
        "g": column(True, False, False),
        "n": column(0, 1, -3, HALF),
        "k": column("a", "B", 2),
    }


QUESTIONS = {"chance": {"chance": "f"}, "total": {"total": "n"}, "final": {"final": "k"}}
QUESTIONS |= {f"{name}_given": asked | {"given": "g"} for name, asked in QUESTIONS.items()}


def test_random_games_against_every_path():
    rng, compared = random.Random(3), 0
    for _ in range(50):
        table = {s: {"a": moves["a"]} for s, moves in random_table(rng, False, [0, 1, -2, HALF]).items()}
        table = {
            s: {"a": [(p, t + 4 * rng.randint(0, 1) * (t not in table), r) for p, t, r in m["a"]]}
            for s, m in table.items()
        }
        functions = random_functions(rng)
        every = list(paths({state: moves["a"] for state, moves in table.items()}))
        meeting = [path for path in every if any(functions["g"][state] for state in path[1])]
        if not meeting:
            with pytest.raises(OddsbookError, match="the condition has chance 0"):
                solved(asking(table, QUESTIONS, functions))
            continue
        solution, compared = solved(asking(table, QUESTIONS, functions)), compared + 1
        for suffix, kept in (("", every), ("_given", meeting)):
            whole = sum(chance for chance, _, _ in kept)
            sums = [(p / whole, sum(functions["n"][s] for s in states)) for p, states, _ in kept]
            endings = Counter()
            for chance, states, _ in kept:
                endings[str(functions["k"][states[-1]])] += chance / whole
            met = sum(p for p, states, _ in kept if any(functions["f"][s] for s in states))
            assert solution.at("chance" + suffix) == met / whole
            assert solution.at("total" + suffix) == (mean := sum(p * total for p, total in sums))
            assert solution.at("final" + suffix) == endings
            variance = spread(solution, "total" + suffix).variance
            assert Fraction(variance) == sum(p * (total - mean) ** 2 for p, total in sums)
        totals = Counter()
        for chance, _, total in every:
            totals[Fraction(total)] += chance
        assert solution.at("reward_distribution") == {str(total): totals[total] for total in sorted(totals)}
        assert solution.at("reward_median") == min(
            t for t in totals if sum(totals[u] for u in totals if u <= t) >= HALF
        )
    assert compared > 20


def played_out(policy, functions, moves):
    """The games that end within so many moves, by last state, events met, sum and total."""
    games, ended = Counter({(0, functions["f"][0], functions["g"][0], functions["n"][0], 0): 1.0}), Counter()
    for _ in range(moves):
        games, earlier = Counter(), games
        for (state, f, g, n, total), share in earlier.items():
            if state not in policy:
                ended[state, f, g, n, total] += share
            for chance, t, reward in policy.get(state, []) if share > 1e-13 else ():
                games[
                    t, f or functions["f"][t], g or functions["g"][t], n + functions["n"][t], total + reward
                ] += share * float(chance)
    return ended


def test_random_games_with_cycles_against_long_play():
    rng = random.Random(4)
    for _ in range(25):
        rewards = rng.choice([[0, 0, 1], [0, -1]])
        policy = {
            state: [(HALF, rng.choice([8, 9]), rng.randint(-2, 2))]
            + [(HALF / 2, rng.randrange(3), rng.choice(rewards)) for _ in "ab"]
            for state in range(3)
        }
        functions = random_functions(rng) | {"n": [rng.randint(0, 1) for _ in range(10)]}
        functions["g"][policy[0][1][1]] = True
        solution = solved(
            asking({state: {"a": outcomes} for state, outcomes in policy.items()}, QUESTIONS, functions)
        )
        ended = played_out(policy, functions, 45)
        whole = sum(share for game, share in ended.items() if game[2])
        for name, place in (("chance_given", 1), ("total_given", 3)):
            expected = sum(share * game[place] for game, share in ended.items() if game[2]) / whole
            assert float(solution.at(name)) == pytest.approx(expected, abs=1e-7)
        for total, chance in solution.at("reward_distribution").items():
            assert float(chance) == pytest.approx(
                sum(p for game, p in ended.items() if game[4] == int(total)), abs=1e-9
            )
        assert sum(solution.at("reward_distribution").values()) + solution.at("reward_remainder") == 1


@pytest.mark.parametrize("sign", [1, -1])
def test_an_endless_distribution_starts_at_its_bounded_end(sign):
    solution = solved(tabled({0: {"toss": [(Fraction(1, 3), 1, sign), (Fraction(2, 3), 0, sign)]}}))
    chances = solution.at("reward_distribution")
    assert chances == {str(sign * n): Fraction(2, 3) ** (n - 1) / 3 for n in range(1, len(chances) + 1)}
    assert 0 < solution.at("reward_remainder") == Fraction(2, 3) ** len(chances) < Fraction(1, 10**6)
    assert solution.at("reward_median") == 2 * sign


def test_cycles_that_pay_both_signs_have_no_distribution_unless_they_cancel():
    third = Fraction(1, 3)
    assert (
        solved(tabled({0: {"go": [(third, 0, 1), (third, 0, -1), (third, 1, 0)]}})).at("reward_distribution")
        is None
    )
    ruin = {held: {"bet": [(HALF, held + 1, 1), (HALF, held - 1, -1)]} for held in (-1, 0, 1, 2)}
    assert solved(tabled(ruin)).at("reward_distribution") == {"-2": Fraction(3, 5), "3": Fraction(2, 5)}


def test_the_median_of_the_coupon_collector():
    assert solved(example("coupons", faces=6)).at("reward_median") == 13


MONOPOLY = """
JAIL = 10
def start(): return 0, 0
def landings(square):
    if square == 30:
        return [(1, JAIL)]
    if square in (2, 17, 33):
        return [(Fraction(1, 16), 0), (Fraction(1, 16), JAIL), (Fraction(14, 16), square)]
    if square not in (7, 22, 36):
        return [(1, square)]
    railway, utility = {7: (15, 12), 22: (25, 28), 36: (5, 12)}[square]
    cards = [(Fraction(1, 16), to) for to in (0, JAIL, 11, 24, 39, 5, railway, railway, utility)]
    return cards + [(p / Fraction(16), to) for p, to in landings(square - 3)] + [(Fraction(6, 16), square)]
def moves(state, sides):
    square, doubles = state
    outcomes = []
    for a in range(1, sides + 1):
        for b in range(1, sides + 1):
            run = doubles + 1 if a == b else 0
            ends = [(1, JAIL)] if run == 3 else landings((square + a + b) % 40)
            outcomes += [(Fraction(p, sides**2), (to, run % 3), 0) for p, to in ends]
    return {"roll": outcomes}
def square(state): return state[0]
"""


def test_monopoly_with_four_sided_dice():
    """Project Euler 84."""
    spec = CustomSpec.read(
        {"source": MONOPOLY, "parameters": {"sides": 4}, "ask": {"visits": {"long_run": "square"}}}
    )
    solution = solved(spec)
    shares = solution.at("visits")
    assert sorted(shares, key=shares.get, reverse=True)[:3] == ["10", "15", "24"]
    assert (sum(shares.values()), solution.at("value"), spec.headline) == (1, None, "visits")
    audit = gated(spec, solution, simulated(spec, solution, 20_000))
    assert audit.checks and audit.passed


def test_long_runs_that_split_or_cycle_against_discounted_visits():
    rng, patience = random.Random(5), 1 - Fraction(1, 10**12)
    for _ in range(60):
        policy = {
            s: [(HALF, t := rng.randrange(5), 0), (HALF, rng.choice([t, t, rng.randrange(5)]), 0)]
            for s in range(5)
        }
        spec = asking(
            {s: {"a": outcomes} for s, outcomes in policy.items()},
            {"q": {"long_run": "k"}},
            {"k": list(range(5))},
        )
        solution, states = solved(spec), reachable(policy, 0)
        rows = [
            [(s == t) - patience * sum(p for p, to, _ in policy[s] if to == t) for s in states]
            + [(1 - patience) * (t == 0)]
            for t in states
        ]
        for state, share in zip(states, linear_solution(rows), strict=True):
            assert abs(solution.at(f"q.{state}") - share) < Fraction(1, 10**8)


def test_the_shares_of_another_closed_class_are_refused():
    table = {0: {"a": [(HALF, 1, 0), (HALF, 2, 0)]}, 1: {"a": [(1, 1, 0)]}, 2: {"a": [(1, 2, 0)]}}
    spec = asking(table, {"q": {"long_run": "k"}}, {"k": [0, 1, 2]})
    solution = solved(spec)
    solution.certificate.totals["shares"], solution.quantities["q"] = (
        Column.of([0, 1, 0]),
        {"0": 0, "1": 1, "2": 0},
    )
    assert failures(spec, solution) == ["The shares are those of play from the start"]


@pytest.mark.parametrize(
    ("asked", "body", "words"),
    [
        ({"chance": "f"}, "return 1 / 0", "in state come out, `f` raised ZeroDivisionError"),
        ({"chance": "f"}, "pass", "in state come out: `f` returned None. Expected True or False"),
        ({"chance": "f"}, "return state", "`f` returned the str come out"),
        ({"total": "f"}, "return 0.5", "`f` returned the float 0.5"),
        ({"total": "f"}, "return Fraction(0.1)", "the float 0.1 got into a fraction"),
        ({"final": "f"}, "return [state]", "`f` returned the list"),
        ({"final": "f"}, "return 'a' if state == 'Won' else 'A'", "they clash"),
        ({"final": "f"}, "return 1 if state == 'Won' else '1'", "they clash"),
        ({"chance": "has_won", "given": "f"}, "return False", "the condition has chance 0"),
    ],
)
def test_a_fault_in_a_question_gets_the_line(asked, body, words):
    with pytest.raises(OddsbookError, match=f"rules.py, line 16 .*{words}"):
        solved(craps(f"def f(state): {body}", ask={"q": asked}))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"ask": {"Variance": {"total": "has_won"}}}, "name of a built-in quantity"),
        ({"ask": {"q": {"chance": "has_won", "total": "has_won"}}}, "exactly one of"),
        ({"ask": {"q": {"chanse": "has_won"}}}, "Did you mean chance"),
        ({"ask": {"a.b": {"chance": "has_won"}}}, "expected a name"),
        ({"headline": "comback"}, "Did you mean comeback"),
        ({"claims": [{"quantity": "rols", "published": 3}]}, "Did you mean Rolls"),
    ],
)
def test_a_fault_in_the_keys(keys, words):
    with pytest.raises(ConfigError, match=words):
        craps(**keys)


@pytest.mark.parametrize(
    ("function", "words"),
    [("has_wun", "defines no `has_wun`. Did you mean has_won"), ("start", "cannot call `start")],
)
def test_a_question_that_does_not_fit_the_loaded_file(function, words):
    with pytest.raises(OddsbookError, match=words):
        solved(craps(ask={"q": {"chance": function}}))


def test_a_key_may_hold_dots_and_a_helper_any_name():
    source = CRAPS + "def place(state): return f'St. {state}'\ndef features(): pass\nplayer = 3"
    result = oddsbook.solve(
        {"family": "custom", "source": source, "ask": {"at": {"final": "place"}}, "headline": "at.st. won"}
    )
    assert result.quantities["at"]["St. Won"] == Fraction(244, 495)
