"""Expected visits to the states of a Markov chain, carried forwards from where play enters."""

import heapq
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from flint import fmpq

from oddsbook.model.strategy import Chain
from oddsbook.solve.graphs.components import Component, components_of_arrays, places_in
from oddsbook.solve.graphs.cycles import MOST_FILL
from oddsbook.solve.linear.sparse_lu import ZERO, SparseLU, SparseVector

# For each state, where play can go on to, and with what chance. The rest of the chance is lost.
Links = Sequence[Sequence[tuple[int, fmpq]]]


@dataclass
class Flow:
    """The equations x(t) = inflow(t) + the sum of x(s) p(s, t). From every state, chance must drain away."""

    links: Links
    components: list[Component]
    # Each state's place in `components`, which come last first.
    places: list[int]
    _factors: dict[int, SparseLU] = field(default_factory=dict)

    def visits(self, inflow: Mapping[int, fmpq]) -> dict[int, fmpq]:
        """A state that is left out has none. The work grows only with the states that are met."""
        visits = dict(inflow)
        waiting = sorted({-self.places[state] for state in inflow})
        queued = set(waiting)
        while waiting:
            place = -heapq.heappop(waiting)
            states = self.components[place]
            if isinstance(states, int):
                states = [states]
            else:
                solved = self._factored(place, states).solve([visits.get(state, ZERO) for state in states])
                visits.update(zip(states, solved, strict=True))
            for state in states:
                for target, chance in self.links[state]:
                    if (later := self.places[target]) != place:
                        visits[target] = visits.get(target, ZERO) + visits[state] * chance
                        if -later not in queued:
                            queued.add(-later)
                            heapq.heappush(waiting, -later)
        return visits

    def _factored(self, place: int, states: Sequence[int]) -> SparseLU:
        if place not in self._factors:
            position = {state: index for index, state in enumerate(states)}
            columns: list[SparseVector] = [{index: fmpq(1)} for index in range(len(states))]
            for column, state in zip(columns, states, strict=True):
                for target, chance in self.links[state]:
                    if target in position:
                        column[position[target]] = column.get(position[target], ZERO) - chance
            self._factors[place] = SparseLU(columns, MOST_FILL)
        return self._factors[place]


def flow_along(links: Links) -> Flow:
    targets = np.fromiter((target for target, _ in chain.from_iterable(links)), np.int32)
    components = list(components_of_arrays(np.cumsum([0, *map(len, links)]), targets))
    return Flow(links, components, places_in(components, len(links)))


def links_of(played: Chain, stops: Container[int] = ()) -> Links:
    """The chain's outcomes, with none out of `stops`."""
    return [
        ()
        if state in stops or played.graph.is_over(state)
        else [(target, chance) for chance, target, _ in played.step(state).outcomes()]
        for state in range(len(played.graph))
    ]
