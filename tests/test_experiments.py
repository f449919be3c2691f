import json
import math
import random
import textwrap
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

import oddsbook
from oddsbook.check.audit import Audit
from oddsbook.config.book import load_book
from oddsbook.config.families import load_part
from oddsbook.config.game import read_game
from oddsbook.exact.values import Bounds, Estimate
from oddsbook.frontends.play import Draws
from oddsbook.results.answering import checked_simulation, estimates_of, solve_sweep, solver
from oddsbook.results.checks import audit_solution
from oddsbook.results.claims import judge
from oddsbook.results.verdicts import Published, judge_against_estimate
from oddsbook.simulate.agreement import check_simulation
from oddsbook.simulate.blocks import Sampling, block_count, shards
from oddsbook.simulate.estimates import column_of, tally_of
from oddsbook.simulate.experiments import replay
from oddsbook.simulate.play import play_blocks
from oddsbook.simulate.record import OWN_PLAY, simulation_record, stored_tallies, with_estimates
from oddsbook.simulate.tally import add_into
from oddsbook.support.paths import HOME

EXAMPLES = load_book([HOME / "config/examples/experiments.yaml"]).games
PLAY = "def play(rng):\n"


def experiment(source, folder=HOME, **keys):
    game = read_game("game", {"family": "experiment", "source": textwrap.dedent(source), **keys}, folder)
    return game, solver(game.spec).solve(game.spec)


def estimates(source, trials=20_000, **keys):
    return estimates_of(*experiment(source, trials=trials, **keys))


def played(spec, solution, trials):
    return play_blocks(spec, solution, 0, trials, range(block_count(trials)))


def is_near(estimate, truth, slack=0):
    return abs(estimate.mean - truth) <= 4 * estimate.standard_error + slack


# Published by Josh Silverman, for The Fiddler and The Riddler. The last two are his simulations,
# with errors of their own.
@pytest.mark.parametrize(
    ("name", "trials", "published", "slack"),
    [
        ("higher-or-lower", 200_000, 13 / 24, 0),
        ("tower", 50_000, 7.11, 0.005),
        ("league", 2_000, 84.96, 0.03),
    ],
)
def test_the_published_answers(name, trials, published, slack):
    game = replace(EXAMPLES[name], trials=trials)
    solution = solver(game.spec).solve(game.spec)
    estimate = estimates_of(game, solution)[game.spec.as_solved(solution).headline]
    assert (estimate.trials, estimate.is_reliable) == (trials, True)
    assert is_near(estimate, published, slack)


DIE = "random.randint(1, 6)"


@pytest.mark.parametrize(
    ("setup", "arguments", "roll"),
    [
        ("", "rng", "rng.integers(1, 7)"),
        ("", "dice, sides", "dice.choice(range(1, sides + 1))"),
        ("", "sides, rng", "rng.integers(sides) + 1"),
        ("import random; random.seed(1)", "", DIE),
        ("from random import choice", "sides", "choice(range(sides)) + 1"),
        ("import numpy as np", "", "np.random.randint(1, 7)"),
        ("from numpy.random import default_rng; own = default_rng()", "", "own.integers(1, 7)"),
        ("from numpy.random import default_rng", "", "default_rng().integers(1, 7)"),
        ("import random", "", "random.Random().randint(1, 6)"),
        ("import random\nclass Cup: roll = [random.Random(1).randint]", "", "Cup().roll[0](1, 6)"),
        ("import random; FACES = [1, 2, 3, 4, 5, 6]", "", "random.shuffle(FACES) or FACES[0]"),
    ],
)
def test_any_generator_is_seeded_for_each_block_and_shards_change_nothing(setup, arguments, roll):
    parameters = {"sides": 6} if "sides" in arguments else {}
    game, solution = experiment(f"{setup}\ndef play({arguments}): return {roll}", parameters=parameters)
    spec, trials, joined, callers = game.spec, 3000, {}, random.getstate()
    slow = replace(solution, certificate=solution.certificate | {"affordable_games": 64 * 500})
    blocks = [play_blocks(spec, slow, 0, trials, range(n, n + 1)) for n in range(6)]
    for tallies in reversed(blocks):
        add_into(
            joined, stored_tallies(json.loads(json.dumps(simulation_record(spec, 0, tallies), default=str)))
        )
    assert joined == played(spec, slow, trials)
    assert len({tallies["value"] for tallies in blocks}) == 6
    assert is_near(joined["value"].estimate(), 3.5)
    assert random.getstate() == callers


