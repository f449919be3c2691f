"""Strategy iteration by Gauss-Seidel sweeps, compiled, for games with many small components."""

from functools import partial
from typing import NamedTuple

import numba
import numpy as np

from oddsbook.exact.columns import Array
from oddsbook.support.kernels import kernel, kernel_part

U64 = np.uint64
_MOST_ROUNDS = 200
_NOISE = 1e-15
# Sweeps give up unless so many of them halve the change.
_PATIENCE = 40


class Layout(NamedTuple):
    """As in a `Model`. An outcome's chance is its weight times its move's factor."""

    first_move: Array
    first_outcome: Array
    targets: Array
    weights: Array
    factors: Array


@partial(numba.njit, inline="always")
def _worth(layout: Layout, rewards: Array, values: Array, move: int) -> float:
    # Unsigned indices spare Numba the test for negative ones.
    total = 0.0
    for outcome in range(layout.first_outcome[U64(move)], layout.first_outcome[U64(move + 1)]):
        total += layout.weights[U64(outcome)] * values[U64(layout.targets[U64(outcome)])]
    return float(rewards[U64(move)] + total * layout.factors[U64(move)])


@kernel_part
def _evaluate(
    layout: Layout, rewards: Array, values: Array, policy: Array, states: Array, error: float, grain: float
) -> bool:
    sweeps, earlier, last = 0, 1e300, 0.0
    while True:
        change, size = 0.0, 1.0
        for state in states:
            value = _worth(layout, rewards, values, layout.first_move[state] + policy[state])
            change, size = max(change, abs(value - values[state])), max(size, abs(value))
            values[state] = value
        # A small change counts only if the changes fall fast enough for their sum to be small too.
        is_near = change < last and change * last <= error * size * (last - change)
        if is_near or change <= _NOISE * size + grain / 8:
            return True
        sweeps, last = sweeps + 1, change
        if sweeps % _PATIENCE == 0:
            if not 2 * change < earlier:
                return False
            earlier = change


@kernel_part
def _improve(
    layout: Layout,
    signs: Array,
    rewards: Array,
    values: Array,
    policy: Array,
    states: Array,
    tolerance: float,
    grain: float,
) -> bool:
    """The maximiser switches only once the minimiser's reply is the best. False if that takes too long."""
    first_move, side = layout.first_move, -1
    for _ in range(_MOST_ROUNDS):
        if side < 0 and not _evaluate(layout, rewards, values, policy, states, tolerance / 100, grain):
            return False
        has_switched = False
        for state in states:
            if signs[state] == side and first_move[state + 1] - first_move[state] > 1:
                best = side * values[state] + tolerance * (1 + abs(values[state])) + grain
                for move in range(first_move[state], first_move[state + 1]):
                    gain = side * _worth(layout, rewards, values, move)
                    if gain > best:
                        best, policy[state], has_switched = gain, move - first_move[state], True
        if side > 0 and not has_switched:
            return True
        side = -1 if has_switched else 1
    return False


@kernel
def sweep_components(
    layout: Layout,
    signs: Array,
    rewards: Array,
    values: Array,
    policy: Array,
    order: Array,
    ends: Array,
    first: int,
    tolerance: float,
    grain: float,
) -> int:
    """Solve component c, `order[ends[c] : ends[c + 1]]`, from `first` on. Returns any that is too slow."""
    for component in range(first, len(ends) - 1):
        states = order[ends[component] : ends[component + 1]]
        # The early policies are soon left behind, and need only rough values.
        for roughness in (1e9, 1e6, 1.0):
            if not _improve(layout, signs, rewards, values, policy, states, tolerance * roughness, grain):
                return component
    return len(ends) - 1
