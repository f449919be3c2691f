"""Two opponents with hidden information: known answers, brute force, mistakes and the proof."""

import csv
from fractions import Fraction as F

import pytest
from flint import fmpq

from brute_trees import matrix_value, normal_form, plays, rules_of, small_table
from oddsbook.config.claims import read_claim
from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.rules.repeatability import digest
from oddsbook.model.strategy import Strategy
from oddsbook.publish.games.cases import case_table
from oddsbook.publish.games.tables import policy_csv
from oddsbook.solve.games import played_out
from oddsbook.support.errors import OddsbookError
from oddsbook.support.paths import HOME
from rules_games import failures, with_part
from solving import assert_simulation_agrees, judged, solved, spec_of

# From the tests of the noregret library.
LEDUC = F(-1454920850547486749701863871533, 16995463438839962469905132501930)

POKER = """
def start():
    return None, ()
def player(state):
    return "AB"[len(state[1]) % 2]
def sees(state, player):
    hands, bets = state
    return hands["AB".index(player)], bets
def pay(amount):
    return [(1, "over", amount)]
def moves(state, kuhn=True, unit=1, bonus=0):
    if state == "over":
        return {}
    hands, bets = state
    if hands is None:
        size = range(1, 4 if kuhn else 7)
        deals = {(a, b) for a in size for b in size if a != b or not kuhn}
        return {"deal": [(Fraction(1, len(deals)), (deal, ()), bonus) for deal in deals]}
    lead = unit * ((hands[0] > hands[1]) - (hands[0] < hands[1]))
    if "bet" in bets:
        return {"call": pay(2 * lead), "fold": pay(unit if len(bets) == 1 else -unit)}
    check = [(1, (hands, ("check",)), 0)] if kuhn and not bets else pay(lead)
    return {"check": check, "bet": [(1, (hands, (*bets, "bet")), 0)]}
def honest(view):
    hand, bets = view
    if "bet" in bets:
        return "call" if hand == 3 else "fold"
    return "bet" if hand == 3 else "check"
def balanced(view):
    hand, bets = view
    bold, meek = ("call", "fold") if "bet" in bets else ("bet", "check")
    if hand == (2 if "bet" in bets else 1):
        return {bold: Fraction(1, 3), meek: Fraction(2, 3)}
    return bold if hand == 3 else meek
"""

# The Fiddler, May 2026. The seeker learns only where the hider is not.
HIDE_AND_SEEK = """
OUT = {"O": 0, "A": 2, "B": 3, "C": 4}
def start():
    return None, "O", "ABC"
def player(state):
    return "seeker" if state[0] else "hider"
def sees(state, player):
    return state[1:]
def moves(state):
    spot, here, left = state
    if spot is None:
        return {place: [(1, (place, here, left), 0)] for place in left}
    trip = lambda there: 5 if {here, there} == {"B", "C"} else OUT[here] + OUT[there]
    return {} if spot == here else {p: [(1, (spot, p, left.replace(p, "")), trip(p))] for p in left}
"""


def hidden(source, **keys):
    return spec_of({"family": "custom", "source": source, "players": ["A", "B"]} | keys)


def from_file(path, **parameters):
    return spec_of({"family": "custom", "rules": path, "players": ["A", "B"], "parameters": parameters}, HOME)


@pytest.mark.parametrize(
    ("spec", "value"),
    [
        (lambda: hidden(POKER), F(-1, 18)),
        (lambda: hidden(POKER, parameters={"kuhn": False}), F(5, 54)),
        (lambda: hidden(POKER, parameters={"unit": 10**19}), F(-(10**19), 18)),
        (lambda: hidden(POKER, parameters={"bonus": 10**19}), 10**19 - F(1, 18)),
        (lambda: hidden(HIDE_AND_SEEK, players=["hider", "seeker"]), 8),
        (lambda: hidden(HIDE_AND_SEEK, players=["seeker", "hider"], goal="min"), 8),
        (lambda: from_file("config/examples/rules/leduc.py"), LEDUC),
        (lambda: from_file("benchmarks/rules/leduc_suits.py"), LEDUC),
        (lambda: from_file("benchmarks/rules/liars_dice.py", sides=5, wild=False), F(-3, 25)),
    ],
    ids=["Kuhn", "baby", "huge", "shifted", "hider", "seeker", "Leduc", "suits", "Liar's dice"],
)
def test_known_values(spec, value):
    assert solved(spec()).quantities["value"] == value


