"""Short rules and claimed strategies, against brute force and against forgeries."""

import random
from fractions import Fraction
from itertools import product

import pytest
import sympy

from oddsbook.config.claims import read_claim
from oddsbook.frontends.models import explaining
from oddsbook.frontends.rules.features import Namer, in_words
from oddsbook.model.short_rule import Action, Condition, Line, ShortRule
from oddsbook.results.claims import judge
from oddsbook.results.models import strategies
from oddsbook.support.errors import OddsbookError
from rules_games import failures, with_part
from solving import as_stored, solved, spec_of

HALF = Fraction(1, 2)
TABLED = """
TABLE, PLAYED = {table!r}, {played!r}
def start(): return 0, 0
def moves(state):
    if state not in TABLE: return {{}}
    x, y = state
    return TABLE[x, y]
def claimed(state): return PLAYED[state]
"""


def random_table(pick, has_cycles):
    """Few rewards make many ties. With cycles, "wait" can go on for ever, and the other moves cannot."""
    states = list(product(range(3), range(3)))
    table = {}
    for place, state in enumerate(states):
        later = [*(states if has_cycles else states[place + 1 :]), "end"]
        table[state] = {
            move: [
                (HALF, pick.choice(later), pick.choice([0, 0, 1])),
                (
                    HALF,
                    pick.choice([*states[place + 1 :], "end"]) if not has_cycles else "end",
                    pick.randrange(3),
                ),
            ]
            for move in pick.choice([["a", "b"], ["a", "b"], ["a", "b", "c"], ["b"]])
        }
        if has_cycles and pick.random() < 0.4:
            table[state]["wait"] = [(1, pick.choice(states), 0)]
    return table


def tabled(table, played=None, **keys):
    return spec_of({"family": "custom", "source": TABLED.format(table=table, played=played)} | keys)


def closure(table, mix_of, first):
    met = [first]
    for state in met:
        moves = mix_of(state) if state in table else ()
        met += {target for move in moves for _, target, _ in table[state][move]}.difference(met)
    return met


def brute_worth(table, mix_of):
    """The value and the chance of ending, by dense algebra. Endless play pays nothing in these games."""
    live = [s for s in closure(table, mix_of, (0, 0)) if s in table and "end" in closure(table, mix_of, s)]
    if not live:
        return 0, 0
    matrix, gains = sympy.eye(len(live)), sympy.zeros(len(live), 2)
    for row, state in enumerate(live):
        for move, share in mix_of(state).items():
            for chance, target, reward in table[state][move]:
                gains[row, 0] += share * chance * reward
                gains[row, 1] += share * chance * (target == "end")
                if target in live:
                    matrix[row, live.index(target)] -= share * chance
    return tuple(Fraction(int(total.p), int(total.q)) for total in matrix.LUsolve(gains)[0, :])


def by_rule(table, rule):
    def mix_of(state):
        moves = sorted(table[state])
        return {moves[rule.decide(dict(zip("xy", state, strict=True)), moves)[0]]: 1}

    return mix_of


def rule_of(solution):
    return next((stated.rule for stated in solution.certificate.rules), None)


def rules_of_one_test():
    conditions = [Condition(f, r, str(n)) for f in "xy" for r in (">=", "<=", "==") for n in range(3)]
    conditions += [Condition("x", relation, other="y") for relation in (">", "<", "==")]
    for condition, first, second in product(conditions, "abc", "abc"):
        yield ShortRule((Line((condition,), Action(first)), Line((), Action(second))))


def acyclic_value(table, mix_of, state=(0, 0)):
    if state not in table:
        return 0
    (move,) = mix_of(state)
    return sum(p * (reward + acyclic_value(table, mix_of, later)) for p, later, reward in table[state][move])


@pytest.mark.parametrize("has_cycles", [False, True])
def test_the_stated_rule_ends_and_is_worth_what_brute_force_finds(has_cycles):
    stated = 0
    for seed in range(12):
        table = random_table(random.Random(seed), has_cycles)
        solution = solved(tabled(table, goal="max" if has_cycles or seed % 2 else "min"))
        if rule := rule_of(solution):
            assert brute_worth(table, by_rule(table, rule)) == (solution.at("simple_rule_value"), 1), seed
            assert solution.at("simple_rule_tests") == rule.tests
            stated += 1
        else:
            assert not solution.at("choice_states")
    assert stated > 8


