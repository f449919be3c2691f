"""The simulation gate: what it catches, and what it must let through."""

import math
from fractions import Fraction as F

import pytest

from oddsbook.exact.values import Spread
from oddsbook.simulate import significance
from oddsbook.simulate.record import simulation_record
from oddsbook.simulate.tally import Tally
from solving import as_stored, gated, simulated, solved, spec_of


@pytest.mark.parametrize(
    ("game", "slip"),
    [
        ({"family": "matching"}, {"deal": 51}),
        ({"family": "poker"}, {"bets": 2}),
        ({"family": "stopping"}, {"cards": [*range(1, 10), "21/2"]}),
    ],
)
def test_a_simulation_of_slightly_wrong_rules_is_caught(game, slip):
    spec, wrong = spec_of(game), spec_of(game | slip)
    solution, biased = solved(spec), simulated(wrong, solved(wrong), 6_000_000)
    assert not gated(spec, solution, biased).passed
    relabelled = biased | {"spec": spec.record(), "curves": {}}
    (check,) = gated(spec, solution, relabelled).checks
    assert (check.name, check.passed) == ("Simulation", False)


def test_an_estimate_must_follow_from_its_tallies():
    spec = spec_of({"family": "stopping", "cards": "1..3"})
    solution = solved(spec)
    simulation = simulated(spec, solution, 1000)
    assert gated(spec, solution, simulation).passed
    assert not gated(spec, solution, simulation | {"standard_error": 1e-9}).passed


def test_a_run_too_short_to_see_a_win_is_uninformative():
    spec = spec_of({"family": "matching", "ranks": 2, "copies": 20})
    solution = solved(spec)
    simulation = simulated(spec, solution, 1000)
    assert simulation["estimate"] == simulation["standard_error"] == 0
    headline = gated(spec, solution, simulation).checks[0]
    assert (headline.name, headline.passed) == ("Simulation (uninformative)", True)


@pytest.mark.parametrize(
    ("game", "always"),
    [({"family": "matching"}, 0), ({"family": "matching"}, 1), ({"family": "stopping"}, 15)],
)
def test_a_standard_error_of_zero_passes_nothing(game, always):
    spec = spec_of(game)
    tallies = {spec.headline: Tally.of_results([(always, 10**6)], 10**6)}
    simulation = as_stored(simulation_record(spec, 0, tallies))
    assert simulation["standard_error"] == 0
    assert not gated(spec, solved(spec), simulation).passed


def test_one_impossible_result_fails():
    assert significance.judge(F(1), F(1), 10**9, F(0), Spread.of_event(F(0))).p_value == 0
    assert significance.judge(F(10**9 - 1), F(10**9 - 1), 10**9, F(1), Spread.of_event(F(1))).p_value == 0
    assert significance.judge(F(31), F(97), 10, F(3), Spread.within(3, 3, F(3))).p_value == 0


@pytest.mark.parametrize("chance", [F(1, 1000), F(1, 3), F(99, 100)])
@pytest.mark.parametrize("level", [0.05, 1e-9])
@pytest.mark.parametrize("is_event", [True, False])
def test_false_alarms_are_no_likelier_than_the_level(chance, level, is_event):
    games, spread = 200, Spread.of_event(chance) if is_event else Spread.within(0, 1, chance)
    alarms = [
        k for k in range(games + 1) if significance.judge(F(k), F(k), games, chance, spread).p_value <= level
    ]
    assert 0 < sum(math.comb(games, k) * chance**k * (1 - chance) ** (games - k) for k in alarms) <= level
