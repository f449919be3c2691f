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


def _levels(model: Model) -> tuple[Array, list[list[int]]]:
    """For each state, a level above those of all other components that it can lead to. Also the cycles."""
    links, is_over = graphs.links(model), model.is_over
    # In most games every move leads further from the start, and that spares a loop over the states.
    depths = graphs.distances_from(links, np.arange(len(model)) == 0)
    depths[is_over] = len(model)
    if (np.repeat(depths, np.diff(links.indptr)) < depths[links.indices]).all():
        return (len(model) - depths).astype(np.int32), []
    levels, cyclic = [0] * len(model), []
    firsts, targets, level_of = memoryview(links.indptr), memoryview(links.indices), levels.__getitem__
    for component in components_last_first(links):
        level = 0
        for state in (states := states_of(component)):
            level = max(level, 0, *map(level_of, targets[firsts[state] : firsts[state + 1]]))
        for state in states:
            levels[state] = level + 1
        if isinstance(component, list):
            cyclic.append(component)
    return np.array(levels, np.int32), cyclic


def batches_last_first(model: Model) -> list[Batch]:
    """The states that are in play. The lone states of one level form a layer, which is solved at once."""
    (levels, cyclic), is_lone, others = _levels(model), ~model.is_over, dict[int, list[Component]]()
    components: list[Component] = [*cyclic, *model.simultaneous]
    for component in components:
        if is_lone[first := states_of(component)[0]]:
            is_lone[component] = False
            others.setdefault(levels[first], []).append(component)
    lone = np.flatnonzero(is_lone).astype(np.int32)
    lone = lone[np.argsort(levels[lone], kind="stable")]
    used = np.unique(levels[~model.is_over])
    ends = pairwise([0, *np.searchsorted(levels[lone], used, "right").tolist()])
    batches: list[Batch] = []
    in_turn: list[Component] = []
    for level, (first, stop) in zip(used.tolist(), ends, strict=True):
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
