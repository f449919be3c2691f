"""Strategies that are nearly the best, with values that are nearly right, in units of 2^-bits.

In an endless game, they are for the case that the frontier is worth the `LOW` or the `HIGH` end of its range.
"""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Array
from oddsbook.model import graphs
from oddsbook.model.model import Menu, Mix, Model
from oddsbook.model.strategy import Strategy, left_to
from oddsbook.solve.bounds.floats import FloatSolver, first_best, last_first
from oddsbook.solve.bounds.refinement import HIGH, Unsettled, compact, gains_for, in_units, refined
from oddsbook.solve.induction import best_play
from oddsbook.solve.linear.matrix_game import solve_matrix
from oddsbook.support.progress import Progress

_MOST_STEPS = 400
# In units.
_SETTLED = 16

Mixes: TypeAlias = dict[int, tuple[Mix, ...]]


class Proposal(NamedTuple):
    strategy: Strategy
    numbers: Array


def signs_of(model: Model) -> Array:
    """For each turn, 1 if its player seeks the highest total, and -1 if the lowest."""
    return np.where(model.chooser == 1, np.int8(-1), np.int8(1)) * np.int8(model.aim(0)[1])


def at_the_frontier(model: Model, side: int, bits: int) -> Array:
    """What it is worth beyond the middle of its range, which is paid already. Other states get 0."""
    doubt = side * in_units([model.frontier_doubt], bits)
    numbers = np.zeros(len(model), doubt.dtype)
    if model.frontier is not None:
        numbers[model.frontier] = doubt
    return numbers


def _distances_to_end(game: Model, allowed: Array | None = None) -> Array:
    distances = graphs.distances_to(graphs.links(game, allowed), game.is_over)
    if np.isinf(distances).any():
        raise Unsettled
    return distances.astype(np.int32)


def in_floats(model: Model, side: int, bits: int, solver: FloatSolver | None = None) -> Proposal:
    """For a game by turns. It starts from moves under which play ends, which a tie then keeps."""
    solver = solver or FloatSolver(model, signs_of(model))
    strategy, firsts = Strategy.first_moves(model), model.first_move[solver.playing]
    if len(firsts):
        nearest = np.minimum.reduceat(_distances_to_end(model)[model.targets], model.first_outcome[:-1])
        strategy.policy[solver.playing] = first_best(-nearest, firsts) - firsts
    numbers = refined(
        solver, gains_for(HIGH, model, bits), at_the_frontier(model, side, bits), strategy.policy
    )
    if model.move_counts.max() > 1:
        _distances_to_end(model, strategy.is_played(model))
    return Proposal(strategy, numbers)


def exactly(model: Model, side: int, bits: int) -> Proposal:
    """By the exact solvers, which also refuse a game that has no value. Nobody chooses at once."""
    play = best_play(model.paying_at_frontier(side * model.frontier_doubt))
    return Proposal(
        play.strategy, compact(in_units(play.values[0], bits) + at_the_frontier(model, side, bits))
    )


def _short(mix: Mix, bits: int) -> Mix:
    """Short chances stay as they are. Long ones become multiples of 2^-bits."""
    if all(share.q.bit_length() <= bits for share in mix.values()):
        return mix
    shares = {index: fmpq((share * (1 << bits)).floor(), 1 << bits) for index, share in mix.items()}
    shares[max(mix, key=mix.__getitem__)] += 1 - sum(shares.values())
    return {index: share for index, share in shares.items() if share}


def _sweep(model: Model, order: list[int], numbers: list[int], bits: int) -> tuple[Mixes, int]:
    """Shapley's iteration, in place: each state takes its matrix's value. Also gives the largest change."""
    mixes: Mixes = {}
    change = 0
    for state, moves in model.moves_by_state(order).items():
        menu = model.menu(state)
        sign = model.aim(menu.choosers[0])[1] if menu.choosers else 1
        worths: list[fmpq] = [
            sign * sum(chance * (paid * (1 << bits) + numbers[to]) for chance, to, paid in move.outcomes())
            for move in moves
        ]
        value = max(worths)
        if len(menu.choosers) > 1:
            spread = (value - min(worths)).floor().bit_length() + len(worths).bit_length()
            payoffs = [[fmpq(worths[move].floor()) for move in row] for row in menu.matrix(menu.choosers[0])]
            value, rows, columns = solve_matrix(payoffs)
            mixes[state] = _short(rows, spread), _short(columns, spread)
        number = sign * int(value.floor())
        numbers[state], change = number, max(change, abs(number - numbers[state]))
    return mixes, change


def _best_turns(model: Model, mixes: Mixes, side: int, bits: int) -> Proposal:
    """Where simultaneous moves follow the mixes."""
    fixed = Strategy.first_moves(model)
    for state in sorted(mixes):
        fixed.set(model, state, mixes[state])
    # A third player takes over every turn, so that only the mixes are fixed.
    menus = [Menu.turn(2, menu.names) if len(menu.decisions) == 1 else menu for menu in model.menus]
    turns = left_to(replace(model, menus=menus), fixed, 2)
    best, numbers = in_floats(turns, side, bits, FloatSolver(turns, signs_of(model)))
    return Proposal(Strategy(fixed.policy + best.policy, fixed.mixes), numbers)


def with_mixing(model: Model, side: int, bits: int) -> Proposal:
    """Newton's method (Pollatschek and Avi-Itzhak, 1969): value the mixes that the last values call for.

    It can go round in circles, so sweeps take the place of any step that does not lower the change.
    """
    order, numbers = last_first(model)[0].tolist(), at_the_frontier(model, side, bits).tolist()
    progress = Progress("rounds of matrix games")
    mixes, change = _sweep(model, order, numbers, bits)
    for step in range(_MOST_STEPS):
        progress.reached(step)
        with suppress(Unsettled):
            stepped = _best_turns(model, mixes, side, bits).numbers.tolist()
            next_mixes, next_change = _sweep(model, order, stepped, bits)
            if next_change <= _SETTLED:
                return _best_turns(model, next_mixes, side, bits)
            if next_change < change:
                numbers, mixes, change = stepped, next_mixes, next_change
                continue
        for _ in range(1 + step // 10):
            mixes, change = _sweep(model, order, numbers, bits)
    raise Unsettled
