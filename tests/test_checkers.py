"""What a checker lists as passed was compared, bad data is named, and a bug in a checker is raised."""

import copy
import dataclasses

import pytest

from oddsbook.families.stopping import counting
from oddsbook.results.answering import solver
from oddsbook.results.checks import audit_solution
from solving import as_stored, solved, spec_of

PLAY = "Following the policy to every ending"
GAMES = [
    {"family": "matching", "ranks": 3, "copies": 2},
    {"family": "poker", "hands": 3, "deal": "cards"},
    {"family": "stopping", "cards": [-2, 1, 1, 3]},
    {"family": "stopping", "cards": "1..3"},
]


def audited(game, **changes):
    solution = solved(spec := spec_of(game))
    changed = {part: change(copy.deepcopy(getattr(solution, part))) for part, change in changes.items()}
    return audit_solution(spec, dataclasses.replace(solution, **changed))


@pytest.mark.parametrize(
    ("game", "skipped"),
    [
        ({"family": "stopping", "cards": "1..110"}, PLAY),
        ({"family": "stopping", "cards": "1..3", "jokers": 0}, "The normal equations of the line"),
        ({"family": "stopping", "cards": [-1000, 9001]}, "Each threshold rule, valued again"),
        ({"family": "poker", "hands": 1}, "The indifference equations"),
        ({"family": "poker", "hands": 8}, "The threshold matrix, deal by deal"),
        ({"family": "poker", "hands": 70}, "Witnesses and dual bounds for A's ranges"),
    ],
)
def test_a_check_with_nothing_to_compare_is_skipped(game, skipped):
    spec = spec_of(game)
    audit = audit_solution(spec, solver(spec).solve(spec))
    assert audit.passed
    assert skipped in audit.skipped
    assert skipped not in [check.name for check in audit.checks]
    assert all(check.figures.get("entries_compared") != 0 for check in audit.checks)


def test_the_solver_cannot_leave_out_what_is_due():
    uneven = {"family": "matching", "copies": [1, 2, 3]}
    for cut in (
        lambda table: dict(list(table.items())[:1]),
        lambda table: {k: v[:1] for k, v in table.items()},
    ):
        assert not audited(
            uneven, quantities=lambda q, cut=cut: q | {"rank_factors": cut(q["rank_factors"])}
        ).passed

    def without_equations(part):
        return part | {"indifference": {}}

    audit = audited({"family": "poker"}, quantities=without_equations, certificate=without_equations)
    assert "the equation for A" in str(next(check for check in audit.checks if not check.passed))


@pytest.mark.parametrize("game", [{"cards": [-2, 1, 1, 3]}, {"cards": [-1, -1, 1, 1], "jokers": 0}])
def test_every_false_action_fails_the_proof_of_a_policy(game):
    solution = solved(spec := spec_of({"family": "stopping"} | game))
    policy = solution.certificate["policy"]
    for hand, action in enumerate(policy):
        for other in set("dst") - {action}:
            forged = dataclasses.replace(
                solution, certificate={"policy": policy[:hand] + other + policy[hand + 1 :]}
            )
            (failure,) = audit_solution(spec, forged, answer_only=True).checks
            assert (failure.passed, failure.figures["hand"]) == (False, hand)


def damaged(tree):
    """Copies of a tree, each with one part of another shape. Of many like parts, only the first few."""
    yield from (None, "x", -1, [], {}, [[]], {"x": {}})
    if isinstance(tree, dict):
        for key in list(tree)[: 40 if "value" in tree or "no_bluff" in tree else 2]:
            yield {other: part for other, part in tree.items() if other != key}
            yield from (tree | {key: part} for part in damaged(tree[key]))
    elif isinstance(tree, list) and tree:
        yield tree[1:]
        yield from ([part, *tree[1:]] for part in damaged(tree[0]))


@pytest.mark.parametrize("game", GAMES[1:])
def test_a_certificate_of_any_shape_is_judged_without_an_exception(game):
    solution = solved(spec := spec_of(game))
    forgeries = [tree for tree in damaged(as_stored(solution.certificate)) if isinstance(tree, dict)]
    audits = [audit_solution(spec, dataclasses.replace(solution, certificate=tree)) for tree in forgeries]
    assert sum(not audit.passed for audit in audits) > 0.8 * len(audits)


@pytest.mark.parametrize("game", GAMES)
def test_a_quantity_of_another_shape_fails_without_an_exception(game):
    solution = solved(spec := spec_of(game))
    for part in ("quantities", "approximations"):
        stored = getattr(solution, part)
        for name in stored:
            for shape in ([[1]], {"x": {"y": 1}}):
                assert not audit_solution(
                    spec, dataclasses.replace(solution, **{part: stored | {name: shape}})
                ).passed


def test_a_bug_in_a_checker_is_raised(monkeypatch):
    solution = solved(spec := spec_of(GAMES[-1]))
    monkeypatch.setattr(counting, "safe_draws", lambda *_: {}["bug"])
    with pytest.raises(KeyError, match="bug"):
        audit_solution(spec, solution)
