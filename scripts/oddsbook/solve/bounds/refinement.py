"""Iterative refinement: residuals in whole numbers, and corrections in floats, to any number of digits.

All numbers are in units of 2^-bits. If each move pays its worth less the number of its state, the game's
values are what those numbers lack. A state without moves keeps the number that it is given.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Array, objects
from oddsbook.exact.values import Bounds
from oddsbook.model.model import Model, Refusal, Reward
from oddsbook.model.strategy import alone
from oddsbook.solve.bounds.floats import FloatSolver, first_best
from oddsbook.solve.induction import best_play

LOW, HIGH = -1, 1
# In units: the residual that rounding leaves, and what each move pays more to keep a bound strict.
_ROUNDING = 3
_MARGIN = 5
# The bounds part by some ten units for each move, and should settle the last digit's rounding as well.
_SPARE_BITS = 18
# Floats give these at no cost, and with them the advice on each move is sound.
FREE_DIGITS = 9
_FLOAT_BITS = 52


class Unsettled(Exception):
    """No solution was found: the game may have no value, or last too long for floats."""


def bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10)) + _SPARE_BITS


def lacking_bits(bounds: Bounds, digits: int) -> int:
    """How often the width must be halved to be within 10^-digits, relative to the value or to 1."""
    ratio = (bounds.high - bounds.low) * 10**digits / max(1, bounds.low, -bounds.high)
    return 0 if ratio <= 1 else int(ratio).bit_length()


def _size(numbers: Array) -> int:
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))


def compact(numbers: Array) -> Array:
    """In machine words if a sum of three cannot overflow them, and else as Python's integers."""
    return numbers.astype(np.int64 if _size(numbers) < 2**61 else object, copy=False)


def in_units(numbers: Iterable[Reward], bits: int) -> Array:
    """Rounded up."""
    return compact(objects(int((fmpq(number) * (1 << bits)).ceil()) if number else 0 for number in numbers))


def means(game: Model, *terms: tuple[Array, Array]) -> Array:
    """For each move, rounded down. A term is some numbers, and the index of one for each outcome."""
    size, parts = sum(_size(numbers) for numbers, _ in terms), [np.zeros(0, np.int64)]
    for _, outcomes, starts in game.runs():
        weights = game.weights[outcomes].astype(np.result_type(game.weights, np.int64))
        scales = np.add.reduceat(weights, starts)
        if int(scales.max()) * size >= 2**63:
            weights = objects(weights)
        sums = sum(weights * numbers[index[outcomes]] for numbers, index in terms)
        parts.append(compact(np.add.reduceat(sums, starts) // scales))
    return np.concatenate(parts)


def gains_for(side: int, game: Model, bits: int) -> Array:
    """Each move's mean reward times the side, rounded up."""
    return -means(game, (-in_units(game.rewards[0] * side, bits), game.payoff_of))


def _gaps(game: Model, gains: Array, numbers: Array) -> Array:
    """Each move's worth less the number of its state."""
    return compact(means(game, (numbers, game.targets)) + gains - numbers[game.owners])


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


def refined(solver: FloatSolver, gains: Array, numbers: Array, policy: Array | None = None) -> Array:
    """The values of the game whose moves pay `gains`, from a guess at them. Improves a policy in place."""
    game, playing, earlier = solver.game, solver.playing, None
    firsts = game.first_move[playing]
    while len(playing):
        gaps = _gaps(game, gains, numbers)
        best = first_best(gaps * solver.signs[game.owners], firsts)
        if policy is None:
            policy = np.zeros(len(game), np.int32)
            policy[playing] = best - firsts
        if (residual := max(_size(gaps[best]), _size(gaps[firsts + policy[playing]]))) <= _ROUNDING:
            break
        if earlier is not None and 4 * residual > 3 * earlier:
            raise Unsettled
        numbers, earlier = compact(numbers + _correction(solver, gaps, residual, policy)), residual
    return numbers


def upper_bounds(solver: FloatSolver, gains: Array, near: Array, may_be_exact: bool = True) -> Array:
    """Numbers that are strictly above the worth of each move, in a game where all seek the highest total."""
    gains = gains + _MARGIN
    try:
        return refined(solver, gains, near)
    except Unsettled:
        if not may_be_exact:
            raise
    return compact(near + _exact_values(solver.game, _gaps(solver.game, gains, near)))


def _exact_values(game: Model, gains: Array) -> Array:
    """For a game so long that floats cannot tell whether it ends."""
    payoff_of = np.repeat(np.arange(len(gains)), np.diff(game.first_outcome))
    paying = replace(alone(game, 0, HIGH), payoffs=[(gain,) for gain in gains.tolist()], payoff_of=payoff_of)
    try:
        return in_units(best_play(paying).values[0], bits=0)
    except Refusal:
        raise Unsettled from None
