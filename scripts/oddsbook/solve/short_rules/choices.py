"""The decisions of a solved one-player game: which moves are best, what the others cost, and what is seen."""

from array import array
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from oddsbook.exact.rational import to_float
from oddsbook.model.features import Feature, Features, is_number
from oddsbook.model.flows import Flags, Floats, Flows, Indices, visits
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import worth

# A float this close to the best, relative to the terms of its sum, is compared exactly.
_NEAR = 1e-9
_TINY = 1e-300


@dataclass(frozen=True)
class Column:
    """One feature. Row r has `levels[codes[r]]`, or none if the code is -1. Numbers come first, rising."""

    name: str
    levels: list[Feature]
    codes: Indices

    @cached_property
    def numeric_levels(self) -> int:
        return sum(map(is_number, self.levels))

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds only whole numbers whose differences are exact in floats."""
        return all(type(level) is int and abs(level) < 2**50 for level in self.levels)

    @property
    def varies(self) -> bool:
        return bool(self.codes.min() < self.codes.max())


@dataclass(frozen=True)
class Choices:
    """Row r is the state `states[r]`, which offers the moves named `offers[offer_of[r]]`.

    `losses` and `is_best` cover every move of the graph. A loss is a float, and is 0 only where the
    exact one is. A move that loses nothing is still not best if the game cannot end while it is kept to.
    """

    solved: SolvedGame
    flows: Flows
    states: Indices
    offers: list[tuple[str, ...]]
    offer_of: Indices
    columns: list[Column]
    losses: Floats
    is_best: Flags
    # Each state's value, roughly.
    values: Floats

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def policy(self) -> Indices:
        return np.array(self.solved.strategy.policy, np.int32)

    @cached_property
    def played(self) -> Indices:
        return self.policy[self.states]

    @cached_property
    def first_moves(self) -> Indices:
        """The graph's number for each row's first move."""
        return self.flows.first_move[self.states]

    @cached_property
    def visits(self) -> Floats:
        """How often the stored play meets each row."""
        return visits(self.flows.links(self.flows.moves_of(self.policy)))[self.states]

    def over_moves(self, reduce: np.ufunc, by_move: Any) -> Any:
        """For each row, a reduction over its moves."""
        counts = np.diff(self.flows.first_move)
        return reduce.reduceat(by_move, self.flows.first_move[:-1][counts > 0])[counts[counts > 0] > 1]

    def features(self, row: int) -> Features:
        return {c.name: c.levels[c.codes[row]] for c in self.columns if c.codes[row] >= 0}


def choices_of(
    solved: SolvedGame, describe: Callable[[Any], Features], name_of: Callable[[Hashable], str]
) -> Choices:
    graph, flows = solved.graph, Flows.of(solved.graph)
    states = np.flatnonzero(np.diff(flows.first_move) > 1).astype(np.int32)
    numbers: dict[tuple[Hashable, ...], int] = {}
    offer_of = np.fromiter(
        (numbers.setdefault(graph.menus[state].names, len(numbers)) for state in states), np.int32
    )
    offers = [tuple(map(name_of, names)) for names in numbers]
    columns = feature_columns(describe(graph.states[state]) for state in states)
    values = np.fromiter(map(to_float, solved.values), float, len(graph))
    losses = _losses(solved, flows, values)
    is_best = losses == 0
    is_best[_stalling_moves(flows, is_best)] = False
    return Choices(solved, flows, states, offers, offer_of, columns, losses, is_best, values)


def feature_columns(described: Iterable[Features]) -> list[Column]:
    found: dict[str, tuple[dict[Feature, int], array[int]]] = {}
    rows = 0
    for rows, features in enumerate(described, 1):
        for name, feature in features.items():
            if name not in found:
                found[name] = {}, array("i")
            seen, codes = found[name]
            if len(codes) < rows - 1:
                codes.extend([-1] * (rows - 1 - len(codes)))
            codes.append(seen.setdefault(feature, len(seen)))
    columns = []
    for name, (seen, codes) in found.items():
        codes.extend([-1] * (rows - len(codes)))
        levels = sorted(seen, key=lambda level: (0, level) if is_number(level) else (1, str(level)))
        ranks = np.full(len(levels) + 1, -1, np.int32)
        ranks[[seen[level] for level in levels]] = np.arange(len(levels))
        columns.append(Column(name, levels, ranks[np.asarray(codes)]))
    return columns


def _losses(solved: SolvedGame, flows: Flows, values: Floats) -> Floats:
    owners = flows.owners()
    losses, is_near = np.empty(len(owners)), np.empty(len(owners), bool)
    magnitudes = np.abs(values)
    for block in flows.move_blocks():
        steps, rewards, own = flows.steps_of(block), flows.mean_rewards[block], values[owners[block]]
        losses[block] = np.abs(rewards + steps @ values - own)
        is_near[block] = losses[block] <= _NEAR * (np.abs(rewards) + steps @ magnitudes + np.abs(own)) + _TINY
    played = flows.moves_of(np.array(solved.strategy.policy, np.int32))
    losses[is_near] = losses[played] = 0
    if solved.is_exact:
        # Rewards that cancel can leave a rounding error far above the sizes that are known here.
        is_near |= losses <= _NEAR * _largest_reward(solved)
        is_near[played] = False
        for move in np.flatnonzero(is_near):
            state = int(owners[move])
            option = solved.graph.move(state, int(move - flows.first_move[state]))
            gap = worth(option, solved.values) - solved.values[state]
            losses[move] = max(abs(to_float(gap)), _TINY) if gap else 0
    return losses


def _largest_reward(solved: SolvedGame) -> float:
    paid = (lottery.rewards for lottery in solved.graph.lotteries)
    return to_float(max((max(rewards) for rewards in paid if min(rewards) < 0 < max(rewards)), default=0))


def _stalling_moves(flows: Flows, is_level: Flags) -> list[int]:
    """The moves without loss after which every way to end without loss comes back through their state."""
    level = np.flatnonzero(is_level)
    if len(level) == np.count_nonzero(~flows.is_over) or flows.is_layered:
        return []
    paths = flows.paths(level)
    distances, owners = flows.distances_to_end(paths), flows.owners()
    doubtful = np.flatnonzero(is_level & (flows.least_after(distances) >= distances[owners]))
    if not len(doubtful):
        return []
    _, components = connected_components(paths, connection="strong")
    stalling = []
    for move in doubtful:
        state = owners[move]
        waiting = list(flows.leads.indices[flows.leads.indptr[move] : flows.leads.indptr[move + 1]])
        seen = {state}
        for target in waiting:
            if target not in seen:
                if distances[target] <= distances[state] or components[target] != components[state]:
                    break
                seen.add(target)
                waiting += list(paths.indices[paths.indptr[target] : paths.indptr[target + 1]])
        else:
            stalling.append(int(move))
    return stalling
