"""Formulas in a whole number: found from values, confirmed, judged and reported."""

import json
import random
import shutil
from fractions import Fraction
from math import comb, factorial, perm

import pytest
import sympy

import oddsbook
from conftest import FIXTURES
from oddsbook.exact.closed_forms import limit_and_growth
from oddsbook.exact.expressions import parse
from oddsbook.publish.verify import Verifier
from oddsbook.results import artifacts
from oddsbook.results.formulas.sequence import confirm, fit, judge_on_values, read_sequence
from oddsbook.support.errors import OddsbookError
from reading import assert_well_set, page_text
from solving import as_stored

F = Fraction


def harmonic(n, order=1):
    return sum(F(1, k**order) for k in range(1, n + 1))


def linear(factors, first, n):
    terms = list(first)
    while len(terms) <= n:
        terms.append(sum(factor * term for factor, term in zip(factors, reversed(terms), strict=False)))
    return terms[n]


def fitted(term, places=range(1, 41)):
    stored = read_sequence(as_stored(fit("n", "value", {n: F(term(n)) for n in places})))
    confirm(stored)
    return stored


# Each with how a person writes it, its limit and its leading term. The first five are classics.
KNOWN = [
    (lambda n: harmonic(n - 1), "harmonic(n - 1)", "oo", "log(n)"),
    (lambda n: n * harmonic(n), "n*harmonic(n)", "oo", "n*log(n)"),
    (lambda n: F(int(sympy.subfactorial(n)), factorial(n)), "subfactorial(n)/factorial(n)", "exp(-1)", None),
    (lambda n: 2 ** (n + 1) - 2, "2**(n + 1) - 2", "oo", "2*2**n"),
    (lambda n: F(perm(365, n), 365**n), "factorial(365)/(365**n*factorial(365 - n))", "0", None),
    (lambda n: 1 - F(perm(365, n), 365**n), "1 - factorial(365)/(365**n*factorial(365 - n))", "1", None),
    (lambda n: F(2 * n + 1, 3 * n * n + 2), "(2*n + 1)/(3*n**2 + 2)", "0", "2/(3*n)"),
    (lambda n: F(1, 2), "1/2", "1/2", None),
    (lambda n: 0, "0", "0", None),
    (lambda n: F(comb(2 * n, n), 4**n), "binomial(2*n, n)/4**n", "0", "1/(sqrt(pi)*sqrt(n))"),
    (lambda n: F(comb(2 * n, n), n + 1), "binomial(2*n, n)/(n + 1)", "oo", "4**n/(sqrt(pi)*n**(3/2))"),
    (lambda n: F(linear([1, 1], [0, 1], n + 2), 2**n), "fibonacci(n + 2)/2**n", "0", ...),
    (lambda n: 1 - F(5, 6) ** n, "1 - (5/6)**n", "1", None),
    (lambda n: F(1, 2**n - 1), "1/(2**n - 1)", "0", ...),
    (lambda n: F(19, 27) / (1 - F(2, 3) ** n), "19/(27*(1 - (2/3)**n))", "19/27", None),
    (lambda n: F((n + 1) // 2, n), "Piecewise((1/2, Eq(Mod(n, 2), 0)), ((n + 1)/(2*n), True))", "1/2", None),
    (lambda n: harmonic(2 * n) - harmonic(n), "harmonic(2*n) - harmonic(n)", "log(2)", None),
    (lambda n: harmonic(n, 2), "harmonic(n, 2)", "pi**2/6", None),
    (lambda n: sum(F(1, factorial(k)) for k in range(n + 1)), "Sum(1/factorial(k), (k, 0, n))", "E", None),
    (lambda n: 1 - F(comb(48, n), comb(52, n)), ..., None, None),
    (lambda n: (-1) ** n, "(-1)**n", None, ...),
    (lambda n: F(1, n) if n % 2 else n, ..., None, None),
    (lambda n: 2 * (n + 1) * harmonic(n) - 4 * n, ..., "oo", "2*n*log(n)"),
    (lambda n: linear([2, 1], [0, 1], n), ..., "oo", ...),
    (lambda n: F(n + 1, 2 ** (n + 1)) * sum(F(2**k, k) for k in range(1, n + 1)), ..., ..., ...),
    (lambda n: F(comb(3 * n, n), 7**n) + n * 3**n, ..., "oo", "3**n*n"),
    (lambda n: F(4**n, comb(2 * n, n)) - 1, "4**n/binomial(2*n, n) - 1", "oo", "sqrt(pi)*sqrt(n)"),
]


@pytest.mark.parametrize(("term", "expression", "limit", "growth"), KNOWN)
def test_a_formula_is_written_as_a_person_would_and_holds_past_its_values(term, expression, limit, growth):
    stored = fitted(term)
    for found, wanted in zip(
        (stored.expression, stored.limit, stored.growth), (expression, limit, growth), strict=True
    ):
        assert wanted is ... or found == wanted
    assert stored.label == "confirmed for n = 1 to 40"
    assert stored.made_up_to == 30
    assert sympy.sympify(stored.expression).subs("n", 47).doit().expand() == term(47)
    if stored.growth:
        assert float(
            F(term(400)) / F(str(sympy.sympify(stored.growth).subs("n", 400).evalf()))
        ) == pytest.approx(1, 0.3)


@pytest.mark.parametrize("seed", range(6))
def test_any_sum_of_polynomials_times_powers_is_found(seed):
    pick = random.Random(seed)
    bases = pick.sample([F(1), F(2), F(-1), F(1, 2), F(2, 3), F(-3)], pick.randint(1, 3))
    factors = [[pick.randint(1, 5) for _ in range(pick.randint(1, 3))] for _ in bases]

    def term(n):
        return sum(
            c * n**power * base**n
            for base, own in zip(bases, factors, strict=True)
            for power, c in enumerate(own)
        )

    assert fitted(term).value_at(70) == term(70)


def test_a_few_first_values_may_not_fit():
    stored = fitted(lambda n: 7 if n < 4 else F(n, n + 1))
    assert (stored.expression, stored.label) == ("n/(n + 1)", "confirmed for n = 4 to 40")


def test_a_range_may_go_in_steps():
    stored = fitted(lambda n: F(comb(n, n // 2), 2**n), range(2, 61, 2))
    assert (stored.value_at(100), stored.limit) == (F(comb(100, 50), 2**100), "0")
    assert stored.expression == "binomial(n, n/2)/2**n"


def test_a_recurrence_may_reach_far_back():
    assert fitted(lambda n: n % 7 not in (0, 2)).recurrence == "term(n - 7)"


def test_a_factor_that_tends_to_zero_does_not_make_the_limit_zero():
    assert limit_and_growth(parse("3^n (1 - Sum(1/2^k, (k, 1, n)))"), "n") == (None, None)


def test_e_is_a_constant_beside_the_whole_name_and_a_floor_may_be_long():
    values = {str(n): F(int(sympy.subfactorial(n))) for n in (1, 2, 3, 200)}
    stored = read_sequence({"parameter": "envelopes", "of": "value", "values": values})
    for claim in ("floor(envelopes!/e + 1/2)", "!e"):
        assert judge_on_values(claim, stored).word == "consistent"


@pytest.mark.parametrize(
    ("name", "claim", "verdict"),
    [
        ("ranks", "!ranks/r!", "consistent"),
        ("max", "!max/(max(max - 1)!)", "consistent"),
        ("n", "1/e", "wrong"),
    ],
)
def test_a_claim_is_read_with_either_name_and_to_every_digit(name, claim, verdict):
    values = {str(n): F(int(sympy.subfactorial(n)), factorial(n)) for n in (50, 51)}
    stored = read_sequence({"parameter": name, "of": "value", "values": values})
    assert judge_on_values(claim, stored).word == verdict


def test_where_there_is_only_a_recurrence_that_is_given():
    stored = fitted(lambda n: linear([1, 1, 1], [0, 0, 1], n))
    assert (stored.expression, stored.recurrence) == (None, "term(n - 1) + term(n - 2) + term(n - 3)")


@pytest.mark.parametrize(
    "term",
    [
        lambda n: max([F(1, n)] + [F(k, n) * (harmonic(n - 1) - harmonic(k - 1)) for k in range(1, n)]),
        lambda n: n if n < 38 else 0,
        lambda n: int(sympy.prime(n)),
        lambda n: F(1, int(sympy.prime(n))) if n < 8 else 0,
        lambda n: F(1, int(sympy.prime(n))) if n < 8 else F(n, n + 1),
    ],
)
def test_where_there_is_nothing_none_is_made_up(term):
    stored = fitted(term)
    assert (stored.expression, stored.recurrence, stored.limit, stored.label) == (None,) * 4


@pytest.mark.parametrize(
    ("claim", "fails_at"),
    [
        ("!n/n!", None),
        ("floor(n!/e + 1/2)/n!", None),
        ("sum((-1)^k/k!, (k, 0, n))", None),
        ("(n!)(!n)/(n!^2 1^n)", None),
        ("1/e", 1),
        ("(n - 1)/n!", 4),
        ("subfactorial(n)/n! * (n - 5)/(n - 5)", 5),
    ],
)
def test_a_claim_is_judged_at_every_point(claim, fails_at):
    values = {str(n): F(int(sympy.subfactorial(n)), factorial(n)) for n in range(1, 21)}
    verdict = judge_on_values(claim, read_sequence({"parameter": "n", "of": "value", "values": values}))
    assert (verdict.word, verdict.figures.get("at")) == ("wrong" if fails_at else "consistent", fails_at)


@pytest.mark.parametrize(
    "claim", ["9^9^9^9", "(10^9)!", "harmonic(4000, 4000)", "Sum(k, (k, 1, 10^12))", "exp(exp(99))"]
)
def test_a_huge_claim_is_not_worked_out(claim):
    stored = read_sequence({"parameter": "n", "of": "value", "values": {"1": F(1)}})
    assert "too large" in judge_on_values(claim, stored).reason


MATCHING = {"family": "matching", "ranks": 5, "copies": 1}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"formula": {"parameter": "ranks", "over": "1..9"}}, "at least 12 values"),
        ({"formula": {"parameter": "rank", "over": "1..20"}}, "Did you mean ranks"),
        ({"formula": {"parameter": "ranks"}}, "either `between"),
        (
            {"formula": {"parameter": "ranks", "over": "1..20"}, "claims": [{"formula": "open(ranks)"}]},
            "harmonic, log",
        ),
        (
            {"formula": {"parameter": "ranks", "over": "1..20"}, "claims": [{"formula": "sum(k, k, 1, r)"}]},
            "as in Sum",
        ),
    ],
)
def test_a_bad_request_says_what_would_do(keys, message):
    with pytest.raises(OddsbookError, match=message):
        oddsbook.solve(MATCHING | keys)


TOSS = """
def start(): return "go"
def moves(state, n):
    return {"toss": [(Fraction(1, n), "Won", 1), (Fraction(n - 1, n), "Lost", 0)]} if state == "go" else {}
def outcome(state): return state
"""


def test_an_entry_that_one_point_lacks_is_zero_and_a_misspelt_one_is_refused():
    game = {"family": "custom", "source": TOSS, "parameters": {"n": 2}}
    game["ask"], request = {"ending": {"final": "outcome"}}, {"parameter": "n", "over": "1..16"}
    assert oddsbook.solve(game | {"formula": request | {"of": "ending.Lost"}}).formula["values"][1] == 0
    with pytest.raises(OddsbookError, match=r"formula: .*Did you mean Won"):
        _ = oddsbook.solve(game | {"formula": request | {"of": "ending.Wno"}}).formula


WALK = """
def start(goal): return goal
def moves(state, p):
    return {"walk": [(1, state - 1, p)], "jump": [(1, 0, state * p)]} if state else {}
"""


@pytest.mark.parametrize(
    ("keys", "claims"),
    [
        (
            {"parameter": "goal", "over": "1..12"},
            {"1": "consistent", "goal": "consistent", "goal^2": "wrong"},
        ),
        ({"parameter": "p", "between": [1, 2]}, {"1": "exact", "2": "unjudged"}),
    ],
)
def test_a_formula_for_other_optimal_play_is_not_wrong(keys, claims):
    game = {"family": "custom", "source": WALK, "parameters": {"goal": 2, "p": 1}}
    game |= {"formula": keys | {"of": "expected_moves"}, "claims": [{"formula": own} for own in claims]}
    assert list(oddsbook.solve(game).claims["verdict"]) == list(claims.values())


def test_a_built_in_family_has_formulas_for_any_quantity():
    found = oddsbook.solve(MATCHING | {"formula": {"parameter": "ranks", "over": "1..24"}}).formula
    assert (found["expression"], found["limit"]) == ("subfactorial(ranks)/factorial(ranks)", "exp(-1)")
    other = {"parameter": "ranks", "over": "2..14", "of": "mean_matches"}
    assert oddsbook.solve(MATCHING | {"formula": other}).formula["expression"] == "1"


@pytest.fixture
def results(built):
    return built("sequences", FIXTURES / "sequences/config.yaml", in_process=True)


def test_the_article_calls_it_confirmed_and_never_proved(results):
    assert_well_set(results / "report")
    page = (results / "report/index.html").read_text(encoding="utf-8")
    words = page_text(page)
    for said in (
        "Confirmed for n = 1 to 24",
        "grows without bound",
        "It first fails at",
        "No formula was found",
    ):
        assert said in words
    assert "confirmed for n = 1 to 24" in (results / "report/numbers.tex").read_text(encoding="utf-8")
    assert json.loads((results / "secretary/formula.json").read_bytes())["expression"] is None


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"expression": "n*harmonic(n) + 1"},
        {"limit": "3"},
        {"label": "proved"},
        {"made_up_to": 20},
        {"values": {"1": "2"}},
    ],
)
def test_verify_confirms_it_again(results, tmp_path, change):
    folder = shutil.copytree(results / "coupons", tmp_path / "coupons")
    record = artifacts.parse(folder / "formula.json")
    del record["digest"]
    if change:
        (folder / "formula.json").write_bytes(artifacts.sealed(record | change))
    faults = next(Verifier(folder, False).folders())[1].faults
    assert any(
        "the formula does not fit" in fault or "its values are not" in fault for fault in faults
    ) == bool(change)
    assert bool(faults) == bool(change)