def test_an_optimal_rule_of_one_test_is_found_wherever_there_is_one():
    found = 0
    for seed in range(16):
        table = random_table(random.Random(seed), has_cycles=False)
        solution = solved(tabled(table))
        best = max(acyclic_value(table, by_rule(table, rule)) for rule in rules_of_one_test())
        if solution.at("choice_states") and best == solution.at("value"):
            assert solution.at("simple_rule_value") == best, seed
            assert solution.at("simple_rule_tests") <= 1, seed
            found += 1
    assert found > 3


def dealt(sizes, moves, is_best):
    """One choice, in a state that is dealt at random."""
    source = f"""
from itertools import product
STATES = list(product(*map(range, {sizes})))
def start(): return "deal"
def moves(state):
    if state == "deal": return {{"deal": [(Fraction(1, len(STATES)), s, 0) for s in STATES]}}
    if state == "over": return {{}}
    a, b, c, d = state
    return {{m: [(1, "over", int({is_best}))] for m in {moves!r}}}
"""
    return solved(spec_of({"family": "custom", "source": source}))


def test_a_rare_exception_gets_a_line_of_its_own():
    best = "m == ('x' if (a, b, c, d) == (3, 2, 1, 0) or a == 0 else 'z')"
    solution = dealt((7, 5, 4, 2), "xz", best)
    assert (solution.at("simple_rule_value"), solution.at("simple_rule_tests")) == (1, 5)


def test_a_move_that_always_ties_is_a_rule_among_many_moves():
    solution = dealt((12, 1, 1, 1), "abcdefghijklz", "m in ('z', 'abcdefghijkl'[a])")
    assert rule_of(solution) == ShortRule((Line((), Action("z")),))


def parity_game(has_cycle):
    """The best move flips at every step, which no short rule can say."""
    again = [(HALF, (0, 0), 0)] if has_cycle else [(HALF, "end", 0)]
    return {
        (x, 0): {"a": [(HALF, (x + 1, 0), x % 2), *again], "b": [(HALF, (x + 1, 0), 1 - x % 2), *again]}
        for x in range(30)
    }


@pytest.mark.parametrize("has_cycle", [False, True])
def test_a_rule_with_a_loss_is_proved_and_a_forged_one_is_not(has_cycle):
    spec = tabled(parity_game(has_cycle))
    solution = solved(spec)
    assert solution.at("simple_rule_value") < solution.at("value")
    solution.quantities["simple_rule_value"] = value = solution.at("value")
    reply = ("certificate", "rules", 0, "reply")
    for forgery in (
        solution,
        with_part(solution, reply, None),
        with_part(solution, (*reply, "values", 0, 0), value),
    ):
        assert failures(spec, forgery)


def test_a_rule_that_never_ends_is_neither_stated_nor_accepted():
    spec = tabled({(0, 0): {"a wait": [(1, (0, 0), 0)], "try": [(1, "end", 1)]}})
    solution = solved(spec)
    assert rule_of(solution) == ShortRule((Line((), Action("try")),))
    forgery = with_part(solution, ("certificate", "rules", 0, "rule", "lines", 0, "action", "name"), "a wait")
    assert failures(spec, forgery) == ["The short rule ends the game"]


def verdict_on(spec):
    claim = read_claim(spec, {"strategy": "claimed"})
    solution = solved(spec, [claim])
    with explaining(spec):
        return solution, as_stored(judge(spec, solution, claim))


def test_a_claimed_strategy_is_worth_what_brute_force_finds():
    endless = 0
    for seed in range(14):
        pick = random.Random(seed)
        table = random_table(pick, has_cycles=seed > 2)
        played = {}
        for state, moves in table.items():
            one, other = pick.choice(sorted(moves)), pick.choice(sorted(moves))
            played[state] = {one: 1} if one == other else {one: Fraction(1, 3), other: Fraction(2, 3)}
            if "wait" in moves and seed % 2:
                moves["wait"], played[state] = [(1, state, 0)], {"wait": 1}
        spec = tabled(table, played)
        solution, verdict = verdict_on(spec)
        value, ending = brute_worth(table, played.__getitem__)
        assert (Fraction(verdict["value"]), Fraction(verdict["ending_chance"])) == (value, ending), seed
        assert Fraction(verdict["loss"]) == solution.at("value") - value
        assert (verdict["verdict"] == "optimal") == (value == solution.at("value") and ending == 1)
        endless += ending < 1
    assert endless > 1


