"""What the rules may do with the parameter. A formula is true of the rules, or is refused."""

import functools
import re
from fractions import Fraction

import pytest

from formula_games import custom, formula_of, is_same, one_move, pieces_of, value_at
from oddsbook.frontends.rules import symbolic
from oddsbook.support.errors import OddsbookError


def paying(body, formula=()):
    """A game that pays what the lines of `body` return. They start on line 3."""
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    entry = one_move('{"a": [(1, 1, prize(p))]}', formula)
    entry["source"] = (
        f"import copy, decimal, functools, math, pickle\ndef prize(p):\n{lines}" + entry["source"]
    )
    return entry


def test_ordinary_python_takes_the_symbol():
    source = """
        import fractions, math
        from fractions import Fraction as F
        from functools import cache
        @cache
        def heads(count, p):
            return math.comb(3, count) * F(p) ** count * (1 - fractions.Fraction(p)) ** (3 - count)
        def start():
            return 0
        def moves(state, p):
            assert 0 <= p <= 1 and isinstance(p, (int, Fraction)) and p != 2
            if state or p == 0:
                return {}
            prize = max(Fraction(p, 2), 0) + abs(p - 1) + sum([p, -p])
            return {"toss": ((heads(count, p), 1, count * prize) for count in range(4))}
    """
    ((_, _, expression),) = pieces_of(formula_of(custom(source)))
    assert is_same(expression, "3*p*(1 - p/2)")


@pytest.mark.parametrize(
    ("outcomes", "words"),
    [
        (
            '{"a": [(1, 1, 1 if p > Fraction(1, 2) else 0)]}',
            "the rules branch on p, for this comparison changes at p = 1/2",
        ),
        ('{"a": [(1, 1, min(p, 1 - p))]}', "the rules branch on p"),
        ('{"a": [(1, (1, p), 0)]}', "the next state holds p"),
        ("{p: [(1, 1, 0)]}", "into a state, a move's name"),
        ('{"a": [(1, 1, int(10 * p))]}', "used as a count"),
        ('{"a": [(1, 1, p.numerator)]}', "used as a count"),
        ('{"a": [(2 * p, 1, 1), (1 - 2 * p, 1, 0)]}', "the probability 1 - 2*p is negative at p = "),
        ('{"a": [(p, 1, 1), (Fraction(4, 7), 1, 0)]}', "the probabilities sum to (4 + 7*p)/7, not 1"),
        ('{"a": [(1, 1, p**501)]}', "passes the limit of 500"),
    ],
)
def test_what_a_formula_cannot_follow_gets_the_users_line(outcomes, words):
    with pytest.raises(OddsbookError, match=rf"rules\.py, line 4 .*{re.escape(words)}"):
        formula_of(one_move(outcomes))


REVEALING = {
    "p > Fraction(9, 10)": "branch on p",
    "p in [Fraction(1, 7)]": "branch on p",
    "p in {Fraction(1, 7)}": "a set or a dict's key",
    "{Fraction(1, 7): 1}.get(p)": "a set or a dict's key",
    "len({p, 1 - p}) == 1": "a set or a dict's key",
    "hash((1, p)) == hash((1, Fraction(1, 7)))": "a set or a dict's key",
    "functools.cache(lambda q: q in {Fraction(1, 7)})(p)": "a set or a dict's key",
    "str(p) == '1/7'": "into text",
    "f'{p}' == '1/7'": "into text",
    "'%s' % p == '1/7'": "into text",
    "'7' in repr([p])": "into text",
    "pickle.dumps(p) == pickle.dumps(Fraction(1, 7))": "as a count",
    "p.denominator == 7": "as a count",
    "getattr(p, 'denominator', 1) == 7": "as a count",
    "divmod(10 * p, 9)[0]": "as a count",
    "math.sqrt(p) > 0.9": "as a count",
    "round(p, 1) == 1": "as a count",
    "2 ** p > 1.9": "as a count",
    "p == decimal.Decimal('0.9')": "not exact",
    "p * 1.0 > 0.9": "not exact",
    "type(p) is Fraction and p > Fraction(9, 10)": "branch on p",
    "p.__class__ is Fraction and p > Fraction(9, 10)": "branch on p",
}


