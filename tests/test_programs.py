"""A simulation gives its exact answer, or a labelled estimate, and never a wrong one."""

import inspect
import json
import random
import re
import sys
from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial import ConvexHull, HalfspaceIntersection

import known_programs
import oddsbook
from conftest import oddsbook as command
from in_process import build_in_process
from oddsbook.cli import main
from oddsbook.exact.polytopes import mass
from oddsbook.frontends.models import explore
from oddsbook.frontends.programs import replay, search
from oddsbook.support.errors import OddsbookError
from reading import assert_well_set, section
from solving import solved, spec_of

TOP = "import itertools, random\nimport numpy as np\nfrom oddsbook import decide\n"


def solve(source, **keys):
    return oddsbook.solve({"source": TOP + source, "rules": "game.py", "trials": 500} | keys)


def body(text):
    return "def play():\n" + "".join(f"    {line}\n" for line in text.split("; "))


@pytest.mark.parametrize("play", known_programs.KNOWN, ids=lambda play: play.__name__)
def test_known_answers(play):
    players = {"players": ["A", "B"]} if play.__name__ in ("pig", "kuhn") else {}
    assert oddsbook.solve({"rules": play} | players).quantities["value"] == known_programs.KNOWN[play]


def test_a_notebooks_function_is_left_as_it_was():
    code, before = known_programs.solitaire.__code__, dict(vars(known_programs))
    result = oddsbook.solve(known_programs.solitaire)
    assert result.strategy.rule == "If score is 28 or more: stop.\nOtherwise: draw."
    assert (result.strategy(score=27), result.strategy(score=28)) == ("draw", "stop")
    assert known_programs.solitaire.__code__ is code
    assert all(vars(known_programs)[name] is thing for name, thing in before.items())
    assert vars(known_programs).keys() == before.keys()


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        (body("return random.choices([1, 2, 6], [0.1, 0.2, 0.7])[0]"), "47/10"),
        (body("return random.choices([1, 2], cum_weights=[1, 3], k=2) == [2, 2]"), "4/9"),
        (body("return random.getrandbits(2) + random.randrange(0, 10, 5)"), "4"),
        (body("return sum(random.sample([0, 1], counts=[2, 3], k=2))"), "6/5"),
        (body("return np.random.binomial(5, 1 / 3) == 2"), "80/243"),
        (body("return np.random.choice([1, 4], p=[0.25, 0.75])"), "13/4"),
        (body("return np.random.randint(1, 7, size=2).max()"), "161/36"),
        (body("return np.random.choice(4, 2, replace=False).min()"), "2/3"),
        (body("return (np.random.permutation(4) == np.arange(4)).sum() == 0"), "3/8"),
        (body("cards = np.arange(3); np.random.shuffle(cards); return cards[0] < cards[1]"), "1/2"),
        (body("return np.random.default_rng().integers(1, 6, endpoint=True)"), "7/2"),
        (body("return np.random.rand(3).sum() < 1"), "1/6"),
        (body("from random import random as r; return round(3 * r()) + (r() % 0.5 < 0.1)"), "17/10"),
        (body("x, y = random.random(), random.random(); return max(x, y) if x + y < 1 else None"), "1/2"),
        (body("p = [random.random() for _ in range(3)]; return sorted(p)[0] == p[0]"), "1/3"),
        (body("d = list('aab'); random.shuffle(d); return ''.join(d) == 'aba'"), "1/3"),
        (body("d = [None, 1]; random.shuffle(d); return d[0] is None"), "1/2"),
        (body("d = [1, 'a']; random.shuffle(d); return isinstance(d[0], str) + (type(d[1]) is str)"), "1"),
        (body("d = [1, 2, 3]; random.shuffle(d); e = d[:]; random.shuffle(d); return d[0] == e[0]"), "1/3"),
        (body("s = set('abc'); return random.choice(list(s)) == 'a'"), "1/3"),
        ("P, R = 1 / 3, np.random.default_rng(1)\n" + body("return R.random() < 1 - P"), "2/3"),
        ("DECK = [0, 0, 1]\n" + body("random.shuffle(DECK); return DECK[0]"), "1/3"),
        ("def play(rng):\n    return rng.choice([1, 2]) / 3", "1/2"),
    ],
)
def test_each_way_to_draw(source, answer):
    assert solve(source).value == Fraction(answer)


