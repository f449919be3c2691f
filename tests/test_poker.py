"""The poker family against play through every deal."""

from collections import Counter
from fractions import Fraction as F

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

import oddsbook
from brute_poker import BrutePoker
from oddsbook.families.poker import runs
from solving import assert_simulation_agrees, quantities_of, seeded, solved, spec_of

AWKWARD_WEIGHTS = [0, 1, 1, 2, 10**9, "1/3"]
AWKWARD_BETS = ["1", "2", "1/2", "1000001/1000003", "1000000000"]
PLAIN = {"family": "poker", "deal": "dice", "ante": 1, "bets": ["1"], "raises": 0}
PLAIN |= {"may_check": True, "bet_after_check": False}


@st.composite
def games(draw, hands, weights, bets, most_sizes=2):
    size, deal, may_check = draw(hands), draw(st.sampled_from(["dice", "cards"])), draw(st.booleans())
    allowed = [weight for weight in weights if deal == "dice" or isinstance(weight, int)]
    listed = st.lists(st.sampled_from(allowed), min_size=size, max_size=size).filter(any)
    sizes = draw(st.lists(st.sampled_from(bets), min_size=1, max_size=most_sizes, unique=True))
    game = {
        "family": "poker",
        "deal": deal,
        "weights": draw(listed),
        "ante": draw(st.sampled_from([1, 1, 0, "3/2"])),
        "bets": sizes,
        "may_check": may_check,
        "bet_after_check": may_check and draw(st.booleans()),
        "raises": draw(st.integers(0, 3 - len(sizes))),
    }
    if deal == "cards":
        assume(sum(game["weights"]) > 1)
        return game
    return game | draw(st.fixed_dictionaries({}, optional={"weights_a": listed, "weights_b": listed}))


@seeded(70)
@given(games(st.integers(1, 4), AWKWARD_WEIGHTS, AWKWARD_BETS))
@example(PLAIN | {"weights": [1]})
@example(PLAIN | {"weights": [1, 10**9, 1], "bets": ["1", "1000001/1000003"], "raises": 1})
@example(PLAIN | {"weights": [1, 10**99, 1], "bets": ["1e-99"], "ante": "1e99", "bet_after_check": True})
def test_against_brute_force(game):
    spec, brute = spec_of(game), BrutePoker(game)
    solution = solved(spec)
    found = solution.quantities
    value, strategies = found["value"], (found["strategy_a"], found["strategy_b"])
    assert brute.best_reply(0, strategies[1]) == value == -brute.best_reply(1, strategies[0])
    assert found["exploitability"] == 0
    endings, results = Counter(), list(brute.results(strategies))
    for ending, chance, _ in results:
        endings[ending] += chance
    assert found["endings"] == dict(endings)
    assert found["variance"] == sum(chance * (payoff - value) ** 2 for _, chance, payoff in results)
    assert_simulation_agrees(spec, solution, 20_000)


@seeded(14)
@given(games(st.integers(2, 3), [1, 2, 0], ["1", "2", "1/2"], most_sizes=1))
def test_ranges_and_uniqueness_against_a_mix_of_pure_strategies(game):
    found, brute = quantities_of(game), BrutePoker(game)
    for player, letter in enumerate("ab"):
        find, widths = brute.range_finder(player, found["value"]), []
        for history, actions in found[f"ranges_{letter}"].items():
            for action, by_hand in actions.items():
                for hand, bounds in enumerate(by_hand.values()):
                    expected = find(history, action, hand) if brute.weights[player][hand] else None
                    assert (bounds and list(map(float, bounds))) == (
                        expected and pytest.approx(expected, abs=1e-6)
                    )
                    widths += [expected[1] - expected[0]] if expected else []
        assert found[f"unique_{letter}"] == all(width < 1e-6 for width in widths)


def test_kuhn_poker_has_its_textbook_family_of_equilibria():
    found = quantities_of({"family": "poker", "hands": 3, "deal": "cards", "bet_after_check": True})
    assert found["ranges_a"]["start"]["bet"] == {"1": [0, F(1, 3)], "2": [0, 0], "3": [0, 1]}
    assert found["ranges_a"]["check, bet"]["call"]["2"] == [F(1, 3), F(2, 3)]
    assert (found["unique_a"], found["unique_b"]) == (False, True)


@pytest.mark.parametrize(("hands", "bet"), [(7, 1), (9, 2), (12, "1/2"), (70, 3), (101, 1), (1000, 2)])
def test_b_never_calls_a_hand_while_folding_a_better_one(hands, bet):
    calls = quantities_of({"family": "poker", "hands": hands, "bets": bet})["strategy_b"]["bet"]["call"]
    assert list(calls.values()) == sorted(calls.values())
    assert sum(0 < chance < 1 for chance in calls.values()) <= 1


def test_a_hand_of_weight_zero_plays_a_best_reply():
    found = quantities_of({"family": "poker", "weights_a": [0, 1, 1, 1, 0], "weights_b": [0, 1, 1, 1, 0]})
    calls = found["strategy_b"]["bet"]["call"]
    assert (calls["1"], calls["5"], found["strategy_a"]["start"]["bet"]["5"]) == (0, 1, 1)
    assert found["ranges_b"]["bet"]["call"]["5"] is None


def test_the_best_hand_never_folds_where_play_never_arrives():
    found = quantities_of(
        {"family": "poker", "hands": 4, "bets": [1, 50], "bet_after_check": True, "raises": 1}
    )
    assert 0 in found["endings"].values()
    for strategy in (found["strategy_a"], found["strategy_b"]):
        assert all(actions["fold"]["4"] == 0 for actions in strategy.values() if "fold" in actions)


@seeded(25)
@given(games(st.integers(22, 40), [1, 0, 1, 5], ["1", "2", "1/2"], most_sizes=1))
def test_runs_of_hands_reach_the_value_of_the_whole_game(game):
    whole = oddsbook.solve(game).quantities["value"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runs, "MOST_HANDS_SOLVED_WHOLE", 1)
        patch.setattr(runs, "_FIRST_RUNS", 2)
        assert oddsbook.solve(game).quantities["value"] == whole


def test_runs_of_hands_with_every_key():
    weights = [hand % 3 for hand in range(130)]
    found = quantities_of(PLAIN | {"weights": weights, "deal": "cards", "bet_after_check": True, "raises": 1})
    assert found["exploitability"] == 0


def test_many_hands_approach_von_neumanns_game():
    value = oddsbook.solve({"family": "poker", "hands": 10_000, "bets": 2}).quantities["value"]
    assert abs(value - F(1, 9)) < F(1, 10**6)


def test_a_large_tree_with_many_hands_is_refused_at_once():
    with pytest.raises(oddsbook.OddsbookError, match="counts as several"):
        spec_of({"family": "poker", "hands": 40, "bets": [1, 2], "raises": 7, "bet_after_check": True})
