"""The order of solving: strongly connected components, each after all that it can lead to."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from oddsbook.exact.columns import PAGE_SIZE, Array
from oddsbook.model import graphs
from oddsbook.model.model import Model, firsts_of

# A state on no cycle comes as a bare number.
Component: TypeAlias = int | list[int]
# States that lead only to earlier batches, or else components to be solved in turn.
Batch: TypeAlias = Array | list[Component]

# Fewer states do not repay NumPy's overhead.
_NARROWEST_LAYER = 24
_COMPONENTS_IN_A_BATCH = 2000


def states_of(component: Component) -> list[int]:
    return [component] if isinstance(component, int) else component


def components_last_first(links: Any) -> Iterator[Component]:
    """SciPy numbers them in that order, as Pearce's method does. The checkers do not rely on it."""
    component_of, has_loop = graphs.strong_components(links), links.diagonal()
    states = np.argsort(component_of, kind="stable")
    lone = np.where(has_loop[states], -1, states).data
    for first, stop in pairwise(firsts_of(np.bincount(component_of)).data):
        yield lone[first] if stop == first + 1 and lone[first] >= 0 else states[first:stop].tolist()


def components_of(successors: Sequence[Sequence[int]]) -> list[Component]:
    targets = np.array([target for own in successors for target in own], np.int32)
    return list(components_last_first(graphs.links_of(firsts_of(list(map(len, successors))), targets)))


def batches_last_first(model: Model) -> list[Batch]:
    """The states that are in play. Those equally far from the end form a layer, which is solved at once."""
    links, levels = graphs.links(model), [0] * len(model)
    firsts, targets, level_of = memoryview(links.indptr), memoryview(links.indices), levels.__getitem__
    is_lone, others = ~model.is_over, dict[int, list[Component]]()
    for component in components_last_first(links):
        if isinstance(component, int):
            levels[component] = 1 + max(
                map(level_of, targets[firsts[component] : firsts[component + 1]]), default=0
            )
            continue
        level = 1 + max(max(map(level_of, targets[firsts[state] : firsts[state + 1]])) for state in component)
        for state in component:
            levels[state] = level
        is_lone[component] = False
        others.setdefault(level, []).append(component)
    for state in filter(is_lone.__getitem__, model.simultaneous):
        is_lone[state] = False
        others.setdefault(levels[state], []).append(state)
    lone = np.flatnonzero(is_lone).astype(np.int32)
    lone_levels = np.array(levels, np.int32)[lone]
    lone = lone[np.argsort(lone_levels, kind="stable")]
    batches: list[Batch] = []
    in_turn: list[Component] = []
    for level, (first, stop) in enumerate(
        pairwise(firsts_of(np.bincount(lone_levels, minlength=max(levels) + 1)))
    ):
        if stop - first >= _NARROWEST_LAYER or len(in_turn) > _COMPONENTS_IN_A_BATCH:
            batches += [
                in_turn,
                *(lone[at : min(at + PAGE_SIZE, stop)] for at in range(first, stop, PAGE_SIZE)),
            ]
            in_turn = []
        else:
            in_turn += lone[first:stop].tolist()
        in_turn += others.get(level, ())
    return [batch for batch in [*batches, in_turn] if len(batch)]
