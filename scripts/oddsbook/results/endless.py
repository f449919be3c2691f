"""Explores an endless game ever further, until its bounds close or show no sign of doing so."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from oddsbook.config.custom import CustomSpec
from oddsbook.exact.addresses import entries_of
from oddsbook.exact.decimals import outward
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.values import Bounds
from oddsbook.frontends.models import Exploring, Solver, exploring
from oddsbook.frontends.rules.walk import LimitReached
from oddsbook.model.model import Model
from oddsbook.model.solved import ImpossibleCondition
from oddsbook.support.errors import OddsbookError

_FIRST_STATES = 32
# The last round aims at this share of `max_states`, and is worth making if it adds a twentieth.
_SHARE_OF_LIMIT = 0.98
_LEAST_GROWTH = 1.05
# From so many states on, the search stops if even twice the present rate of narrowing would not do.
_PATIENCE = 30_000
_OPTIMISM = 2
_USUAL_LIMIT = CustomSpec.model_fields["max_states"].default


class _Round(NamedTuple):
    """How many digits the widest bounds have, and what to say of them."""

    states: int
    digits: float
    fault: str


def explore_endless(
    spec: CustomSpec,
    solver: Solver,
    claims: Sequence[Mapping[str, Any]] = (),
    value_only: bool = False,
    explored: int | None = None,
) -> Model:
    """The model that the bounds rest on. With `explored`, that of so many states, without any solving."""
    with exploring(spec, claims, described=not value_only, solver=solver) as exploration:
        enough, is_latest = (explored, True) if explored else _until_closed(spec, exploration, value_only)
        if is_latest:
            return _closed_off(spec, exploration.confirmed(_walked(exploration, enough), not value_only))
    return explore_endless(spec, solver, claims, value_only, enough)


def _walked(exploration: Exploring, states: int) -> Model:
    """If the states left over are all ends, the game is finite, and they are explored too."""
    model = exploration.model(states)
    return exploration.model() if model.frontier is not None and not len(model.frontier) else model


def _closed_off(spec: CustomSpec, model: Model) -> Model:
    """A finite game, in which the frontier pays the middle of `future_rewards`."""
    assert spec.future_rewards
    least, most = map(to_fmpq, spec.future_rewards)
    return replace(model, future_rewards=(least, most)).paying_at_frontier((least + most) / 2)


def _until_closed(spec: CustomSpec, exploration: Exploring, value_only: bool) -> tuple[int, bool]:
    """How many states are enough, and whether the exploration has gone no further."""
    assert spec.proved_digits
    states, rounds = _FIRST_STATES, list[_Round]()
    while True:
        try:
            model = _closed_off(spec, _walked(exploration, states))
        except LimitReached as limit:
            reason = f"Then {limit.fault}. To search further, raise `max_states` and `max_megabytes`"
            break
        if model.explored is None:
            return len(model), True
        rounds.append(_widest(model, spec.proved_digits, value_only))
        # A digit to spare settles the rounding of the last.
        if rounds[-1].digits >= spec.proved_digits + 1:
            return states, True
        if _is_hopeless(spec, rounds):
            reason = (
                "More states narrow them too slowly or not at all, as when play has a real chance of "
                "going on for ever. If it has, end the game in the rules once it has gone far enough. If it "
                f"only has far to go, set `max_states` above {_USUAL_LIMIT:,}, which searches to that limit"
            )
            break
        states = _next_states(model.explored, len(model), spec.max_states)
    if rounds and rounds[-1].digits >= spec.proved_digits:
        return rounds[-1].states, False
    reached = math.floor(rounds[-1].digits) if rounds else 0
    fewer = f" `proved_digits: {reached}` is within reach." if reached > 0 else ""
    fault = f"after {rounds[-1].states:,} states {rounds[-1].fault}" if rounds else "none were found"
    raise OddsbookError(f"The bounds do not close to {spec.proved_digits} digits: {fault}. {reason}.{fewer}")


def _widest(model: Model, digits: int, value_only: bool) -> _Round:
    # `verify` explores without a solver.
    from oddsbook.solve.bounds.quantities import completed, solve_bounded

    states, solved = model.explored or 0, solve_bounded(model, digits, value_only=True)
    if not value_only and _digits_of(solved.numbers["value"]) >= digits:
        try:
            solved = completed(solved, digits)
        except ImpossibleCondition as impossible:
            return _Round(states, 0, f"`{impossible.function}` has been true in none that play can reach")
    for name in (name for name, table in solved.bounds.items() if not table):
        return _Round(states, 0, f"`{name}` has no ending yet")
    entries = entries_of({name: solved.numbers[name] for name in solved.bounds})
    path, bounds = min(entries, key=lambda entry: _digits_of(entry[1]))
    low, high = outward(bounds)
    return _Round(states, _digits_of(bounds), f"`{'.'.join(path)}` lies between {low} and {high}")


def _digits_of(bounds: Bounds) -> float:
    """Relative to the value or to 1, and rounded down by more than floats can err."""
    width = (bounds.high - bounds.low) / max(Fraction(1), bounds.low, -bounds.high)
    return math.log10(width.denominator) - math.log10(width.numerator) - 1e-9 if width > 0 else math.inf


def _next_states(explored: int, found: int, max_states: int) -> int:
    """Twice as many, or in the last round as many as leave room for the states that they lead to."""
    room = int(_SHARE_OF_LIMIT * max_states * explored / found)
    return room if _LEAST_GROWTH * explored < room < 2 * explored else 2 * explored


def _is_hopeless(spec: CustomSpec, rounds: list[_Round]) -> bool:
    """Carries the trend of the last two doublings on to `max_states`, unless that has been raised."""
    if rounds[-1].states < _PATIENCE or spec.max_states > _USUAL_LIMIT:
        return False
    first, second, last = (each.digits for each in rounds[-3:])
    # The turn of the questions comes once the value is settled, and starts a new trend.
    if min(second - first, last - second) < -0.01:
        return False
    speeding = max(1.0, (last - second) / max(second - first, 1e-9))
    doublings = range(1, 1 + math.ceil(math.log2(spec.max_states / rounds[-1].states)))
    to_come = sum((last - second) * speeding**k for k in doublings)
    return last + _OPTIMISM * to_come < (spec.proved_digits or 0)
