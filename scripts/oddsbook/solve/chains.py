"""Linear equations along a Markov chain that ends: totals carried backwards, and visits carried forwards."""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from operator import add, mul

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Array, Column, Ratios
from oddsbook.model.model import Model, Move
from oddsbook.solve import cost
from oddsbook.solve.components import batches_last_first, components_of, states_of
from oddsbook.solve.linear.sparse_lu import ZERO, SparseLU, SparseVector
from oddsbook.support.memory import require_room

# What each of some states adds to a total.
Gains = Callable[[Array], Ratios]
# For each state, where play can go on to, and with what chance. The rest of the chance is lost.
Links = Sequence[Sequence[tuple[int, fmpq]]]

_MOST_FILL = 150


def mean_after(move: Move, column: Mapping[int, fmpq]) -> fmpq:
    """The expected entry of `column` where the move leads."""
    targets, weights, scale, _ = move
    entries: Iterable[fmpq] = map(column.__getitem__, targets)
    # Dice and shuffled cards need no products.
    total = reduce(add, entries if scale == len(weights) else map(mul, entries, weights))
    return total if scale == 1 else total / scale


def worth(move: Move, values: Mapping[int, fmpq]) -> fmpq:
    """A move's Q-value: its expected reward plus the expected value of where it leads."""
    ahead = mean_after(move, values)
    return (
        ahead + fmpq(1, move.scale) * sum(map(mul, move.weights, move.rewards))
        if any(move.rewards)
        else ahead
    )


def factored(links: Mapping[int, Iterable[tuple[int, fmpq]]], transposed: bool = False) -> SparseLU:
    """I - P, where P holds the links among the given states."""
    place = {state: index for index, state in enumerate(links)}
    columns: list[SparseVector] = [{index: fmpq(1)} for index in range(len(place))]
    for source, own in enumerate(links.values()):
        for target, chance in own:
            if target in place:
                row, column = (place[target], source) if transposed else (source, place[target])
                columns[column][row] = columns[column].get(row, ZERO) - chance
    factors = SparseLU(columns, _MOST_FILL)
    cost.note_system(len(place), len(factors.unused_rows))
    return factors


def _links(move: Move) -> list[tuple[int, fmpq]]:
    return [(target, chance) for chance, target, _ in move.outcomes()]


class Totals:
    """Solves x(s) = gain(s) + the mean of x after s, for any gains."""

    def __init__(self, chain: Model) -> None:
        self._chain, self._batches = chain, batches_last_first(chain)
        self._factors: dict[int, SparseLU] = {}

    def of(self, gains: Gains, at_ends: bool = False) -> Column:
        """Where play is over, x is 0 or, with `at_ends`, the gain."""
        chain, totals = self._chain, Column.zeros(len(self._chain))
        if at_ends:
            totals.put(ends := np.flatnonzero(chain.is_over), gains(ends))
        for batch in self._batches:
            require_room(None, "solving it")
            if isinstance(batch, np.ndarray):
                block = chain.block(chain.first_move[batch])
                totals.put(batch, (block.mean(totals.take(block.targets)) + gains(batch)).reduced())
                continue
            moves = chain.moves_by_state(state for component in batch for state in states_of(component))
            own = dict(zip(moves, gains(np.fromiter(moves, int)).rationals(), strict=True))
            known = totals.by_state(target for (move,) in moves.values() for target in move.targets)
            for component in batch:
                require_room(None, "solving it")
                sums = [mean_after(moves[state][0], known) + own[state] for state in states_of(component)]
                if not isinstance(component, int):
                    if component[0] not in self._factors:
                        self._factors[component[0]] = factored({s: _links(moves[s][0]) for s in component})
                    sums = self._factors[component[0]].solve(sums)
                known.update(zip(states_of(component), sums, strict=True))
            totals.put_each(list(moves), map(known.__getitem__, moves))
        return totals


class Flow:
    """Solves x(t) = inflow(t) + the sum of x(s) p(s, t), for any inflow.

    From every state, chance must drain away.
    """

    def __init__(self, links: Links) -> None:
        self.links, self.components = links, components_of([[target for target, _ in own] for own in links])
        self.places = [0] * len(links)
        for place, component in enumerate(self.components):
            for state in states_of(component):
                self.places[state] = place
        self._factors: dict[int, SparseLU] = {}

    @classmethod
    def along(cls, chain: Model) -> "Flow":
        return cls(
            [_links(moves[0]) if moves else () for moves in chain.moves_by_state(range(len(chain))).values()]
        )

    def visits(self, inflow: Mapping[int, fmpq]) -> dict[int, fmpq]:
        """A state that is left out has none. The work grows only with the states that are met."""
        visits = dict(inflow)
        waiting = sorted({-self.places[state] for state in inflow})
        queued = set(waiting)
        while waiting:
            place = -heapq.heappop(waiting)
            if not isinstance(states := self.components[place], int):
                if place not in self._factors:
                    self._factors[place] = factored(
                        {state: self.links[state] for state in states}, transposed=True
                    )
                solved = self._factors[place].solve([visits.get(state, ZERO) for state in states])
                visits.update(zip(states, solved, strict=True))
            for state in states_of(states):
                for target, chance in self.links[state]:
                    if (later := self.places[target]) != place:
                        visits[target] = visits.get(target, ZERO) + visits[state] * chance
                        if -later not in queued:
                            queued.add(-later)
                            heapq.heappush(waiting, -later)
        return visits


def long_run_shares(chain: Model) -> tuple[list[fmpq], list[fmpq]]:
    """Of a chain that never ends: the shares x, with x = x P, and a y with x = start + y P - y."""
    whole = Flow.along(chain)
    closed = [
        states
        for place, states in enumerate(whole.components)
        if not isinstance(states, int)
        and all(whole.places[target] == place for state in states for target, _ in whole.links[state])
    ]
    # Play is stopped at one state of each closed class, and then it ends.
    homes = {states[0] for states in closed}
    flow = Flow([() if state in homes else own for state, own in enumerate(whole.links)])
    on_the_way, shares = flow.visits({0: fmpq(1)}), [ZERO] * len(chain)
    for states in closed:
        leaving: dict[int, fmpq] = {}
        for target, chance in whole.links[states[0]]:
            leaving[target] = leaving.get(target, ZERO) + chance
        # Between two visits to that state, each is visited in proportion to its share.
        lap = flow.visits(leaving)
        weight = on_the_way[states[0]] / sum(lap.values())
        for state in states:
            shares[state] = lap[state] * weight
    owed = flow.visits({state: share for state, share in enumerate(shares) if share})
    return shares, [on_the_way.get(state, ZERO) - owed.get(state, ZERO) for state in range(len(chain))]
