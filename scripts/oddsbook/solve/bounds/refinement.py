"""Iterative refinement: residuals in whole numbers, and corrections in floats, to any number of digits.

If each move pays its worth less the number of its state, the game's values are what those numbers lack.
"""

import math

import numpy as np
from flint import fmpq

from oddsbook.model.bounds.enclosure import advantages, narrowed, size_of
from oddsbook.model.bounds.flat_game import Array, FlatGame
from oddsbook.solve.bounds.end_components import without_idling
from oddsbook.solve.bounds.floats import FloatSolver, first_best
from oddsbook.solve.graphs import cycles

# In units: the residual that rounding leaves, and how far a bound stays clear of its equation.
_ROUNDING = 3
_MARGIN = 5
_FLOAT_BITS = 52


class Unsettled(Exception):
    """Floats found no solution: the game may have no value, or last too long for them."""


def _best_moves(game: FlatGame, gaps: Array) -> Array:
    return first_best(gaps * game.signs[game.owners], game.first_move[game.playing])


def _correction(solver: FloatSolver, gaps: Array, residual: int, policy: Array) -> Array:
    """Uses up `gaps`, to save memory."""
    size, dropped = residual.bit_length(), max(0, residual.bit_length() - _FLOAT_BITS)
    gaps >>= dropped
    if gaps.dtype == object:
        # A move that is far worse than any correction needs no exact size.
        gaps = np.clip(gaps, -(2**200), 2**200)
    values = solver.values(gaps.astype(float) * 2.0 ** (dropped - size), policy, grain=2.0 ** (-size - 2))
    if not np.isfinite(values).all():
        raise Unsettled
    kept = min(size, 60 - math.frexp(np.abs(values).max())[1])
    whole = np.rint(np.ldexp(values, kept)).astype(np.int64)
    return whole if kept == size else whole.astype(object) << (size - kept)


def refined(
    solver: FloatSolver, numbers: Array, bits: int, policy: Array | None = None, bonus: int = 0
) -> Array:
    """The values of the game in which each move pays `bonus` units more. Improves a policy in place."""
    game, earlier = solver.game, None
    if not len(game.playing):
        return numbers
    while True:
        gaps = advantages(game, numbers, bits) + bonus
        best = _best_moves(game, gaps)
        if policy is None:
            policy = np.zeros(len(game), np.int32)
            policy[game.playing] = best - game.first_move[game.playing]
        residual = max(size_of(gaps[best]), size_of(gaps[game.moves_of(policy)]))
        if residual <= _ROUNDING:
            return numbers
        if earlier is not None and 4 * residual > 3 * earlier:
            raise Unsettled
        numbers, earlier = narrowed(numbers + _correction(solver, gaps, residual, policy)), residual


def _solved_exactly(game: FlatGame, side: int, bits: int) -> Array:
    """For a game so long that floats cannot tell whether it ends."""
    firsts, weights, scales, _ = game.odds
    chances = [[fmpq(w, scale) for w in weights[firsts[k] : firsts[k + 1]]] for k, scale in enumerate(scales)]
    steps: dict[int, list[cycles.Step]] = {state: [] for state in game.playing.tolist()}
    for move, state in enumerate(game.owners.tolist()):
        targets = game.targets[game.first_outcome[move] : game.first_outcome[move + 1]].tolist()
        reward = game.prizes[game.prize_of[move]] * (side << bits) + _MARGIN
        steps[state].append((chances[game.lottery_of[move]], targets, reward))
    values = dict.fromkeys(range(len(game)), fmpq(0))
    try:
        cycles.solve_component(steps, list(steps), values)
    except cycles.EndlessPlay:
        raise Unsettled from None
    return narrowed(np.array([side * int(value.ceil()) for value in values.values()], object))


def bound(solver: FloatSolver, side: int, near: Array, bits: int, may_be_exact: bool) -> Array:
    """Numbers for `proofs.bounds`: the values if each move pays a little more for `side`.

    All choices in the solver's game are that side's, and none of its moves is idle.
    """
    try:
        return refined(solver, np.where(solver.game.counts > 0, near, 0), bits, bonus=side * _MARGIN + 1)
    except Unsettled:
        if not may_be_exact:
            raise
    return _solved_exactly(solver.game, side, bits)


def bound_with_idling(
    game: FlatGame, side: int, near: Array, bits: int, may_be_exact: bool, may_stall: bool
) -> Array:
    """The same where moves may be idle. Those are paid nothing more, or they would gain without limit."""
    if game.counts.max() < 2 and not may_stall:
        return bound(FloatSolver(game), side, near, bits, may_be_exact)
    game, stand_ins, idling = without_idling(game, may_stall)
    numbers = bound(FloatSolver(game), side, near, bits, may_be_exact)
    if (side * numbers[idling] < 0).any():
        raise Unsettled
    everywhere: Array = numbers[stand_ins]
    return everywhere
