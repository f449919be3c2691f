"""Strategies that are nearly the best, with values that are nearly right."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul

import numpy as np
from flint import fmpq

from oddsbook.model.bounds.enclosure import narrowed
from oddsbook.model.bounds.flat_game import Array, FlatGame
from oddsbook.model.bounds.play import Mixes, Play, by_turns
from oddsbook.model.equilibrium import direction
from oddsbook.model.matrix_game import MatrixGame
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Mix
from oddsbook.solve.bounds.end_components import ending_policy
from oddsbook.solve.bounds.floats import FloatSolver
from oddsbook.solve.bounds.refinement import Unsettled, refined
from oddsbook.solve.graphs.components import components_last_first
from oddsbook.solve.graphs.induction import solve_decisions
from oddsbook.solve.graphs.players import solve_open
from oddsbook.solve.linear.matrix_game import solve_matrix
from oddsbook.support.progress import Progress

_MOST_STEPS = 400
# In units.
_SETTLED = 16


@dataclass(frozen=True)
class Proposal:
    """`numbers` are the values in units of 2^-bits."""

    play: Play
    numbers: Array


def in_floats(graph: StateGraph, bits: int, mixes: Mixes) -> Proposal:
    """The best turns, where simultaneous moves follow the mixes."""
    game = FlatGame.of(by_turns(graph, mixes))
    policy = ending_policy(game)
    if (policy < 0).any():
        raise Unsettled
    numbers = refined(FloatSolver(game), np.zeros(len(game), np.int64), bits, policy)
    if game.counts.max() > 1 and (ending_policy(game.with_moves(game.moves_of(policy))) < 0).any():
        raise Unsettled
    return Proposal(Play(policy, mixes), numbers)


def exactly(graph: StateGraph, bits: int) -> Proposal:
    """By the exact solvers, which also refuse a game that has no value. Nobody chooses at once."""
    values: Sequence[fmpq]
    if graph.players:
        game = solve_open(graph).game
        values, policy = game.values, game.strategy.policy
    else:
        solved = solve_decisions(graph)
        values, policy = solved.values, solved.policy
    numbers = np.array([int((value * (1 << bits)).floor()) for value in values], object)
    return Proposal(Play(np.array(policy, np.int32)), narrowed(numbers))


def _rounded(mix: Mix, bits: int) -> Mix:
    """Short chances stay as they are. Long ones become multiples of 2^-bits."""
    if all(share.q.bit_length() <= bits for share in mix.values()):
        return mix
    shares = {index: fmpq((share * (1 << bits)).floor(), 1 << bits) for index, share in mix.items()}
    shares[max(mix, key=mix.__getitem__)] += 1 - sum(shares.values())
    return {index: share for index, share in shares.items() if share}


def _sweep(graph: StateGraph, order: Sequence[int], numbers: list[int], bits: int) -> tuple[Mixes, int]:
    """Shapley's iteration, in place: each state takes its matrix's value. Also gives the largest change."""
    mixes, change, sign = {}, 0, direction(graph, 0)
    for state in order:
        worths = [
            (
                sum(map(mul, weights, rewards)) * (1 << bits)
                + sum(map(mul, weights, (numbers[t] for t in targets)))
            )
            * fmpq(1, scale)
            for targets, (weights, scale, rewards, _) in graph.moves(state)
        ]
        menu = graph.menus[state]
        if len(menu.choosers) > 1:
            payoffs = MatrixGame.of(menu).payoffs([fmpq(sign * worth.floor()) for worth in worths])
            value, rows, columns = solve_matrix(payoffs)
            spread = (max(worths) - min(worths)).floor().bit_length() + len(worths).bit_length()
            value, mixes[state] = sign * value, (_rounded(rows, spread), _rounded(columns, spread))
        else:
            value = min(worths) if menu.choosers and direction(graph, menu.choosers[0]) < 0 else max(worths)
        change = max(change, abs(int(value.floor()) - numbers[state]))
        numbers[state] = int(value.floor())
    return dict(sorted(mixes.items())), change


def with_mixing(graph: StateGraph, bits: int) -> Proposal:
    """Newton's method (Pollatschek and Avi-Itzhak, 1969): value the mixes that the last values call for.

    It can go round in circles, so sweeps take the place of any step that does not lower the change.
    """
    parts = components_last_first(graph)
    order = [
        s for part in parts for s in ([part] if isinstance(part, int) else part[::-1]) if not graph.is_over(s)
    ]
    numbers, progress = [0] * len(graph), Progress("rounds of matrix games")
    mixes, change = _sweep(graph, order, numbers, bits)
    for step in range(_MOST_STEPS):
        progress.reached(step)
        try:
            proposal = in_floats(graph, bits, mixes)
        except Unsettled:
            pass
        else:
            stepped = proposal.numbers.tolist()
            next_mixes, next_change = _sweep(graph, order, stepped, bits)
            if next_change <= _SETTLED:
                return in_floats(graph, bits, next_mixes)
            if next_change < change:
                numbers, mixes, change = stepped, next_mixes, next_change
                continue
        for _ in range(1 + step // 10):
            mixes, change = _sweep(graph, order, numbers, bits)
    raise Unsettled
