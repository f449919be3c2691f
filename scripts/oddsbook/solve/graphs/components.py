"""Strongly connected components, each after all that it can lead to."""

from array import array
from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.model.state_graph import StateGraph

# A state on no cycle comes as a bare number.
Component = int | Sequence[int]

_STATES_AT_ONCE = 50_000


def components_last_first(graph: StateGraph) -> Sequence[Component]:
    state_ends = np.asarray(graph.first_outcome)[np.asarray(graph.first_move)]
    return components_of_arrays(state_ends, np.asarray(graph.targets))


def has_cycles(components: Sequence[Component]) -> bool:
    return not isinstance(components, array) and not all(
        isinstance(component, int) for component in components
    )


def places_in(components: Sequence[Component], size: int) -> list[int]:
    """The index of each state's component."""
    places = [0] * size
    for place, component in enumerate(components):
        for state in [component] if isinstance(component, int) else component:
            places[state] = place
    return places


def components_of_arrays(state_ends: NDArray[Any], targets: NDArray[Any]) -> Sequence[Component]:
    """State s can lead to `targets[state_ends[s] : state_ends[s + 1]]`."""
    size = len(state_ends) - 1
    is_over = state_ends[:-1] == state_ends[1:]
    if _leads_onwards(state_ends, targets, is_over):
        # Where each move uses up a turn or a card, the numbering is an order already. Following it
        # also reads memory in the order in which it was filled.
        return compact(np.concatenate([np.flatnonzero(is_over), np.flatnonzero(~is_over)[::-1]]))
    sources = np.repeat(np.arange(size, dtype=np.int32), np.diff(state_ends))
    labels = _component_numbers(size, sources, targets)
    is_cyclic = np.zeros(labels.max() + 1, dtype=bool)
    is_cyclic[labels[sources][labels[sources] == labels[targets]]] = True
    order = compact(np.argsort(labels, kind="stable"))
    if not is_cyclic.any():
        return order
    spans = pairwise([0, *np.cumsum(np.bincount(labels)).tolist()])
    return [
        order[first:stop].tolist() if has_cycle else order[first]
        for (first, stop), has_cycle in zip(spans, is_cyclic.tolist(), strict=True)
    ]


def _leads_onwards(state_ends: NDArray[Any], targets: NDArray[Any], is_over: NDArray[Any]) -> bool:
    """Whether every outcome leads to a later state or to an end."""
    return all(
        is_over[following[following <= sources]].all()
        for sources, following in outcome_blocks(state_ends, targets)
    )


def outcome_blocks(
    state_ends: NDArray[Any], targets: NDArray[Any]
) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """The state that each outcome leaves and the one that it enters, for a few states at a time."""
    for first in range(0, len(state_ends) - 1, _STATES_AT_ONCE):
        ends = state_ends[first : first + _STATES_AT_ONCE + 1]
        yield np.repeat(np.arange(first, first + len(ends) - 1), np.diff(ends)), targets[ends[0] : ends[-1]]


def compact(states: NDArray[Any]) -> "array[int]":
    return array("i", states.astype(np.intc).tobytes())


def _component_numbers(size: int, sources: NDArray[Any], targets: NDArray[Any]) -> NDArray[Any]:
    # SciPy is slow to import, and most games do without it.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    edges = csr_array((np.ones(len(targets), dtype=bool), (sources, targets)), shape=(size, size))
    labels: NDArray[Any]
    count, labels = connected_components(edges, connection="strong")
    if (labels[sources] >= labels[targets]).all():
        return labels
    # SciPy numbers components last first, but does not promise to.
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(count), ()))
    for source, target in zip(labels[sources].tolist(), labels[targets].tolist(), strict=True):
        if source != target:
            sorter.add(source, target)
    return np.take(np.argsort(list(sorter.static_order())), labels)
