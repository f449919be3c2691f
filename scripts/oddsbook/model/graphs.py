"""Where play can go, whatever the chances: SciPy's graph searches, on a model."""

from typing import Any

import numpy as np
from scipy.sparse import csgraph, csr_array

from oddsbook.exact.columns import Array
from oddsbook.model.model import Model, firsts_of


def links(model: Model, allowed: Array | None = None) -> Any:
    """A sparse matrix that marks where each state can lead, by the allowed moves."""
    counts = np.diff(model.first_outcome)
    targets = model.targets.copy() if allowed is None else model.targets[np.repeat(allowed, counts)]
    firsts = firsts_of(counts if allowed is None else counts * allowed)[model.first_move]
    return links_of(firsts, targets)


def links_of(firsts: Array, targets: Array) -> Any:
    """State s can lead to `targets[firsts[s] : firsts[s + 1]]`, which are sorted in place."""
    matrix = csr_array((np.ones(len(targets), bool), targets, firsts), shape=(len(firsts) - 1,) * 2)
    # SciPy's search for strong components never returns if an entry is repeated.
    matrix.sum_duplicates()
    return _light(matrix)


def _light(matrix: Any) -> Any:
    """SciPy's searches would make a float of each entry, which takes more memory than the game."""
    matrix.data = np.broadcast_to(1.0, matrix.nnz)
    return matrix


def breadth_first(matrix: Any) -> Array:
    """The states that play can meet from the start, nearest first."""
    return np.asarray(csgraph.breadth_first_order(matrix, 0, return_predecessors=False))


def reached(matrix: Any) -> Array:
    """Marks the states that play can meet from the start."""
    marks = np.zeros(matrix.shape[0], bool)
    marks[breadth_first(matrix)] = True
    return marks


def distances_from(matrix: Any, sources: Array) -> Array:
    """The fewest moves from a marked state to each state, which may be infinite."""
    if not sources.any():
        return np.full(len(sources), np.inf)
    return np.asarray(csgraph.dijkstra(matrix, indices=np.flatnonzero(sources), min_only=True))


def distances_to(matrix: Any, goals: Array) -> Array:
    """The fewest moves from each state to a marked one."""
    marks = csr_array((np.ones(matrix.nnz, bool), matrix.indices, matrix.indptr), shape=matrix.shape)
    return distances_from(_light(marks.T.tocsr()), goals)


def can_reach(matrix: Any, goals: Array) -> Array:
    return np.asarray(distances_to(matrix, goals) < np.inf)


def strong_components(matrix: Any) -> Array:
    """The number of each state's strongly connected component."""
    return np.asarray(csgraph.connected_components(matrix, connection="strong")[1])


def on_cycles(matrix: Any) -> Array:
    """Marks the states to which play can return."""
    component_of = strong_components(matrix)
    return np.asarray((np.bincount(component_of) > 1)[component_of] | (matrix.diagonal() > 0))


def repeatable(model: Model, allowed: Array) -> Array:
    """Marks the allowed moves that play can repeat for ever: those of the maximal end components."""
    while allowed.any():
        component_of, starts = strong_components(links(model, allowed)), model.first_outcome[:-1]
        own, after = component_of[model.owners], component_of[model.targets]
        stays = (
            allowed
            & (np.minimum.reduceat(after, starts) == own)
            & (np.maximum.reduceat(after, starts) == own)
        )
        if (stays == allowed).all():
            break
        allowed = stays
    return allowed
