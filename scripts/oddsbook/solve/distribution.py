"""The distribution of the total reward of a chain that ends.

With `floors[s]` the least total that can still come from s, an outcome's excess, its reward plus
the change of floor, is never negative. Play is carried forwards one level of excess at a time, so
each chance is final when its level is done, even if the levels have no end.
"""

import heapq
from collections import defaultdict
from typing import Any, Literal, NamedTuple

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Array, Column
from oddsbook.model import graphs
from oddsbook.model.model import Model, Move, Reward, firsts_of
from oddsbook.model.solved import Distribution
from oddsbook.solve.chains import Flow
from oddsbook.solve.linear.sparse_lu import ZERO

MOST_PAIRS = 200_000
MOST_BITS = 30_000_000
# An endless distribution is given until so little remains, or for so many totals.
LEAST_REMAINING = fmpq(1, 10**6)
MOST_ENDLESS_TOTALS = 1_000
_MOST_RELAXATIONS = 2_000_000
_NOT_GIVEN: dict[str, Any] = dict.fromkeys(("reward_distribution", "reward_remainder", "reward_median"))

_Levels = list[tuple[Reward, dict[int, fmpq]]]


class _Arc(NamedTuple):
    target: int
    chance: fmpq
    excess: Reward


def _floors(moves: list[Move | None], sign: int, places: list[int]) -> list[Reward] | None:
    """Shortest paths, by Bellman and Ford's method. None if a cycle lowers the total."""
    entered_by = defaultdict(list)
    for state, move in enumerate(moves):
        for target, reward in zip(move.targets, move.rewards, strict=True) if move else ():
            entered_by[target].append((state, sign * reward))
    floors: dict[int, Reward] = {state: 0 for state, move in enumerate(moves) if not move}
    moves_to_end, queued = dict.fromkeys(floors, 0), set(floors)
    # Taking the last components first settles a game without cycles in one pass.
    waiting, relaxations = sorted((places[state], 0, state) for state in floors), 0
    while waiting:
        *_, target = heapq.heappop(waiting)
        queued.remove(target)
        for state, reward in entered_by[target]:
            if state not in floors or floors[target] + reward < floors[state]:
                floors[state], moves_to_end[state] = floors[target] + reward, moves_to_end[target] + 1
                relaxations += 1
                if moves_to_end[state] > len(moves) or relaxations > _MOST_RELAXATIONS:
                    return None
                if state not in queued:
                    queued.add(state)
                    heapq.heappush(waiting, (places[state], relaxations, state))
    return [floors[state] for state in range(len(moves))]


def _bounded_end(moves: list[Move | None], places: list[int]) -> tuple[Literal[1, -1], list[Reward]] | None:
    """A sign that gives the total a least value, and the floors of the total times that sign."""
    can_gain = any(
        reward > 0 and places[target] == places[state]
        for state, move in enumerate(moves)
        if move
        for target, reward in zip(move.targets, move.rewards, strict=True)
    )
    signs: tuple[Literal[1, -1], ...] = (1, -1) if can_gain else (-1, 1)
    return next(((sign, floors) for sign in signs if (floors := _floors(moves, sign, places))), None)


def reward_distribution(chain: Model, reached: Array) -> tuple[dict[str, Any], Distribution | None]:
    """The quantities, and their part of the certificate."""
    if len(states := np.flatnonzero(reached)) > MOST_PAIRS:
        return _NOT_GIVEN, None
    # From here on, only the states that play reaches have numbers. They may be few of a large game's.
    numbers = memoryview(np.cumsum(reached) - 1)
    moves = [
        own[0]._replace(targets=[numbers[target] for target in own[0].targets]) if own else None
        for own in chain.moves_by_state(states).values()
    ]
    places = graphs.strong_components(graphs.links(chain))[states].tolist()
    if not (bounded := _bounded_end(moves, places)):
        return _NOT_GIVEN, None
    sign, floors = bounded
    arcs = [
        [_Arc(to, chance, sign * paid + floors[to] - floors[state]) for chance, to, paid in move.outcomes()]
        if move
        else []
        for state, move in enumerate(moves)
    ]
    del moves
    is_endless = any(
        arc.excess and places[arc.target] == places[s] for s, own in enumerate(arcs) for arc in own
    )
    if (levels := _levels(arcs, is_endless)) is None:
        return _NOT_GIVEN, None
    totals = {fmpq(sign * (floors[0] + level)): _ended(arcs, visits) for level, visits in levels}
    chances = {total: chance for total, chance in sorted(totals.items()) if chance}
    remainder = 1 - sum(chances.values(), ZERO)
    quantities = {
        "reward_distribution": {str(total): chance for total, chance in chances.items()},
        "reward_remainder": remainder,
        "reward_median": _median(chances, remainder if sign < 0 else ZERO),
    }
    all_floors = Column.zeros(len(chain))
    all_floors.put_each(states.tolist(), floors)
    return quantities, Distribution(
        sign,
        all_floors,
        [fmpq(level) for level, _ in levels],
        firsts_of([len(visits) for _, visits in levels]),
        states[[state for _, visits in levels for state in visits]].astype(np.int32),
        Column.of([times for _, visits in levels for times in visits.values()]),
    )


def _ended(arcs: list[list[_Arc]], visits: dict[int, fmpq]) -> fmpq:
    return sum((times for state, times in visits.items() if not arcs[state]), ZERO)


def _levels(arcs: list[list[_Arc]], is_endless: bool) -> _Levels | None:
    """The visits at each level of excess. None if they are too many to give a finite distribution whole."""
    flow = Flow([[(arc.target, arc.chance) for arc in own if not arc.excess] for own in arcs])
    inflows: dict[Reward, dict[int, fmpq]] = {0: {0: fmpq(1)}}
    levels: _Levels = []
    waiting, remainder = list(inflows), fmpq(1)
    pairs = bits = 0
    while waiting:
        level = heapq.heappop(waiting)
        visits = dict(sorted(flow.visits(inflows.pop(level)).items()))
        pairs += len(visits)
        bits += sum(times.height_bits() for times in visits.values())
        if pairs > MOST_PAIRS or bits > MOST_BITS:
            return levels if is_endless and levels else None
        levels.append((level, visits))
        remainder -= _ended(arcs, visits)
        if is_endless and (remainder < LEAST_REMAINING or len(levels) == MOST_ENDLESS_TOTALS):
            break
        for state, times in visits.items():
            for target, chance, excess in arcs[state]:
                if excess:
                    if (inflow := inflows.get(level + excess)) is None:
                        inflow = inflows[level + excess] = {}
                        heapq.heappush(waiting, level + excess)
                    inflow[target] = inflow.get(target, ZERO) + times * chance
    return levels


def _median(chances: dict[fmpq, fmpq], below: fmpq) -> fmpq | None:
    """The least total that at least half of the games do not pass. None if it lies in the remainder."""
    if 2 * below >= 1:
        return None
    for total, chance in chances.items():
        below += chance
        if 2 * below >= 1:
            return total
    return None
