"""Games of several players in the open: known answers, brute force, refusals and forged certificates."""

import random
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from flint import fmpq

import oddsbook
from brute_players import equilibria, random_game
from oddsbook.check.equilibrium import Disproved, prove_play
from oddsbook.exact.rational import to_float
from oddsbook.frontends.rules.moves import menu_of
from oddsbook.model import graphs
from oddsbook.model.builder import Builder
from oddsbook.model.model import OVER, Refusal
from oddsbook.results.answering import checked_answer
from oddsbook.results.claims import judge
from oddsbook.solve.induction import best_play
from oddsbook.solve.linear.matrix_game import solve_by_program
from oddsbook.support.errors import OddsbookError
from rules_games import failures, forged, play_of, with_part
from solving import as_stored, assert_simulation_agrees, judged, solved, spec_of

RULES = Path(__file__).parents[1] / "config/examples/rules"
PIGLET = """
def start():
    return "A", 0, 0, 0
def player(state):
    return state[0]
def moves(state):
    if state == "over":
        return {}
    who, mine, theirs, turn = state
    other, half, wins = "B" if who == "A" else "A", Fraction(1, 2), mine + turn + 1 >= 2
    heads = half, "over" if wins else (who, mine, theirs, turn + 1), int(wins and who == "A")
    tails = half, (other, theirs, mine, 0), 0
    return {"flip": [heads, tails], "hold": [(1, (other, theirs, mine + turn, 0), 0)]}
def never_flip(state):
    return "hold"
def always_flip(state):
    return "flip"
"""


def example(name, players="AB", more="", **parameters):
    source = (RULES / f"{name}.py").read_text() + more
    return {"family": "custom", "source": source, "players": list(players), "parameters": parameters}


def tabled(table, players="AB", **keys):
    """`table[state]` is who chooses, and each move's one next state and reward. Play starts in the first."""
    source = f"""
TABLE = {table!r}
def start():
    return next(iter(TABLE))
def player(state):
    return TABLE[state][0]
def moves(state):
    return {{name: [(1, *step)] for name, step in TABLE[state][1].items()}} if state in TABLE else {{}}
"""
    return {"family": "custom", "source": source, "players": list(players), **keys}


def passing(a_ends, b_ends, a_pays=0, b_pays=0):
    return {
        "a": ("A", {"pass": ("b", a_pays), "stop": ("over", a_ends)}),
        "b": ("B", {"pass": ("a", b_pays), "stop": ("over", b_ends)}),
    }


def verdict_on(game, player, strategy):
    spec = spec_of(game)
    claim = {"player": player, "strategy": strategy, "source": ""}
    solution = solved(spec, [claim])
    verdict = judged(spec, solution, claim)
    again = judged(spec, solution, as_stored(verdict))
    assert again | {"certificate": None} == verdict | {"certificate": None}
    return verdict


def is_proved(model, play):
    try:
        prove_play(model, play)
    except Disproved:
        return False
    return True


@pytest.mark.parametrize(("target", "value"), [(10, "7776/10961"), (20, "15116544/24557443")])
def test_pig(target, value):
    quantities = oddsbook.solve(example("pig", target=target)).quantities
    assert quantities["player_values"] == {"A": Fraction(value), "B": -Fraction(value)}


def test_piglet_where_both_may_pass():
    spec = spec_of({"family": "custom", "source": PIGLET, "players": ["A", "B"]})
    solution = solved(spec)
    assert solution.quantities["value"] == Fraction(4, 7)
    assert solution.quantities["player_rule_values"] == {"A": Fraction(4, 7), "B": Fraction(-4, 7)}
    assert_simulation_agrees(spec, solution, 20_000)


def test_morra():
    spec = spec_of(example("morra", ["Odd", "Even"], fingers=2))
    solution = solved(spec)
    assert solution.at("player_values") == {"Odd": Fraction(1, 12), "Even": Fraction(-1, 12)}
    assert solution.strategy.mixes[0] == ({0: fmpq(7, 12), 1: fmpq(5, 12)},) * 2
    assert_simulation_agrees(spec, solution, 20_000)


