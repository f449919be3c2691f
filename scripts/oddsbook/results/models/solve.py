"""The one place where a spec becomes a model, and where the model's solver is chosen."""

import math
from typing import Any

from oddsbook.config.custom import CustomSpec
from oddsbook.config.spec import Spec
from oddsbook.frontends.models import Claims, explaining, explore
from oddsbook.model.certificates import read_certificate
from oddsbook.model.model import Model
from oddsbook.model.solved import Solved
from oddsbook.results.models.check import digits_of, is_value
from oddsbook.solve.games import solve_model


def explored(spec: Spec, claims: Claims = (), value_only: bool = False, states: int | None = None) -> Model:
    """An endless game is explored for so many `states`, or else until its bounds close."""
    if not isinstance(spec, CustomSpec) or not spec.future_rewards:
        return explore(spec, claims, described=not value_only)
    from oddsbook.results.endless import explore_endless

    with explaining(spec):
        return explore_endless(spec, claims, value_only, states)


def solve_explored(spec: Spec, stored: Any, value_only: bool = False) -> Solved:
    """The model may be as `artifacts.read` gives it."""
    model = read_certificate(Model, stored)
    with explaining(spec):
        if not (digits := digits_of(spec, model)):
            return solve_model(model, value_only, getattr(spec, "max_megabytes", math.inf))
        # Numba is slow to import, and exact answers do without it.
        from oddsbook.solve.bounds.quantities import solve_bounded

        return solve_bounded(model, digits, value_only)


def solve(spec: Spec, claims: Claims = ()) -> Solved:
    return solve_explored(spec, explored(spec, claims))


def answer(spec: Spec, claims: Claims = ()) -> Solved:
    return solve_explored(spec, explored(spec, claims, is_value(spec)), is_value(spec))
