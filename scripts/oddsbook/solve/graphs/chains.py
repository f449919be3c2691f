"""Expected totals along a Markov chain that ends."""

from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import mul
from typing import cast

from flint import fmpq

from oddsbook.model.lottery import Reward
from oddsbook.model.strategy import Chain
from oddsbook.solve.graphs.components import Component, components_last_first, has_cycles
from oddsbook.solve.graphs.cycles import MOST_FILL
from oddsbook.solve.graphs.induction import mean_after
from oddsbook.solve.linear.sparse_lu import ZERO, SparseLU, SparseVector


@dataclass
class ChainSystem:
    """The equations x(s) = gain(s) + the mean of x after s, with x = 0 where play is over."""

    chain: Chain
    _factors: dict[int, SparseLU] = field(default_factory=dict)

    @cached_property
    def components(self) -> Sequence[Component]:
        """Of the states in which play goes on, last first."""
        graph = self.chain.graph
        components = components_last_first(graph)
        playing = (part for part in components if not (isinstance(part, int) and graph.is_over(part)))
        return list(playing) if has_cycles(components) else array("i", cast(Iterator[int], playing))

    def totals(self, gain: Callable[[int], fmpq], at_ends: Mapping[int, Reward] | None = None) -> list[fmpq]:
        """From each state, the expected sum of `gain` over the unfinished states that play visits.

        `at_ends` adds an amount for the state in which play is over.
        """
        totals = [ZERO] * len(self.chain.graph)
        for state, amount in (at_ends or {}).items():
            if self.chain.graph.is_over(state):
                totals[state] = fmpq(amount)
        for component in self.components:
            if isinstance(component, int):
                totals[component] = mean_after(*self.chain.step(component), totals) + gain(component)
                continue
            known = [mean_after(*self.chain.step(state), totals) + gain(state) for state in component]
            for state, total in zip(component, self._factored(component).solve(known), strict=True):
                totals[state] = total
        return totals

    def values(self) -> list[fmpq]:
        """The expected total reward from each state."""

        def paid(state: int) -> fmpq:
            lottery = self.chain.step(state).lottery
            return sum(map(mul, lottery.weights, lottery.rewards), ZERO) / lottery.scale

        return self.totals(paid)

    def _factored(self, states: Sequence[int]) -> SparseLU:
        if states[0] not in self._factors:
            position = {state: index for index, state in enumerate(states)}
            columns: list[SparseVector] = [{index: fmpq(1)} for index in range(len(states))]
            for row, state in enumerate(states):
                for chance, target, _ in self.chain.step(state).outcomes():
                    if target in position:
                        column = columns[position[target]]
                        column[row] = column.get(row, ZERO) - chance
            self._factors[states[0]] = SparseLU(columns, MOST_FILL)
        return self._factors[states[0]]
