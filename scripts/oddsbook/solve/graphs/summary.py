"""What the best play of any solved game amounts to: its length, its variance, and counts of states."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from oddsbook.model.lottery import Reward
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import Move
from oddsbook.model.strategy import Chain
from oddsbook.solve.graphs.chains import ChainSystem
from oddsbook.solve.graphs.components import components_last_first, has_cycles
from oddsbook.solve.graphs.distribution import reward_distribution
from oddsbook.solve.graphs.induction import mean_after, worth
from oddsbook.solve.linear.sparse_lu import ZERO


class _Moments(NamedTuple):
    """Means of the squared total, the length and the squared length, from the start."""

    square: fmpq
    length: fmpq
    squared_length: fmpq
    longest_wait: fmpq
    # The same from each state. Without cycles the checker works these out as fast as it could read them.
    columns: dict[str, list[fmpq]] | None


def summarise(game: SolvedGame) -> tuple[dict[str, Any], dict[str, Any]]:
    """The quantities, and their part of the certificate."""
    graph, chain, values = game.graph, game.chain, game.values
    system = ChainSystem(chain)
    moments = (_moments_with_cycles if has_cycles(system.components) else _moments_in_one_pass)(
        system, values
    )
    quantities = {
        "variance": moments.square - values[0] ** 2,
        "is_probability": moments.square == values[0] and _totals_zero_or_one(chain),
        "expected_moves": moments.length,
        "moves_variance": moments.squared_length - moments.length**2,
        "opening_worths": [worth(*move, values) for move in graph.moves(0)],
        "states": len(graph),
        "reached_states": len(chain.reached),
        "choice_states": sum(len(menu.names) > 1 for menu in graph.menus),
        "has_cycles": has_cycles(components_last_first(graph)),
    }
    certificate = {
        "moments": moments.columns,
        "longest_wait": moments.longest_wait,
        **_largest_rewards(chain),
    }
    distribution, its_proof = reward_distribution(chain)
    return quantities | distribution, certificate | its_proof


def _square_gain(move: Move, values: Sequence[fmpq]) -> fmpq:
    """A total X is r + X', so X^2 = r (r + 2 X') + X'^2. This is the first term's mean times the scale."""
    terms = zip(move.targets, move.lottery.weights, move.lottery.rewards, strict=True)
    return sum(
        ((values[target] * 2 + paid) * (weight * paid) for target, weight, paid in terms if paid), ZERO
    )


def _moments_with_cycles(system: ChainSystem, values: Sequence[fmpq]) -> _Moments:
    chain = system.chain
    squares = system.totals(
        lambda state: _square_gain(chain.step(state), values) / chain.step(state).lottery.scale
    )
    lengths = system.totals(lambda _: fmpq(1))
    # A length T is 1 + T', so T^2 = (2 T - 1) + T'^2.
    squared_lengths = system.totals(lambda state: 2 * lengths[state] - 1)
    named, unfinished = (
        {"squares": squares, "lengths": lengths, "squared_lengths": squared_lengths},
        chain.unfinished,
    )
    columns = {name: [column[state] for state in unfinished] for name, column in named.items()}
    return _Moments(squares[0], lengths[0], squared_lengths[0], max(lengths), columns)


def _moments_in_one_pass(system: ChainSystem, values: Sequence[fmpq]) -> _Moments:
    """Drops each entry after its last use: whole columns would take several times the values' memory."""
    chain, size = system.chain, len(system.chain.graph)
    squares, lengths, squared_lengths = [ZERO] * size, [ZERO] * size, [ZERO] * size
    uses = array("i", [0]) * size
    np.add.at(np.asarray(uses), np.asarray(chain.graph.targets), 1)
    longest_wait = ZERO
    for state in system.components:
        assert isinstance(state, int)
        move = targets, lottery = chain.step(state)
        squares[state] = mean_after(targets, lottery, squares, _square_gain(move, values))
        lengths[state] = length = mean_after(targets, lottery, lengths, lottery.scale)
        squared_lengths[state] = mean_after(targets, lottery, squared_lengths) + (length * 2 - 1)
        # Whole parts settle most comparisons, which are slow between long fractions.
        if length.floor() >= longest_wait.floor():
            longest_wait = max(longest_wait, length)
        for target in targets:
            uses[target] -= 1
            if not uses[target]:
                squares[target] = lengths[target] = squared_lengths[target] = ZERO
    return _Moments(squares[0], lengths[0], squared_lengths[0], longest_wait, None)


def _totals_zero_or_one(chain: Chain) -> bool:
    """Carry each total so far forwards. Three at one state would end as three different results."""
    totals: list[tuple[Reward, ...]] = [(0,), *[()] * (len(chain.graph) - 1)]
    waiting: list[tuple[int, Reward]] = [(0, 0)]
    while waiting:
        state, total = waiting.pop()
        if chain.graph.is_over(state):
            if total not in (0, 1):
                return False
            continue
        targets, lottery = chain.step(state)
        for target, reward in zip(targets, lottery.rewards, strict=True):
            if (later := total + reward) not in totals[target]:
                if len(totals[target]) == 2:
                    return False
                totals[target] += (later,)
                waiting.append((target, later))
    return True


def _largest_rewards(chain: Chain) -> dict[str, fmpq]:
    graph = chain.graph
    paid: dict[bool, set[Reward]] = {True: {0}, False: {0}}
    rewards = (reward for lottery in graph.lotteries for reward in lottery.rewards)
    for target, reward in zip(graph.targets, rewards, strict=True):
        if reward:
            paid[graph.is_over(target)].add(reward)
    return {
        "largest_step_reward": fmpq(max(map(abs, paid[False]))),
        "largest_last_reward": fmpq(max(map(abs, paid[True]))),
    }
