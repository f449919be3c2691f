"""Answers questions about a chain that ends, from the expected visits to its states."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from oddsbook.model.questions import Asked, Chance, Event, Total
from oddsbook.model.strategy import Chain
from oddsbook.solve.graphs.chains import ChainSystem
from oddsbook.solve.graphs.visits import flow_along, links_of
from oddsbook.solve.linear.sparse_lu import ZERO


@dataclass
class _Columns:
    """Each is solved once, and has an entry for each state."""

    chain: Chain
    visits: dict[str, list[fmpq]] = field(default_factory=dict)
    reaching: dict[str, list[fmpq]] = field(default_factory=dict)

    def visits_until(self, *events: Event) -> list[fmpq]:
        """The expected visits if play stops where one of the events happens."""
        name = " ".join(sorted({event.name for event in events}))
        if name not in self.visits:
            stops = frozenset[int]().union(*(event.states for event in events))
            visits = flow_along(links_of(self.chain, stops)).visits({0: fmpq(1)})
            self.visits[name] = [visits.get(state, ZERO) for state in range(len(self.chain.graph))]
        return self.visits[name]

    def chance_of_any(self, *events: Event) -> fmpq:
        stops = frozenset[int]().union(*(event.states for event in events))
        return _sum_over(self.visits_until(*events), stops)

    def chance_of_reaching(self, event: Event) -> list[fmpq]:
        """From each state outside the event."""
        if event.name not in self.reaching:
            stopped = self.chain.stopped_at(event.states)

            def entering(state: int) -> fmpq:
                outcomes = stopped.step(state).outcomes()
                return sum((chance for chance, target, _ in outcomes if target in event.states), ZERO)

            self.reaching[event.name] = ChainSystem(stopped).totals(entering)
        return self.reaching[event.name]


def _sum_over(column: list[fmpq], states: Iterable[int]) -> fmpq:
    return sum(map(column.__getitem__, states), ZERO)


def _visits_in_games_with(columns: _Columns, given: Event, states: Iterable[int]) -> dict[int, fmpq]:
    """All visits, less those before the event in games where it then never happens."""
    visits, before, graph = columns.visits_until(), columns.visits_until(given), columns.chain.graph
    kept = {}
    for state in states:
        if state in given.states:
            kept[state] = visits[state]
        else:
            later = ZERO if graph.is_over(state) else columns.chance_of_reaching(given)[state]
            kept[state] = visits[state] - before[state] * (1 - later)
    return kept


def _answer(columns: _Columns, asked: Asked) -> fmpq | dict[str, fmpq]:
    given = asked.given
    condition = columns.chance_of_any(given) if given else fmpq(1)
    if isinstance(asked, Chance):
        chance = columns.chance_of_any(asked.event)
        return (
            (chance + condition - columns.chance_of_any(asked.event, given)) / condition if given else chance
        )
    counted = (
        asked.amounts if isinstance(asked, Total) else [s for group in asked.states.values() for s in group]
    )
    visits: Any = _visits_in_games_with(columns, given, counted) if given else columns.visits_until()
    if isinstance(asked, Total):
        return sum((visits[state] * amount for state, amount in asked.amounts.items()), ZERO) / condition
    chances = {key: _sum_over(visits, states) / condition for key, states in asked.states.items()}
    return {key: chance for key, chance in chances.items() if chance}


def _second_moment(columns: _Columns, asked: Total, mean: fmpq) -> dict[str, Any]:
    """What a simulation of a total is judged by. A sum X = f + X' has the square f (2 X - f) + X'^2."""
    chain, amounts, given = columns.chain, asked.amounts, asked.given
    ahead = ChainSystem(chain).totals(lambda state: fmpq(amounts.get(state, 0)), at_ends=amounts)
    square = sum((columns.visits_until()[s] * f * (2 * ahead[s] - f) for s, f in amounts.items()), ZERO)
    in_vain = None
    if given:
        # The same for the games that never meet the condition, which are then taken off.
        reaching, before = columns.chance_of_reaching(given), columns.visits_until(given)
        lost = {
            state: amount * (1 - reaching[state])
            for state, amount in amounts.items()
            if state not in given.states
        }
        in_vain = ChainSystem(chain.stopped_at(given.states)).totals(
            lambda state: lost.get(state, ZERO), at_ends=lost
        )
        square -= sum((before[s] * amounts[s] * (2 * in_vain[s] - lost[s]) for s in lost), ZERO)
        square /= columns.chance_of_any(given)
    largest = fmpq(max(map(abs, amounts.values()), default=0))
    return {"ahead": ahead, "in_vain": in_vain, "variance": square - mean**2, "largest": largest}


def answer_questions(chain: Chain, questions: Mapping[str, Asked]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The answers by name, and their part of the certificate."""
    if not questions:
        return {}, {}
    columns = _Columns(chain)
    answers = {name: _answer(columns, asked) for name, asked in questions.items()}
    totals = {
        name: _second_moment(columns, asked, answers[name])
        for name, asked in questions.items()
        if isinstance(asked, Total)
    }
    return answers, {"visits": columns.visits, "reaching": columns.reaching, "totals": totals}
