"""The one place where a spec becomes a model, and where the model's solver is chosen."""

from collections.abc import Mapping, Sequence
from typing import Any

from oddsbook.config.custom import CustomSpec
from oddsbook.config.spec import Spec
from oddsbook.frontends.models import explaining, explore
from oddsbook.model.certificates import read_certificate
from oddsbook.model.model import Model
from oddsbook.model.solved import Solved
from oddsbook.results.endless import explore_endless
from oddsbook.solve.bounds.quantities import solve_bounded
from oddsbook.solve.games import solve_model


def explored(spec: Spec, claims: Sequence[Mapping[str, Any]] = (), value_only: bool = False) -> Model:
    """`claims` are the claimed strategies to be tabled."""
    if isinstance(spec, CustomSpec) and spec.future_rewards:
        with explaining(spec):
            return explore_endless(spec, claims, value_only)
    return explore(spec, claims, described=not value_only)


def solve_explored(spec: Spec, model: object, value_only: bool = False) -> Solved:
    """The model may be as it was stored."""
    with explaining(spec):
        game = read_certificate(Model, model)
        if isinstance(spec, CustomSpec) and spec.proved_digits and not game.has_secrets:
            return solve_bounded(game, spec.proved_digits, value_only)
        return solve_model(game, value_only)


def solve(spec: Spec) -> Solved:
    return solve_explored(spec, explored(spec))


def answer(spec: Spec) -> Solved:
    value_only = spec.headline.lower() == "value"
    return solve_explored(spec, explored(spec, value_only=value_only), value_only)
