"""Proves bounds on a game's value in whole numbers, with every rounding made against the bound.

Fix the strategy of whoever seeks the lowest total, and give each state a number, at least 0 at the end.
Suppose that each move left to the other is worth strictly less than the number of its state, or is idle:
it pays nothing, and leads only to states of the same number, which is at least 0. Then the total so far plus
the number of the state falls on average at every move but the idle ones. So play ends, or loses without
limit, or idles for ever where that gains nothing, and the number of the start is an upper bound.
The lower bound is the mirror image. No equation is solved, so none can have a false solution.
"""

from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from flint import fmpq

from oddsbook.check.wellformed import require, require_play
from oddsbook.exact.columns import Array, objects
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.model.certificates import UnreadableCertificate
from oddsbook.model.model import Model, Reward
from oddsbook.model.solved import Intervals, Play, Solved
from oddsbook.model.strategy import left_to

LOW, HIGH = -1, 1
_MOST_BITS = 10**6


class FalseBound(UnreadableCertificate):
    def __init__(self, side: int, state: int) -> None:
        super().__init__(f"the {'upper' if side == HIGH else 'lower'} bound does not hold in state {state}")
        self.side, self.state = side, state


def _largest(numbers: Array) -> int:
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))


def _safe(numbers: Array) -> Array:
    """In a type where a sum of two cannot overflow."""
    return numbers.astype(np.int64 if _largest(numbers) < 2**62 else object, copy=False)


def rounded_up(numbers: Iterable[Reward], bits: int) -> Array:
    """In units of 2^-bits."""
    return _safe(objects(-int((fmpq(-n) * (1 << bits)).floor()) if n else 0 for n in numbers))


def side_of(column: Intervals, side: int) -> Array:
    """Upper bounds on `side` times the numbers."""
    return _safe(column.high) if side == HIGH else -_safe(column.low)


def readable(column: object, model: Model, name: str) -> Intervals:
    if not isinstance(column, Intervals) or not 0 <= column.bits <= _MOST_BITS:
        raise UnreadableCertificate(f"{name}: expected intervals")
    if any(end.shape != (len(model),) or end.dtype.kind not in "iO" for end in (column.low, column.high)):
        raise UnreadableCertificate(f"{name}: expected two whole numbers for each state")
    return column


def is_below(game: Model, ahead: Array, limits: Array, paid: Array | None = None) -> Array:
    """Marks the moves whose mean of `ahead`, plus `paid` by payoff, is strictly below the state's limit."""
    largest = _largest(ahead) + _largest(limits) + (0 if paid is None else _largest(paid))
    marks = np.zeros(len(game.owners), bool)
    for moves, outcomes, starts in game.runs():
        weights = game.weights[outcomes].astype(np.result_type(game.weights, np.int64))
        scales = np.add.reduceat(weights, starts)
        if int(scales.max()) * largest >= 2**63:
            weights, scales = objects(weights), objects(scales)
        worths = weights * ahead[game.targets[outcomes]]
        if paid is not None:
            worths = worths + weights * paid[game.payoff_of[outcomes]]
        marks[moves] = np.add.reduceat(worths, starts) < scales * limits[game.owners[moves]]
    return marks


def _refute(side: int, false_states: Array) -> None:
    if len(false_states):
        raise FalseBound(side, int(false_states[0]))


def prove_bounds(model: Model, play: Play) -> None:
    """Raises `FalseBound` unless each bound holds against the strategy of whoever seeks the other side."""
    require(model.has_one_value and not model.has_secrets, "bounds need one player, or two open opponents")
    require_play(model, play)
    values = readable(play.values[0], model, "values")
    for side in (LOW, HIGH):
        numbers = side_of(values, side)
        _refute(side, np.flatnonzero(model.is_over & (numbers < 0)))
        if model.frontier is not None:
            # The middle of its range is paid on the way in.
            rest = int(rounded_up([model.frontier_doubt], values.bits)[0])
            _refute(side, model.frontier[numbers[model.frontier] < rest])
        seekers = [player for player in range(model.seats) if model.aim(player)[1] == side]
        game = left_to(model, play.strategy, seekers[0] if seekers else None)
        holds = is_below(game, numbers, numbers, rounded_up(game.rewards[0] * side, values.bits))
        for block in game.blocks(np.flatnonzero(~holds)):
            own = np.repeat(block.owners, np.diff(block.starts, append=len(block.targets)))
            is_idle = (game.rewards[0][block.payoff_of] == 0) & (numbers[block.targets] == numbers[own])
            _refute(side, own[~is_idle | (numbers[own] < 0)])


def prove_sums(chain: Model, column: Intervals, side: int, amounts: Array) -> None:
    """That it bounds `side` times an expected sum, to which each state visited adds at most `amounts`."""
    numbers = side_of(column, side)
    left = numbers - _safe(amounts)
    _refute(side, np.flatnonzero(chain.is_over & (left < 0)))
    _refute(side, chain.owners[~is_below(chain, numbers, left)])


def own_bounds(model: Model, player: int, first: Bounds) -> Bounds:
    """An opponent's total is a constant less the first player's."""
    if player == 0 or model.remaining_sums is None:
        return first
    both = to_fraction(model.remaining_sums[0])
    return Bounds(both - first.high, both - first.low)


def claim_bounds(solved: Solved, player: int, reply: Play) -> tuple[Bounds, Bounds]:
    """What a claimed strategy is worth to its player, and what it loses, from the proved play against it."""
    worth, best = readable(reply.values[0], solved.model, "values").at(0), solved.intervals.at(0)
    above, below = (best, worth) if solved.model.aim(player)[1] == HIGH else (worth, best)
    loss = Bounds(max(Fraction(0), above.low - below.high), above.high - below.low)
    return own_bounds(solved.model, player, worth), loss
