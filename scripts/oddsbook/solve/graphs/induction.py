"""The best expected total reward in a finite game of chance and choice, for one player.

Strongly connected components are solved from the last to the first: a lone state by backward
induction, and a component with cycles by policy iteration.
"""

from array import array
from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add, itemgetter, mul
from typing import Any, cast

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from oddsbook.exact.columns import Spill
from oddsbook.model.lottery import Lottery
from oddsbook.model.state_graph import StateGraph
from oddsbook.solve.graphs import cost, cycles
from oddsbook.solve.graphs.components import compact, components_last_first, has_cycles, outcome_blocks
from oddsbook.solve.graphs.layers import solve_layers
from oddsbook.solve.linear.sparse_lu import ZERO
from oddsbook.support.progress import Progress

LEAST_LAYERED = 5_000
MOST_VALUES_IN_MEMORY = 200_000
_STATES_AT_ONCE = 20_000


def mean_after(
    targets: Sequence[int], lottery: Lottery, column: Sequence[fmpq], extra: int | fmpq = 0
) -> fmpq:
    """The expected entry of `column` where the move leads, plus `extra / lottery.scale`."""
    weights, scale, _, _ = lottery
    if scale == 1:
        return column[targets[0]] + extra if extra else column[targets[0]]
    if len(weights) == 2:
        total = column[targets[0]] * weights[0] + column[targets[1]] * weights[1]
    elif scale == len(weights):
        # Dice and shuffled cards: no outcome needs a product.
        total = reduce(add, itemgetter(*targets)(column))
    else:
        total = reduce(add, map(mul, map(column.__getitem__, targets), weights))
    return (total + extra if extra else total) / scale


def worth(targets: Sequence[int], lottery: Lottery, values: Sequence[fmpq]) -> fmpq:
    """A move's Q-value: its expected reward plus the expected value of where it leads."""
    weights, _, rewards, _ = lottery
    return mean_after(targets, lottery, values, sum(map(mul, weights, rewards)) if any(rewards) else 0)


@dataclass(frozen=True)
class Decisions:
    """`values[s]` is the value of state s, and `policy[s]` a best move.

    `ranks` proves that the policy ends: its move can lead to a state of lower rank.
    `levels` proves that endless play does no better: each best move can lead to a lower level, or
    pays nothing and stays on the level of a state that is worth no less than stalling.
    """

    values: list[fmpq]
    policy: MutableSequence[int]
    ranks: MutableSequence[int]
    levels: MutableSequence[int]
    tied: set[int] = field(default_factory=set)


def solve_decisions(graph: StateGraph) -> Decisions:
    """One player makes every choice. Raises `cycles.EndlessPlay` where the game has no value."""
    size = len(graph)
    components = components_last_first(graph)
    if size > MOST_VALUES_IN_MEMORY and not has_cycles(components):
        return _solve_to_disk(graph, np.asarray(components))
    solved = Decisions([ZERO] * size, [0] * size, [0] * size, [0] * size)
    progress, done = Progress("states solved", size), 0
    for component in components:
        if isinstance(component, int):
            _solve_state(graph, component, solved)
            solved.ranks[component] = solved.levels[component] = done
            done += 1
            if done % 1024 == 0:
                progress.reached(done)
                cost.note_value(solved.values[component], size)
        else:
            _solve_cycles(graph, component, solved, done)
            done += len(component)
            progress.reached(done)
            cost.note_value(solved.values[component[0]], size)
    return solved


def solve_unreduced(graph: StateGraph) -> Decisions:
    """As `solve_decisions`, and quicker for a caller that reads few values: they may be reduced only then."""
    if not LEAST_LAYERED <= len(graph) <= MOST_VALUES_IN_MEMORY or not (play := solve_layers(graph)):
        return solve_decisions(graph)
    ranks = compact(np.argsort(np.asarray(components_last_first(graph))))
    tied = set(np.flatnonzero(play.best_moves > 1).tolist())
    return Decisions(cast(list[fmpq], play.values), compact(play.policy), ranks, ranks, tied)


def _solve_to_disk(graph: StateGraph, order: NDArray[Any]) -> Decisions:
    """Backward induction that writes each value out, and forgets it after the last state that needs it."""
    size = len(graph)
    ranks = compact(np.argsort(order))
    places = np.asarray(ranks)
    solved, spill = Decisions([ZERO] * size, array("i", [0]) * size, ranks, ranks), Spill(size)
    last_uses, state_ends = places.copy(), np.asarray(graph.first_outcome)[np.asarray(graph.first_move)]
    for sources, targets in outcome_blocks(state_ends, np.asarray(graph.targets)):
        np.maximum.at(last_uses, targets, places[sources])
    progress = Progress("states solved", size)
    for done in range(0, size, _STATES_AT_ONCE):
        for state in order[done : done + _STATES_AT_ONCE].tolist():
            _solve_state(graph, state, solved)
            spill.put(state, solved.values[state])
        for state in np.flatnonzero(last_uses // _STATES_AT_ONCE == done // _STATES_AT_ONCE).tolist():
            solved.values[state] = ZERO
        progress.reached(done)
    return replace(solved, values=cast(list[fmpq], spill.column()))


def _solve_state(graph: StateGraph, state: int, solved: Decisions) -> None:
    first, ends, values = graph.first_move[state], graph.first_outcome, solved.values
    best, is_tied = None, False
    for move in range(first, graph.first_move[state + 1]):
        value = worth(graph.targets[ends[move] : ends[move + 1]], graph.lotteries[move], values)
        if best is not None:
            # FLINT's `>` subtracts too, and takes twice as long over it.
            lead = (value - best).p if value else -best.p
            if not lead:
                is_tied = True
                continue
            if (lead > 0) == graph.minimises:
                continue
        values[state] = best = value
        solved.policy[state], is_tied = move - first, False
    if is_tied:
        solved.tied.add(state)


def _solve_cycles(graph: StateGraph, states: Sequence[int], solved: Decisions, done: int) -> None:
    sign = -1 if graph.minimises else 1
    steps = cycles.steps_among(graph, states, sign)
    gains = {target: sign * solved.values[target] for state in states for target in graph.successors(state)}
    best_moves = cycles.solve_component(steps, states, gains)
    for state in states:
        solved.values[state] = sign * gains[state]
    solved.tied.update(state for state, moves in best_moves.items() if len(moves) > 1)
    for rank, (state, move) in enumerate(cycles.ending_policy(steps, best_moves).items(), done):
        solved.ranks[state], solved.policy[state] = rank, move
    groups = cycles.levels_of(steps, best_moves, gains, cycles.pays_in(graph))
    for level, group in enumerate(groups, done):
        for state in group:
            solved.levels[state] = level
