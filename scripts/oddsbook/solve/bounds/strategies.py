"""Finds strategies and the bounds that they guarantee, with as many bits as the digits need."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from oddsbook.exact.columns import Array
from oddsbook.model import graphs
from oddsbook.model.model import Menu, Model, Refusal
from oddsbook.model.solved import Intervals, Play
from oddsbook.model.strategy import Strategy, alone, left_to, with_stalling
from oddsbook.solve.bounds.floats import FloatSolver
from oddsbook.solve.bounds.proposals import Proposal, exactly, in_floats, with_mixing
from oddsbook.solve.bounds.refinement import (
    FREE_DIGITS,
    HIGH,
    LOW,
    Unsettled,
    bits_for,
    gains_for,
    lacking_bits,
    upper_bounds,
)

_MOST_TRIES = 6
NO_STRATEGIES = (
    "no strategies were found that end the game and guarantee bounds so close. Play may go on for ever, "
    "or a player who chooses at once may have no best strategy. Add a rule that ends such play."
)


def bounded_play(model: Model, digits: int, strategy: Strategy | None = None) -> Play:
    """For one player or two opponents. A given strategy is kept. Refuses a game without a value."""
    for method in [with_mixing] if model.simultaneous else [in_floats, exactly]:
        with suppress(Unsettled):
            return _narrowed(model, digits, method, strategy)
    raise Refusal(NO_STRATEGIES, 0)


def _narrowed(model: Model, digits: int, method: Callable[..., Proposal], given: Strategy | None) -> Play:
    bits = bits_for(digits if method is with_mixing else max(digits, FREE_DIGITS))
    # Without choices, the same factored equations serve throughout.
    chain = FloatSolver(model) if method is in_floats and model.move_counts.max() < 2 else None
    propose = partial(in_floats, solver=chain) if chain else method

    def bounds(strategy: Strategy, side: int, proposal: Proposal) -> Array:
        near = proposal.numbers if side == HIGH else -proposal.numbers
        if chain:
            return side * upper_bounds(chain, gains_for(side, model, bits), near, may_be_exact=False)
        return side * _guaranteed(model, strategy, side, near, bits, method)

    for _ in range(_MOST_TRIES):
        low = propose(model, LOW, bits)
        high = propose(model, HIGH, bits) if model.frontier_doubt else low
        strategy = given or _cautious(model, low.strategy, high.strategy)
        try:
            least, most = bounds(strategy, LOW, low), bounds(strategy, HIGH, high)
        except Unsettled:
            if method is in_floats:
                raise
            # A cycle may cost less than the margin that each move is given.
            bits *= 2
            continue
        # What the frontier leaves in doubt is no fault of the rounding.
        doubt = int(high.numbers[0]) - int(low.numbers[0])
        start = Intervals(bits, least[:1], most[:1].astype(object) - doubt).at(0)
        # More bits cannot make up for what a given strategy loses.
        if not (lacking := lacking_bits(start, digits + 1)) or given:
            return Play(strategy, [Intervals(bits, least, most)])
        bits += lacking + 4
    raise Unsettled


def _cautious(model: Model, low: Strategy, high: Strategy) -> Strategy:
    """Each player expects the frontier to be at its worst for them."""
    if low is high:
        return low
    own = (low, high) if model.aim(0)[1] == HIGH else (high, low)
    strategy = Strategy(np.where(model.chooser == 0, own[0].policy, own[1].policy))
    for state in model.simultaneous:
        strategy.set(model, state, [own[p].own_mix(model, state, p) for p in model.menu(state).choosers])
    return strategy


def _guaranteed(model: Model, strategy: Strategy, side: int, near: Array, bits: int, method: object) -> Array:
    """Upper bounds on `side` times the total, for whoever seeks that against the other's strategy."""
    free = next((player for player in range(model.seats) if model.aim(player)[1] == side), None)
    game = alone(left_to(model, strategy, free), 0, side)
    # The exact solvers allow a draw by repetition only where their play never goes.
    game = with_stalling(game) if method is exactly else game
    is_idle = _idle_moves(game, near, bits)
    idling = game.owners[is_idle]
    game, stand_ins = _merged(game, is_idle)
    numbers = upper_bounds(FloatSolver(game), gains_for(side, game, bits), near, method is not in_floats)
    numbers = numbers[stand_ins]
    if (numbers[idling] < 0).any():
        raise Unsettled
    return numbers


def _idle_moves(game: Model, near: Array, bits: int) -> Array:
    """Marks those that can be repeated for ever unpaid. With a margin, they would gain without limit."""
    # They keep the value, which rules most moves out at little cost.
    steps: Array = near[game.targets[game.first_outcome[:-1]]] - near[game.owners]
    return graphs.repeatable(game, ~game.pays(0) & (abs(steps) < 1 << (bits // 2)))


def _merged(game: Model, is_idle: Array) -> tuple[Model, Array]:
    """States among which play can idle become one, with their other moves. Also gives their stand-ins."""
    if not is_idle.any():
        return game, np.arange(len(game), dtype=np.int32)
    labels = graphs.strong_components(graphs.links(game, is_idle))
    stand_ins = np.unique(labels, return_index=True)[1].astype(np.int32)[labels]
    moves = np.flatnonzero(~is_idle)
    owners = stand_ins[game.owners[moves]]
    counts, menu_of = np.unique(np.bincount(owners, minlength=len(game)), return_inverse=True)
    menus = [Menu.turn(0, map(str, range(count))) for count in counts]
    merged = game.with_moves(moves[np.argsort(owners, kind="stable")], menus, menu_of)
    return replace(merged, targets=stand_ins[merged.targets]), stand_ins
