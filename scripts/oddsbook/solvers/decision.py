"""The best expected total reward in a finite game of chance and choice.

Strongly connected components are solved from the last to the first: a lone state by backward
induction, and a component with cycles by policy iteration.
"""

from collections.abc import Callable, Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import chain
from operator import mul

import numpy as np
from flint import fmpq
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from oddsbook.progress import Progress
from oddsbook.solvers.cycles import Graph, Move, evaluate_component, solve_component
from oddsbook.solvers.sparse_lu import ZERO


class Decisions:
    """After construction, `values[s]` is the value of state s and `policy[s]` its first best move.

    `ranks` proves that play ends: every best move can lead to a state of lower rank.
    Raises `EndlessPlay` where no such proof exists.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._components = list(_components_last_first(graph))
        self.values: list[fmpq] = [ZERO] * len(graph)
        self.policy: list[int] = [0] * len(graph)
        self.ranks: list[int] = [0] * len(graph)
        self.has_cycles = False
        values, value_of, progress = (
            self.values,
            self.values.__getitem__,
            Progress("states solved", len(graph)),
        )
        solved = 0
        for component in self._components:
            if isinstance(component, int):
                best = None
                for index, (chances, targets, reward) in enumerate(graph[component]):
                    worth = sum(map(mul, chances, map(value_of, targets)), reward)
                    if best is None or worth > best:
                        values[component] = best = worth
                        self.policy[component] = index
                solved += 1
                self.ranks[component] = solved
            else:
                self.has_cycles = True
                for state in solve_component(graph, component, values, self.policy):
                    solved += 1
                    self.ranks[state] = solved
            if not solved & 1023 or not isinstance(component, int):
                progress.reached(solved)

    def reachable(self) -> set[int]:
        """The states that the policy can reach from state 0."""
        seen, waiting = {0}, [0]
        while waiting:
            state = waiting.pop()
            if self._graph[state]:
                fresh = set(self._graph[state][self.policy[state]][1]) - seen
                seen |= fresh
                waiting += fresh
        return seen

    def accumulate(self, reward: Callable[[int], fmpq], states: set[int]) -> list[fmpq]:
        """The expected total of another reward under the policy, on states closed under it."""
        totals = [ZERO] * len(self._graph)

        def chosen(state: int) -> Move:
            chances, targets, _ = self._graph[state][self.policy[state]]
            return chances, targets, reward(state)

        for component in self._components:
            if not isinstance(component, int):
                evaluate_component({state: chosen(state) for state in component if state in states}, totals)
            elif component in states and self._graph[component]:
                chances, targets, gain = chosen(component)
                totals[component] = sum(map(mul, chances, map(totals.__getitem__, targets)), gain)
        return totals


def _components_last_first(graph: Graph) -> Iterator[int | Sequence[int]]:
    """A state on no cycle comes as a bare number."""
    size = len(graph)
    counts = np.fromiter((sum([len(move[1]) for move in moves]) for moves in graph), np.int64, size)
    targets = np.fromiter(chain.from_iterable([move[1] for moves in graph for move in moves]), np.int32)
    sources = np.repeat(np.arange(size, dtype=np.int32), counts)
    edges = csr_array((np.ones(len(targets), dtype=bool), (sources, targets)), shape=(size, size))
    count, labels = connected_components(edges, connection="strong")
    if (labels[sources] < labels[targets]).any():
        # SciPy numbers components last first, but does not promise to.
        sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(count), ()))
        for source, target in zip(labels[sources].tolist(), labels[targets].tolist(), strict=True):
            if source != target:
                sorter.add(source, target)
        labels = np.argsort(list(sorter.static_order()))[labels]
    cyclic = np.zeros(count, dtype=bool)
    cyclic[labels[sources][labels[sources] == labels[targets]]] = True
    order = np.argsort(labels, kind="stable").tolist()
    if not cyclic.any():
        yield from order
        return
    first = 0
    for members, has_cycle in zip(np.bincount(labels).tolist(), cyclic.tolist(), strict=True):
        yield order[first : first + members] if has_cycle else order[first]
        first += members
