"""The distribution of the total reward of a chain that ends.

With `floors[s]` the least total that can still come from s, an outcome's excess, its reward plus
the change of floor, is never negative. Play is carried forwards one level of excess at a time, so
each chance is final when its level is done, even if the levels have no end.
"""

import heapq
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from flint import fmpq

from oddsbook.model.strategy import Chain
from oddsbook.solve.graphs.components import components_last_first, places_in
from oddsbook.solve.graphs.visits import flow_along
from oddsbook.solve.linear.sparse_lu import ZERO

MOST_PAIRS = 200_000
MOST_BITS = 30_000_000
# An endless distribution is given until so little remains, or for so many totals.
LEAST_REMAINING = fmpq(1, 10**6)
MOST_ENDLESS_TOTALS = 1_000
_MOST_RELAXATIONS = 2_000_000
_REMEMBERED = 10_000
_NOT_GIVEN: tuple[dict[str, Any], dict[str, Any]] = (
    {"reward_distribution": None, "reward_remainder": None, "reward_median": None},
    {"distribution": None},
)


class _Arc(NamedTuple):
    target: int
    chance: fmpq
    excess: fmpq


def _floors(chain: Chain, sign: int, places: list[int]) -> list[fmpq] | None:
    """Shortest paths, by Bellman and Ford's method. None if a cycle lowers the total."""
    entered_by = defaultdict(list)
    for state in chain.unfinished:
        targets, lottery = chain.step(state)
        for target, reward in zip(targets, lottery.rewards, strict=True):
            entered_by[target].append((state, sign * reward))
    floors = {state: ZERO for state in chain.reached if chain.graph.is_over(state)}
    moves_to_end = dict.fromkeys(floors, 0)
    # Taking the last components first settles a game without cycles in one pass.
    waiting, relaxations = sorted((places[state], 0, state) for state in floors), 0
    queued = set(floors)
    while waiting:
        *_, target = heapq.heappop(waiting)
        queued.remove(target)
        for state, reward in entered_by[target]:
            if state not in floors or floors[target] + reward < floors[state]:
                floors[state], moves_to_end[state] = floors[target] + reward, moves_to_end[target] + 1
                relaxations += 1
                if moves_to_end[state] > len(chain.reached) or relaxations > _MOST_RELAXATIONS:
                    return None
                if state not in queued:
                    queued.add(state)
                    heapq.heappush(waiting, (places[state], relaxations, state))
    return [floors.get(state, ZERO) for state in range(len(chain.graph))]


def _bounded_end(chain: Chain, places: list[int]) -> tuple[int, list[fmpq]] | None:
    """A sign that gives the total a least value, and the floors of the total times that sign."""
    can_gain = any(
        reward > 0 and places[target] == places[state]
        for state in chain.unfinished
        for _, target, reward in chain.step(state).outcomes()
    )
    for sign in (1, -1) if can_gain else (-1, 1):
        if (floors := _floors(chain, sign, places)) is not None:
            return sign, floors
    return None


def reward_distribution(chain: Chain) -> tuple[dict[str, Any], dict[str, Any]]:
    """The quantities, and their part of the certificate."""
    if len(chain.reached) > MOST_PAIRS:
        return _NOT_GIVEN
    numbers = sorted(chain.reached)
    size, chain = len(chain.graph), _renumbered(chain, numbers)
    places = places_in(components_last_first(chain.graph), len(numbers))
    if not (bounded := _bounded_end(chain, places)):
        return _NOT_GIVEN
    sign, floors = bounded

    @lru_cache(maxsize=_REMEMBERED)
    def arcs(state: int) -> list[_Arc]:
        outcomes = () if chain.graph.is_over(state) else chain.step(state).outcomes()
        return [_Arc(to, chance, sign * paid + floors[to] - floors[state]) for chance, to, paid in outcomes]

    is_endless = any(arc.excess and places[arc.target] == places[s] for s in chain.reached for arc in arcs(s))
    levels = _levels(chain, arcs, is_endless)
    if levels is None:
        return _NOT_GIVEN
    totals = {sign * (floors[0] + level): _ended(chain, visits) for level, visits in levels}
    chances = {total: chance for total, chance in sorted(totals.items()) if chance}
    remainder = 1 - sum(chances.values())
    quantities = {
        "reward_distribution": {str(total): chance for total, chance in chances.items()},
        "reward_remainder": remainder,
        "reward_median": _median(chances, remainder if sign < 0 else ZERO),
    }
    stored = [
        {"excess": level, "states": [numbers[state] for state in visits], "visits": list(visits.values())}
        for level, visits in levels
    ]
    all_floors = [ZERO] * size
    for number, floor in zip(numbers, floors, strict=True):
        all_floors[number] = floor
    return quantities, {"distribution": {"sign": sign, "floors": all_floors, "levels": stored}}


def _renumbered(chain: Chain, states: Sequence[int]) -> Chain:
    """With only the states that play reaches, which may be few of a large game's."""
    numbers, graph = array("i", [0]) * len(chain.graph), chain.graph.without_moves()
    for number, state in enumerate(states):
        numbers[state] = number
    for state in states:
        moves = ((map(numbers.__getitem__, to), lottery) for to, lottery in chain.graph.moves(state))
        graph.add_state(chain.graph.menus[state], moves)
    return Chain(graph, range(len(states)))


def _ended(chain: Chain, visits: dict[int, fmpq]) -> fmpq:
    return sum((times for state, times in visits.items() if chain.graph.is_over(state)), ZERO)


def _levels(
    chain: Chain, arcs: Callable[[int], list[_Arc]], is_endless: bool
) -> list[tuple[fmpq, dict[int, fmpq]]] | None:
    """The visits at each level of excess. None if they are too many to give a finite distribution whole."""
    flow = flow_along(
        [[(arc.target, arc.chance) for arc in arcs(s) if not arc.excess] for s in chain.reached]
    )
    inflows: dict[fmpq, dict[int, fmpq]] = {ZERO: {0: fmpq(1)}}
    levels: list[tuple[fmpq, dict[int, fmpq]]] = []
    waiting, remainder = [ZERO], fmpq(1)
    pairs = bits = 0
    while waiting:
        level = heapq.heappop(waiting)
        visits = dict(sorted(flow.visits(inflows.pop(level)).items()))
        pairs += len(visits)
        bits += sum(times.height_bits() for times in visits.values())
        if pairs > MOST_PAIRS or bits > MOST_BITS:
            return levels if is_endless and levels else None
        levels.append((level, visits))
        remainder -= _ended(chain, visits)
        if is_endless and (remainder < LEAST_REMAINING or len(levels) == MOST_ENDLESS_TOTALS):
            break
        for state, times in visits.items():
            for target, chance, excess in arcs(state):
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
