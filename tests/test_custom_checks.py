"""The checker rejects false certificates, and simulations agree with true ones only."""

from fractions import Fraction

import pytest

from oddsbook.check.audit import Audit
from oddsbook.check.games import spread
from oddsbook.model.certificates import UnreadableCertificate
from oddsbook.model.solution import Solution
from oddsbook.model.solved import Solved
from oddsbook.simulate.agreement import check_simulation
from oddsbook.simulate.models import experiments
from oddsbook.simulate.play import play_blocks
from oddsbook.simulate.record import simulation_record
from rules_games import (
    HALF,
    TINY,
    alterations,
    example,
    failures,
    forged,
    tabled,
    with_part,
)
from solving import as_stored, solved

GAMES = {
    "coupons": example("coupons", faces=6),
    "secretary": example("secretary", candidates=5),
    "ruin": example("ruin", chips=2, target=5),
    "no_repeats": example("no_repeats", highest=4),
}


@pytest.mark.parametrize("name", ["secretary", "ruin"])
def test_every_altered_entry_is_caught(name):
    spec, solution, tried = GAMES[name], solved(GAMES[name]), 0
    certificate = solution.certificate
    for start, part in (
        (("quantities",), solution.quantities),
        (("certificate", "play"), certificate.play),
        (("certificate", "totals"), certificate.totals),
    ):
        for path, other in alterations(part, start):
            altered, tried = with_part(solution, path, other), tried + 1
            assert failures(spec, altered), path
    assert tried > 50
    assert not failures(spec, solution)


@pytest.mark.parametrize("key", ["play", "totals"])
def test_a_missing_part_fails_without_a_crash(key):
    solution = solved(GAMES["ruin"])
    record = as_stored(solution.record())
    del record["certificate"][key]
    try:
        found = failures(GAMES["ruin"], Solved.of(solution.model, Solution.from_record(record)))
    except UnreadableCertificate as error:
        assert key in str(error)
    else:
        assert found == ["The certificate can be read"]


@pytest.mark.parametrize(
    ("moves", "claimed", "goal", "failure"),
    [
        ({"pass": [(1, 0, 0)], "take": [(1, 1, 1)]}, 7, "max", "Best play ends"),
        ({"pass": [(1, 0, 0)], "pay": [(1, 1, -1)]}, -1, "max", "Endless play does no better"),
        ({"pass": [(1, 0, 0)], "pay": [(1, 1, 1)]}, 1, "min", "Endless play does no better"),
        (
            {"flip": [(HALF, 0, 1), (HALF, 0, -1)], "quit": [(1, 1, 0)]},
            0,
            "max",
            "Endless play does no better",
        ),
    ],
)
def test_a_fixed_point_that_is_not_the_value(moves, claimed, goal, failure):
    spec = tabled({0: moves}, goal=goal)
    found = [failures(spec, forged(spec, [move, 0], [claimed, 0]), answer_only=True) for move in (0, 1)]
    assert all(found) and [failure] in found


def test_a_policy_of_best_moves_that_never_ends():
    spec = tabled({0: {"pass": [(1, 0, 0)], "take": [(1, 1, 1)]}})
    assert failures(spec, forged(spec, [0, 0], [1, 0]), answer_only=True) == ["Best play ends"]
    assert not failures(spec, forged(spec, [1, 0], [1, 0]), answer_only=True)


@pytest.mark.parametrize(("goal", "claimed"), [("max", 1), ("min", 2), ("max", 3), ("min", 0)])
@pytest.mark.parametrize("move", [0, 1])
def test_a_value_must_be_attained_and_unbeaten(goal, claimed, move):
    spec = tabled({0: {"one": [(1, 1, 1)], "two": [(1, 1, 2)]}}, goal=goal)
    found = failures(spec, forged(spec, [move, 0], [claimed, 0]), answer_only=True)
    assert found == ["The Bellman equations at every state"]


@pytest.mark.parametrize("other", [{"target": 5, "heads": "0.5000001"}, {"target": 6}])
def test_the_solution_of_another_model_fails(other):
    model = solved(example("ruin", chips=2, **other)).model
    assert failures(GAMES["ruin"], with_part(solved(GAMES["ruin"]), ["model"], model))


def played(spec, solution, trials=200_000):
    tallies, audit = play_blocks(spec, solution, 0, trials, range(1)), Audit(solution)
    headline = check_simulation(spec, simulation_record(spec, 0, tallies), audit)
    return tallies, headline, audit


@pytest.mark.parametrize("name", GAMES)
def test_the_simulation_agrees(name):
    solution = solved(GAMES[name])
    tallies, headline, audit = played(GAMES[name], solution)
    assert tuple(tallies) == ("value", "expected_moves")
    assert [(check.name, check.passed) for check in audit.checks] == [("Simulation", True)] * 2
    assert all(abs(check.figures["standard_errors"]) < 4 for check in audit.checks)
    assert headline["test"] == ("exact binomial" if name in ("secretary", "ruin") else "Bernstein bound")


@pytest.mark.parametrize("name", GAMES)
def test_the_simulation_rejects_a_value_that_is_off(name):
    solution = solved(GAMES[name])
    solution.quantities["value"] *= Fraction(103, 100)
    assert not played(GAMES[name], solution)[2].passed


def test_the_simulation_plays_the_stored_policy():
    spec = tabled({0: {"high": [(1, 1, 5)], "low": [(1, 1, 2)]}})
    solution = solved(spec)
    solution = with_part(solution, ["certificate", "play", "strategy", "policy", 0], 1)
    tallies, _, audit = played(spec, solution, 100)
    assert (tallies["value"].total, audit.passed) == (200, False)


@pytest.mark.parametrize(
    "rewards", [[], [Fraction(1, 3), Fraction(-2, 7)], [10**40, Fraction(-1, 3**50), 0, -5]]
)
def test_tallies_are_exact(rewards):
    spec = tabled({state: {"on": [(1, state + 1, reward)]} for state, reward in enumerate(rewards)})
    tallies, _, audit = played(spec, solved(spec), 1000)
    assert (tallies["value"].total, tallies["value"].squares) == (
        1000 * sum(rewards),
        1000 * sum(rewards) ** 2,
    )
    assert tallies["expected_moves"].total == 1000 * len(rewards)
    assert audit.passed


def waiting_game(moves):
    return tabled({0: {"wait": [(Fraction(1, moves), 1, 1), (1 - Fraction(1, moves), 0, 1)]}})


def test_the_spread_of_an_unbounded_total_covers_its_tail():
    spec = waiting_game(10)
    bounds = spread(solved(spec), "value")
    assert bounds.variance == 90
    assert Fraction(9, 10) ** int(bounds.reach) < TINY


def test_long_games_are_played_fewer_times_or_not_at_all():
    short, long, longest = (waiting_game(moves) for moves in (10, 10**6, 10**12))
    assert played(short, solved(short))[0]["value"].games == 200_000
    assert [experiment.most_games for experiment in experiments(long, solved(long))] == [2000]
    tallies, headline, audit = played(longest, solved(longest))
    assert (tallies, headline, audit.checks) == ({}, None, [])
