"""Each part of a built-in family's solver is broken in turn, for the whole process, and a check must fail.

A checker that ran the same code would agree with the broken solver.
"""

import pkgutil

import pytest

from oddsbook.families.poker.sequence_form import SequenceForm
from oddsbook.results.answering import solver
from oddsbook.results.checks import audit_solution
from oddsbook.solve.linear import simplex
from solving import spec_of

MATCHING = {"family": "matching", "ranks": 4, "copies": 2}
POKER = {"family": "poker"}
MANY_HANDS = {"family": "poker", "hands": 150}
STOPPING = {"family": "stopping", "cards": "1..6"}
SPARSE = {"family": "stopping", "cards": [1, 10, 100, 120]}
PIG = {"family": "stopping", "cards": "2..6", "replace": True}
RED_BLACK = {"family": "stopping", "cards": {1: 3, -1: 3}, "jokers": 0}


def result(change):
    """A fault that changes what a function returns."""
    return lambda real: lambda *given, **named: change(real(*given, **named))


def doubled(numbers):
    return [2 * number for number in numbers]


def one_way_more(rows):
    return [{score: ways + 1 for score, ways in row.items()} for row in rows]


def last_hand_as_first(plan):
    return {choice: [*chances[:-1], chances[0]] for choice, chances in plan.items()}


def higher_stakes_for_the_best_hand(terms):
    return terms | {5: [(variable, 3 * amount) for variable, amount in terms[5]]}


def a_card_more(draws):
    return [(able, left + 1, following) for able, left, following in draws]


def stops_early(real):
    """A simplex method that accepts the first vertex at which it has pivoted twice and is feasible."""
    return lambda self, bland: real(self, bland) if self.pivots < 2 or self._violations() else None


# The game, the broken function, and the fault.
HEADLINE_FAULTS = [
    (MATCHING, "matching.solve._rook_factor", result(lambda factor: factor + 1)),
    (MATCHING, "matching.solve._chanted", result(lambda chant: [2, *chant[1:]])),
    (MATCHING, "matching.solve._no_match", result(lambda chance: 1 - chance)),
    (POKER, "poker.tree.Tree.plan_winnings", result(doubled)),
    (POKER, "poker.solve.behaviour", result(last_hand_as_first)),
    (MANY_HANDS, "poker.runs._Merger.runs_with_a_gain", result(lambda _: set())),
    (STOPPING, "stopping.thresholds.best_threshold", result(lambda points: points + 1)),
    (STOPPING, "stopping.thresholds._subset_counts", result(one_way_more)),
    (SPARSE, "stopping.thresholds._sparse_counts", result(lambda rows: [rows[0], {}, *rows[2:]])),
    (PIG, "stopping.thresholds.best_threshold", result(lambda points: points - 1)),
    (RED_BLACK, "stopping.induction.Urn.draws", result(a_card_more)),
    (RED_BLACK, "stopping.induction.Induction.threshold", result(lambda _: 1)),
]
OTHER_FAULTS = [
    (MATCHING, "matching.solve._distribution", result(lambda chances: chances[::-1])),
    (MATCHING, "matching.solve._survival", result(doubled)),
    (MATCHING, "matching.solve._poisson_limit", result(lambda chance: round(chance, 30))),
    (MATCHING, "matching.solve._term", result(lambda text: f"-{text}")),
    (POKER, "poker.tree.Tree.best_winnings", result(lambda won: [amount + 1 for amount in won])),
    (POKER, "poker.solve._chance", result(lambda chance: chance / 2)),
    (POKER, "poker.solve._matrix", result(lambda rows: list(map(doubled, rows)))),
    (POKER, "poker.solve._find_equation", result(lambda _: None)),
    (POKER, "poker.solve.function_text", result(lambda text: f"2*({text})")),
    (POKER, "poker.ranges.OptimalPlans.push", result(lambda _: 0)),
    (STOPPING, "stopping.thresholds._stops", result(lambda stops: dict(list(stops.items())[1:]))),
    (STOPPING, "stopping.solve._root", result(lambda root: root + 1)),
    (STOPPING, "stopping.solve._quotient", result(lambda text: f"2*{text}")),
    (RED_BLACK, "stopping.induction._summary", result(lambda rule: rule._replace(bust=1))),
]


def passes(game, answer_only):
    spec = spec_of(game)
    part = solver(spec)
    return audit_solution(spec, (part.answer if answer_only else part.solve)(spec), answer_only).passed


@pytest.mark.parametrize(
    ("game", "target", "fault", "answer_only"),
    [pytest.param(*row, True, id=f"answer {row[1]}") for row in HEADLINE_FAULTS]
    + [pytest.param(*row, False, id=row[1]) for row in HEADLINE_FAULTS + OTHER_FAULTS],
)
def test_a_broken_solver_fails_its_check(monkeypatch, game, target, fault, answer_only):
    assert passes(game, answer_only)
    monkeypatch.setattr(
        f"oddsbook.families.{target}", fault(pkgutil.resolve_name(f"oddsbook.families.{target}"))
    )
    assert not passes(game, answer_only)


@pytest.mark.parametrize(
    ("owner", "method", "fault"),
    [
        (simplex.Simplex, "_entering", stops_early),
        (SequenceForm, "_winnings", result(higher_stakes_for_the_best_hand)),
    ],
)
def test_a_broken_linear_program_fails_the_check(monkeypatch, owner, method, fault):
    monkeypatch.setattr(simplex, "propose_basis", lambda *_: None)
    assert passes(POKER, answer_only=True)
    monkeypatch.setattr(owner, method, fault(getattr(owner, method)))
    assert not passes(POKER, answer_only=True)
