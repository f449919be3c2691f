"""What the two published write-ups state, and where they are wrong."""

import math
from fractions import Fraction as F

import pytest

from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Spread
from oddsbook.families.poker.plain_game import PlainGame
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.simulate import significance
from solving import quantities_of


@pytest.fixture(scope="module")
def frustration():
    return quantities_of({"family": "matching"})


@pytest.fixture(scope="module")
def poker():
    return quantities_of({"family": "poker"})


@pytest.fixture(scope="module")
def solitaire():
    return quantities_of({"family": "stopping"})


def test_frustration_and_its_shortcut(frustration):
    assert float(frustration["win_probability"]) == pytest.approx(0.0162327274671946, abs=1e-16)
    assert frustration["independence_estimate"] == F(12, 13) ** 52 < frustration["win_probability"]
    factor = [F((-1) ** i * math.comb(4, i), math.factorial(4 - i)) for i in range(5)]
    assert frustration["rank_factors"] == {"4x4": factor}


def test_the_published_simulation_is_off_by_two_standard_errors_and_passes(frustration):
    exact, wins = frustration["win_probability"], F("0.0166") * 500_000
    verdict = significance.judge(wins, wins, 500_000, exact, Spread.of_event(exact))
    assert round(verdict.standard_errors, 2) == 2.06
    assert significance.FALSE_ALARM_PER_GAME < verdict.p_value < 0.05


def test_baby_poker_value_by_three_routes(poker):
    assert poker["value"] == poker["payoff_matrix_value"] == poker["normal_form_value"] == F(5, 54)
    assert poker["no_bluff_value"] < poker["value"]


def test_baby_poker_strategies(poker):
    assert list(poker["strategy_a"]["start"]["bet"].values()) == [F(2, 3), 0, 0, 0, 1, 1]
    assert list(poker["strategy_b"]["bet"]["call"].values()) == [0, 0, F(2, 3), 1, 1, 1]


def test_only_the_strategy_of_a_is_unique(poker):
    assert (poker["unique_a"], poker["unique_b"]) == (True, False)
    calls = [[0, 0], [0, 1], [0, 1], [F(1, 3), 1], [1, 1], [1, 1]]
    assert list(poker["ranges_b"]["bet"]["call"].values()) == calls


def test_the_published_strategy_of_b_is_optimal():
    plain, calls = PlainGame(PokerSpec.read({})), [0, F(1, 3), F(1, 3), 1, 1, 1]
    strategy = plain.strategy(1, {"bet": {"call": calls, "fold": [1 - call for call in calls]}})
    assert to_fraction(plain.guarantee(1, strategy)) == -F(5, 54)


def test_fixed_counts(solitaire):
    assert solitaire["unit_curve"] == [F(n * (11 - n), 11) for n in range(11)]
    assert solitaire["fixed_count_curve"] == [F(n * (11 - n), 2) for n in range(11)]
    assert solitaire["best_unit_counts"] == solitaire["best_fixed_counts"] == [5, 6]
    assert (solitaire["best_unit_value"], solitaire["best_fixed_value"]) == (F(30, 11), 15)
    assert solitaire["relaxed_value"] == F("15.125")


def test_the_bust_probability_is_symmetric_and_not_linear(solitaire):
    bust = {int(score): chance for score, chance in solitaire["bust_curve"].items()}
    assert (bust[1], bust[28], bust[55]) == (F(1, 11), F(1, 2), F(10, 11))
    assert all(bust[score] + bust[56 - score] == 1 for score in range(1, 56))
    assert (solitaire["line_slope"], solitaire["line_intercept"]) == (F(1, 63), F(1, 18))
    assert solitaire["line_largest_gap"] == max(abs(bust[s] - F(s, 63) - F(1, 18)) for s in bust) == F(3, 154)


def test_the_table_of_ordered_draws(solitaire):
    draws = solitaire["ordered_draws"]
    assert [draws["4"]["28"], draws["5"]["28"], draws["6"]["29"], draws["7"]["37"]] == [216, 2400, 8040, 5040]
    assert solitaire["terms"] == {"4": F(80, 21), "5": F(1429, 126), "6": F(736, 63), "7": F(59, 14)}
    assert solitaire["term_weights"] == {str(n): F(11 - n, 11) for n in range(4, 8)}
    assert solitaire["orderings"]["5"] == 30240


def test_the_best_threshold(solitaire):
    assert (solitaire["threshold"], solitaire["value"]) == (28, F(10709, 693))
    assert solitaire["threshold_loss"] == 0
    assert solitaire["mean_overshoot"] == F(2014, 693)