@pytest.mark.parametrize("seed", range(20))
def test_random_games_agree_with_their_normal_forms(seed):
    table, goal = small_table(seed), "min" if seed % 3 == 0 else "max"
    value = solved(hidden(rules_of(table), goal=goal)).quantities["value"]
    assert value == matrix_value(normal_form(table), -1 if goal == "min" else 1)


def test_the_simulation_plays_the_mixes():
    spec = hidden(POKER)
    assert_simulation_agrees(spec, solved(spec), 200_000)


def test_a_constant_sum_makes_opponents():
    source = POKER.replace('"over", amount)', '"over", (amount, 7 - amount))').replace(
        ", bonus)", ", (0, 0))"
    )
    quantities = solved(hidden(source.replace(", 0)]", ", (0, 0))]"))).quantities
    assert quantities["player_values"] == {"A": F(-1, 18), "B": 7 + F(1, 18)}


def test_the_order_of_a_moves_outcomes_changes_nothing():
    backwards = POKER.replace("for deal in deals", "for deal in sorted(deals, reverse=True)")
    assert digest(solved(hidden(backwards)).model) == digest(solved(hidden(POKER)).model)


def test_a_lone_choice_in_a_simultaneous_move_is_no_decision():
    source = """
def start(): return 0
def player(state): return "A", "B"
def sees(state, player): return {"B": "nothing"}[player]
def moves(state): return {} if state else {("wait", n): [(1, 1, n)] for n in (4, 3)}
"""
    assert solved(hidden(source)).quantities["value"] == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(player)], bets", "(player)]", r"line \d+.*in state.*cannot tell this state from.*call, fold"),
        ("(player)], bets", "(player)], list(bets)", r"line 8.*in state.*what A sees.*not hashable"),
        ("(player)], bets", "(player)] / 2, bets", r"line 8.*what A sees.*holds a float"),
        ("(player)], bets", "(player)], object()", r"line 8.*when asked again"),
        ("(player)], bets", "(player)], bets[5]", r"line 8.*in state.*`sees` raised IndexError"),
        ('"call": pay(2 * lead)', '"call": [(1, (hands, ()), 0)]', r"line \d+.*in state.*can come back"),
        ('"over", amount)', '"over", (amount, 0))', "no constant sum.*27 by 64"),
    ],
)
def test_mistakes_are_named(old, new, message):
    with pytest.raises(OddsbookError, match=f"(?s){message}"):
        solved(hidden(POKER.replace(old, new)))


def test_a_tree_past_the_limit_is_refused():
    source = """
def start(): return 0
def player(state): return "AB"[state % 2]
def sees(state, player): return state
def moves(state): return {move: [(1, state + 1, 0)] for move in "lr" if state < 40}
"""
    with pytest.raises(OddsbookError, match=r"(?s)line 5.*has passed 500 nodes.*max_states"):
        solved(hidden(source, max_states=500))


def test_any_exploitable_or_malformed_mix_fails_the_proof():
    spec = hidden(POKER)
    solution, nudge = solved(spec), fmpq(1, 10**30)
    model, behaviour = solution.model, solution.strategy.behaviour(solution.model)
    # B's two mixes of a third are the only optimal ones.
    thirds = [number for number, mix in enumerate(behaviour) if mix == {0: fmpq(1, 3), 1: fmpq(2, 3)}]
    assert len(thirds) >= 2
    for number in thirds:
        for mix in ({0: fmpq(1, 3) + nudge, 1: fmpq(2, 3) - nudge}, {0: fmpq(1)}):
            play = played_out(model, Strategy.of_behaviour(model, with_part(behaviour, [number], mix)))
            assert failures(spec, with_part(solution, ("certificate", "play"), play), answer_only=True)
    for mix in ({}, {0: 1, 1: 1}, {0: 2, 1: -1}, {2: 1}):
        path = "certificate", "play", "strategy", "mixes", min(solution.strategy.mixes), 0
        assert failures(spec, with_part(solution, path, mix)) == ["The certificate can be read"]


def verdict(spec, player, strategy):
    claim = read_claim(spec, {"player": player, "strategy": strategy})
    return judged(spec, solved(spec, [claim]), claim)


