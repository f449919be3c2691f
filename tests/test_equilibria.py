"""Every extreme equilibrium of a two-player game, from each front end, against brute force and Gambit."""

import random
from fractions import Fraction
from itertools import combinations, product

import pytest
import sympy

import oddsbook
from oddsbook import decide
from oddsbook.model.normal_form import MOST_VERTICES, most_vertices
from oddsbook.publish.games.handout import Handout
from oddsbook.results.checks import checked_solution
from oddsbook.solve import bimatrix
from oddsbook.support.errors import OddsbookError
from solving import solved, spec_of

F = Fraction
SEXES = {"Opera": {"Opera": [3, 2], "Football": [0, 0]}, "Football": {"Opera": [0, 0], "Football": [2, 3]}}
DILEMMA = [[[-1, -1], [-3, 0]], [[0, -3], [-2, -2]]]
# From von Stengel, "Equilibrium computation for two-player games", which finds three.
THREE = [[[3, 3], [3, 2]], [[2, 2], [5, 6]], [[0, 3], [6, 1]]]


def profiles(game):
    listed = oddsbook.solve(game).quantities["equilibria"]
    return {tuple(tuple(mix.values()) for mix in own["strategies"]) for own in listed}


def random_matrix(pick, most, payoffs):
    columns = pick.randint(2, most)
    return [
        [[pick.randrange(payoffs), pick.randrange(payoffs)] for _ in range(columns)]
        for _ in range(pick.randint(2, most))
    ]


def vertices(payoffs):
    """Each mix of the columns that some of its conditions determine, with the best rows."""
    size = len(payoffs[0])
    conditions = [[*row, -1] for row in payoffs] + [
        [int(i == j) for j in range(size + 1)] for i in range(size)
    ]
    for chosen in combinations(conditions, size):
        if (system := sympy.Matrix([*chosen, [1] * size + [0]])).det():
            *mix, best = (F(str(own)) for own in system.LUsolve(sympy.Matrix([0] * size + [1])))
            worths = [sum(map(F.__mul__, mix, row)) for row in payoffs]
            if min(mix) >= 0 and max(worths) == best:
                yield tuple(mix), {row for row, worth in enumerate(worths) if worth == best}


@pytest.mark.parametrize("seed", range(16))
def test_degenerate_games_agree_with_brute_force(seed):
    matrix = random_matrix(random.Random(seed), 3, 3)
    ys = vertices([[cell[0] for cell in row] for row in matrix])
    xs = vertices([[cell[1] for cell in column] for column in zip(*matrix, strict=True)])
    assert profiles({"matrix": matrix}) == {
        (x, y)
        for (x, columns), (y, rows) in product(xs, ys)
        if all(i in rows for i, p in enumerate(x) if p) and all(j in columns for j, q in enumerate(y) if q)
    }


@pytest.mark.parametrize("seed", range(24))
def test_random_games_agree_with_gambit(seed):
    gambit = pytest.importorskip("pygambit")
    matrix = random_matrix(random.Random(seed), 6, (3, 100)[seed % 2])
    game = gambit.StrategicGame.from_arrays(
        *([[cell[player] for cell in row] for row in matrix] for player in (0, 1))
    )
    found = gambit.nash.enummixed_solve(game, rational=True).equilibria
    theirs = {
        tuple(tuple(F(chance) for _, chance in own[player]) for player in game.players) for own in found
    }
    assert profiles({"matrix": matrix}) == theirs


def test_the_classics():
    sexes = oddsbook.solve({"matrix": SEXES})
    assert [own["payoffs"] for own in sexes.quantities["equilibria"]] == [[3, 2], [2, 3], [F(6, 5)] * 2]
    assert (sexes.value, sexes.quantities["variance"], sexes.strategy) == (None, None, None)
    assert oddsbook.solve({"matrix": DILEMMA}).value == -2
    assert len(profiles({"matrix": THREE})) == 3
    assert profiles({"matrix": [[-2, 3], [3, -4]]}) == {((F(7, 12), F(5, 12)),) * 2}


def test_equilibria_that_join_share_a_component():
    entry = [[[0, 2], [0, 2]], [[-1, -1], [1, 1]]]
    listed = oddsbook.solve({"matrix": entry}).quantities["equilibria"]
    assert sorted((own["component"], own["payoffs"]) for own in listed) == [
        (0, [0, 2]),
        (0, [0, 2]),
        (1, [1, 1]),
    ]


def evening():
    a, b = decide(["Opera", "Football"], "A"), decide(["Opera", "Football"], "B")
    return tuple(SEXES[a][b])


ROUNDS = """
def start(rounds):
    return rounds, None
def player(state):
    return "A", "B"
def moves(state, matrix):
    pairs = [(a, b) for a in (0, 1) for b in (0, 1)] if state[0] else []
    return {(a, b): [(1, (state[0] - 1, (a, b)), tuple(matrix[a][b]))] for a, b in pairs}
def confess(state):
    return 1
"""


