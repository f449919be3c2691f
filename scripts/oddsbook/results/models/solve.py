"""The one place where a spec becomes a model, and where the model's solver is chosen."""

import math
from typing import Any

from oddsbook.config.custom import CustomSpec
from oddsbook.config.spec import Spec
from oddsbook.frontends.models import Claims, explaining, explore
from oddsbook.frontends.play import HasDecisions
from oddsbook.model.certificates import read_certificate
from oddsbook.model.model import Model
from oddsbook.model.solution import Solution
from oddsbook.model.solved import Solved
from oddsbook.results.models.check import digits_of, is_value
from oddsbook.solve.games import solve_model
from oddsbook.solve.induction import best_play
from oddsbook.support.errors import OddsbookError, OnlyAnEstimate


def explored(spec: Spec, claims: Claims = (), value_only: bool = False, states: int | None = None) -> Model:
    """An endless game is explored for so many `states`, or else until its bounds close."""
    with explaining(spec):
        if not isinstance(spec, CustomSpec) or not spec.future_rewards:
            return explore(spec, claims, not value_only, best_play)
        from oddsbook.results.endless import explore_endless

        return explore_endless(spec, best_play, claims, value_only, states)


def solve_explored(spec: Spec, stored: Any, value_only: bool = False) -> Solved:
    """The model may be as `artifacts.read` gives it."""
    model = read_certificate(Model, stored)
    with explaining(spec, model):
        if not (digits := digits_of(spec, model)):
            return solve_model(model, value_only, getattr(spec, "max_megabytes", math.inf))
        # Numba is slow to import, and exact answers do without it.
        from oddsbook.solve.bounds.quantities import solve_bounded

        return solve_bounded(model, digits, value_only)


def estimated(spec: Spec, reason: str) -> Solution:
    """A program whose exact answer is out of reach is played as an experiment."""
    from oddsbook.simulate import experiments

    assert isinstance(spec, CustomSpec)
    if key := next((key for key in ("ask", "players", "proved_digits") if getattr(spec, key)), None):
        raise OddsbookError(f"{reason} Without `{key}`, it could be estimated.")
    try:
        solution = experiments.solve(spec.as_experiment())
    except HasDecisions as error:
        raise OddsbookError(f"{reason} {error}") from None
    # The search has had its share of the time.
    solution.certificate |= {
        "reason": reason,
        "affordable_games": max(10, solution.certificate["affordable_games"] // 2),
    }
    return solution


def solve(spec: Spec, claims: Claims = (), value_only: bool = False) -> Solution:
    try:
        model = explored(spec, claims, value_only)
    except OnlyAnEstimate as obstacle:
        return estimated(spec, str(obstacle))
    return solve_explored(spec, model, value_only)


def answer(spec: Spec, claims: Claims = ()) -> Solution:
    return solve(spec, claims, is_value(spec))
