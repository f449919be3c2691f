"""Proves the answers to questions about a chain that ends.

The certificate gives expected visits. They are right if each state's visits equal what flows into
it: since play ends, those equations have one solution.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.check.bellman import expectation
from oddsbook.check.summary import most_moves
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Spread
from oddsbook.frontends.rules.labels import label
from oddsbook.model.certificates import Column, Rational, UnreadableCertificate, read_certificate
from oddsbook.model.questions import Asked, Chance, Event, Total
from oddsbook.model.solution import Solution
from oddsbook.model.strategy import Chain

_FLOW = "The visits to each state equal what flows into it"
_ZERO = fmpq(0)


@dataclass(frozen=True)
class TotalCertificate:
    """From each state, the expected sum; and the same, counting only games that never meet the condition."""

    ahead: Column
    in_vain: Column | None
    variance: Rational
    largest: Rational


@dataclass(frozen=True)
class QuestionCertificate:
    """Columns are named by the functions at whose states play is stopped."""

    visits: dict[str, Column]
    reaching: dict[str, Column]
    totals: dict[str, TotalCertificate]


def inflow(chain: Chain, visits: list[fmpq], stops: Collection[int] = ()) -> list[fmpq]:
    """What the visits to each state send on to the others."""
    arriving = [_ZERO] * len(visits)
    for state in chain.unfinished:
        if visits[state] and state not in stops:
            for chance, target, _ in chain.step(state).outcomes():
                arriving[target] += visits[state] * chance
    return arriving


@dataclass
class _Proved:
    """Hands out a stored column only after putting it to its equations."""

    chain: Chain
    certificate: QuestionCertificate
    audit: Audit
    _done: set[tuple[str, str]] = field(default_factory=set)

    def _column(self, columns: Mapping[str, list[fmpq]], name: str) -> list[fmpq]:
        if len(columns.get(name, ())) != len(self.chain.graph):
            raise UnreadableCertificate(f"expected a column {name!r} with an entry for each state")
        return columns[name]

    def _require(self, stored: list[fmpq], expected: list[fmpq]) -> None:
        if stored != expected:
            state = next(state for state, entry in enumerate(stored) if entry != expected[state])
            self.audit.require(_FLOW, False, [], state=label(self.chain.graph.states[state]))

    def visits(self, *stopping: Event) -> list[fmpq]:
        name = " ".join(sorted({event.name for event in stopping}))
        column = self._column(self.certificate.visits, name)
        if ("visits", name) not in self._done:
            self._done.add(("visits", name))
            arriving = inflow(self.chain, column, {state for event in stopping for state in event.states})
            arriving[0] += 1
            self._require(column, arriving)
        return column

    def reaching(self, event: Event) -> list[fmpq]:
        column = self._column(self.certificate.reaching, event.name)
        if ("reaching", event.name) not in self._done:
            self._done.add(("reaching", event.name))
            expected = [_ZERO] * len(column)
            for state in set(self.chain.unfinished) - event.states:
                for chance, target, _ in self.chain.step(state).outcomes():
                    expected[state] += chance if target in event.states else chance * column[target]
            self._require(column, expected)
        return column

    def chance_of_none(self, *events: Event) -> fmpq:
        """That play ends with none of the events."""
        visits, graph = self.visits(*events), self.chain.graph
        ends = (state for state in self.chain.reached if graph.is_over(state))
        return sum((visits[end] for end in ends if not any(end in event.states for event in events)), _ZERO)

    def visits_given(self, state: int, given: Event | None) -> fmpq:
        """In games that meet the condition: the visits from then on, and those before."""
        if given is None or state in given.states:
            return self.visits()[state]
        earlier = self.visits(given)[state]
        coming = _ZERO if self.chain.graph.is_over(state) else self.reaching(given)[state]
        return (self.visits()[state] - earlier) + earlier * coming


def _answer(proved: _Proved, asked: Asked, condition: fmpq) -> fmpq | dict[str, fmpq]:
    given = asked.given
    if isinstance(asked, Chance):
        missed = proved.chance_of_none(asked.event)
        if given:
            missed -= proved.chance_of_none(asked.event, given)
        return 1 - missed / condition
    if isinstance(asked, Total):
        return (
            sum(
                (proved.visits_given(state, given) * amount for state, amount in asked.amounts.items()), _ZERO
            )
            / condition
        )
    table = {}
    for key, states in asked.states.items():
        if chance := sum((proved.visits_given(state, given) for state in states), _ZERO):
            table[key] = chance / condition
    return table


def _square(
    chain: Chain,
    visits: list[fmpq],
    asked: Total,
    gains: Mapping[int, fmpq],
    sums: list[fmpq],
    stops: Collection[int],
) -> fmpq | None:
    """The mean square of a sum, if `sums` is what `gains` add up to from each state. Else None."""
    expected = [fmpq(gains.get(state, 0)) for state in range(len(chain.graph))]
    if len(sums) != len(expected):
        return None
    for state in set(chain.unfinished).difference(stops):
        expected[state] += expectation(*chain.step(state), sums)
    if sums != expected:
        return None
    return sum((visits[s] * asked.amounts[s] * (2 * sums[s] - gain) for s, gain in gains.items()), _ZERO)


def _variance_holds(proved: _Proved, asked: Total, stored: TotalCertificate, mean: fmpq) -> bool:
    chain, given = proved.chain, asked.given
    square = _square(chain, proved.visits(), asked, asked.amounts, stored.ahead, ())
    if given and square is not None:
        reaching = proved.reaching(given)
        gains = {
            s: amount * (1 - reaching[s]) for s, amount in asked.amounts.items() if s not in given.states
        }
        in_vain = _square(chain, proved.visits(given), asked, gains, stored.in_vain or [], given.states)
        square = None if in_vain is None else (square - in_vain) / (1 - proved.chance_of_none(given))
    largest = max(map(abs, asked.amounts.values()), default=0)
    return square is not None and (stored.variance, stored.largest) == (square - mean**2, largest)


def question_spread(solution: Solution, name: str, address: str) -> Spread:
    """Of one game that meets the question's condition."""
    exact = solution.at(address)
    if (total := solution.certificate.get("totals", {}).get(name)) is None:
        return Spread.of_event(exact)
    reach = (most_moves(solution) + 1) * to_fraction(total["largest"]) + abs(exact)
    return Spread(to_fraction(total["variance"]), reach)


def check_questions(
    chain: Chain, questions: Mapping[str, Asked], raw: Mapping[str, Any], audit: Audit
) -> None:
    """That play ends must be proved already."""
    if not questions:
        return
    certificate = read_certificate(QuestionCertificate, raw)
    proved = _Proved(chain, certificate, audit)
    answers = {}
    for name, asked in questions.items():
        condition = 1 - proved.chance_of_none(asked.given) if asked.given else fmpq(1)
        if not condition:
            raise UnreadableCertificate(f"visits: they give the condition of {name} no chance")
        answers[name] = _answer(proved, asked, condition)
        if isinstance(asked, Total):
            stored = certificate.totals.get(name)
            holds = stored is not None and _variance_holds(proved, asked, stored, answers[name])
            audit.require("The same sum, carried backwards from the end", holds, [name])
    audit.same(_FLOW, **answers)