def test_a_slow_game_gives_every_shard_work():
    game, solution = experiment(f"{PLAY}    return rng.random()")
    slow = replace(solution, certificate=solution.certificate | {"affordable_games": 100})
    spans = shards(1280, 10**8, may_be_slow=True)
    assert [play_blocks(game.spec, slow, 0, 1280, span)["value"].games for span in spans] == [80] * 16


def test_single_draws_are_pythons_own_numbers():
    rng = Draws()
    drawn = [rng.integers(3), rng.integers(np.int64(3)), rng.integers(2, dtype=bool), rng.integers(2**80)]
    drawn += [rng.choice(3), rng.choice([1, 2.5]), rng.choice([True, False]), rng.choice(["a"], p=[1])]
    drawn += [
        rng.random(),
        rng.uniform(1, 2),
        rng.normal(),
        rng.binomial(3, 0.5),
        rng.poisson(),
        rng.geometric(0.5),
    ]
    assert {type(one) for one in drawn} == {int, float, bool, str}
    assert rng.integers(1, 7, 3).shape == rng.random(3).shape == rng.choice(5, 3).shape == (3,)
    assert is_near(
        estimates(f"{PLAY}    return (rng.integers(1, 7) == 6) + (rng.integers(1, 7) == 6)")["value"], 1 / 3
    )


@pytest.mark.parametrize(
    ("draw", "values"),
    [
        (lambda rng: rng.integers(5), range(5)),
        (lambda rng: rng.integers(-2, 2, endpoint=True), range(-2, 3)),
        (lambda rng: rng.choice(["a", "b", "c"]), "abc"),
        (lambda rng: math.floor(rng.uniform(-1, 2)), range(-1, 2)),
    ],
)
def test_single_draws_are_uniform(draw, values):
    rng = Draws()
    found, times = np.unique([draw(rng) for _ in range(20_000)], return_counts=True)
    assert found.tolist() == list(values)
    assert chisquare(times).pvalue > 1e-4


@pytest.mark.parametrize("call", ["integers(3, 3)", "choice([])", "choice(0)", "uniform(2, 1)"])
def test_an_impossible_draw_is_numpys_error(call):
    with pytest.raises(oddsbook.OddsbookError, match=r"line 2 .*ValueError"):
        experiment(f"{PLAY}    return rng.{call}")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(-1000, 1000), min_size=2, max_size=60), st.sampled_from([0, 10**12]))
def test_a_tally_has_the_mean_and_variance_of_its_results(numbers, offset):
    results = np.array([*(offset + number / 8 for number in numbers), math.nan])
    exact = [Fraction(result) for result in results[:-1]]
    tally, mean = tally_of(results, column_of(results[:3], False)), sum(exact) / len(exact)
    assert tally.total / tally.games == mean
    assert tally.variance == sum((result - mean) ** 2 for result in exact) / (len(exact) - 1)
    assert (sum(tally.histogram.counts), tally.histogram.most) == (len(exact), max(exact))


def test_the_keys_of_a_dict_are_learnt_and_none_leaves_a_game_out(tmp_path):
    (tmp_path / "dice.py").write_text(
        "FACES = [1, 2, 3, 4, 5, 6]\ndef roll(rng): return FACES[rng.integers(6)]\n"
    )
    source = """
        import dice
        def play(rng, least):
            a, b = dice.roll(rng), dice.roll(rng)
            return {"both": a == b == 6, "total": a + b} if max(a, b) >= least else None
    """
    game, solution = experiment(source, tmp_path, parameters={"least": 6}, trials=36_000)
    found = estimates_of(game, solution)
    assert game.spec.as_solved(solution).headline == "both"
    assert is_near(found["both"], 1 / 11)
    assert is_near(found["total"], 102 / 11)
    assert 10_500 < found["both"].trials < 11_500


TWO_KEYS = "def play(rng, n=0): return dict(low=rng.random() < 0.5, size=rng.random())"


def test_reading_a_config_runs_nothing(tmp_path):
    source = f"open({str(tmp_path / 'ran')!r}, 'w').close()\n{TWO_KEYS}"
    read_game(
        "game",
        {"family": "experiment", "source": source, "claims": {"quantity": "low", "published": 1}},
        HOME,
    )
    assert not (tmp_path / "ran").exists()


