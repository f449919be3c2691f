"""The moves of a run of states as arrays, so that NumPy can loop over their exact numbers."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.model.lottery import FlatLotteries, Lottery
from oddsbook.model.state_graph import StateGraph


class MoveArrays(NamedTuple):
    # For each move: its state, its lottery's scale, and where its outcomes start.
    owners: NDArray[Any]
    scales: NDArray[Any]
    starts: NDArray[Any]
    # For each outcome.
    targets: NDArray[Any]
    weights: NDArray[Any]
    rewards: NDArray[Any]


def objects(items: Iterable[Any]) -> NDArray[Any]:
    """NumPy's own integers would overflow."""
    return np.asarray(items).astype(object) if isinstance(items, array) else np.fromiter(items, object)


def _columns(lotteries: Sequence[Lottery], moves: slice, outcomes: slice) -> tuple[Iterable[Any], ...]:
    if isinstance(lotteries, FlatLotteries):
        return lotteries.weights[outcomes], lotteries.scales[moves], lotteries.rewards[outcomes]
    weights, scales, rewards = (map(itemgetter(field), lotteries[moves]) for field in range(3))
    return chain.from_iterable(weights), scales, chain.from_iterable(rewards)


def move_arrays(graph: StateGraph, states: range) -> MoveArrays:
    move_ends = np.asarray(graph.first_move[states.start : states.stop + 1])
    ends = np.asarray(graph.first_outcome[move_ends[0] : move_ends[-1] + 1])
    moves, outcomes = slice(move_ends[0], move_ends[-1]), slice(ends[0], ends[-1])
    weights, scales, rewards = map(objects, _columns(graph.lotteries, moves, outcomes))
    owners = np.repeat(np.arange(states.start, states.stop), np.diff(move_ends))
    return MoveArrays(
        owners, scales, ends[:-1] - ends[0], np.asarray(graph.targets[outcomes]), weights, rewards
    )