def test_a_strategy_that_pays_for_ever_has_no_value():
    spec = tabled({(0, 0): {"pay": [(1, (0, 0), 1)], "stop": [(1, "end", 5)]}}, {(0, 0): "pay"}, goal="min")
    _, verdict = verdict_on(spec)
    assert [verdict[key] for key in ("verdict", "value", "loss", "ending_chance")] == [
        "suboptimal",
        None,
        None,
        "0",
    ]


def test_a_stored_claim_is_checked_again_without_a_solver(monkeypatch):
    spec = tabled(parity_game(has_cycle=True), {(x, 0): "a" for x in range(30)})
    solution, verdict = verdict_on(spec)
    monkeypatch.delattr(strategies, "found_play")
    assert str(judge(spec, solution, verdict)["value"]) == verdict["value"]
    with pytest.raises(OddsbookError, match="Bellman"):
        judge(spec, solution, with_part(verdict, ("certificate", "value", "values", 0, 0), 7))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("c", "returned the str c, which is not a move there"),
        ({"a": HALF}, "sum to 1/2, not 1"),
        ({"a": 0.5, "b": 0.5}, "the float 0.5 as the chance"),
        (["a"], "which is not a move there"),
    ],
)
def test_a_bad_answer_of_a_strategy_names_the_state_and_the_line(answer, message):
    spec = tabled({(0, 0): {"a": [(1, "end", 1)], "b": [(1, "end", 0)]}}, {(0, 0): answer})
    with pytest.raises(OddsbookError, match=rf"line \d+ .*in state \(0, 0\).*{message}"):
        verdict_on(spec)


@pytest.mark.parametrize(
    ("answer", "message"),
    [("3", "returned the int 3"), ("{'x': 0.5}", "is the float 0.5"), ("{'x': [1]}", "is the list")],
)
def test_bad_features_name_the_state_and_the_line(answer, message):
    source = TABLED.format(table={(0, 0): {"a": [(1, "end", 1)], "b": [(1, "end", 0)]}}, played=None)
    spec = spec_of(
        {"family": "custom", "source": f"{source}def seen(s): return {answer}", "features": "seen"}
    )
    with pytest.raises(OddsbookError, match=rf"line \d+ .*in state \(0, 0\).*{message}"):
        solved(spec)


@pytest.mark.parametrize(
    ("moves", "state", "features", "words"),
    [
        ("def moves(chips): pass", 3, {"chips": 3}, "chips 3"),
        ("def moves(hand): pass", frozenset({7, 6}), {"sum of hand": 13, "size of hand": 2}, "hand {6, 7}"),
        (
            "def moves(s):\n  (x, y), up = s",
            ((1, -2), True),
            {"x": 1, "y": -2, "up": True},
            "x = 1, y = −2, up = yes",
        ),
        ("def moves(s):\n  left = s[0]; face = s[-1]", (1, "a"), {"left": 1, "face": "a"}, "left 1, face a"),
        ("def on(at):\n  row, col = at\ndef moves(s): on(s)", (1, 2), {"row": 1, "col": 2}, "row 1, col 2"),
        (
            "def moves(s):\n  match s:\n    case (pot, bet): pass",
            (1, 2),
            {"pot": 1, "bet": 2},
            "pot 1, bet 2",
        ),
        ("def moves(s):\n  at, is_free = s", (1, False), {"at": 1, "is_free": False}, "at = 1, is free: no"),
        ("def moves(s):\n  pot, bet = s", "over", {"state": "over"}, "over"),
    ],
)
def test_features_take_the_names_that_the_rules_use(moves, state, features, words):
    namer = Namer.of(moves)
    assert (namer.features(state), namer.words(state)) == (features, words)


def test_a_move_is_named_without_pythons_punctuation():
    assert in_words(("keep", frozenset({"b", "a"}), None)) == "keep, {a, b}, none"
