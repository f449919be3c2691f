"""Formulas of known games, and their ends, poles, flat pieces, ties and jumps."""

import re
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from formula_games import EXAMPLES, P, custom, derived, formula_of, is_same, one_move, pieces_of, value_at
from oddsbook.config.game import read_game
from oddsbook.config.problems import ConfigError
from oddsbook.model import parametric
from oddsbook.results.formulas import derivation
from oddsbook.solve import parametric as equations
from oddsbook.support.errors import OddsbookError

RUIN = """
    def start(purse):
        return purse
    def moves(money, p, purse):
        if money in (0, 2 * purse):
            return {}
        return {"bet": [(p, money + 1, int(money + 1 == 2 * purse)), (1 - p, money - 1, 0)]}
"""
RETRY = '{"flip": [(p, 1, 1), (1 - p, 0, 1)]}'


def example(name):
    return (EXAMPLES / "rules" / f"{name}.py").read_text(encoding="utf-8")


def test_tennis():
    record = formula_of(custom(example("tennis"), {"equals": "1/2"}))
    ((low, high, expression),) = pieces_of(record)
    assert (low, high, record["roots"]) == ("0", "1", ["1/2"])
    assert is_same(expression, "p**4 * (15 - 34*p + 28*p**2 - 8*p**3) / (1 - 2*p + 2*p**2)")


@pytest.mark.parametrize("purse", [5, 50])
def test_the_gamblers_ruin_is_written_as_a_person_would(purse):
    record = formula_of(custom(RUIN, parameters={"p": "1/3", "purse": purse}))
    assert pieces_of(record) == [("0", "1", f"p**{purse}/(p**{purse} + (1 - p)**{purse})")]


def test_first_basket_is_fair_at_a_third():
    # The Riddler, October 2020; the answer was published by Josh Silverman.
    asked = {"parameter": "steal", "equals": "1/2"}
    _, _, record = derived(custom(example("first_basket"), asked, parameters={"steal": "1/2"}), trials=2000)
    assert pieces_of(record) == [("0", "1", "(1 + 3*steal)/4")]
    assert record["roots"] == ["1/3"]
    assert [(record[key]["at"], record[key]["value"]) for key in ("minimum", "maximum")] == [
        ("0", "1/4"),
        ("1", "1"),
    ]
    assert [point["trials"] for point in record["simulated"]] == [2000] * 5


def test_baby_poker_against_the_bet():
    record = formula_of({"family": "poker", "formula": {"parameter": "bets", "between": [0, 10]}})
    assert [value_at(record, bet) for bet in (1, 2, 3)] == [Fraction(5, 54), Fraction(7, 72), Fraction(1, 10)]
    assert [piece["to"] for piece in record["pieces"]] == ["1/5", "5/3", "9", "10"]
    assert (record["maximum"]["at"], record["maximum"]["value"]) == ("sqrt(22) - 2", "(13 - 2*sqrt(22))/36")
    assert record["minimum"]["places"] == ["0", "Interval(9, 10)"]
    change = {"situation": "A bets with", "before": "5, 6; sometimes 1", "after": "6; sometimes 1"}
    assert change in record["pieces"][2]["changes"]


def test_the_strategy_changes_at_exact_breakpoints():
    record = formula_of(custom(example("heads_run")))
    assert pieces_of(record) == [
        ("0", "1/2", "p"),
        ("1/2", "2/3", "2*p**2"),
        ("2/3", "3/4", "3*p**3"),
        ("3/4", "1", "4*p**4"),
    ]
    assert record["pieces"][1]["changes"][0] == {"situation": "At pot 1", "before": "stop", "after": "flip"}


def test_a_breakpoint_in_radicals_and_one_in_forty_digits():
    record = formula_of(one_move('{"a": [(1, 1, 1 - p)], "b": [(1, 1, p * p)]}'))
    assert record["pieces"][0]["to"] == record["minimum"]["at"] == "(sqrt(5) - 1)/2"
    assert record["minimum"]["value"] == "(3 - sqrt(5))/2"
    record = formula_of(one_move('{"a": [(1, 1, 1 - p)], "b": [(1, 1, p**7)]}'))
    digits = record["pieces"][0]["to"]
    assert digits == str(sympy.CRootOf(P**7 + P - 1, 0).evalf(60).round(40))[:42]
    assert record["numbers"][digits]["polynomial"] == "p**7 + p - 1"


