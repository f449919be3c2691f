"""Proposes two opponents' moves by value iteration in floats, so that one exact solve usually suffices."""

from collections.abc import Sequence

import numpy as np

from oddsbook.model.flows import Flows
from oddsbook.model.state_graph import StateGraph

_MOST_SWEEPS = 3000
_SETTLED = 1e-10
_TIED = 1e-12


def proposed_policy(graph: StateGraph, directions: Sequence[int]) -> list[int]:
    """A likely best move for each state, whose chooser seeks the highest (1) or the lowest (-1) total.

    Nothing is promised: the values may not have settled, and the policy may never end.
    """
    flows, signs = Flows.of(graph), np.asarray(directions, float)
    owners, playing = flows.owners(), ~flows.is_over
    # Each state holds its value to its own chooser, so that every state takes a maximum.
    steps = flows.steps.copy()
    steps.data *= np.repeat(signs[owners], np.diff(steps.indptr)) * signs[steps.indices]
    rewards, best = signs[owners] * flows.mean_rewards, np.zeros(len(graph))
    unknown = np.where(playing, -np.inf, 0)
    with np.errstate(all="ignore"):
        for _ in range(_MOST_SWEEPS):
            gains, before, best = rewards + steps @ best, best, unknown.copy()
            np.maximum.at(best, owners, gains)
            if not np.abs(best - before).max() > _SETTLED * np.abs(best).max():
                break
        is_worse = gains < (best - _TIED * np.abs(best))[owners]
    policy, firsts = np.zeros(len(graph), np.intp), flows.first_move[:-1][playing]
    policy[playing] = (
        np.minimum.reduceat(np.where(is_worse, len(gains), np.arange(len(gains))), firsts) - firsts
    )
    return list(policy.tolist())