UNTIL_SIX = "while random.randint(1, 6) < 6:"


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        (body("return random.choices('HT', [0.5, 0.5], k=20).count('H') == 10"), "46189/262144"),
        (body("d = np.random.randint(1, 4, 20, dtype=int); return (d == 3).sum()"), "20/3"),
        (body("return (np.random.rand(20) < 0.3).sum()"), "6"),
        (body("hits = np.random.random(size=20) >= 0.25; return np.sum(hits)"), "15"),
        (body("return sum(np.random.geometric(left / 6) for left in range(1, 7))"), "147/10"),
        (body("d = np.random.randint(0, 2, 4); return d[0] + d.min()"), "9/16"),
        (body("return sorted(random.randrange(2) for _ in range(20))[0]"), "1/1048576"),
        (
            body("return np.random.multinomial(3, [0.2, 0.3, 0.5])[1] + np.random.hypergeometric(1, 3, 2)"),
            "7/5",
        ),
        (body("x = random.randint(1, 4) / 2; return isinstance(x, float) and f'{x:.1f}' == str(x)"), "1"),
        (body("return bool(~np.random.choice([True, False]))"), "1/2"),
        ("def play(rng):\n    return rng.choice([True, False]) is True", "1/2"),
        (body("return np.array([5, 1, 3])[np.random.permutation(3)][0]"), "3"),
        ("from math import fabs\n" + body("return fabs(np.mean(np.random.rand(2)) - 0.5)"), "1/6"),
        (body(f"n = 1; {UNTIL_SIX};     n += 1;     print(f'roll {{n}}'); return n"), "6"),
        (body(f"global n; n = 1; {UNTIL_SIX} n += 1; return n"), "6"),
        ("class Game: n = 1\n" + body(f"g = Game(); {UNTIL_SIX} g.n += 1; return g.n"), "6"),
        (
            "from functools import cache\nworth = cache(lambda card: min(card, 3))\n"
            + body("d = [1, 2, 3, 4, 5]; random.shuffle(d); return sum(worth(d.pop()) for _ in range(3))"),
            "36/5",
        ),
        (
            body(
                "d, t = dict.fromkeys(range(20), 0), 0; for _, v in d.items():;     t += v; "
                "    d[19] += random.randrange(2); return t"
            ),
            "19/2",
        ),
        pytest.param(
            body("for p in itertools.cycle('AB'):;     if random.randint(1, 6) == 6: return p == 'A'"),
            "6/11",
            marks=pytest.mark.skipif(sys.version_info >= (3, 14), reason="A cycle cannot be copied."),
        ),
    ],
)
def test_the_idioms_of_puzzle_scripts(source, answer, monkeypatch):
    monkeypatch.setattr(replay, "_MOST_GAMES", 30)
    assert solved(spec_of({"source": TOP + source, "rules": "game.py"})).quantities["value"] == Fraction(
        answer
    )


PAUSE = "for _ in 'ab': random.randrange(2)"
ACTING = (
    "import enum\nS = 0\nclass K(enum.Enum):\n A, B = 1, 2\n def act(self):\n  global S\n  S += self.value"
)