@pytest.mark.parametrize("test", REVEALING)
def test_a_use_that_reveals_the_value_is_refused_even_if_the_rules_catch_that(test):
    body = f"try:\n    return p + (5 if {test} else 0)\nexcept BaseException:\n    return p"
    with pytest.raises(OddsbookError, match=rf"rules\.py, line 4 .*{re.escape(REVEALING[test])}"):
        formula_of(paying(body))


def test_a_refusal_that_a_question_catches_stands_too():
    hooks = "def is_high(state, p):\n  try:\n    return p > 0.9\n  except Exception:\n    return False\n"
    entry = one_move('{"a": [(1, 1, 0)]}', {"of": "high"}, hooks=hooks, ask={"high": {"chance": "is_high"}})
    with pytest.raises(OddsbookError, match="branch on p"):
        formula_of(entry)


@pytest.mark.parametrize(
    "body",
    [
        "return p if type(Fraction(1, 2)) is Fraction and isinstance(p, Fraction) else 0",
        "return copy.deepcopy([p])[0] if p < math.inf else 0",
        "return functools.lru_cache(maxsize=2)(lambda pair: pair[0])((p, 1))",
        "return functools.lru_cache(lambda q: q)(q=p)",
    ],
)
def test_a_use_that_reveals_nothing_works(body):
    plain = functools.lru_cache, Fraction.__new__
    assert pieces_of(formula_of(paying(body))) == [("0", "1", "p")]
    assert (functools.lru_cache, Fraction.__new__) == plain


def test_a_cache_still_saves_its_work():
    """Without it there would be 2^60 calls."""
    body = "heads = functools.cache(lambda n, p: p * heads(n - 1, p) + (1 - p) * heads(n - 1, p) if n else p)"
    assert pieces_of(formula_of(paying(f"{body}\nreturn heads(60, p)"))) == [("0", "1", "p")]


@pytest.mark.parametrize(
    "body",
    [
        "return p + 5 * isinstance(p, int)",
        "return p + 5 * (type(p) is not Fraction)",
        "match p:\n    case int():\n        return p + 5\nreturn p",
    ],
)
def test_rules_that_tell_whole_numbers_apart_are_run_at_each(body):
    record = formula_of(paying(body, {"between": [0, 2]}))
    assert [value_at(record, at) for at in (0, "1/2", 1, "3/2", 2)] == [5, 0.5, 6, 1.5, 7]
    with pytest.raises(OddsbookError, match="ask for the type of p"):
        formula_of(paying(body, {"between": [0, 100]}))


def test_a_difference_that_no_symbol_notices_fails_the_comparison_with_numbers():
    with pytest.raises(OddsbookError, match="the game solved there"):
        formula_of(paying("import builtins\nreturn p + (builtins.type(p) is Fraction)"))


@pytest.mark.parametrize("quotient", ["(1 - 4 * p * p) / (1 - 2 * p)", "(1 - 4 * p * p) * (1 - 2 * p) ** -1"])
def test_where_the_rules_divide_by_zero_the_formula_claims_nothing(quotient):
    record = formula_of(paying(f"return {quotient}", {"equals": 2}))
    assert pieces_of(record) == [("0", "1/2", "1 + 2*p"), ("1/2", "1", "1 + 2*p")]
    assert (value_at(record, "1/2"), record["roots"]) == (None, [])


def test_nor_does_it_at_an_irrational_point():
    record = formula_of(paying("return Fraction(2 * p * p - 1, 2 * p * p - 1)"))
    assert [(point["at"], point["value"]) for point in record["points"]] == [
        ("0", "1"),
        ("sqrt(2)/2", None),
        ("1", "1"),
    ]


def test_rules_that_catch_a_division_by_zero_give_the_value_there():
    body = "try:\n    return (1 - 2 * p) / (1 - 2 * p)\nexcept ZeroDivisionError:\n    return 9"
    assert formula_of(paying(body))["maximum"] == {
        "at": "1/2",
        "value": "9",
        "attained": True,
        "places": ["1/2"],
    }


def test_the_states_have_a_limit(monkeypatch):
    monkeypatch.setattr(symbolic, "MOST_STATES", 1)
    with pytest.raises(OddsbookError, match="limited to 1 states"):
        formula_of(paying("return p"))