def test_a_pole_at_an_end_has_no_maximum():
    record = formula_of(one_move(RETRY))
    assert pieces_of(record) == [("0", "1", "1/p")]
    assert record["maximum"] == {"at": "0", "value": "oo", "attained": False, "places": ["0"]}
    assert record["points"][0] == {"at": "0", "value": None, "continuous": False}


def test_a_pole_inside_parts_the_pieces_and_is_no_root():
    record = formula_of(one_move('{"a": [(1, 1, 1 / (2 * p - 1))]}', {"equals": 0}))
    assert [piece["to"] for piece in record["pieces"]] == ["1/2", "1"]
    assert (record["maximum"]["value"], record["minimum"]["value"], record["roots"]) == ("oo", "-oo", [])


def test_an_end_at_which_the_game_never_ends_is_not_attained():
    record = formula_of(one_move('{"flip": [(p, 1, p), (1 - p, 0, 0)]}', {"equals": 0}))
    assert pieces_of(record) == [("0", "1", "p")]
    assert (record["minimum"]["value"], record["minimum"]["attained"], record["roots"]) == ("0", False, [])


def test_a_flat_piece_is_a_whole_interval_of_solutions():
    record = formula_of(one_move('{"a": [(1, 1, Fraction(1, 3))], "b": [(1, 1, p)]}', {"equals": "1/3"}))
    assert record["roots"] == record["minimum"]["places"] == ["Interval(0, 1/3)"]
    assert sympy.sympify(record["roots"][0]).measure == sympy.Rational(1, 3)


def test_every_tied_maximum_and_every_touching_root_is_given():
    record = formula_of(one_move('{"a": [(1, 1, -((8 * p * p - 8 * p + 1) ** 2))]}', {"equals": 0}))
    assert record["maximum"]["places"] == record["roots"] == ["(2 - sqrt(2))/4", "(2 + sqrt(2))/4"]
    assert record["minimum"]["places"] == ["0", "1/2", "1"]
    mirrored = formula_of(one_move('{"a": [(1, 1, p * (1 - p) * (p**14 + (1 - p) ** 14))]}'))
    assert len(mirrored["maximum"]["places"]) == 2


@pytest.mark.parametrize(("risky", "is_attained"), [("try", False), ("dare", True)])
def test_a_question_that_jumps_may_miss_its_best_value(risky, is_attained):
    """On a tie the first move by name is played."""
    outcomes = f'{{"safe": [(1, 1, Fraction(1, 2))], "{risky}": [(p, 1, 1), (1 - p, 2, 0)]}}'
    hooks, ask = "def is_bust(state):\n    return state == 2\n", {"bust": {"chance": "is_bust"}}
    record = formula_of(one_move(outcomes, {"of": "bust"}, hooks=hooks, ask=ask))
    assert pieces_of(record) == [("0", "1/2", "0"), ("1/2", "1", "1 - p")]
    assert record["maximum"] == {"at": "1/2", "value": "1/2", "attained": is_attained, "places": ["1/2"]}


def test_a_free_pass_is_no_better_than_ending():
    outcomes = '{"pass": [(1, 0, 0)], "take": [(1, 1, 2 * p - 1)]}'
    assert pieces_of(formula_of(one_move(outcomes, {"between": ["1/2", 1]}))) == [("1/2", "1", "2*p - 1")]
    with pytest.raises(OddsbookError, match="no formula around p = "):
        formula_of(one_move(outcomes, parameters={"p": 1}))


def test_players_who_choose_at_once_mix_by_the_parameter():
    payoffs = {(0, 0): "p", (0, 1): 0, (1, 0): 0, (1, 1): 1}
    outcomes = "{" + ", ".join(f"{pair}: [(1, 1, {won})]" for pair, won in payoffs.items()) + "}"
    hooks = "def player(state):\n    return 'B', 'A'\n"
    entry = one_move(outcomes, {"between": [-1, 2], "of": "player_values.B"}, hooks=hooks, players=["A", "B"])
    record = formula_of(entry)
    assert pieces_of(record) == [("-1", "0", "0"), ("0", "2", "-p/(1 + p)")]
    assert "a mix of 0 and 1" in [change["after"] for change in record["pieces"][1]["changes"]]


def test_a_long_run_share():
    source = """
        def start():
            return "dry"
        def moves(sky, p):
            change = p if sky == "dry" else Fraction(1, 2)
            return {"wait": [(change, "wet" if sky == "dry" else "dry", 0), (1 - change, sky, 0)]}
        def weather(sky):
            return sky
    """
    record = formula_of(custom(source, {"of": "days.wet"}, ask={"days": {"long_run": "weather"}}))
    assert pieces_of(record) == [("0", "1", "2*p/(1 + 2*p)")]
    assert record["minimum"]["attained"]