@pytest.mark.parametrize(
    ("setup", "lines", "answer"),
    [
        (
            "",
            "d = [random.randrange(2) for _ in 'ab']; w = [0, 1]; return sum(x * w.pop() for x in d)",
            "1/2",
        ),
        ("", "d = [random.choice(['a', 'bb']) for _ in 'ab']; return len(d.pop())", "3/2"),
        ("def grow(d):\n for _ in 'ab': d.append(0)", "d = [1]; return len([*d, grow(d)])", "2"),
        ("", f"def f(n): return n and f(n - 1); g = f; {PAUSE}; return (g is f) + f(2)", "1"),
        ("", f"def f(): return g(); {PAUSE}; def g(): return 1; return f()", "1"),
        (
            "Q = []",
            "Q.append(0); for _ in Q: Q.extend([0] * (len(Q) < 4) * random.randrange(2)); "
            "n = len(Q); Q.clear(); return n",
            "15/8",
        ),
        (ACTING, "d = list(K); random.shuffle(d); d[0].act(); return S", "3/2"),
        (ACTING, "K.A.n = 0; for _ in 'abc': K.A.n += random.randrange(2); return K.A.n == 3", "1/8"),
        ("class G: pass", "G.n = 0; for _ in 'abc': G.n += random.randrange(2); return G.n == 3", "1/8"),
        ("class S:\n def sort(self, d): d.sort()", "d = [2, 1]; S().sort(d); return d[0]", "1"),
        ("", "return np.mean([random.randrange(2) for _ in range(5)]) == 0.2", "5/32"),
        ("", "return (np.random.randint(1, 3, 2) / 10 > 0.1).sum()", "1"),
        (
            "T = [((0.1,), {0.2})]",
            "x = random.randint(1, 4) / 10; return any(x in own for own in T[0])",
            "1/2",
        ),
        ("", "return '{}'.format(1 / 2) == '%s' % 0.5 == '%s%s' % (0.5, '') == '0.5'", "1"),
        (
            "D = {0: 0, 1: 1}",
            f"k = random.randrange(2); D.update({{k: D.pop(k)}}); {PAUSE}; return [*D][0]",
            "1/2",
        ),
        ("from random import SystemRandom", "return SystemRandom().random() < 0.25", "1/4"),
    ],
)
def test_a_path_too_rare_for_the_replay_is_read_rightly(setup, lines, answer, monkeypatch):
    monkeypatch.setattr(replay, "_MOST_GAMES", 2)
    source = f"{TOP}{setup}\n" + body(f"if random.random() > 1e-6: return 0; {lines}")
    value = solved(spec_of({"source": source, "rules": "game.py"})).quantities["value"]
    assert value == Fraction(answer) / 10**6


COUNTING = "N = [0]\nclass C:\n @property\n def size(self):\n  N[0] += 1\n  return 1\nDECK = [C(), C(), C()]"
RARELY = [
    "if random.random() > 1e-6: return 0",
    "if abs(random.random() - random.random()) > 1e-9: return 0",
    "if sorted(random.random() for _ in 'abc')[2] > 0.01: return 0",
    "if (np.random.rand(9) < 0.1).sum() < 8: return 0",
    "if not all(random.randrange(2) for _ in range(25)): return 0",
    "for _ in range(25):\n     if random.randrange(2): return 0",
    "match random.random() < 1e-6:\n     case False: return 0",
    "if sum(random.choices(range(6), k=8)) > 1: return 0",
    "if random.sample(range(30), 4) != [3, 1, 4, 2]: return 0",
    "top = [*range(20)]; random.shuffle(top); for i in range(5):\n     if top.pop() != i: return 0",
    "if any(decide(range(9), i=i) for i in range(6)): return 0",
]
MISREAD = "{0.2: 1}.get(np.mean([1, 0, 0, 0, 0]), 0)"


@pytest.mark.parametrize(
    "lines",
    [
        *(f"{rarely}; return {MISREAD}" for rarely in RARELY),
        f"try: 1 // (random.random() < 1e-6);return {MISREAD}; except ZeroDivisionError: return 0",
        f"return [int, lambda: {MISREAD}][random.random() < 1e-6]()",
        f"return max([0, *({MISREAD} for _ in 'a' if random.random() < 1e-6)])",
        f"{RARELY[0]}; u = np.random.rand(2); return (u[0] < 0.01) + (u[1] < 0.01)",
        f"{RARELY[0]}; d = DECK[:]; random.shuffle(d); return d[0].size + N[0]",
    ],
)
def test_the_replay_is_steered_to_a_misreading_that_chance_would_miss(lines, monkeypatch):
    monkeypatch.setattr(replay, "_MOST_GAMES", 2)
    if MISREAD in lines:  # It has a branch of its own, so no sample of the rewards is needed.
        monkeypatch.setattr(replay, "_MOST_STEERED", 0)
    with pytest.raises(OddsbookError, match="with the same draws"):
        explore(spec_of({"source": f"{TOP}{COUNTING}\n{body(lines)}", "rules": "game.py"}))