def test_goofspiel():
    game = checked_answer(spec_of(example("goofspiel", cards=5)))
    state = next(number for number, state in enumerate(game.model.labels.states) if state[0] == 1)
    shares = game.strategy.own_mix(game.model, state, 0).values()
    assert game.values[0] == 0
    assert [round(to_float(share), 4) for share in shares] == [0.047, 0.8327, 0.1203]


def test_counting_to_twenty():
    """The Riddler, May 2021, as solved by Josh Silverman: A, D and B go out in turn."""
    spec = spec_of(example("counting", "ABCD", names=list("ABCD"), target=20) | {"features": "describe"})
    solution = solved(spec)
    assert solution.at("player_values") == {"A": 0, "D": 1, "B": 2, "C": 3}
    assert solution.at("tie_states") > solution.at("tie_conflicts") == 0
    assert_simulation_agrees(spec, solution, 100)


def test_a_tie_that_changes_another_players_result_is_counted():
    table = {"crown": ("C", {"A": ("over", (1, 0, 0)), "B": ("over", (0, 1, 0))})}
    quantities = solved(spec_of(tabled(table, "ABC"))).quantities
    assert (quantities["player_values"], quantities["tie_conflicts"]) == ({"A": 1, "B": 0, "C": 0}, 1)


def test_opponents_are_told_by_their_totals_and_not_by_single_steps():
    def pennies(rest):
        both = {(a, b): (a == b, (2, 0) if a == b else (0, 0)) for a, b in product("HT", repeat=2)}
        return tabled({"show": (("B", "A"), both), False: ("A", {"pay": ("over", (0, rest))})})

    assert solved(spec_of(pennies(2))).at("player_values") == {"A": 1, "B": 1}
    assert solved(spec_of(pennies(3))).at("player_values") == {"A": 1, "B": Fraction(3, 2)}


def test_whoever_is_behind_may_pass_until_the_other_ends_the_game():
    assert solved(spec_of(tabled(passing(-5, -1)))).at("value") == -1
    assert solved(spec_of(tabled(passing(1, 5)))).at("value") == 1
    assert solved(spec_of(tabled(passing(5, 1), goal="min"))).at("value") == 1


def before(table, stop):
    return {"first": ("A", {"go on": ("a", 0), "stop": ("over", stop)})} | table


@pytest.mark.parametrize("draw", [passing(-1, 1), {"a": ("B", {"left": ("a", 0), "right": ("a", 0)})}])
def test_a_draw_by_repetition_is_refused_only_if_best_play_reaches_it(draw):
    spec = spec_of(tabled(before(draw, 1)))
    solution = solved(spec)
    assert solution.at("opening_worths") == [0, 1]
    with pytest.raises(OddsbookError, match="This cycle can repeat"):
        solved(spec_of(tabled(before(draw, -1))))
    # The same certificate, for the game in which going on is best, is right in all but that play ends.
    other, (values, policy) = spec_of(tabled(before(draw, -1))), (solution.values, solution.strategy.policy)
    assert failures(other, forged(other, [0, *policy[1:]], [0, *list(values)[1:]]), True) == [
        "Best play ends"
    ]


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (tabled(passing(-1, 1)), r'(?s)keep it going for ever.*state a, move "pass".*state b, move "pass"'),
        (tabled(before(passing((-1, 3), (1, 1)), (2, 0))), "keep it going for ever"),
        (tabled(passing(-5, -1, 1, -1)), "win and lose for ever"),
        (tabled({"a": ("A", {"again": ("a", 1), "stop": ("over", 0)})}), "gains without limit"),
        (tabled({"a": ("A", {"left": ("a", 0), "right": ("a", 0)})}), "never ends, whatever"),
        (tabled({"a": (("A", "B"), {(0, 0): ("a", 0), (0, 1): ("over", 1)})}), "irrational.*proved_digits"),
        (tabled({"a": (("A", "B"), {(0, 0): ("b", 0), (0, 1): ("b", 0)})}, "ABC"), "has 3 players"),
        (tabled(passing((1, 1), (2, 3)), goal="min"), "costs as negative rewards"),
        (
            # Each would rather that the next one stopped than stop, and rather stop than wait longer.
            tabled(
                {
                    "a": ("A", {"pass": ("b", 0), "stop": ("over", (2, 1, 3))}),
                    "b": ("B", {"pass": ("c", 0), "stop": ("over", (3, 2, 1))}),
                    "c": ("C", {"pass": ("a", 0), "stop": ("over", (1, 3, 2))}),
                },
                "ABC",
            ),
            "best replies do not settle",
        ),
    ],
)
def test_refusals(game, message):
    with pytest.raises(OddsbookError, match=message):
        oddsbook.solve(game)


