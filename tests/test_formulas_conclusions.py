"""A formula, and its extremes, roots and numbers, are checked by code that did not find them."""

from dataclasses import replace
from pathlib import Path

import pytest

from formula_games import custom, formula_of, one_move, pieces_of
from oddsbook.check.parametric import NotProved
from oddsbook.config.game import read_game
from oddsbook.exact.algebraic import ValueAt
from oddsbook.exact.piecewise import Piecewise
from oddsbook.exact.rational_function import RationalFunction
from oddsbook.results.formulas import description
from oddsbook.results.formulas.derivation import find_certificate
from oddsbook.solve import parametric
from oddsbook.solve import parametric_quantities as quantities
from oddsbook.support.errors import OddsbookError

# Two equal humps at irrational points, over a flat floor.
HUMPS = one_move(
    '{"a": [(1, 1, p * (1 - p) * (1 - 2 * p) ** 2)], "b": [(1, 1, Fraction(1, 100))]}', {"equals": "1/20"}
)


def with_open_ends(extreme):
    return replace(extreme, places=[place._replace(has_high=False) for place in extreme.places])


@pytest.mark.parametrize(
    ("owner", "name", "fault", "words"),
    [
        (RationalFunction, "slope_numerator", lambda slope: slope.derivative(), "`maximum`"),
        (Piecewise, "extreme", lambda best: replace(best, places=best.places[:1]), "`maximum`"),
        (Piecewise, "extreme", lambda best: replace(best, is_attained=False), "`maximum`"),
        (Piecewise, "extreme", lambda best: replace(best, value=None), "`maximum`"),
        (Piecewise, "extreme", with_open_ends, "`minimum`"),
        (Piecewise, "solutions", lambda roots: roots[1:], "`roots`"),
        (Piecewise, "solutions", lambda roots: roots[:1] * len(roots), "`roots`"),
        (ValueAt, "decimal", lambda digits: digits.next_plus(), "is not 0"),
        (description, "radical_text", lambda text: text and text.replace("sqrt(2)", "sqrt(3)"), "is not 0"),
        (description, "polynomial_text", lambda text: f"{text} + 1", "no root"),
    ],
)
def test_a_fault_in_the_search_fails_the_build(monkeypatch, owner, name, fault, words):
    sound = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: fault(sound(*arguments)))
    with pytest.raises(NotProved, match=words):
        formula_of(HUMPS)


GAME = one_move(
    '{"a": [(p / 2, 0, 1), (p / 2, 2, 0), (1 - p, 1, 2)], "b": [(1, 1, 1)]}',
    hooks="def is_lost(state):\n    return state == 2\ndef is_won(state):\n    return state == 1\n"
    "def cost(state, p):\n    return p + state\n",
    ask={"won": {"chance": "is_won"}, "costs": {"total": "cost", "given": "is_lost"}},
)
WEATHER = custom(
    """
    def start():
        return 0
    def moves(state, p):
        return {"wait": [(p, 1, 0), (1 - p, 3, 0)] if state < 3 else [(1, 3, 0)]} if state % 3 == 0 else {
            "wait": [(p / state, 3 - state, 0), (1 - p / state, state, 0)]
        }
    def sky(state):
        return state
    """,
    {"of": "days.1"},
    ask={"days": {"long_run": "sky"}},
)
AT_ONCE = one_move(
    "{(0, 0): [(1, 1, p)], (0, 1): [(1, 1, 0)], (1, 0): [(1, 1, 0)], (1, 1): [(1, 1, 1)]}",
    hooks="def player(state):\n    return 'A', 'B'\n",
    players=["A", "B"],
)
POKER = {"family": "poker", "hands": 2, "formula": {"parameter": "bets", "between": [0, 2]}}


def asking(address):
    return GAME | {"formula": GAME["formula"] | {"of": address}}


def doubled(found):
    if isinstance(found, dict):
        return {key: doubled(entry) for key, entry in found.items()}
    return list(map(doubled, found)) if isinstance(found, list) else found * 2


def other_moves(play):
    play.strategy.policy[0] ^= 1
    return play


def test_a_long_run_share_with_two_closed_classes():
    assert pieces_of(formula_of(WEATHER)) == [("0", "1", "p/3")]


@pytest.mark.parametrize(
    ("entry", "owner", "name", "fault"),
    [
        (GAME, quantities, "best_play", other_moves),
        (GAME, parametric, "solve_equations", doubled),
        (GAME, quantities._Quantities, "of_play", doubled),
        (asking("opening_worths.0"), quantities, "q_value", doubled),
        (asking("expected_moves"), quantities, "expected_totals", doubled),
        (asking("variance"), quantities, "variances", doubled),
        (asking("moves_variance"), quantities, "variances", doubled),
        (asking("reward_distribution.3"), quantities, "sums", doubled),
        (asking("won"), quantities, "sums", doubled),
        (asking("costs"), quantities, "chances_to_meet", doubled),
        (asking("costs"), quantities._Quantities, "answer", doubled),
        (asking("costs"), quantities._Quantities, "_marked", lambda marks: marks | {0: 7}),
        (WEATHER, quantities, "long_run_shares", doubled),
        (AT_ONCE, parametric, "q_value", lambda worth: worth * worth),
        (AT_ONCE, parametric, "extended_plan", lambda plan: [plan[0], *plan[:0:-1]]),
        (POKER, parametric, "solve_equations", doubled),
    ],
)
def test_a_fault_in_the_solver_fails_the_proof(monkeypatch, entry, owner, name, fault):
    game = read_game("game", entry, Path())
    assert find_certificate(game.spec, game.formula).plays
    sound = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: fault(sound(*arguments)))
    with pytest.raises(OddsbookError, match=r"no formula around .*(identity|better|follow|reply|inequality)"):
        find_certificate(game.spec, game.formula)


def test_a_symmetric_tie_of_high_degree_needs_no_resultant(monkeypatch):
    monkeypatch.delattr(ValueAt, "_vanishing_polynomial")
    record = formula_of(one_move('{"a": [(1, 1, sum(q * (1 - q) ** 30 * (1 + q**7) for q in (p, 1 - p)))]}'))
    assert sum(map(float, record["maximum"]["places"])) == pytest.approx(1)


@pytest.mark.parametrize("tilt", [1, -1])
def test_a_near_tie_is_no_tie(tilt):
    outcomes = f'{{"a": [(1, 1, p * (1 - p) * (1 - 2 * p) ** 2 + {tilt} * p / 10**120)]}}'
    (place,) = formula_of(one_move(outcomes))["maximum"]["places"]
    assert (float(place) > 0.5) == (tilt > 0)


def test_a_function_is_spelled_alike_on_both_sides_of_a_pole():
    below, above = formula_of(one_move('{"a": [(1, 1, 1 / (3 * p - 1))]}'))["pieces"]
    assert below["expression"] == above["expression"]