@pytest.mark.parametrize(
    ("lines", "answer"),
    [
        (
            "bet, net = 0.1, 0; for _ in range(40):;     if random.randrange(2): return net + bet; "
            "    net -= bet;     bet *= 2; return net",
            0,
        ),
        (
            "x, low = random.random(), 0; for _ in range(120):;     low += (1 - low) / 3; "
            "    if x < low: return 1; return 0",
            1 - Fraction(2, 3) ** 120,
        ),
        ("for n in range(90):;     if random.randrange(2): return 0; return 2.0 ** (12 * n) > 0", 2**-90),
        (
            "return climb(0)\ndef climb(n):; if n == 2000: return 0; "
            "if random.randrange(2): return 0; return climb(n + 1)",
            0,
        ),
    ],
)
def test_a_route_beyond_floats_or_the_stack_costs_no_exact_answer(lines, answer, monkeypatch):
    monkeypatch.setattr(replay, "_MOST_GAMES", 2)
    assert solved(spec_of({"source": TOP + body(lines), "rules": "game.py"})).quantities["value"] == answer


def test_a_game_too_long_to_simulate_is_replayed_in_part():
    waiting = "n = 1; while random.random() > 1e-9{}: n += 1; return n"
    assert solve(body(waiting.format(""))).value == 10**9
    misread = body(waiting.format(f" and (not {MISREAD} or random.random() > 1e-9)"))
    with pytest.raises(OddsbookError, match=r"with the same draws|draws differ"):
        explore(spec_of({"source": TOP + misread, "rules": "game.py"}))


def test_an_endless_game_with_decisions_is_refused_long_before_max_states(monkeypatch):
    monkeypatch.setattr(search, "MOST_WORK", 0)
    monkeypatch.setattr(search, "MOST_STEPS", 50)
    with pytest.raises(OddsbookError, match=r"`n` takes the most values.*future_rewards"):
        solve(body("n = 0; while decide([0, 1], n=n): n += 1; return n"))


def test_what_the_games_print_is_dropped(capsys):
    assert solve(body("print('rolled'); return random.randrange(2)")).value == Fraction(1, 2)
    assert "rolled" not in "".join(capsys.readouterr())


def test_a_slow_search_ends_in_an_estimate(monkeypatch):
    monkeypatch.setattr(search, "MOST_SECONDS", -1)
    assert solve(body("return random.randrange(2)")).estimates


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (body("return random.random() ** 2 < 0.5"), "line 5 .*other than linearly"),
        (body("return random.gauss(0, 1) > 1"), "line 5 .*`gauss`"),
        (body("return random.random() < np.pi / 4"), "line 5 .*the float 0.785"),
        (body("t = 0; while t < 1: t += random.random(); return t"), "more than 7 uniform"),
        (
            body("h = []; while random.random() < 0.9: h.append(random.randint(1, 9)); return len(set(h))"),
            "`h`",
        ),
        (body("return next(iter({'a', 'b'})) == random.choice('aab')"), "order of a set"),
        (body("return 0.1 + 0.2 == 0.3 or random.random() < 0.5"), "same draws.*rounding"),
        (body("return bool(~(np.random.rand(1)[0] < 0.5))"), "Write `not`"),
        (body("return (np.random.rand(20) < 0.3).argmax()"), "line 5 .*ways between two states"),
        (
            body(
                "s = {*random.choice([(0, 8), (8, 0)])}; for _ in 'ab': random.randrange(2); "
                "return random.random() < 1e-6 and s.pop()"
            ),
            "order of a set",
        ),
        ("A = (1, (2,))\n" + body(f"own = A; {PAUSE}; return own is A"), "in place of `is`"),
        ("import secrets\n" + body("return secrets.randbelow(10**15) == 0"), "line 6 .*system's own"),
        (
            body("d = [random.choice([0, 8]) for _ in 'ab']; return random.random() < 1e-6 and [*set(d)][0]"),
            "order of a set",
        ),
        ("from scipy.stats import binom\n" + body("return int(binom.rvs(3, 1 / 2))"), "."),
    ],
)
def test_what_is_out_of_reach_is_estimated_with_its_reason(source, reason, monkeypatch):
    monkeypatch.setattr(search, "MOST_WORK", 200_000)
    result = solve(source)
    assert result.quantities["value"] is None and result.estimates["value"].trials == 500
    assert re.search(reason, result.reason)