def test_opponents_are_solved_exactly_when_brute_force_finds_a_value():
    outcomes = set()
    for seed in range(200):
        model = random_game(random.Random(seed), 2, is_zero_sum=True)
        sign = -1 if model.minimises else 1
        expected = equilibria(model, [(0, sign), (0, -sign)])
        outcomes.add(bool(expected))
        try:
            best = best_play(model)
        except Refusal as refusal:
            assert not expected, seed
            assert "This cycle can repeat" in str(refusal)
            continue
        if expected:
            assert expected[tuple(best.strategy.policy[:-1])][0] == list(best.values[0])[:-1], seed
        else:
            # Then some state is a draw, and play from the start must avoid it.
            links = graphs.links(model, best.strategy.is_played(model))
            endless = ~graphs.can_reach(links, model.is_over)
            assert endless.any() and not (endless & graphs.reached(links)).any(), seed
        assert is_proved(model, best), seed
    assert outcomes == {True, False}


@pytest.mark.parametrize("has_cycles", [False, True])
def test_other_players_get_an_equilibrium_that_brute_force_finds(has_cycles):
    settled = 0
    for seed in range(150):
        model = random_game(random.Random(seed), 2 + seed % 2, is_zero_sum=False, has_cycles=has_cycles)
        if model.has_one_value:
            continue
        try:
            best = best_play(model)
        except Refusal:
            assert has_cycles
            continue
        expected = equilibria(model, [(player, 1) for player in range(model.seats)])
        assert expected[tuple(best.strategy.policy[:-1])] == [list(own)[:-1] for own in best.values], seed
        assert is_proved(model, best), seed
        settled += 1
    assert settled > 30


@pytest.mark.parametrize("seed", range(12))
def test_simultaneous_rounds_agree_with_their_normal_form(seed):
    rng, rounds = random.Random(seed), 3
    builder, pairs = Builder(("A", "B"), minimises=seed % 3 == 0), tuple(product(range(2), repeat=2))
    for state in range(rounds):
        moves = [[(1, rng.randint(state + 1, rounds), rng.randint(-5, 5))] for _ in pairs]
        builder.add_state(menu_of(pairs, rng.choice([(0, 1), (1, 0)]), "AB"), moves)
    builder.add_state(OVER)
    model = builder.model()

    def total(*plans, state=0):
        if model.is_over[state]:
            return fmpq(0)
        move = model.moves(state)[pairs.index(tuple(plans[p][state] for p in model.menu(state).choosers))]
        return move.rewards[0] + total(*plans, state=move.targets[0])

    plans, sign = list(product(range(2), repeat=rounds)), -1 if model.minimises else 1
    best, matrix = best_play(model), [[sign * total(a, b) for b in plans] for a in plans]
    assert sign * best.values[0][0] == solve_by_program(matrix).value
    assert is_proved(model, best)


def test_the_proof_accepts_just_the_profiles_that_brute_force_does():
    """Every profile that ends is offered with its true values."""
    verdicts = []
    for seed in range(120):
        model = random_game(random.Random(seed), 2, is_zero_sum=True)
        sign = -1 if model.minimises else 1
        sound = equilibria(model, [(0, sign), (0, -sign)])
        for profile, (values, _) in equilibria(model, [(0, 1), (0, 1)], may_be_beaten=True).items():
            verdicts.append(is_proved(model, play_of([*profile, 0], [*values, 0])))
            assert verdicts[-1] == (profile in sound), seed
    assert min(verdicts.count(True), verdicts.count(False)) > 30


