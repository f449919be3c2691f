import json
import math
import textwrap
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oddsbook
from oddsbook import family
from oddsbook.check.audit import Audit
from oddsbook.config.book import load_book
from oddsbook.config.game import read_game
from oddsbook.exact.values import Bounds, Estimate
from oddsbook.results.answering import checked_simulation, estimates_of
from oddsbook.results.estimated_claims import judge_against_estimate
from oddsbook.results.verdicts import Published
from oddsbook.simulate.agreement import check_simulation
from oddsbook.simulate.blocks import Sampling
from oddsbook.simulate.direct.blocks import tally_of
from oddsbook.simulate.direct.compiling import compile_play
from oddsbook.simulate.direct.method import column_of
from oddsbook.simulate.play import play_blocks
from oddsbook.simulate.record import OWN_PLAY, simulation_record, stored_tallies
from oddsbook.simulate.tally import add_into
from oddsbook.support.paths import HOME

EXAMPLES = load_book([HOME / "config/examples/experiments.yaml"]).games
# Numba has no `choice`, so it gives up at once.
IN_PYTHON = "def play(rng):\n    if rng is None: rng.choice(2)\n"


def experiment(source, folder=HOME, **keys):
    game = read_game("game", {"family": "experiment", "source": textwrap.dedent(source), **keys}, folder)
    return game, family.solver(game.spec).solve(game.spec)


def estimates(source, trials=20_000, **keys):
    return estimates_of(*experiment(source, trials=trials, **keys))


def is_near(estimate, truth, slack=0):
    return abs(estimate.mean - truth) <= 4 * estimate.standard_error + slack


# Published by Josh Silverman, for The Fiddler and The Riddler. The last two are his simulations,
# with errors of their own.
@pytest.mark.parametrize(
    ("name", "trials", "published", "slack"),
    [
        ("higher-or-lower", 10**6, 13 / 24, 0),
        ("tower", 200_000, 7.11, 0.005),
        ("league", 20_000, 84.96, 0.03),
    ],
)
def test_the_published_answers(name, trials, published, slack):
    game = replace(EXAMPLES[name], trials=trials)
    solution = family.solver(game.spec).solve(game.spec)
    estimate = estimates_of(game, solution)[game.spec.headline]
    assert solution.certificate["why_not_compiled"] is None
    assert (estimate.trials, estimate.is_reliable) == (trials, True)
    assert is_near(estimate, published, slack)


def test_shards_add_up_to_the_same_run_and_python_gives_it_too():
    spec = EXAMPLES["higher-or-lower"].spec
    solution, trials, joined = family.solver(spec).solve(spec), 2_100_000, {}
    for block in (2, 0, 1):
        shard = simulation_record(spec, 0, play_blocks(spec, solution, 0, trials, range(block, block + 1)))
        add_into(joined, stored_tallies(json.loads(json.dumps(shard, default=str))))
    assert joined == play_blocks(spec, solution, 0, trials, range(3))
    slow = replace(solution, certificate=solution.certificate | {"why_not_compiled": "a test"})
    assert play_blocks(spec, slow, 0, trials, range(2, 3)) == play_blocks(
        spec, solution, 0, trials, range(2, 3)
    )


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(-1000, 1000), min_size=2, max_size=60), st.sampled_from([0, 10**12]))
def test_a_tally_has_the_mean_and_variance_of_its_results(numbers, offset):
    results = np.array([*(offset + number / 8 for number in numbers), math.nan])
    exact = [Fraction(result) for result in results[:-1]]
    tally, mean = tally_of(results, column_of(results[:3], False)), sum(exact) / len(exact)
    assert tally.total / tally.games == mean
    assert tally.variance == sum((result - mean) ** 2 for result in exact) / (len(exact) - 1)
    assert (sum(tally.histogram.counts), tally.histogram.most) == (len(exact), max(exact))


@pytest.mark.parametrize("flags", [[0, 0, 1], [1, 1, 0], [1, 1, 1], [0, 1, math.nan]])
def test_counting_flags_gives_what_summing_them_does(flags):
    results = np.array(flags * 5, float)
    assert tally_of(results, column_of(results, True)) == tally_of(results, column_of(results, False))


def test_a_dict_is_compiled_with_its_helper_module_and_none_leaves_a_game_out(tmp_path):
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
    assert solution.certificate["why_not_compiled"] is None
    assert game.spec.headline == "both"
    assert is_near(found["both"], 1 / 11)
    assert is_near(found["total"], 102 / 11)
    assert 10_500 < found["both"].trials < 11_500


def test_what_numba_cannot_run_is_played_in_python_with_the_cause():
    source = "def score(x): return dict(low=x < 1, value=x)\ndef play(rng): return score(rng.choice(3))"
    game, solution = experiment(source, trials=2000)
    assert "dict" in solution.certificate["why_not_compiled"]
    assert is_near(estimates_of(game, solution)["low"], 1 / 3)
    _, solution = experiment("def play(rng):\n    return rng.choice(3)")
    assert solution.certificate["why_not_compiled"] == "Numba has no `rng.choice` (line 2)"


def test_compiled_code_that_overflows_is_not_used():
    game, solution = experiment("def play(rng):\n    return 3 ** int(50 + rng.random())", trials=10)
    assert "other results" in solution.certificate["why_not_compiled"]
    assert estimates_of(game, solution)["value"].mean == float(3**50)


@pytest.mark.parametrize("growth", ["prize *= 10**10", "prize = prize << 33", "return prize**-1"])
def test_an_overflow_that_the_first_batch_misses_is_played_in_python(growth):
    game, solution = experiment(
        f"""
        def play(rng):
            prize = 10**10
            if rng.random() < 10**-4:
                {growth}
            return prize > 8.5e19
        """,
        trials=100_000,
    )
    assert solution.certificate["why_not_compiled"] is None
    assert estimates_of(game, solution)["value"].mean > 0