@pytest.mark.parametrize(
    ("source", "keys", "message"),
    [
        (body("x = random.randint(0, 999); return 1 / x"), {}, "line 6 .*ZeroDivisionError"),
        (body("x = 1; return 'won'"), {}, "line 6 .*Expected a number"),
        (body("return decide([0, 1]) * random.gauss(0, 1)"), {}, "line 5 .*has no estimate"),
        (body("return random.gauss(0, 1) * decide([0, 1])"), {}, "has no estimate"),
        (body("return decide([0, 1], 'A') + decide([0, 1], 'B')"), {}, r"players: \[A, B\]"),
        (body("return decide([0, 1], 'C')"), {"players": ["A", "B"]}, "player='C'"),
        (body("return random.random() if decide([0, 1]) else None"), {}, "a choice changes the chance"),
        (body("x = random.randrange(2); while x: pass; return 1"), {}, "line 4 .*without a draw"),
        (body("x = random.random(); decide([0], x=x); return decide([0, 1])"), {}, "sees a uniform draw"),
        (body("return None"), {}, "None in every game"),
        (body("return 1"), {"parameters": {"n": 1}}, "takes the parameter `n`"),
    ],
)
def test_refusals(source, keys, message):
    with pytest.raises(OddsbookError, match=message):
        solve(source, **keys)


def test_a_continuous_result_claims_no_spread():
    quantities = solve(body("return max(random.random(), random.random())")).quantities
    assert (quantities["value"], quantities["variance"], quantities["reward_median"]) == (
        Fraction(2, 3),
        None,
        None,
    )


def test_nobody_profits_from_a_card_that_they_have_not_seen():
    source = body("d = [1, -1, -1]; random.shuffle(d); top = d.pop() + 0; return top * decide([0, 1]{})")
    assert [solve(source.format(seen)).value for seen in ("", ", top=top")] == [0, Fraction(1, 3)]


def test_a_card_that_is_shown_without_a_choice_is_known():
    source = body("d = [0, 1]; random.shuffle(d); decide(['look'], top=d[0]); return decide([0, 1]) == d[0]")
    assert solve(source).value == 1


CRAPS = """
def play(p=0.5):
    rolls = 0
    while True:
        rolls += 1
        if random.random() < p:
            won = random.randint(1, 3) == 1
            end = "yes" if won else "no"
            return {"won": won, "rolls": rolls, "if_won": rolls if won else None, "end": end}
"""


def test_a_returned_dict_answers_each_key_and_each_question():
    ask = {"endings": {"final": "end"}, "length": {"total": "rolls", "given": "won"}}
    ask["when_won"] = {"total": "if_won"}
    found = solve(CRAPS, ask=ask, parameters={"p": "1/4"}).quantities
    assert [found[key] for key in ("value", "won", "rolls", "if_won")] == [Fraction(1, 3)] * 2 + [4, 4]
    assert found["length"] == found["when_won"] == 4
    assert found["endings"] == {"no": Fraction(2, 3), "yes": Fraction(1, 3)}


def test_formulas_and_proved_digits():
    source = (
        "def play(p):\n    a, b = (random.random() < p for _ in 'ab')\n    return a and b if a or b else None"
    )
    formula = solve(source, parameters={"p": "1/2"}, formula={"parameter": "p", "between": [0, 1]}).formula
    assert [piece["expression"] for piece in formula["pieces"]] == ["p/(2 - p)"]
    tennis = body(
        "a = b = 0; while max(a, b) < 2 or abs(a - b) < 2:;     w = random.random() < 2 / "
        "3;     a, b = a + w, b + 1 - w; return a > b"
    )
    low, high = solve(tennis, proved_digits=6, future_rewards=[0, 1]).value
    assert low <= Fraction(4, 5) <= high < low + 1e-6