def test_names_are_checked_once_they_are_known():
    with pytest.raises(oddsbook.OddsbookError, match=r"meanings\.lwo.*low"):
        experiment(TWO_KEYS, meanings={"lwo": "A slip"})
    with pytest.raises(oddsbook.OddsbookError, match="unknown quantity"):
        verdict(TWO_KEYS, "sise", "0.5")
    with pytest.raises(oddsbook.OddsbookError, match="Expected a dict with the keys size in"):
        experiment(TWO_KEYS, returns=["size"])
    assert (
        oddsbook.solve(
            {"family": "experiment", "source": TWO_KEYS, "trials": 99, "returns": ["size", "low"]}
        ).headline
        == "size"
    )
    game, _ = experiment("def play(rng, n=0): return {f'top{n}': rng.random()}", sweep={"n": [1, 2]})
    with pytest.raises(oddsbook.OddsbookError, match="at 2, the first result of `play` is top2, not top1"):
        solve_sweep(game, Sampling(0, 100, False)).csv()


def test_whole_numbers_do_not_overflow():
    assert estimates(f"{PLAY}    return 3 ** rng.integers(50, 51)", 10)["value"].mean == float(3**50)


@pytest.mark.parametrize(
    ("source", "trials"),
    [
        (
            "@njit\ndef play(rng, sides):\n    n = rng.integers(0, sides + 1)\n    return n if n else None",
            3 * 10**6,
        ),
        (
            "@njit\ndef roll(rng, n): return rng.integers(1, n + 1)\n"
            "def play(rng, sides): return roll(rng, sides)",
            3000,
        ),
        (
            "import random\n@njit\ndef roll(n): return random.randint(1, n)\n"
            "def play(sides): return roll(sides)",
            3000,
        ),
    ],
    ids=["play", "helper", "numba's generator"],
)
def test_the_user_may_compile_a_function(source, trials):
    found = estimates(f"from numba import njit\n{source}", trials, parameters={"sides": 6})
    assert is_near(found["value"], 3.5)


def test_replay_runs_the_function_and_the_checks_do_not():
    game, solution = experiment(f"{PLAY}    return rng.random()")
    for source, passes in [(game.spec.source, True), (f"{PLAY}    return rng.random() ** 2", False)]:
        replay(game.spec.model_copy(update={"source": source}), solution, audit := Audit(solution))
        assert audit.passed == passes
    assert audit_solution(game.spec.model_copy(update={"source": "1 / 0"}), solution).passed


@pytest.mark.parametrize(
    ("result", "is_reliable"),
    [("rng.pareto(1.2)", False), ("rng.random() < 0.0005", False), ("1", False), ("rng.exponential()", True)],
)
def test_a_heavy_tail_or_a_rare_event_gets_a_warning(result, is_reliable, capsys):
    assert estimates(f"{PLAY}    return {result}")["value"].is_reliable == is_reliable
    assert ("cannot be trusted" in capsys.readouterr().err) != is_reliable


@pytest.mark.parametrize(
    ("setup", "line", "message"),
    [
        ("import random", "x = random.seed() or random.random()", "cannot seed"),
        ("import random", "x = random.SystemRandom().random()", "cannot seed"),
        ("import time", "x = time.perf_counter_ns() % 1000", "cannot seed"),
        ("import os", "if rng.random() < 0.00005: x = os.urandom(4)[0]", "cannot seed"),
        ("import math", "x = math.sqrt(rng.normal(3.8, 1.0))", "ValueError"),
        ("", "if x < 0.00005: del x", "UnboundLocalError"),
        ("", "if rng.random() < 0.00005: x = 1 / int(x)", "ZeroDivisionError"),
        ("", "if x > 0.5: return 'won'", "the str won"),
        ("", "if x > 0.5: return float('nan')", "nan. Expected a finite number"),
    ],
)
def test_a_mistake_is_named_with_its_line(setup, line, message):
    with pytest.raises(oddsbook.OddsbookError, match=f"line {5 if 'Unbound' in message else 4} .*{message}"):
        estimates(f"{setup}\ndef play(rng):\n    x = rng.random()\n    {line}\n    return x", 200_000)


def test_a_generator_written_by_hand_is_refused():
    source = (
        "state = 1\ndef play():\n    global state\n    state = state * 48271 % (2**31 - 1)\n    return state"
    )
    with pytest.raises(oddsbook.OddsbookError, match="not with the seed"):
        experiment(source)


def test_a_run_with_no_result_is_refused():
    with pytest.raises(oddsbook.OddsbookError, match="None for value in all 100 games"):
        estimates(f"{PLAY}    return None", 100, returns=[])


