"""The play behind a game's bounds, for Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import Any

from oddsbook.exact.rational import to_fraction
from oddsbook.families.custom.bounded.check import stored_game
from oddsbook.families.custom.bounded.findings import BoundedGame
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.families.custom.strategy import BestStrategy, UnknownState
from oddsbook.frontends.rules.labels import label
from oddsbook.model.bounds.play import LOW
from oddsbook.model.solution import Solution
from oddsbook.model.state_graph import Move
from oddsbook.support.errors import OddsbookError


@dataclass(frozen=True, eq=False, repr=False)
class BoundedStrategy(BestStrategy):
    """It guarantees the bounds, and need not be the best. Each value and worth is a pair `(low, high)`."""

    _bounded: BoundedGame

    def _number(self, state: Any) -> int:
        explored = self._bounded.explored
        if not self._bounded.is_whole and self._numbers.get(state, explored) >= explored:
            raise UnknownState(f"the state {label(state)} is not among the {explored:,} that were explored.")
        return super()._number(state)

    def __iter__(self) -> Iterator[Any]:
        graph = self._game.graph
        explored = islice(zip(graph.states, graph.menus, strict=True), self._bounded.explored)
        return (state for state, menu in explored if menu.names)

    def __repr__(self) -> str:
        return f"<play that guarantees the bounds, in {len(self):,} states>"

    def value(self, state: Any) -> Any:
        bounds = self._bounded.enclosure.at(self._number(state))
        return bounds.low, bounds.high

    def worths(self, state: Any) -> dict[Any, Any]:
        graph, number = self._game.graph, self._number(state)
        return dict(zip(graph.menus[number].names, map(self._worth, graph.moves(number)), strict=True))

    def _worth(self, move: Move) -> tuple[Fraction, Fraction]:
        low = high = Fraction(0)
        for chance, target, reward in move.outcomes():
            ahead = self._bounded.enclosure.at(target)
            low += to_fraction(chance) * (to_fraction(reward) + ahead.low)
            high += to_fraction(chance) * (to_fraction(reward) + ahead.high)
        return low, high

    def table(self) -> Any:
        raise OddsbookError("the table holds exact values. Ask about each state instead.")


def strategy(spec: CustomSpec, solution: Solution) -> BoundedStrategy:
    with spec.running() as rules:
        game = stored_game(spec, rules, solution.certificate)
    return BoundedStrategy(game.play.solved(game.graphs[LOW], game.enclosure), None, game)