def test_a_claimed_strategy_gets_its_loss_and_the_best_reply():
    spec = hidden(POKER)
    assert verdict(spec, "B", "balanced")["verdict"] == "optimal"
    figures = verdict(spec, "B", "honest")
    # A bluffs with the 1, for -1/2 in place of -1, and wins 0 with the 2 and 1 with the 3.
    assert (figures["value"], figures["loss"]) == (F(-1, 6), F(1, 6) + F(1, 18))
    assert {"sees": "hands: 1", "plays": "bet", "chance": fmpq(1, 3)} in figures["reply"]


@pytest.mark.parametrize("seed", range(10))
def test_a_claimed_strategys_loss_agrees_with_the_normal_form(seed):
    table, player = small_table(seed), seed % 2
    spec = hidden(rules_of(table) + "def left(view): return 'l'")
    matrix = normal_form(table)
    # The first pure strategy of each player is to go left.
    worst = max(row[0] for row in matrix) if player else min(matrix[0])
    figures = verdict(spec, "AB"[player], "left")
    assert figures["value"] == (-worst if player else worst)
    assert figures["loss"] == abs(worst - matrix_value(matrix))


def test_the_table_and_the_sheet_give_the_strategy_by_what_is_seen():
    spec = hidden(POKER)
    table = case_table(solution := solved(spec), 1, 100)
    assert table.columns == ["hands: 1", "hands: 2", "hands: 3"]
    assert {words: list(map(dict, cells)) for words, cells in table.rows} == {
        "bets: bet": [{"fold": 1}, {"call": F(1, 3), "fold": F(2, 3)}, {"call": 1}],
        "bets: check": [{"bet": F(1, 3), "check": F(2, 3)}, {"check": 1}, {"bet": 1}],
    }
    lines = csv.DictReader(policy_csv(solution, spec).decode().splitlines())
    facing = [(r["choice"], r["chance"]) for r in lines if (r["sees hands"], r["sees bets"]) == ("2", "bet")]
    assert facing == [("call", "1/3"), ("fold", "2/3")]


def test_a_memory_is_shown_where_it_decides():
    source = """
def start(): return "deal"
def player(state): return "A"
def sees(state, player): return state[0] if state[1] == "look" else "a wall"
def moves(state):
    if state == "deal": return {"deal": [(Fraction(1, 2), (coin, "look"), 0) for coin in "HT"]}
    if state == "over": return {}
    if state[1] == "look": return {move: [(1, (state[0], "guess"), 0)] for move in ("nod", "wink")}
    return {guess: [(1, "over", int(guess == state[0]))] for guess in "HT"}
"""
    solution = solved(hidden(source))
    rows = case_table(solution, 0, 100).rows
    guesses = {words[-2]: cells for words, cells in rows if "a wall (earlier, chose" in words}
    assert guesses == {"H": [(("H", 1),)], "T": [(("T", 1),)]}
    assert not case_table(solution, 1, 100).rows


@pytest.mark.parametrize("seed", range(10))
def test_questions_count_each_visited_state_once(seed):
    table = small_table(seed)
    asked = {"odd": {"total": "is_odd"}}
    spec = hidden(rules_of(table) + "def is_odd(state): return state % 2", ask=asked)
    solution = solved(spec)
    sets, behaviour = solution.model.information_sets, solution.strategy.behaviour(solution.model)
    mixes = {}
    for number, (known, mix) in enumerate(zip(sets, behaviour, strict=True)):
        before = mixes[known.previous] if known.previous else ((), 1)
        for index, choice in enumerate(known.choices):
            mixes[number, index] = (
                (*before[0], known.words, choice),
                before[1] * to_fraction(mix.get(index, 0)),
            )
    plans = [{(): 1}, {(): 1}]
    for (number, _), (memory, chance) in mixes.items():
        plans[sets[number].player][memory] = chance
    weighted = [(luck * plans[0][a] * plans[1][b], visited) for luck, _, visited, (a, b) in plays(table)]
    assert solution.quantities["odd"] == sum(p * sum(s % 2 for s in visited) for p, visited in weighted)
    assert solution.quantities["expected_moves"] == sum(p * (len(visited) - 1) for p, visited in weighted)