def rounds(count, matrix):
    return {
        "family": "custom",
        "source": ROUNDS,
        "players": ["A", "B"],
        "parameters": {"rounds": count, "matrix": matrix},
    }


def test_each_front_end_gives_the_same():
    nfg = 'NFG 1 R "" { "A" "B" } { 2 2 } 3 2 0 0 0 0 2 3'
    efg = """EFG 2 R "" { "A" "B" } p "" 1 1 "" { "O" "F" } 0
    p "" 2 1 "" { "O" "F" } 0 t "" 1 "" { 3 2 } t "" 2 "" { 0 0 }
    p "" 2 1 0 t "" 3 "" { 0 0 } t "" 4 "" { 2 3 }"""
    games = [{"family": "gambit", "source": text} for text in (nfg, efg)]
    games += [
        {"rules": evening, "players": ["A", "B"]},
        rounds(1, [list(row.values()) for row in SEXES.values()]),
    ]
    expected = profiles({"matrix": SEXES})
    for game in games:
        assert {tuple(tuple(sorted(mix)) for mix in own) for own in profiles(game)} == {
            tuple(tuple(sorted(mix)) for mix in own) for own in expected
        }
        assert oddsbook.solve(game).quantities["equilibrium_count"] == 3


def test_several_rounds_go_through_the_reduced_normal_form():
    result = oddsbook.solve(rounds(2, DILEMMA))
    assert (result.value, len(result.quantities["payoff_matrix"])) == (-4, 8)


@pytest.mark.parametrize(
    ("claim", "verdict", "figures"),
    [
        ({"profile": {"Row": "Opera", "column": "opera"}}, "optimal", {"gains": [0, 0]}),
        ({"profile": [{"Opera": 0.5, "Football": 0.5}] * 2}, "suboptimal", {"gains": [F(1, 4)] * 2}),
        ({"quantity": "value", "published": "6/5"}, "exact", {}),
        ({"quantity": "player_values.Column", "published": "3"}, "exact", {}),
        ({"quantity": "value", "published": "1"}, "rounded", {}),
        ({"quantity": "value", "published": "2.5"}, "wrong", {}),
        ({"quantity": "variance", "published": "0"}, "unjudged", {}),
    ],
)
def test_claims(claim, verdict, figures):
    (judged,) = oddsbook.solve({"matrix": SEXES, "claims": [claim]})._game.claims
    assert {key: judged[key] for key in ("verdict", *figures)} == {"verdict": verdict, **figures}


def test_a_payoff_inside_a_continuum_is_not_wrong():
    claims = [{"quantity": "value", "published": published} for published in ("3/2", "5/2")]
    result = oddsbook.solve({"matrix": [[[1, 0], [2, 0]], [[0, 0], [0, 1]]], "claims": claims})
    assert list(result.claims["verdict"]) == ["consistent", "wrong"]


def test_in_a_game_in_turns_an_equilibrium_need_not_be_subgame_perfect_to_be_right():
    entry = """EFG 2 R "" { "A" "B" } p "" 1 1 "" { "Out" "In" } 0 t "" 1 "" { 0 2 }
    p "" 2 1 "" { "Fight" "Share" } 0 t "" 2 "" { -1 -1 } t "" 3 "" { 1 1 }"""
    claims = [{"quantity": "value", "published": own} for own in (0, -1)] + [{"profile": ["Out", "Fight"]}]
    result = oddsbook.solve({"family": "gambit", "source": entry, "claims": claims})
    assert (result.value, list(result.claims["verdict"])) == (1, ["exact", "wrong", "optimal"])


ULTIMATUM = """
def start(): return "offer"
def player(state): return "A" if state == "offer" else "B"
def moves(state, pie):
    if state == "offer": return {kept: [(1, kept, (0, 0))] for kept in range(pie + 1)}
    if state == "end": return {}
    return {"accept": [(1, "end", (state, pie - state))], "reject": [(1, "end", (0, 0))]}
"""


def ultimatum(pie, claims, **more):
    game = {"family": "custom", "source": ULTIMATUM, "players": ["A", "B"], "parameters": {"pie": pie}}
    judged = oddsbook.solve(game | {"claims": claims} | more)._game.claims
    return [(own["verdict"], "subgame-perfect" in own.get("reason", "")) for own in judged]


def test_a_verdict_that_leaves_out_threats_says_so():
    """B can threaten A into any split. A tie lets A keep one less than all, even without a threat."""
    claims = [{"quantity": name, "published": 2} for name in ("value", "states")]
    assert ultimatum(3, claims) == [("exact", False), ("wrong", False)]
    assert ultimatum(5, claims) == [("wrong", True), ("wrong", False)]
    formulas, over = [{"formula": "pie - 1"}, {"formula": "pie/2"}], {"parameter": "pie", "over": "4..15"}
    assert ultimatum(4, formulas, formula=over) == [("unjudged", False), ("wrong", True)]


