"""Exact policy iteration on one strongly connected component.

This is a stochastic shortest path problem (Bertsekas and Tsitsiklis, 1991). A solution of the
Bellman equations is the value if some policy of best moves ends, and no endless play does better.
Endless play that keeps making worse moves loses without bound. Endless play by best moves is
harmless only where nothing is paid and the value is at least 0. Every other case is refused.
"""

import math
from collections import deque
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from functools import cache
from operator import mul
from typing import Literal

import numpy as np
from flint import fmpq
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import splu

from oddsbook.exact.rational import to_float
from oddsbook.model.model import Move
from oddsbook.solve.chains import factored
from oddsbook.solve.components import components_of, states_of

# Chances, next states and the expected reward. A plain tuple, because there are millions.
Step = tuple[Sequence[fmpq], Sequence[int], fmpq]
Graph = Mapping[int, Sequence[Step]]
# Some states, each with some of its moves.
Allowed = Mapping[int, Sequence[int]]
# Pairs of a state and a move.
Cycle = list[tuple[int, int]]
Reason = Literal["trapped", "gains", "stalls", "swings"]

_FLOATS_FROM_STATES = 30


class EndlessPlay(Exception):
    """`cycle` lists (state, move) pairs that can repeat for ever.

    "trapped": no move leads out. "gains": repeating it gains without bound. "stalls": repeating it
    pays nothing, and any way to end loses. "swings": it pays and takes back, with no limit.
    """

    def __init__(self, reason: Reason, cycle: Cycle) -> None:
        super().__init__(reason)
        self.reason, self.cycle = reason, cycle


def steps_among(moves: Mapping[int, Sequence[Move]], sign: int = 1) -> Graph:
    """With the rewards times `sign`."""

    @cache
    def chances(*weights: int) -> list[fmpq]:
        return [fmpq(weight, sum(weights)) for weight in weights]

    return {
        state: [
            (chances(*weights), targets, fmpq(sign, scale) * sum(map(mul, weights, rewards)))
            for targets, weights, scale, rewards in own
        ]
        for state, own in moves.items()
    }


def worths_at(graph: Graph, state: int, chosen: int, values: Mapping[int, fmpq]) -> list[fmpq]:
    """The worth of each move, where the values are those of a policy that makes the chosen one."""
    return [
        values[state] if move == chosen else sum(map(mul, chances, map(values.__getitem__, targets)), reward)
        for move, (chances, targets, reward) in enumerate(graph[state])
    ]


def components_among(graph: Graph, allowed: Allowed) -> list[Allowed]:
    states = list(allowed)
    position = {state: index for index, state in enumerate(states)}
    successors = [
        [position[target] for move in moves for target in graph[state][move][1] if target in position]
        for state, moves in allowed.items()
    ]
    parts = components_of(successors)
    return [{states[index]: allowed[states[index]] for index in states_of(part)} for part in parts]


def escapes(
    graph: Graph, allowed: Allowed, by_every_move: Container[int] = ()
) -> tuple[dict[int, int], Allowed]:
    """Order the states so that each can step to an earlier one, or out, by the move given with it.

    A state in `by_every_move` must do so by all of its moves. Also returns the states that are left,
    with the moves that stay among them.
    """
    leading_to: dict[int, list[tuple[int, int]]] = {state: [] for state in allowed}
    ready: deque[tuple[int, int]] = deque()
    for state, moves in allowed.items():
        for move in moves:
            for target in graph[state][move][1]:
                (leading_to[target] if target in allowed else ready).append((state, move))
    staying = {state: set(moves) for state, moves in allowed.items()}
    order: dict[int, int] = {}
    while ready:
        state, move = ready.popleft()
        staying[state].discard(move)
        if state not in order and not (state in by_every_move and staying[state]):
            order[state] = move
            ready += leading_to[state]
    return order, {state: sorted(moves) for state, moves in staying.items() if state not in order}


def only(choice: Mapping[int, int]) -> Allowed:
    return {state: [move] for state, move in choice.items()}


def shortest_cycle(graph: Graph, component: Allowed, first: int, first_move: int) -> Cycle:
    came_by: dict[int, tuple[int, int]] = {}
    waiting = deque([(first, first_move)])
    while first not in came_by:
        state, move = waiting.popleft()
        for target in sorted((component.keys() & graph[state][move][1]).difference(came_by)):
            came_by[target] = state, move
            waiting += [(target, onward) for onward in component[target]]
    cycle = [came_by[first]]
    while cycle[-1][0] != first:
        cycle.append(came_by[cycle[-1][0]])
    return cycle[::-1]


def ending_choice(graph: Graph, allowed: Allowed, reason: Reason) -> dict[int, int]:
    order, stuck = escapes(graph, allowed)
    if stuck:
        last = components_among(graph, stuck)[0]
        state = max(last, key=lambda state: graph[state][last[state][0]][2])
        raise EndlessPlay(reason, shortest_cycle(graph, last, state, last[state][0]))
    return order


def evaluate_component(moves: Mapping[int, Step], values: dict[int, fmpq]) -> None:
    """Solve value = reward + chances . values for the given states, in place."""
    known = [
        sum(
            (chance * values[to] for chance, to in zip(chances, targets, strict=True) if to not in moves),
            reward,
        )
        for chances, targets, reward in moves.values()
    ]
    links = {state: zip(targets, chances, strict=True) for state, (chances, targets, _) in moves.items()}
    values.update(zip(moves, factored(links).solve(known), strict=True))


