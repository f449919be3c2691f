"""Where play can go on for ever, and how it can end."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from oddsbook.model.bounds.flat_game import Array, FlatGame, spans


def _firsts_of_runs(rising: Array) -> Array:
    """Where each new entry first stands. `np.unique` takes several times as long."""
    return np.flatnonzero(np.diff(rising, prepend=-1))


def _ways_out(game: FlatGame, is_usable: Array, needed: Array) -> Array:
    """A state is out once `needed` of its usable moves can lead to a state that is out.

    Returns the index of such a move for each state, or -1 if it never gets out.
    """
    shape = len(game.lottery_of), len(game)
    into = csr_array(
        (np.ones(len(game.targets), bool), game.targets, game.first_outcome), shape=shape
    ).tocsc()
    ways, needed = np.where(needed == 0, 0, -1).astype(np.int32), needed.copy()
    is_counted, newest = ~is_usable, np.flatnonzero(needed == 0)
    while len(newest):
        moves = into.indices[spans(into.indptr, newest)]
        moves = np.sort(moves[~is_counted[moves]])
        moves = moves[_firsts_of_runs(moves)]
        is_counted[moves] = True
        firsts = _firsts_of_runs(owners := game.owners[moves])
        states = owners[firsts]
        needed[states] -= np.diff(firsts, append=len(moves))
        is_new = (needed[states] <= 0) & (ways[states] < 0)
        newest = states[is_new]
        ways[newest] = moves[firsts[is_new]] - game.first_move[newest]
    return ways


def ending_policy(game: FlatGame) -> Array:
    """Moves under which play ends, and -1 for a state from which it cannot."""
    return _ways_out(game, np.ones(len(game.owners), bool), np.minimum(game.counts, 1))


def _idle_moves(game: FlatGame) -> tuple[Array, Array]:
    """The moves of the maximal end components in which nothing is paid, and a label for each component."""
    is_idle = game.is_free[game.prize_of]
    while True:
        counts = np.bincount(game.owners[is_idle], minlength=len(game)).astype(np.int32)
        is_idle &= (_ways_out(game, is_idle, counts) < 0)[game.owners]
        if not len(moves := np.flatnonzero(is_idle)):
            return moves, moves
        free = game.with_moves(moves)
        _, labels = connected_components(free.links(), connection="strong")
        sources = np.repeat(labels[free.owners], np.diff(free.first_outcome))
        is_idle[moves] = np.logical_and.reduceat(labels[free.targets] == sources, free.first_outcome[:-1])
        if is_idle[moves].all():
            return moves, labels


def without_idling(game: FlatGame, may_stall: bool) -> tuple[FlatGame, Array, Array]:
    """Merge each set of states among which one player can move freely and for ever into its first state.

    With `may_stall`, it gets a move that ends the game unpaid. Also returns the state that stands for each
    state, and those that stand for such a set.
    """
    stand_ins = np.arange(len(game), dtype=np.int32)
    idle, labels = _idle_moves(game)
    if not len(idle):
        return game, stand_ins, idle
    _, firsts = np.unique(labels, return_index=True)
    stand_ins[:] = firsts[labels]
    idling = np.unique(stand_ins[game.owners[idle]])
    moves = np.setdiff1d(np.arange(len(game.owners)), idle, assume_unique=True)
    owners = stand_ins[game.owners[moves]]
    if may_stall:
        moves, owners = np.append(moves, [len(game.owners)] * len(idling)), np.append(owners, idling)
        game = game.with_exit_to(int(game.counts.argmin()))
    order = np.argsort(owners, kind="stable")
    merged = game.with_moves(moves[order], owners[order])
    return replace(merged, targets=stand_ins[merged.targets]), stand_ins, idling