def random_program(pick):
    """Its only source of chance is `die`, and it draws at most a few times."""

    def value(depth=0):
        simple = ["a", "b", "1", "2", "G", "xs[0]", "ys[-1]", "len(xs)", "box.n", "count()"]
        drawn = ["die()", "die()", "looping(2)", "next(stream)", "sum(die() for _ in range(2))"]
        if depth > 1 or pick.random() < 0.6:
            return pick.choice(simple + drawn[: 5 if depth == 0 else 2])
        form = pick.choice(
            ["({} + {})", "({} - {})", "({} and {})", "({} or {})", "max({}, {})", "({} if a else {})"]
        )
        return form.format(value(depth + 1), value(depth + 1))

    def statements(depth, in_loop):
        for _ in range(pick.randint(1, 3) if depth else 4):
            kind = pick.randrange(13 if depth < 2 else 9)
            if kind < 9:
                forms = [
                    "a = {}",
                    "b += {}",
                    "total += {}",
                    "xs.append({})",
                    "ys[0] += {}",
                    "box.n = {}",
                    "bump({})",
                ]
                forms += [pick.choice(["ys = xs", "ys = xs[:]", "box = Box(box.n)"])]
                exits = ["return total + {}", "return 0", *["break", "continue"] * in_loop]
                forms += [f"if {value(1)} == 1: {pick.choice(exits)}"]
                yield forms[kind].format(value())
                continue
            head = ["for i in range(2):", "for i in xs[:2]:", f"if {value()} > 0:", "try:"][kind - 9]
            yield head
            yield from (f"    {line}" for line in statements(depth + 1, in_loop or kind < 11))
            if kind == 12:
                yield from ("    a = 1 // a", "except ZeroDivisionError:", "    total -= 1")

    opening = """
G = 0
class Box:
    def __init__(self, n): self.n = n
def die(): return random.randrange(2)
def bump(by):
    global G
    G += by
def looping(times):
    got = 0
    for _ in range(times):
        if die(): return got
        got += 1
    return got
def dice():
    while True: yield die()
def play():
    global G
    G = a = b = total = calls = 0
    xs, ys, box, stream = [1], [0], Box(0), dice()
    def count():
        nonlocal calls
        calls += 1
        return calls
"""
    ending = pick.choice(["return total", "return total + a * b + G", "return sum(ys) + box.n + calls"])
    return opening + "".join(f"    {line}\n" for line in [*statements(0, False), ending])


def brute_force(source, most_draws=11):
    """The chance of each result, from every sequence of draws. None if some are too long."""
    chances, waiting = {}, [()]

    def randrange(_):
        return next(draws)

    exec(source, names := {"random": SimpleNamespace(randrange=randrange)})
    for sequence in waiting:
        draws = iter(sequence)
        try:
            result = str(names["play"]() + 0)
        except (StopIteration, RuntimeError):
            if len(sequence) == most_draws:
                return None
            waiting += [(*sequence, 0), (*sequence, 1)]
        else:
            chances[result] = chances.get(result, 0) + Fraction(1, 2 ** len(sequence))
    return chances


def test_random_programs_against_brute_force(monkeypatch):
    monkeypatch.setattr(replay, "_MOST_GAMES", 10)
    compared = 0
    for seed in range(50):
        source = random_program(random.Random(seed))
        if chances := brute_force(source):
            spec = spec_of({"source": TOP + source, "rules": "game.py"})
            assert solved(spec).quantities["reward_distribution"] == chances, source
            compared += 1
    assert compared > 30


@pytest.mark.parametrize("seed", range(20))
def test_volumes_agree_with_qhull(seed):
    pick = random.Random(seed)
    size = pick.randint(2, 4)
    rows = [[pick.randint(-2, 2) for _ in range(size)] for _ in range(3)]
    # The centre of the cube lies inside each.
    cuts = tuple((*(2 * a for a in row), -sum(row) - pick.randint(1, 2)) for row in rows)
    walls = [[*(sign * np.eye(size)[axis]), -(sign > 0)] for axis, sign in product(range(size), (1, -1))]
    corners = HalfspaceIntersection(
        np.array([*walls, *(cut for cut in cuts if any(cut[:-1]))], float), np.full(size, 0.5)
    )
    assert float(mass(size, cuts).volume) == pytest.approx(ConvexHull(corners.intersections).volume)


def test_a_file_needs_no_config(tmp_path):
    (tmp_path / "my game.py").write_text(
        TOP
        + body(
            '"""Keep a die, or roll again."""; d = random.randint(1, 6); '
            "return d if decide([True, False], d=d) else random.randint(1, 6)"
        )
    )
    assert command("solve", "my game.py", cwd=tmp_path).stdout == "value = 17/4 (4.25)\n"
    done = command("run", "my game.py", "--config", "trials=1000", cwd=tmp_path)
    assert "my-game: value = 17/4" in done.stdout, done.stderr
    assert "Keep a die, or roll again." in section(tmp_path / "results/report", "my-game")