PLAY = ("certificate", "play")
MIXES = (*PLAY, "strategy", "mixes")
FORGERIES = [
    (example("morra", ["Odd", "Even"], fingers=2), [
        ((*MIXES, 0, 0), {0: fmpq(1, 2), 1: fmpq(1, 2)}),
        ((*MIXES, 0, 1), {0: fmpq(1)}),
        ((*MIXES, 0, 1), {0: fmpq(7, 6), 1: fmpq(5, 6)}),
        (MIXES, {}),
        ((*PLAY, "values", 0, 0), fmpq(1, 11)),
        (("quantities", "player_values", "Even"), Fraction(1, 12)),
    ]),
    (example("pig", target=4), [
        ((*PLAY, "values", 0, 3), fmpq(1, 2)),
        ((*PLAY, "strategy", "policy", 1), 7),
        (("certificate", "rules", 1, "reply", "values", 0, 0), 0),
        (("quantities", "player_rule_values", "A"), 1),
        (("quantities", "tie_states"), 5),
    ]),
    (example("counting", "ABC", names=list("ABC"), target=7), [
        ((*PLAY, "values", 2, 0), 5),
        (("quantities", "tie_conflicts"), 9),
    ]),
]  # fmt: skip


@pytest.mark.parametrize(("game", "changes"), FORGERIES)
def test_forged_results_fail(game, changes):
    spec = spec_of(game)
    solution = solved(spec)
    for path, value in changes:
        assert failures(spec, with_part(solution, path, value)), path


def test_a_claimed_mix_gets_its_loss_and_the_best_reply():
    more = "\ndef even(state):\n    return {1: Fraction(1, 2), 2: Fraction(1, 2)}\n"
    more += "def best(state):\n    return {1: Fraction(7, 12), 2: Fraction(5, 12)}\n"
    game = example("morra", ["Odd", "Even"], more, fingers=2)
    verdict = verdict_on(game, "Even", "even")
    assert (verdict["value"], verdict["loss"]) == (Fraction(-1, 2), Fraction(5, 12))
    assert verdict["reply"] == [{"sees": "showing", "plays": "1"}]
    assert verdict_on(game, "Odd", "best")["verdict"] == "optimal"


def test_a_claimed_strategy_that_lets_play_stall():
    game = {"family": "custom", "source": PIGLET, "players": ["A", "B"]}
    assert verdict_on(game, "A", "never_flip")["loss"] == Fraction(4, 7)
    assert verdict_on(game, "B", "never_flip")["loss"] == Fraction(3, 7)
    assert verdict_on(game, "B", "always_flip")["verdict"] == "optimal"


def test_a_reply_lists_no_move_that_the_claimant_makes():
    game = tabled(before(passing(-1, 1), 1))
    game["source"] += "def bold(state):\n    return 'go on' if state == 'first' else 'pass'\n"
    verdict = verdict_on(game, "A", "bold")
    assert verdict["loss"] == 1
    assert [row["plays"] for row in verdict["reply"]] == ["keep play going for ever"]


def test_a_claim_among_three_is_played_against_the_others_best_play():
    table = {
        "first": ("B", {"share": ("second", 0), "grab": ("over", (0, 2, 0))}),
        "second": ("C", {"thank": ("over", (1, 3, 3)), "spite": ("over", (5, 0, 1))}),
    }
    game = tabled(table, "ABC")
    game["source"] += "def greedy(state):\n    return 'grab'\n"
    verdict = verdict_on(game, "B", "greedy")
    assert (verdict["verdict"], verdict["value"], verdict["loss"]) == ("suboptimal", 2, 1)


@pytest.mark.parametrize(
    ("quantity", "published", "verdict"),
    [("value", "1", "unjudged"), ("value", "0", "wrong"), ("player_values.c", "5", "wrong")],
)
def test_a_value_that_no_way_to_break_ties_gives_is_wrong(quantity, published, verdict):
    table = {
        "first": ("A", {"trust": ("second", 0), "leave": ("over", (1, 1, 1))}),
        "second": ("B", {"aid": ("over", (3, 1, 0)), "harm": ("over", (0, 1, 2))}),
    }
    spec = spec_of(tabled(table, "ABC"))
    assert judge(spec, solved(spec), {"quantity": quantity, "published": published})["verdict"] == verdict


def test_a_forged_reply_is_refused():
    spec = spec_of({"family": "custom", "source": PIGLET, "players": ["A", "B"]})
    claim = {"player": "A", "strategy": "never_flip"}
    solution = solved(spec, [claim])
    verdict = as_stored(judge(spec, solution, claim))
    with pytest.raises(OddsbookError, match="Bellman"):
        judge(spec, solution, with_part(verdict, ("certificate", "value", "values", 0, 0), fmpq(4, 7)))