MONTY = """
    def start():
        return ("pick", None, None)
    def player(state):
        return "You"
    def sees(state, player):
        return state[2]
    def moves(state, p):
        phase, car, opened = state
        if phase == "pick":  # You pick door 1. With a choice, the host opens door 2 with the chance p.
            ways = [(p, 1, 2), (1 - p, 1, 3), (1, 2, 3), (1, 3, 2)]
            return {"pick": [(Fraction(chance, 3), ("decide", *way), 0) for chance, *way in ways]}
        over = ("over", None, None)
        if phase == "over":
            return {}
        return {"stay": [(1, over, 2 * (car == 1))], "swap": [(1, over, int(car != 1))]}
"""


def test_a_game_with_secrets_has_a_formula_for_its_value():
    """Staying pays double, so it is best behind the door that the host prefers."""
    record = formula_of(custom(MONTY, players=["You"]))
    assert pieces_of(record) == [("0", "1/2", "(3 - 2*p)/3"), ("1/2", "1", "(1 + 2*p)/3")]
    assert {(change["before"], change["after"]) for change in record["pieces"][1]["changes"]} == {
        ("stay", "swap"),
        ("swap", "stay"),
    }
    with pytest.raises(OddsbookError, match="only `value` has a formula"):
        formula_of(custom(MONTY, {"of": "variance"}, players=["You"]))


def test_a_misspelt_parameter_is_no_constant():
    with pytest.raises(OddsbookError, match="takes the parameter `q`"):
        formula_of(one_move(RETRY, {"parameter": "q"}))


def test_a_parameter_that_only_another_question_takes_spoils_no_point():
    hooks, ask = "def cost(state, fee):\n    return fee\n", {"costs": {"total": "cost"}}
    entry = one_move('{"a": [(1, 1, p)]}', hooks=hooks, ask=ask, parameters={"p": "1/2", "fee": 3})
    assert [point["value"] for point in formula_of(entry)["points"]] == ["0", "1"]


def test_the_degree_and_the_size_have_limits(monkeypatch):
    monkeypatch.setattr(equations, "MOST_DEGREE", 20)
    with pytest.raises(OddsbookError, match="degree passes the limit of 20"):
        formula_of(custom(RUIN, parameters={"p": "1/2", "purse": 300}))
    monkeypatch.setattr(parametric, "MOST_MEGABYTES", 0)
    with pytest.raises(OddsbookError, match="proof passes the limit"):
        formula_of(custom(RUIN, parameters={"p": "1/2", "purse": 3}))


def test_the_pieces_have_a_limit(monkeypatch):
    monkeypatch.setattr(derivation, "MOST_INTERVALS", 2)
    with pytest.raises(OddsbookError, match="changes more than 2 times"):
        formula_of(custom(example("heads_run")))


def test_a_formula_that_is_wanted_only_if_possible():
    asked = {"parameter": "bets", "between": [0, 1], "if_possible": True}
    games = ({"family": "poker", "formula": asked} | rules for rules in ({}, {"bets": [1, 2]}, {"hands": 99}))
    assert [bool(read_game("game", game, Path()).formula) for game in games] == [True, False, False]


POKER = {"family": "poker", "formula": {"parameter": "bets", "between": [0, 1]}}


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (one_move(RETRY, {"parameter": "goal"}), "formula.parameter: expected a parameter"),
        (one_move(RETRY, {"of": "reward_distribution.1/0"}), "formula.of: expected a"),
        (one_move(RETRY, {"between": [1, 0]}), "formula.between: expected the lower end first"),
        (one_move(RETRY, {"of": "has_cycles"}), "formula.of: has_cycles has no formula"),
        (one_move(RETRY, {"of": "valeu"}), "Did you mean value?"),
        (one_move(RETRY, claims=[{"formula": "1/q"}]), "expected a formula in p alone"),
        (one_move(RETRY, claims=[{"formula": "__import__('os').getcwd()"}]), "claims[0].formula"),
        (POKER | {"bets": [1, 2]}, "must hold one size"),
        (POKER | {"family": "matching"}, "the matching family has formulas only in whole numbers"),
        ({"family": "poker", "claims": {"formula": "bets"}}, "needs the game's own `formula`"),
    ],
)
def test_a_bad_request_is_refused_with_the_config(entry, words):
    with pytest.raises(ConfigError, match=re.escape(words)):
        formula_of(entry)
