"""Exact policy iteration on one strongly connected component.

This is a stochastic shortest path problem (Bertsekas and Tsitsiklis, 1991). A solution of the
Bellman equations is the value if play by best moves always ends, because any endless play then
loses without bound. Every other case is refused.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from operator import mul
from typing import Literal

import numpy as np
from flint import fmpq
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import splu

from oddsbook.rational import to_float
from oddsbook.solvers.sparse_lu import ZERO, SparseLU, SparseVector

# Chances, next states and the expected reward. A plain tuple, because there are millions.
Move = tuple[Sequence[fmpq], Sequence[int], fmpq]
Graph = Sequence[Sequence[Move]]
Reason = Literal["trapped", "gains", "ties"]

_FLOATS_FROM_STATES = 30
_MOST_FILL = 150


class EndlessPlay(Exception):
    """`cycle` lists (state, move) pairs that can repeat for ever."""

    def __init__(self, reason: Reason, cycle: list[tuple[int, int]]) -> None:
        super().__init__(reason)
        self.reason, self.cycle = reason, cycle


def _escape_order(graph: Graph, allowed: Mapping[int, Sequence[int]], reason: Reason) -> dict[int, int]:
    """Order the states so that each can step to an earlier one, or out, by the move given with it.

    For "trapped" one allowed move must do so, and otherwise all of them.
    """
    leading_to: dict[int, list[tuple[int, int]]] = {state: [] for state in allowed}
    ready: deque[tuple[int, int]] = deque()
    for state, moves in allowed.items():
        for move in moves:
            for target in graph[state][move][1]:
                (leading_to[target] if target in allowed else ready).append((state, move))
    stuck = {state: set(moves) for state, moves in allowed.items()}
    order: dict[int, int] = {}
    while ready:
        state, move = ready.popleft()
        stuck[state].discard(move)
        if state not in order and (reason == "trapped" or not stuck[state]):
            order[state] = move
            ready += leading_to[state]
    if len(order) == len(allowed):
        return order
    state, path = next(state for state in allowed if state not in order), {}
    while state not in path:
        path[state] = min(stuck[state])
        state = graph[state][path[state]][1][0]
    raise EndlessPlay(reason, list(path.items())[list(path).index(state) :])


def evaluate_component(moves: Mapping[int, Move], values: list[fmpq]) -> None:
    """Solve value = reward + chances . values for the given states, in place."""
    position = {state: index for index, state in enumerate(moves)}
    columns: list[SparseVector] = [{index: fmpq(1)} for index in range(len(moves))]
    known = []
    for row, (chances, targets, reward) in enumerate(moves.values()):
        for chance, target in zip(chances, targets, strict=True):
            if target in position:
                column = columns[position[target]]
                column[row] = column.get(row, ZERO) - chance
            else:
                reward += chance * values[target]
        known.append(reward)
    for state, value in zip(moves, SparseLU(columns, _MOST_FILL).solve(known), strict=True):
        values[state] = value


def solve_component(graph: Graph, states: Sequence[int], values: list[fmpq], policy: list[int]) -> list[int]:
    """Fill in `values` and `policy`. Returns the states in an order that proves that play ends."""
    choice = _escape_order(graph, {state: range(len(graph[state])) for state in states}, "trapped")
    if len(states) >= _FLOATS_FROM_STATES and any(len(graph[state]) > 1 for state in states):
        choice = _improved_in_floats(graph, choice, values)
    while True:
        evaluate_component({state: graph[state][choice[state]] for state in states}, values)
        best_moves = {}
        for state in states:
            worths = [
                sum(map(mul, chances, map(values.__getitem__, targets)), reward)
                for chances, targets, reward in graph[state]
            ]
            best = max(worths)
            best_moves[state] = [move for move, worth in enumerate(worths) if worth == best]
        better = {state: moves[0] for state, moves in best_moves.items() if choice[state] not in moves}
        if not better:
            break
        choice |= better
        # A strict improvement that never ends has found a cycle with a positive reward.
        _escape_order(graph, {state: [move] for state, move in choice.items()}, "gains")
    for state, moves in best_moves.items():
        policy[state] = moves[0]
    return list(_escape_order(graph, best_moves, "ties"))


def _improved_in_floats(graph: Graph, choice: dict[int, int], values: Sequence[fmpq]) -> dict[int, int]:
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
    try:
        for _ in range(len(choice)):
            estimates = splu((eye_array(len(choice)) - steps[chosen]).tocsc()).solve(gains[chosen])
            worths = gains + steps @ estimates
            best = np.lexsort((-worths, owner))[firsts]
            improves = worths[best] - worths[chosen] > 1e-12 * np.abs(worths[best])
            if not improves.any():
                break
            chosen = np.where(improves, best, chosen)
        proposal = dict(zip(choice, (chosen - firsts).tolist(), strict=True))
        _escape_order(graph, {state: [move] for state, move in proposal.items()}, "gains")
    except (RuntimeError, EndlessPlay):
        return choice
    return proposal
