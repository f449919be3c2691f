"""Backward induction in whole numbers, for a game in which every move leads to a later state.

A layer is a run of states that lead only beyond it. Its values share one denominator, so no fraction
has to be reduced, which is where ordinary induction spends its time.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.exact.ratio_column import RatioColumn
from oddsbook.model.move_arrays import MoveArrays, move_arrays
from oddsbook.model.state_graph import StateGraph

# Narrower layers do not repay NumPy's overhead, and longer numbers are better off in lowest terms.
LEAST_MEAN_WIDTH = 40
MOST_BITS = 2048


class LayeredPlay(NamedTuple):
    values: RatioColumn
    # For each state: its first best move, and how many it has.
    policy: NDArray[Any]
    best_moves: NDArray[Any]


def _layers(graph: StateGraph) -> list[range] | None:
    """Last first. None if a move leads back, or the layers are narrow."""
    size = len(graph)
    state_ends = np.asarray(graph.first_outcome)[np.asarray(graph.first_move)]
    playing = np.flatnonzero(np.diff(state_ends))
    if not len(playing):
        return None
    places, nearest = np.full(size, size, np.intc), np.full(size, size)
    places[playing] = playing
    nearest[playing] = np.minimum.reduceat(places[np.asarray(graph.targets)], state_ends[playing])
    nearest_from_here = np.minimum.accumulate(nearest[::-1])[::-1]
    layers: list[range] = []
    stop = size
    while stop:
        first = int(np.searchsorted(nearest_from_here, stop))
        if first >= stop or (len(layers) + 1) * LEAST_MEAN_WIDTH > size:
            return None
        layers.append(range(first, stop))
        stop = first
    return layers


def _worths(moves: MoveArrays, values: RatioColumn) -> tuple[NDArray[Any], int] | None:
    """Each move's numerator, and their denominator. None if that is too long, or a reward is a fraction."""
    scale = math.lcm(*set(moves.scales))
    ahead = values.on_one_denominator(moves.targets, MOST_BITS - scale.bit_length())
    if ahead is None or type(moves.rewards.sum()) is not int:
        return None
    numerators, denominator = ahead
    paid = np.add.reduceat(moves.weights * moves.rewards, moves.starts)
    totals = np.add.reduceat(numerators * moves.weights, moves.starts) + paid * denominator
    return totals * (scale // moves.scales), denominator * scale


def solve_layers(graph: StateGraph) -> LayeredPlay | None:
    """None for a game that this does not suit."""
    if (layers := _layers(graph)) is None:
        return None
    size, first_move = len(graph), np.asarray(graph.first_move)
    play = LayeredPlay(RatioColumn(size), np.zeros(size, np.intc), np.zeros(size, np.intc))
    for layer in layers:
        if first_move[layer.start] == first_move[layer.stop]:
            continue
        moves = move_arrays(graph, layer)
        if (worths := _worths(moves, play.values)) is None:
            return None
        numerators, denominator = worths
        counts = np.diff(first_move[layer.start : layer.stop + 1])
        states, counts = layer.start + np.flatnonzero(counts), counts[counts > 0]
        firsts = first_move[states] - first_move[layer.start]
        best = (np.minimum if graph.minimises else np.maximum).reduceat(numerators, firsts)
        best_moves = np.flatnonzero(numerators == np.repeat(best, counts))
        places = np.searchsorted(best_moves, firsts)
        play.policy[states] = best_moves[places] - firsts
        play.best_moves[states] = np.searchsorted(best_moves, firsts + counts) - places
        shared = math.gcd(denominator, *best)
        play.values.put(states, best // shared if shared > 1 else best, denominator // shared)
    return play
