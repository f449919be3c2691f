"""A formula that is wrong in any part fails: in formula.json, in exact.json, and as a published claim."""

import copy
import re
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from formula_games import custom, derived, one_move
from oddsbook.config.game import read_game
from oddsbook.exact.addresses import entries_of
from oddsbook.exact.rational_function import VARIABLE
from oddsbook.results.checks import audit_solution
from oddsbook.results.formulas.derivation import confirm_models
from oddsbook.results.formulas.record import judge_formula
from oddsbook.results.formulas.verification import check_formula
from oddsbook.support.errors import OddsbookError
from solving import as_stored, solved, spec_of

CHOICE = '{"a": [(1 - p / 2, 1, 1 - p), (p / 2, 0, 0)], "b": [(1, 1, p * p)]}'


@pytest.fixture(scope="module", params=["custom", "poker"])
def stored(request):
    poker = {
        "family": "poker",
        "hands": 3,
        "formula": {"parameter": "bets", "between": [0, 3], "equals": "1/20"},
    }
    return derived(one_move(CHOICE, {"equals": "1/2"}) if request.param == "custom" else poker, trials=500)


def with_entry(record, path, value):
    record = inner = as_stored(record)
    for key in path[:-1]:
        inner = inner[int(key) if isinstance(inner, list) else key]
    inner[int(path[-1]) if isinstance(inner, list) else path[-1]] = value
    return record


def one_digit_on(text):
    return re.sub(r"[0-9](?=[^0-9]*$)", lambda digit: str((int(digit[0]) + 1) % 10), text)


def test_every_number_that_people_read_is_verified(stored):
    game, solution, record = stored
    check_formula(game.spec, solution, record)
    read = {
        key: record[key] for key in ("between", "equals", "pieces", "points", "maximum", "minimum", "roots")
    }
    forged = [(path, one_digit_on(leaf)) for path, leaf in entries_of(read) if isinstance(leaf, str)]
    forged = [(path, text) for path, text in forged if re.search("[0-9]", text)]
    forged += [(("maximum", "attained"), False), (("simulated", "2", "estimate"), 0.25), (("roots",), [])]
    assert len(forged) > 20
    for path, value in forged:
        with pytest.raises(OddsbookError):
            check_formula(game.spec, solution, with_entry(record, path, value))


def test_every_function_of_the_certificate_is_verified(stored):
    game, solution, record = stored
    paths = []
    for number, play in enumerate(record["certificate"]["plays"]):
        vectors = [(("plans", key), own) for key, own in enumerate(play["plans"])]
        vectors += [(("totals", key), own) for key, own in play["totals"].items()]
        paths += [(("plays", number, *path, at), own[at]) for path, own in vectors for at in range(len(own))]
        paths.append((("plays", number, "function"), play["function"]))
    assert len(paths) > 5
    for path, function in paths:
        with pytest.raises(OddsbookError):
            check_formula(
                game.spec, solution, with_entry(record, ("certificate", *path), function + VARIABLE)
            )


def test_verifying_runs_no_rules_and_running_them_confirms_each_model(stored):
    game, solution, record = stored
    confirm_models(game.spec, record)
    if not game.spec.has_model:
        return
    check_formula(game.spec.model_copy(update={"source": "raise SystemExit"}), solution, record)
    for changed in ("p * p * p", "(p * p if p else 1)", "p * p * (2 * p - 1) / (2 * p - 1)"):
        with pytest.raises(OddsbookError, match="the rules give another model"):
            confirm_models(read_game("game", one_move(CHOICE.replace("p * p", changed)), Path()).spec, record)


def test_a_strategy_that_fails_on_a_sliver_of_its_piece_is_caught():
    """The second move is better only within 10^-12 of 1/3, which no sampling would find."""
    bump = "Fraction(1, 10**24) - (p - Fraction(1, 3)) ** 2"
    game, solution, record = derived(one_move(f'{{"a": [(1, 1, 0)], "b": [(1, 1, {bump})]}}'))
    assert len(record["pieces"]) == 3
    _, _, flat = derived(one_move('{"a": [(1, 1, 0)], "b": [(1, 1, -p)]}'))
    flat["certificate"] = record["certificate"] | {"plays": flat["certificate"]["plays"]}
    with pytest.raises(OddsbookError, match="an inequality fails"):
        check_formula(game.spec, solution, flat)


@pytest.mark.parametrize(("move", "words"), [(0, "play does not end"), (1, "endless play may do better")])
def test_the_equations_alone_prove_nothing_where_play_can_stall(move, words):
    game, solution, record = derived(one_move('{"a": [(1, 0, 0)], "b": [(1, 1, p)]}'))
    forged = with_entry(record, ("certificate", "plays", 0, "strategy", "policy", 0), move)
    if move:
        forged["between"] = ["-1", "1"]
        forged["certificate"]["plays"][0]["point"] = "-1/2"
    with pytest.raises(OddsbookError, match=words):
        check_formula(game.spec, solution, forged)


def test_a_published_formula_is_judged_as_an_identity():
    _, _, record = derived(one_move(CHOICE))
    verdict = judge_formula({"formula": "1 - p"}, record)
    at = verdict.figures["at"]
    assert verdict.word == "wrong"
    assert verdict.figures == {"at": at, "claimed": 1 - at, "exact": at**2, "right_pieces": [0]}
    _, _, record = derived(
        custom("def start(): return 0\ndef moves(s, p): return {} if s else {0: [(1, 1, p/2)]}")
    )
    assert judge_formula({"formula": "0.5p(1 + p)/(p + 1)"}, record).word == "exact"
    near = judge_formula({"formula": "p/2 + (2p - 1)/10^30"}, record)
    assert near.word == "wrong"
    assert near.figures["at"] != Fraction(1, 2)


@pytest.mark.parametrize(
    "game",
    [
        {"family": "matching"},
        {"family": "matching", "copies": [1, 2, 8]},
        {"family": "poker"},
        {"family": "stopping", "cards": "1..4", "jokers": 2},
        {"family": "stopping", "cards": "1..4", "jokers": 5},
        {"family": "stopping", "cards": "1..3", "jokers": 1, "replace": True},
        {"family": "stopping", "cards": [-3, 1], "jokers": 0},
    ],
    ids=str,
)
def test_each_formula_of_a_family_is_mathematics_and_is_proved(game):
    spec = spec_of(game)
    solution = solved(spec)
    assert solution.formulas
    for name, text in solution.formulas.items():
        sympy.sympify(text)
        for wrong in ("42*n**7", one_digit_on(text), "__import__('os')"):
            forged = copy.copy(solution)
            forged.formulas = solution.formulas | {name: wrong}
            assert wrong == text or not audit_solution(spec, forged).passed, (name, wrong)
    solution.formulas["extra"] = "1"
    assert not audit_solution(spec, solution).passed