def test_only_the_default_number_of_games_shrinks_for_a_slow_game():
    spec = experiment(f"{PLAY}    for _ in range(50_000):\n        pass\n    return rng.random()")[0].spec
    solution = solver(spec).solve(spec)
    assert checked_simulation(spec, solution, Sampling(0, 10**7, True))["trials"] == 500
    assert checked_simulation(spec, solution, Sampling(0, 150, False))["trials"] == 150


def test_a_changed_mean_or_another_game_fails_the_checks():
    spec = EXAMPLES["higher-or-lower"].spec
    other = spec.model_copy(update={"parameters": {"threshold": 0}})
    solution = solver(spec).solve(spec)
    tallies = played(spec, solution, 10**5)
    shifted = tallies | {"value": replace(tallies["value"], total=Fraction(60_000), squares=Fraction(60_000))}
    for stored, passes in [
        (tallies, True),
        (shifted, False),
        (played(other, solution, 10**5), False),
    ]:
        check_simulation(spec, simulation_record(spec, 0, stored), audit := Audit(solution))
        assert audit.passed == passes


@pytest.mark.parametrize(
    ("published", "their_trials", "is_reliable", "word"),
    [
        (Published(Fraction(1, 2)), None, True, "consistent"),
        (Published(Fraction(51, 100)), None, True, "wrong"),
        (Published(Fraction(51, 100), Fraction(1, 200)), None, True, "consistent"),
        (Published(Fraction(51, 100)), 10_000, True, "consistent"),
        (Published(Fraction(51, 100)), None, False, "unjudged"),
    ],
)
def test_a_claim_is_at_best_consistent_with_an_estimate(published, their_trials, is_reliable, word):
    estimate = Estimate(0.5, 0.0015, 10**5, is_reliable)
    assert judge_against_estimate(estimate, published, their_trials, is_chance=True).word == word


def verdict(source, quantity, published):
    game, solution = experiment(source)
    known = with_estimates(
        game.spec, solution, checked_simulation(game.spec, solution, Sampling(0, 20_000, False))
    )
    return judge(game.spec, known, {"quantity": quantity, "published": published})["verdict"]


def test_only_a_chance_is_called_wrong():
    jackpot = f"{PLAY}    u = rng.random()\n    return 1e9 if u < 1e-9 else 4.0 if u < 0.04 else 0.0"
    assert verdict(jackpot, "value", "1.16") == "disagrees"
    assert verdict(jackpot.replace("4.0", "1.0"), "value", "1.04") == "disagrees"
    assert verdict(TWO_KEYS, "low", "0.90") == "wrong"


COIN = """
def start(): return 0
def moves(state): return {} if state else {"flip": [(Fraction(1, 3), 1, 3), (Fraction(2, 3), 1, 0)]}
def right(rng): return 3 * (rng.random() < 1 / 3)
def wrong(rng): return 3 * (rng.random() < 0.35)
"""


def simulated_coin(**keys):
    spec = read_game("coin", {"family": "custom", "source": COIN, **keys}, HOME).spec
    solution = solver(spec).solve(spec)
    return spec, solution, simulation_record(spec, 0, played(spec, solution, 200_000))


@pytest.mark.parametrize(("function", "passes"), [("right", True), ("wrong", False)])
def test_a_direct_simulation_tests_the_states_and_moves(function, passes):
    spec, solution, record = simulated_coin(play=function)
    check_simulation(spec, record, audit := Audit(solution))
    assert record["curves"][OWN_PLAY]["trials"] == 200_000
    assert [check.passed for check in audit.checks if "own play" in check.name] == [passes]
    assert audit.passed == passes


@pytest.mark.parametrize(("low", "high", "passes"), [("0.5", "1.1", True), ("1.05", "1.5", False)])
def test_a_simulation_is_tested_against_bounds(low, high, passes, monkeypatch):
    spec, solution, record = simulated_coin()
    spread = load_part(spec.family, "check").spread(spec, solution, "value")
    monkeypatch.setattr(load_part(spec.family, "check"), "spread", lambda *_: spread)
    bounded = replace(solution, quantities={"value": None}, bounds={"value": [Fraction(low), Fraction(high)]})
    assert bounded.at("value") == Bounds(Fraction(low), Fraction(high))
    check_simulation(spec, record | {"curves": {}}, audit := Audit(bounded))
    assert audit.passed == passes


def test_python_gets_estimates_and_no_exact_value():
    result = oddsbook.solve(
        {"family": "experiment", "source": f"{PLAY}    return rng.random()", "trials": 5000}
    )
    assert dict(result.quantities) == {"value": None}
    assert is_near(result.estimates["value"], 0.5)
