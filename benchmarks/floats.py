"""Baselines in NumPy and SciPy."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from scipy.sparse.linalg import spsolve

from benchmarks.measure import Answer, Work
from benchmarks.plain import start_and_moves

_DECKS_AT_ONCE = 10_000


def vectorised_deals(games: int) -> Work:
    def work() -> Answer:
        source, chant, wins = np.random.default_rng(0), np.arange(52) % 13, 0
        decks = np.tile(chant, (_DECKS_AT_ONCE, 1))
        for _ in range(games // _DECKS_AT_ONCE):
            source.permuted(decks, axis=1, out=decks)
            wins += int((decks != chant).all(axis=1).sum())
        return Answer.simulated(wins, wins, games)

    return work


def highs_alone(hands: int) -> Work:
    """Dice poker. Checking everything is worth 0, so the LP maximises what betting adds to that.

    The variables are the chance x of betting each hand, its running total, and what each of B's hands
    concedes to a bet.
    """
    one, zero = sparse.eye_array(hands), sparse.csr_array((hands, hands))
    earlier = sparse.eye_array(hands, k=-1)
    total = sparse.csr_array((np.ones(hands), (np.arange(hands), np.full(hands, hands - 1))))
    running = sparse.hstack([-one, one - earlier, zero])
    fold = sparse.hstack([zero, -total, one])
    call = sparse.hstack([zero, -2 * (total - one - earlier), one])
    given_up = (2 * np.arange(hands) + 1 - hands) / hands
    costs = np.concatenate([given_up, np.zeros(hands), np.full(hands, -1 / hands)])
    bounds = [(0, 1)] * hands + [(None, None)] * (2 * hands)
    rules = (sparse.vstack([fold, call]), np.zeros(2 * hands), running, np.zeros(hands))
    # Of the HiGHS methods that SciPy offers, the dual simplex is the quicker here.
    return lambda: Answer.floating(-linprog(costs, *rules, bounds, method="highs-ds").fun / hands)


def walk_and_solve(game: dict[str, Any]) -> Work:
    """For a game without choices."""
    start, moves = start_and_moves(game)

    def work() -> Answer:
        states = [start()]
        numbers, rows, columns, chances, rewards = {states[0]: 0}, [], [], [], []
        for row, state in enumerate(states):
            rewards.append(0.0)
            for exact, target, reward in next(iter(moves(state).values()), ()):
                if target not in numbers:
                    numbers[target] = len(states)
                    states.append(target)
                rows.append(row)
                columns.append(numbers[target])
                chances.append(float(exact))
                rewards[row] += chances[-1] * reward
        steps = sparse.csc_array((chances, (rows, columns)), shape=(len(states), len(states)))
        return Answer.floating(spsolve(sparse.eye_array(len(states), format="csc") - steps, rewards)[0])

    return work