@pytest.mark.parametrize("seed", range(6))
def test_the_lowest_total_is_the_highest_of_its_negative(seed):
    costs = [[own for own, _ in row] for row in random_matrix(random.Random(seed), 2 + seed % 3, 4)]
    source = ROUNDS.replace("(0, 1) for b in (0, 1)", f"range({len(costs)}) for b in range({len(costs[0])})")
    found = []
    for sign, goal in (1, "min"), (-1, "max"):
        game = rounds(1, [[[sign * cell, -sign * cell] for cell in row] for row in costs])
        handout = Handout.of(solved(spec_of(game | {"source": source, "goal": goal})))
        stars = [handout.is_best_reply(*cell) for cell in product((0, 1), *handout.names)]
        listed = [(own["strategies"], sign * own["payoffs"][0]) for own in handout.equilibria]
        found.append((listed, stars, handout.dominated, handout.best_reply_diagram()))
    assert found[0] == found[1]


def test_a_profile_of_opponents_is_judged_without_a_list():
    matrix = [[row - column for column in range(12)] for row in range(12)]
    claims = [{"profile": [3, 1]}]
    for goal, gains in ("max", [8, 10]), ("min", [3, 1]):
        game = rounds(1, [[[cell, -cell] for cell in row] for row in matrix])
        source = ROUNDS.replace("in (0, 1)", "in range(12)")
        result = oddsbook.solve(game | {"source": source, "goal": goal, "claims": claims})
        assert result._game.claims[0]["gains"] == gains


def test_a_sweep_counts_equilibria_that_differ():
    swept = oddsbook.solve(
        rounds(1, DILEMMA) | {"sweep": {"matrix": [DILEMMA, [[[3, 2], [0, 0]], [[0, 0], [2, 3]]]]}}
    )
    assert list(swept.sweep["exact"]) == [-2, "3 equilibria"]


def test_a_claimed_function_is_played_against_the_only_equilibrium():
    result = oddsbook.solve(rounds(1, DILEMMA) | {"claims": [{"player": "B", "strategy": "confess"}]})
    assert list(result.claims["verdict"]) == ["optimal"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda found: found[:-1],
        lambda found: [*found, (found[0][0], found[1][1])],
        lambda found: [*found, found[0]],
    ],
)
def test_a_solver_that_misses_or_invents_an_equilibrium_fails_the_check(monkeypatch, damage):
    right = bimatrix.extreme_equilibria
    monkeypatch.setattr(bimatrix, "extreme_equilibria", lambda *matrices: damage(right(*matrices)))
    with pytest.raises(OddsbookError, match="fails its checks"):
        oddsbook.solve({"matrix": SEXES})


def test_a_forged_payoff_or_component_fails_the_check():
    spec = spec_of({"matrix": SEXES})
    for key, forged in ("payoffs", [F(3), F(3)]), ("component", F(1)):
        solution = solved(spec)
        solution.quantities["equilibria"][0][key] = forged
        with pytest.raises(OddsbookError, match="fails its checks"):
            checked_solution(spec, solution)


def test_a_strategy_may_be_dominated_only_by_a_mix():
    matrix = {"T": [[3, 1], [0, 0]], "M": [[0, 0], [3, 1]], "B": [[1, 0], [1, 0]]}
    (dominated,) = Handout.of(solved(spec_of({"matrix": matrix}))).dominated
    assert dominated[:4] == ("Row", "B", {"T": F(1, 2), "M": F(1, 2)}, True)


def test_the_stated_limits_hold():
    assert max(most_vertices(*shape) for shape in ((13, 13), (8, 19), (4, 50))) <= MOST_VERTICES
    coordination = [[[int(i == j)] * 2 for j in range(14)] for i in range(14)]
    with pytest.raises(OddsbookError, match="a matrix of 14 by 14"):
        oddsbook.solve({"matrix": coordination})
    with pytest.raises(OddsbookError, match="a matrix of 32,768 by 32,768"):
        oddsbook.solve(rounds(4, DILEMMA))
    with pytest.raises(OddsbookError, match="a matrix of at least"):
        oddsbook.solve(rounds(30, DILEMMA))


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ({"family": "gambit", "source": 'NFG 1 R "" { "A" "B" "C" } { 2 2 2 }' + " 1 2 3" * 8}, "3 players"),
        ({"matrix": [[[1, 2], 3], [4, 5]]}, "two payoffs in every cell"),
        ({"matrix": [[1, 2], [3]]}, "row R2 has the columns C1,"),
        ({"matrix": [["3, 2", 1], [1, 1]]}, r"as \[3, 2\]"),
        (
            {"matrix": SEXES, "claims": [{"profile": {"Row": "Opra", "Column": "Opera"}}]},
            "Did you mean Opera",
        ),
        ({"matrix": DILEMMA, "claims": [{"profile": [{"R1": "1/2", "r1": "1/2"}, "C1"]}]}, "letter case"),
    ],
)
def test_refusals_name_their_cause(game, message):
    with pytest.raises(OddsbookError, match=message):
        oddsbook.solve(game)
