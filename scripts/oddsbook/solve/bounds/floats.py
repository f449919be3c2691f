"""Strategy iteration in floats (Hoffman and Karp, 1966). Nothing that it returns is trusted."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import bicgstab, splu

from oddsbook.exact.columns import Array
from oddsbook.model import graphs
from oddsbook.model.model import Model, firsts_of, spans
from oddsbook.support.progress import Progress

# Each move ends the game with this chance, so that a policy which never ends still has values.
_LEAK = 1e-14
_TOLERANCE = 1e-12
_MOST_ROUNDS = 2_000
# Below both, compiling the sweeps takes longer than factoring the whole game.
_SWEEPS_FROM_STATES = 50_000
_SWEEPS_FROM_CHOICES = 2_000
# From here on a factor can fill in, where play mixes so well that a few iterations do.
_ITERATE_FROM_STATES = 3_000
_MOST_ITERATIONS = 50


def first_best(scores: Array, firsts: Array) -> Array:
    """The place of the first highest score in each group, where the groups begin at `firsts`."""
    best = np.repeat(np.maximum.reduceat(scores, firsts), np.diff(firsts, append=len(scores)))
    places = np.flatnonzero(scores == best)
    return places[np.searchsorted(places, firsts)]


def last_first(game: Model) -> tuple[Array, Array]:
    """The states in play, each component after all that it leads to, and where each component ends."""
    states = np.flatnonzero(~game.is_over).astype(np.int32)[::-1]
    # SciPy numbers them last first. If it did not, the residual would show it.
    labels = graphs.strong_components(graphs.links(game))[states]
    sizes = np.bincount(labels)
    return states[np.argsort(labels, kind="stable")], firsts_of(sizes[sizes > 0])


class FloatSolver:
    """State s seeks the highest total if `signs[s]` is 1, as by default, and the lowest if it is -1."""

    def __init__(self, game: Model, signs: Array | None = None) -> None:
        self.game, self.signs = game, np.ones(len(game), np.int8) if signs is None else signs
        self.playing = np.flatnonzero(~game.is_over).astype(np.int32)
        self._may_iterate = True
        # The moves whose equations were last factored, since refinement asks for the same ones again.
        self._factored = np.zeros(0)
        self._factor: Any = None

    def values(self, rewards: Array, policy: Array, grain: float) -> Array:
        """With these rewards, the best of which are about 1 in size. Improves the policy in place.

        Each state's equation may be off by `grain`.
        """
        game, values = self.game, np.zeros(len(self.game))
        if len(self.playing) < _SWEEPS_FROM_STATES and np.sum(game.move_counts > 1) < _SWEEPS_FROM_CHOICES:
            self._solve_together(self.playing, rewards, values, policy)
            return values
        (order, ends), done = self._components, 0
        from oddsbook.solve.bounds.sweeps import Layout, sweep_components  # Numba is slow to import.

        layout = Layout(game.first_move, game.first_outcome, game.targets, *self._chances)
        progress = Progress("states bounded", len(order))
        while True:
            done = sweep_components(
                layout, self.signs, rewards, values, policy, order, ends, done, _TOLERANCE, grain
            )
            if done == len(ends) - 1:
                return values
            self._solve_together(np.sort(order[ends[done] : ends[done + 1]]), rewards, values, policy)
            done += 1
            progress.reached(ends[done])

    @cached_property
    def _chances(self) -> tuple[Array, Array]:
        """As a weight for each outcome times a factor for its move, which takes far less memory."""
        weights, ends = self.game.weights, self.game.first_outcome
        if weights.dtype == object:
            scales = np.repeat(np.add.reduceat(weights, ends[:-1]), np.diff(ends))
            return np.asarray(weights / scales, float), np.ones(len(ends) - 1)
        runs = self.game.runs()
        return weights, 1 / np.concatenate([np.add.reduceat(1.0 * weights[own], at) for _, own, at in runs])

    @cached_property
    def _components(self) -> tuple[Array, Array]:
        return last_first(self.game)

    def _solve_together(self, states: Array, rewards: Array, values: Array, policy: Array) -> None:
        """The states are in rising order, and all others that they lead to have their values."""
        game, (weights, factors) = self.game, self._chances
        moves = game.moves_in(states)
        outcomes = spans(game.first_outcome, moves)
        rows = np.repeat(np.arange(len(moves)), game.first_outcome[moves + 1] - game.first_outcome[moves])
        targets, chances = game.targets[outcomes], weights[outcomes] * factors[moves][rows]
        columns = np.minimum(np.searchsorted(states, targets), len(states) - 1)
        inside = states[columns] == targets
        known = rewards[moves] + np.bincount(rows, np.where(inside, 0, chances * values[targets]))
        entries = chances[inside] * (1 - _LEAK), (rows[inside], columns[inside])
        steps = csr_array(entries, shape=(len(moves), len(states)))
        firsts, signs = firsts_of(game.move_counts[states])[:-1], self.signs[states]
        chosen = firsts + policy[states]
        for _ in range(_MOST_ROUNDS):
            solved = self._solve_linear(moves[chosen], steps[chosen], known[chosen])
            gains = (known + steps @ solved) * self.signs[game.owners[moves]]
            best = first_best(gains, firsts)
            improves = gains[best] - gains[chosen] > _TOLERANCE * (1 + np.abs(solved))
            # The maximiser switches only once the minimiser's reply is the best.
            if (improves & (signs < 0)).any():
                improves &= signs < 0
            if not improves.any():
                break
            chosen = np.where(improves, best, chosen)
        values[states], policy[states] = solved, chosen - firsts

    def _solve_linear(self, moves: Array, steps: Any, known: Array) -> Array:
        matrix = eye_array(len(moves)) - steps
        if len(known) >= _ITERATE_FROM_STATES and self._may_iterate:
            with np.errstate(all="ignore"):
                solved, _ = bicgstab(matrix, known, rtol=1e-15, maxiter=_MOST_ITERATIONS)
                if np.abs(matrix @ solved - known).max() <= 10 * _LEAK * (1 + np.abs(solved).max()):
                    return np.asarray(solved)
            self._may_iterate = False
        if not np.array_equal(moves, self._factored):
            self._factored, self._factor = moves, splu(matrix.tocsc())
        return np.asarray(self._factor.solve(known))
