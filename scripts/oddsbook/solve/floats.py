"""A model in floats and sparse matrices. It proposes moves and ranks states, and proves nothing."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack
from scipy.sparse.linalg import splu, spsolve_triangular

from oddsbook.exact.columns import Array
from oddsbook.exact.rational import to_float
from oddsbook.model import graphs
from oddsbook.model.model import Model, firsts_of, spans

TINY = 1e-300
_MOST_FACTORED_STATES = 30_000
_MOST_ITERATED_ENTRIES = 300_000_000
_STATES_AT_A_TIME = 50_000
_MOST_SWEEPS = 3000
_SETTLED, _TIED = 1e-10, 1e-12


def steps(model: Model, moves: Array, player: int = 0) -> tuple[Any, Array]:
    """For each of the moves: the chance that it leads to each state, and the player's expected reward."""
    outcomes = spans(model.first_outcome, moves)
    firsts = firsts_of(model.first_outcome[moves + 1] - model.first_outcome[moves])
    weights = model.weights[outcomes].astype(object if model.weights.dtype == object else float)
    weights /= np.repeat(np.add.reduceat(weights, firsts[:-1]), np.diff(firsts))
    chances = np.maximum(weights.astype(float, copy=False), TINY)
    paid = np.array(list(map(to_float, model.rewards[player])))[model.payoff_of[outcomes]]
    matrix = csr_array((chances, model.targets[outcomes], firsts), shape=(len(moves), len(model)))
    return matrix, np.add.reduceat(chances * paid, firsts[:-1])


def visits(model: Model, shares: Array) -> Array:
    """The expected visits to each state, in play that ends and makes each move with its share.

    It is above 0 wherever play can go. On large games with cycles it counts only the earlier moves.
    """
    met = graphs.breadth_first(links := graphs.links(model, shares > 0))
    component_of = graphs.strong_components(links)
    has_cycles = np.bincount(component_of[met]).max() > 1 or links.diagonal()[met].any()
    del links
    met = met[np.argsort(-component_of[met], kind="stable")]

    def leaving(states: Array) -> Any:
        moves = model.moves_in(states)
        is_made = shares[moves] > 0
        matrix = steps(model, moves[is_made])[0]
        made = firsts_of(is_made)[firsts_of(model.move_counts[states])]
        chances = matrix.data * np.repeat(shares[moves[is_made]], np.diff(matrix.indptr))
        return csr_array((chances, matrix.indices, matrix.indptr[made]), shape=(len(states), len(model)))

    counts = np.zeros(len(model))
    counts[0] = 1
    if not has_cycles:
        for states in np.array_split(met, len(met) // _STATES_AT_A_TIME + 1):
            onwards = leaving(states)
            system = eye_array(len(states), format="csc") - onwards[:, states].T
            own = spsolve_triangular(system, counts[states], overwrite_A=True, unit_diagonal=True)
            counts += own @ onwards
            counts[states] = own
    elif len(met) <= _MOST_FACTORED_STATES:
        # The slight loss keeps the matrix regular where a rare ending rounds to none.
        system = eye_array(len(met)) - (1 - 1e-12) * leaving(met)[:, met].T
        counts[met] = splu(system.tocsc()).solve(counts[met])
    else:
        batches = np.array_split(met, len(met) // _STATES_AT_A_TIME + 1)
        arriving, onwards = counts.copy(), vstack(list(map(leaving, batches)), format="csr")
        for _ in range(_MOST_ITERATED_ENTRIES // max(onwards.nnz, len(counts))):
            arriving = arriving[met] @ onwards
            counts += arriving
    counts[met] = np.maximum(counts[met], TINY)
    return counts


def proposed_policy(model: Model, signs: Array) -> list[int]:
    """By value iteration, each state's likely best move for the highest (1) or lowest (-1) total.

    Nothing is promised: the values may not have settled, and the policy may never end.
    """
    owners, playing = model.owners, ~model.is_over
    matrix, rewards = steps(model, np.arange(len(owners)))
    # Each state holds its value to its own chooser, so that every state takes a maximum.
    matrix.data *= np.repeat(signs[owners], np.diff(matrix.indptr)) * signs[matrix.indices]
    rewards, best, unknown = signs[owners] * rewards, np.zeros(len(model)), np.where(playing, -np.inf, 0)
    with np.errstate(all="ignore"):
        for _ in range(_MOST_SWEEPS):
            gains, before, best = rewards + matrix @ best, best, unknown.copy()
            np.maximum.at(best, owners, gains)
            if not np.abs(best - before).max() > _SETTLED * np.abs(best).max():
                break
        is_worse = gains < (best - _TIED * np.abs(best))[owners]
    policy, firsts = np.zeros(len(model), np.intp), model.first_move[:-1][playing]
    policy[playing] = (
        np.minimum.reduceat(np.where(is_worse, len(gains), np.arange(len(gains))), firsts) - firsts
    )
    return list(policy.tolist())