def _is_clearly_below(step: Step, value: float, estimates: Mapping[int, float]) -> bool:
    """By far more than rounding could explain. That spares most moves a sum of long fractions."""
    chances, targets, reward = step
    terms = [to_float(reward), *map(mul, map(to_float, chances), map(estimates.__getitem__, targets))]
    largest = max(abs(value), abs(terms[0]), *(abs(estimates[target]) for target in targets))
    return largest < 1e200 and math.fsum(terms) < value - 1e-9 * largest - 1e-100


def _best_moves(
    steps: Sequence[Step], state: int, chosen: int, values: Mapping[int, fmpq], estimates: Mapping[int, float]
) -> list[int]:
    worths = {chosen: values[state]}
    for move, step in enumerate(steps):
        if move != chosen and not _is_clearly_below(step, estimates[state], estimates):
            chances, targets, reward = step
            worths[move] = sum(map(mul, chances, map(values.__getitem__, targets)), reward)
    best = max(worths.values())
    return sorted(move for move, worth in worths.items() if worth == best)


def solve_component(graph: Graph, states: Sequence[int], values: dict[int, fmpq]) -> Allowed:
    """Fill in `values` with the best that play which ends can do. Returns each state's best moves."""
    choice = ending_choice(graph, {state: range(len(graph[state])) for state in states}, "trapped")
    if len(states) >= _FLOATS_FROM_STATES and any(len(graph[state]) > 1 for state in states):
        choice = _improved_in_floats(graph, choice, values)
    while True:
        evaluate_component({state: graph[state][choice[state]] for state in states}, values)
        estimates = {state: to_float(value) for state, value in values.items()}
        best_moves = {
            state: _best_moves(graph[state], state, choice[state], values, estimates) for state in states
        }
        better = {state: moves[0] for state, moves in best_moves.items() if choice[state] not in moves}
        if not better:
            return best_moves
        choice |= better
        # A strict improvement that never ends has found a cycle with a positive reward.
        ending_choice(graph, only(choice), "gains")


def ending_policy(graph: Graph, best_moves: Allowed) -> dict[int, int]:
    """Each state's first best move, or another if play would not end. Each can step to an earlier state."""
    order, stuck = escapes(graph, {state: moves[:1] for state, moves in best_moves.items()})
    return order | escapes(graph, {state: best_moves[state] for state in stuck})[0]


def require_no_stalling(
    graph: Graph, best_moves: Allowed, values: Mapping[int, fmpq], pays: Callable[[int, int], bool]
) -> None:
    """Raises `EndlessPlay` if best moves that can repeat for ever pay, or beat ending."""
    waiting = [best_moves]
    while waiting:
        allowed = waiting.pop()
        _, stuck = escapes(graph, allowed, by_every_move=allowed)
        staying = [(state, move) for state, moves in stuck.items() for move in moves]
        paying = [pair for pair in staying if pays(*pair)]
        losing = [pair for pair in staying if values[pair[0]] < 0]
        if not (paying or losing):
            continue
        if len(parts := components_among(graph, stuck)) > 1:
            # A move that can be made only a few times on the way to a cycle does no harm.
            waiting += reversed(parts)
        else:
            cycle = shortest_cycle(graph, stuck, *(paying or losing)[0])
            raise EndlessPlay("swings" if paying else "stalls", cycle)


def _improved_in_floats(graph: Graph, choice: dict[int, int], values: Mapping[int, fmpq]) -> dict[int, int]:
    """A policy that ends and is likely the best, so that one exact solve usually suffices."""
    position = {state: index for index, state in enumerate(choice)}
    rows, columns, entries, rewards = [], [], [], []
    for row, (chances, targets, reward) in enumerate(move for state in choice for move in graph[state]):
        rewards.append(to_float(reward))
        for chance, target in zip(chances, targets, strict=True):
            if target in position:
                rows.append(row)
                columns.append(position[target])
                entries.append(to_float(chance))
            else:
                rewards[-1] += to_float(chance) * to_float(values[target])
    steps = csr_array((entries, (rows, columns)), shape=(len(rewards), len(choice)))
    gains, counts = np.array(rewards), [len(graph[state]) for state in choice]
    firsts, owner = np.cumsum([0, *counts[:-1]]), np.repeat(np.arange(len(choice)), counts)
    chosen = firsts + list(choice.values())
    tried: list[NDArray[np.int64]] = []
    # Rounding can lead to a policy that never ends, whose matrix is singular.
    with suppress(RuntimeError), np.errstate(all="ignore"):
        for _ in range(len(choice)):
            estimates = splu((eye_array(len(choice)) - steps[chosen]).tocsc()).solve(gains[chosen])
            worths = gains + steps @ estimates
            best = np.lexsort((-worths, owner))[firsts]
            improves = worths[best] - worths[chosen] > 1e-12 * np.abs(worths[best])
            if not improves.any():
                break
            chosen = np.where(improves, best, chosen)
            tried = [*tried[-20:], chosen]
    for chosen in reversed(tried):
        proposal = dict(zip(choice, (chosen - firsts).tolist(), strict=True))
        if not escapes(graph, only(proposal))[1]:
            return proposal
    return choice
