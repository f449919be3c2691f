"""The checker rejects false certificates, and simulations agree with true ones only."""

import os
import subprocess
import sys
from fractions import Fraction

import pytest

from oddsbook.check.audit import Audit
from oddsbook.exact.rational import to_text
from oddsbook.families.custom import certificate
from oddsbook.families.custom.check import spread
from oddsbook.families.custom.simulate import experiments
from oddsbook.model.solution import Solution
from oddsbook.results.checks import audit_solution
from oddsbook.simulate.agreement import check_simulation
from oddsbook.simulate.play import play_blocks
from oddsbook.simulate.record import simulation_record
from test_custom_solving import HALF, ROOT, example, solved, tabled, through_json

TINY = Fraction(1, 10**30)
GAMES = {
    "coupons": example("coupons", faces=6),
    "secretary": example("secretary", candidates=5),
    "ruin": example("ruin", chips=2, target=5),
    "no_repeats": example("no_repeats", highest=4),
}


def failures(spec, solution, answer_only=False):
    return [check.name for check in audit_solution(spec, solution, answer_only).checks if not check.passed]


def nudged(entry):
    if isinstance(entry, bool):
        return not entry
    if entry is None or isinstance(entry, int):
        return (entry or 0) + 1
    try:
        return to_text(Fraction(entry) + TINY) if isinstance(entry, str) else entry + TINY
    except ValueError:
        return entry + "?"


def tamperings(holder, key):
    """Alter each entry in turn, and the length of each list. Everything is put back afterwards."""
    entry = holder[key]
    if isinstance(entry, list | dict):
        for inner in entry if isinstance(entry, dict) else range(len(entry)):
            yield from ((key, *path) for path in tamperings(entry, inner))
        replacements = [entry[:-1], entry + entry[-1:]] if entry and isinstance(entry, list) else []
    else:
        replacements = [nudged(entry)]
    for holder[key] in replacements:
        yield (key,)
    holder[key] = entry


@pytest.mark.parametrize("name", ["secretary", "ruin"])
def test_every_altered_entry_is_caught(name):
    spec, solution = GAMES[name], solved(GAMES[name])
    # Many rankings are true proofs, and a game without cycles needs no stored moments.
    free = {"ranks", "levels"} | (set() if solution.at("has_cycles") else {"moments"})
    tried = 0
    for part in (solution.quantities, solution.certificate):
        for key in sorted(part.keys() - free):
            for path in tamperings(part, key):
                tried += 1
                assert failures(spec, solution), path
    assert tried > 100
    assert not failures(spec, solution)


@pytest.mark.parametrize("key", ["values", "ranks", "levels", "policy", "moments", "table", "edges"])
def test_a_missing_part_fails_without_a_crash(key):
    solution = solved(GAMES["ruin"])
    del solution.certificate[key]
    assert failures(GAMES["ruin"], solution) == ["The certificate can be read"]


def test_ranks_must_fall():
    solution = solved(GAMES["ruin"])
    solution.certificate["ranks"] = [0] * len(solution.certificate["ranks"])
    assert failures(GAMES["ruin"], solution) == ["Best play ends"]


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
    for ranks in ([1, 0], [0, 1], [0, 0]):
        for levels in ([1, 0], [0, 1], [0, 0]):
            forged = Solution({"value": claimed}, {"values": [claimed, 0], "ranks": ranks, "levels": levels})
            expected = failure if ranks == [1, 0] else "Best play ends"
            assert failures(tabled({0: moves}, goal=goal), forged, answer_only=True) == [expected]


def test_a_policy_of_best_moves_that_never_ends():
    spec = tabled({0: {"pass": [(1, 0, 0)], "take": [(1, 1, 1)]}})
    solution = solved(spec)
    solution.certificate["policy"] = [0, 0]
    assert failures(spec, solution) == ["The stored policy makes best moves, and ends"]


def test_the_solution_of_other_rules_fails():
    assert failures(example("ruin", chips=2, target=5, heads="0.5000001"), solved(GAMES["ruin"]))
    assert failures(example("ruin", chips=2, target=10**9), solved(GAMES["ruin"]))


def test_the_checker_and_the_simulation_load_no_solver():
    code = (
        "import sys, oddsbook.families.custom.check, oddsbook.families.custom.simulate; print(*sys.modules)"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()
    assert "oddsbook.frontends.rules.plain_walk" in loaded
    solving = ("oddsbook.solve", "oddsbook.families.custom.solve", "oddsbook.frontends.rules.fast_walk")
    assert not [name for name in loaded if name.startswith(solving)]


def simulated(spec, solution, trials=200_000):
    tallies, audit = play_blocks(spec, solution, 0, trials, range(1)), Audit(solution)
    headline = check_simulation(spec, simulation_record(spec, 0, tallies), audit)
    return tallies, headline, audit


@pytest.mark.parametrize("name", GAMES)
def test_the_simulation_agrees(name):
    solution = solved(GAMES[name])
    tallies, headline, audit = simulated(GAMES[name], solution)
    assert tuple(tallies) == ("value", "expected_moves")
    assert [(check.name, check.passed) for check in audit.checks] == [("Simulation", True)] * 2
    assert all(abs(check.figures["standard_errors"]) < 4 for check in audit.checks)
    assert headline["test"] == ("exact binomial" if name in ("secretary", "ruin") else "Bernstein bound")


@pytest.mark.parametrize("name", GAMES)
def test_the_simulation_rejects_a_value_that_is_off(name):
    solution = solved(GAMES[name])
    solution.quantities["value"] *= Fraction(103, 100)
    assert not simulated(GAMES[name], solution)[2].passed


def test_the_simulation_plays_the_stored_policy():
    spec = tabled({0: {"high": [(1, 1, 5)], "low": [(1, 1, 2)]}})
    solution = solved(spec)
    solution.certificate["policy"] = [1, 0]
    tallies, _, audit = simulated(spec, solution, 100)
    assert (tallies["value"].total, audit.passed) == (200, False)


@pytest.mark.parametrize(
    "rewards", [[], [Fraction(1, 3), Fraction(-2, 7)], [10**40, Fraction(-1, 3**50), 0, -5]]
)
def test_tallies_are_exact(rewards):
    spec = tabled({state: {"on": [(1, state + 1, reward)]} for state, reward in enumerate(rewards)})
    tallies, _, audit = simulated(spec, solved(spec), 1000)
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
    bounds = spread(spec, through_json(solved(spec)), "value")
    assert bounds.variance == 90
    assert Fraction(9, 10) ** int(bounds.reach) < TINY


def test_long_games_are_played_fewer_times_or_not_at_all():
    short, long, longest = (waiting_game(moves) for moves in (10, 10**6, 10**12))
    assert certificate.most_simulated_games(solved(short)) is None
    assert [experiment.most_games for experiment in experiments(long, solved(long))] == [2000]
    tallies, headline, audit = simulated(longest, solved(longest))
    assert (tallies, headline, audit.checks) == ({}, None, [])
