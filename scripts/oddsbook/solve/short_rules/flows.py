"""Where play goes and how often, in floats and sparse matrices. It ranks states, and proves nothing."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra
from scipy.sparse.linalg import splu, spsolve_triangular

from oddsbook.exact.rational import to_float
from oddsbook.model.lottery import Lottery
from oddsbook.model.state_graph import StateGraph

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.integer[Any]]

_MOST_FACTORED_STATES = 30_000
_MOST_ITERATED_ENTRIES = 300_000_000
_MOST_REMEMBERED = 20_000
_MOVES_AT_A_TIME = 100_000
_STATES_AT_A_TIME = 50_000
_TINY = 1e-300


@dataclass(frozen=True)
class Flows:
    """Moves are numbered as in the graph. `leads[m, s]` marks each outcome of move m that leads to state s.

    Their chances start at `chances[chance_starts[m]]`, which moves with one lottery share.
    """

    first_move: Indices
    leads: Any
    chances: Floats
    chance_starts: Indices
    mean_rewards: Floats

    @classmethod
    def of(cls, graph: StateGraph) -> Self:
        # Holding each lottery keeps its id from being used again.
        known: dict[int, tuple[Lottery, int, float]] = {}
        chances, starts, rewards = array("d"), array("i"), array("d")
        for lottery in graph.lotteries:
            if id(lottery) not in known:
                if len(known) == _MOST_REMEMBERED:
                    known.clear()
                shares = [max(weight / lottery.scale, _TINY) for weight in lottery.weights]
                paid = zip(shares, lottery.rewards, strict=True)
                mean = sum(share * to_float(reward) for share, reward in paid if reward)
                known[id(lottery)] = lottery, len(chances), mean
                chances.fromlist(shares)
            _, start, mean = known[id(lottery)]
            starts.append(start)
            rewards.append(mean)
        entries = (
            np.ones(len(graph.targets), bool),
            np.asarray(graph.targets),
            np.asarray(graph.first_outcome),
        )
        leads = csr_array(entries, shape=(len(rewards), len(graph)))
        return cls(np.asarray(graph.first_move), leads, *map(np.asarray, (chances, starts, rewards)))

    @property
    def steps(self) -> Any:
        """`steps[m, s]` is the chance that move m leads to state s."""
        return self.steps_of(np.arange(len(self.mean_rewards)))

    def steps_of(self, moves: Indices) -> Any:
        """Some rows of `steps`."""
        chosen = self.leads[moves]
        places = np.repeat(self.chance_starts[moves] - chosen.indptr[:-1], np.diff(chosen.indptr))
        places += np.arange(len(places), dtype=places.dtype)
        return csr_array((self.chances[places], chosen.indices, chosen.indptr), shape=chosen.shape)

    @property
    def is_over(self) -> Flags:
        is_over: Flags = self.first_move[1:] == self.first_move[:-1]
        return is_over

    @cached_property
    def is_layered(self) -> bool:
        """Whether every move leads to a later state or to an end, so that any play ends."""
        later = np.where(self.is_over, len(self.is_over), np.arange(len(self.is_over))).astype(np.int32)
        return bool((self.least_after(later) > self.owners()).all())

    def move_blocks(self) -> Iterator[Indices]:
        """All the moves, a few at a time: a float for each outcome can take more memory than a job has."""
        count = len(self.mean_rewards)
        for first in range(0, count, _MOVES_AT_A_TIME):
            yield np.arange(first, min(first + _MOVES_AT_A_TIME, count))

    def least_after(self, by_state: NDArray[Any]) -> NDArray[Any]:
        """For each move, the least entry among the states that it can lead to."""
        least = np.empty(len(self.mean_rewards), by_state.dtype)
        for moves in self.move_blocks():
            leads = self.leads[moves]
            least[moves] = np.minimum.reduceat(by_state[leads.indices], leads.indptr[:-1])
        return least

    def owners(self) -> Indices:
        """The state of each move."""
        counts = np.diff(self.first_move)
        return np.repeat(np.arange(len(counts), dtype=np.int32), counts)

    def paths(self, moves: Indices) -> Any:
        """Marks where the given moves, which are in rising order, lead from state to state."""
        paths = self._by_state(self.leads[moves], moves)
        # SciPy's searches would copy any marks but floats. One float can stand for all.
        paths.data = np.broadcast_to(1.0, paths.nnz)
        return paths

    def links(self, moves: Indices) -> Any:
        """As `paths`, but with the chances, and only from the states that play then meets."""
        is_met = np.zeros(len(self.first_move) - 1, bool)
        is_met[reached(self.paths(moves))] = True
        made = moves[is_met[self.owners()[moves]]]
        return self._by_state(self.steps_of(made), made)

    def _by_state(self, by_move: Any, moves: Indices) -> Any:
        rows = by_move.indptr[np.searchsorted(moves, self.first_move)]
        by_state = csr_array((by_move.data, by_move.indices, rows), shape=(len(rows) - 1, len(rows) - 1))
        # SciPy's search for strong components never returns if an entry is repeated.
        by_state.sum_duplicates()
        return by_state

    def moves_of(self, policy: Indices) -> Indices:
        return (self.first_move[:-1] + policy)[~self.is_over]

    def distances_to_end(self, paths: Any) -> Floats:
        """The fewest moves in which each state can end the game, which may be infinite."""
        ends = np.flatnonzero(self.is_over)
        if not len(ends):
            return np.full(paths.shape[0], np.inf)
        distances: Floats = dijkstra(paths.T, indices=ends, unweighted=True, min_only=True)
        return distances


def reached(links: Any) -> Indices:
    """The states that play can meet, breadth first."""
    order: Indices = breadth_first_order(links, 0, return_predecessors=False)
    return order


def visits(links: Any) -> Floats:
    """The expected visits to each state, by the `links` of play that ends.

    It is above 0 wherever play can go. On large games with cycles it counts only the earlier moves.
    """
    met = reached(links)
    count, components = connected_components(links, connection="strong")
    met = met[np.argsort(-components[met], kind="stable")]
    counts = np.zeros(links.shape[0])
    counts[0] = 1
    if count == len(counts) and not links.diagonal().any():
        _carry_forwards(links, met, counts)
    elif len(met) <= _MOST_FACTORED_STATES:
        # The slight loss keeps the matrix regular where a rare ending rounds to none.
        system = eye_array(len(met)) - (1 - 1e-12) * links[met][:, met].T
        counts[met] = splu(system.tocsc()).solve(counts[met])
    else:
        arriving = counts.copy()
        for _ in range(_MOST_ITERATED_ENTRIES // max(links.nnz, len(counts))):
            arriving = arriving @ links
            counts += arriving
    counts[met] = np.maximum(counts[met], _TINY)
    return counts


def _carry_forwards(links: Any, order: Indices, counts: Floats) -> None:
    """Turns the chance of starting in each state into its visits. `order` has each before all it leads to."""
    for first in range(0, len(order), _STATES_AT_A_TIME):
        states = order[first : first + _STATES_AT_A_TIME]
        leaving = links[states]
        own = spsolve_triangular(-leaving[:, states].T.tocsr(), counts[states], unit_diagonal=True)
        counts += own @ leaving
        counts[states] = own