def test_programs_are_built_swept_judged_and_verified(tmp_path):
    curved = "def play(power):\n    return random.random() ** power < 0.5"
    stopping = (
        "def play():\n    d = random.randint(1, 6)\n    return d if decide(['keep', 'roll'], "
        "face=d) == 'keep' else 3.5\n"
    )
    stopping += "def greedy(face):\n    return 'keep' if face == 6 else 'roll'"
    games = {
        "dict": {
            "source": TOP + CRAPS.replace(', "end": end', ""),
            "claims": [{"quantity": "rolls", "published": 2}],
            "notes": "It takes << rolls >>.",
        },
        "curved": {"source": TOP + curved, "parameters": {"power": 2}, "sweep": {"power": [1, 2]}},
        "straight": {"source": TOP + curved, "parameters": {"power": 1}, "sweep": {"power": [1, 2]}},
        "stopping": {"source": TOP + stopping, "claims": [{"strategy": "greedy"}]},
        "monty": {"source": TOP + inspect.getsource(known_programs.monty).replace("monty", "play")},
    }
    games = {name: game | {"rules": "game.py"} for name, game in games.items()}
    (tmp_path / "config.yaml").write_text(json.dumps({"trials": 2000, "games": games}))
    build_in_process(tmp_path, tmp_path / "config.yaml")
    assert_well_set(report := tmp_path / "results/report")
    assert "It takes 2." in section(report, "dict")
    assert "other than linearly" in section(report, "curved")
    assert "loses 1/3" in section(report, "stopping")
    assert "2/3" in (report / "data/monty/tables/quantities.csv").read_text()
    assert main(["verify", str(tmp_path / "results"), "--run-rules"]) == 0
    assert oddsbook.load(tmp_path)["curved"].estimates["value"].trials == 2000


@pytest.mark.parametrize("maker", ["random", "random.Random()"])
def test_a_game_that_rests_on_a_draw_made_as_the_file_loads_is_refused(maker):
    source = f"own = {maker}\nbonus = own.randint(1, 6)\ndef play():\n    return bonus"
    with pytest.raises(OddsbookError, match="as it is loaded"):
        solve(source)


def test_a_file_may_run_its_own_simulation_as_it_loads():
    source = "deck = [1, 2, 6]\ndef play():\n    random.shuffle(deck)\n    return deck[0]\n"
    assert solve(source + "mean = sum(play() for _ in range(9))").value == 3


def test_a_move_that_is_never_played_is_worth_no_more_than_what_is_seen_allows():
    source = body(
        "x = random.randrange(2); if decide(['safe', 'gamble'], step=1) == 'safe': return 2; "
        "return decide([0, 1], step=2) == x"
    )
    assert solve(source).quantities["opening_worths"] != [1, 2]
    assert solve(source)._game.solution.model.has_secrets


def test_an_obstacle_before_the_first_decision_is_named():
    with pytest.raises(OddsbookError, match=r"sees a uniform draw.*has no estimate"):
        solve(body("x = random.random(); return x if decide([True, False], x=x) else 0.5"))


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        ("d = [random.randint(1, 6) for _ in range(10)]; return sum(d) >= 35", Fraction(112607, 209952)),
        (
            "d = []; for _ in range(5): d.append(random.randrange(12)); return len(set(d)) < 5",
            Fraction(89, 144),
        ),
        (
            "d = [random.randint(1, 6) for _ in range(5)]; return any(d.count(x) == 5 for x in d)",
            Fraction(1, 1296),
        ),
        ("d = [random.randint(1, 6) for _ in range(3)]; return sum(d) + d[0]", 14),
        ("d = [random.randint(1, 6) for _ in range(2)]; e = d; return max(d) * 0 + e[1]", Fraction(7, 2)),
        ("d = [x + 1 for x in range(3)]; return sum(d)", 6),
    ],
)
def test_a_list_is_kept_sorted_only_where_its_order_cannot_matter(lines, value):
    assert solve(body(lines)).value == value
