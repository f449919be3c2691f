"""Whether play can return to a state, and whether it ends."""

from array import array
from collections.abc import Callable, Sequence

import numpy as np

from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Chain


def first_to_last(graph: StateGraph) -> Sequence[int] | None:
    """The states that play can meet, each before all that it leads to. None if there is a cycle.

    This is Kahn's method: only a cycle keeps states from being removed, sources first.
    """
    entries = [0] * len(graph)
    for target in graph.targets:
        entries[target] += 1
    removed = array("i", [] if entries[0] else [0])
    for state in removed:
        for target in graph.successors(state):
            entries[target] -= 1
            if not entries[target]:
                removed.append(target)
    return None if any(entries) else removed


def predecessors(graph: StateGraph) -> Callable[[int], Sequence[int]]:
    """Gives the states with an outcome that leads to a state, once for each such outcome."""
    targets = np.asarray(graph.targets)
    outcomes = np.diff(np.asarray(graph.first_outcome)[np.asarray(graph.first_move)])
    sources = np.repeat(np.arange(len(graph), dtype=np.intc), outcomes)[np.argsort(targets, kind="stable")]
    ends = np.append(0, np.bincount(targets, minlength=len(graph)).cumsum()).data
    return lambda state: sources.data[ends[state] : ends[state + 1]]


def endless_states(chain: Chain) -> list[int]:
    """The reached states from which no end can be reached. If there is none, play ends with chance 1."""
    entered_from, can_end = predecessors(chain.graph), bytearray(len(chain.graph))
    ending = array("i", filter(chain.graph.is_over, chain.reached))
    for state in ending:
        can_end[state] = True
    for target in ending:
        for state in entered_from(target):
            if not can_end[state]:
                can_end[state] = True
                ending.append(state)
    return [state for state in chain.reached if not can_end[state]]