def test_compiled_code_gives_up_wherever_python_would_count_further():
    growths = ["big + big + big", "-big - big - big", "sum((big, big, big))", "triple(big)", "pow(big, 2)"]
    growths += ["int(big * 3.0)", "in_a_list(big)", "big - 1"]
    source = """
        def marked(function): return function
        @marked
        def triple(number): return 3 * number
        def in_a_list(number):
            numbers = [number]
            numbers[0] *= 3
            return numbers[0]
        def play(rng, case):
            big = 4 * 10**18 + int(rng.random())
    """
    source = textwrap.dedent(source) + "".join(
        f"    if case == {n}: return {g}\n" for n, g in enumerate(growths)
    )
    entry = {"family": "experiment", "source": source, "parameters": {"case": 0}}
    compiled = compile_play(read_game("game", entry, HOME).spec.play)
    for case, growth in enumerate(growths):
        results = replace(compiled, arguments=(case,)).played(np.random.default_rng(0), 1)
        assert (results is not None) == (growth == "big - 1"), growth


@pytest.mark.parametrize(
    ("result", "is_reliable"),
    [("rng.pareto(1.2)", False), ("rng.random() < 0.0005", False), ("1", False), ("rng.exponential()", True)],
)
def test_a_heavy_tail_or_a_rare_event_gets_a_warning(result, is_reliable, capsys):
    assert estimates(f"{IN_PYTHON}    return {result}")["value"].is_reliable == is_reliable
    assert ("cannot be trusted" in capsys.readouterr().err) != is_reliable


@pytest.mark.parametrize(
    ("setup", "line", "message"),
    [
        ("import random", "x = random.random()", "outside `rng`"),
        ("import numpy as np", "x = np.random.rand()", "outside `rng`"),
        ("import numpy as np; own = np.random.default_rng(1)", "x = own.random()", "outside `rng`"),
        ("import numpy as np", "x = np.random.default_rng().random()", "outside `rng`"),
        ("import time", "x = time.perf_counter_ns() % 1000", "outside `rng`"),
        ("import random", "if rng.random() < 0.00005: x = random.random()", "outside `rng`"),
        ("", "if rng.random() < 0.00005: x = 1 / int(x)", "ZeroDivisionError"),
        ("", "if x > 0.5: return 'won'", "the str won"),
        ("", "if x > 0.5: return float('nan')", "nan. Expected a finite number"),
    ],
)
def test_a_mistake_is_named_with_its_line(setup, line, message):
    with pytest.raises(oddsbook.OddsbookError, match=f"line 4 .*{message}"):
        estimates(f"{setup}\ndef play(rng):\n    x = rng.random()\n    {line}\n    return x", 200_000)


def test_a_run_with_no_result_is_refused():
    with pytest.raises(oddsbook.OddsbookError, match="None for value in all 100 games"):
        estimates(f"{IN_PYTHON}    return None", 100)


def test_only_the_default_number_of_games_shrinks_for_a_slow_game():
    spec = experiment(f"{IN_PYTHON}    for _ in range(50_000):\n        pass\n    return rng.random()")[
        0
    ].spec
    solution = family.solver(spec).solve(spec)
    assert checked_simulation(spec, solution, Sampling(0, 10**7, True))["trials"] == 100
    assert checked_simulation(spec, solution, Sampling(0, 150, False))["trials"] == 150


def test_a_changed_mean_or_another_game_fails_the_checks():
    spec = EXAMPLES["higher-or-lower"].spec
    other = spec.model_copy(update={"parameters": {"threshold": 0}})
    solution = family.solver(spec).solve(spec)
    tallies = play_blocks(spec, solution, 0, 10**5, range(1))
    shifted = tallies | {"value": replace(tallies["value"], total=Fraction(60_000), squares=Fraction(60_000))}
    for played, passes in [
        (tallies, True),
        (shifted, False),
        (play_blocks(other, solution, 0, 10**5, range(1)), False),
    ]:
        check_simulation(spec, simulation_record(spec, 0, played), audit := Audit(solution))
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
    assert judge_against_estimate(estimate, published, their_trials).word == word


COIN = """
def start(): return 0
def moves(state): return {} if state else {"flip": [(Fraction(1, 3), 1, 3), (Fraction(2, 3), 1, 0)]}
def right(rng): return 3 * (rng.random() < 1 / 3)
def wrong(rng): return 3 * (rng.random() < 0.35)
"""


def simulated_coin(**keys):
    spec = read_game("coin", {"family": "custom", "source": COIN, **keys}, HOME).spec
    solution = family.solver(spec).solve(spec)
    return spec, solution, simulation_record(spec, 0, play_blocks(spec, solution, 0, 200_000, range(1)))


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
    spread = family.checker(spec).spread(spec, solution, "value")
    monkeypatch.setattr(family.checker(spec), "spread", lambda *_: spread)
    bounded = replace(solution, quantities={"value": None}, bounds={"value": [Fraction(low), Fraction(high)]})
    assert bounded.at("value") == Bounds(Fraction(low), Fraction(high))
    check_simulation(spec, record | {"curves": {}}, audit := Audit(bounded))
    assert audit.passed == passes


def test_python_gets_estimates_and_no_exact_value():
    result = oddsbook.solve(
        {"family": "experiment", "source": f"{IN_PYTHON}    return rng.random()", "trials": 5000}
    )
    assert dict(result.quantities) == {"value": None}
    assert is_near(result.estimates["value"], 0.5)
