"""A model with its best play, and what a checker needs to accept it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from flint import fmpq

from oddsbook.exact.addresses import steps
from oddsbook.exact.columns import Array, Column, objects
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.model import graphs
from oddsbook.model.certificates import Rational, Whole, instance_of, read_certificate
from oddsbook.model.model import Integers, Marks, Model, Question, Refusal, as_reward
from oddsbook.model.short_rule import ShortRule
from oddsbook.model.solution import Solution
from oddsbook.model.strategy import Strategy, chain_under


@dataclass(frozen=True, eq=False)
class Intervals(Sequence[fmpq]):
    """State s has a number from `low[s]` to `high[s]`, in units of 2^-bits.

    Read as a column, it gives the middle.
    """

    bits: Whole
    low: Integers
    high: Integers

    def at(self, state: int) -> Bounds:
        unit = Fraction(1, 1 << self.bits)
        return Bounds(int(self.low[state]) * unit, int(self.high[state]) * unit)

    def floats(self) -> Array:
        return np.asarray((objects(self.low) + self.high) / (2 << self.bits), float)

    def largest(self) -> fmpq:
        return fmpq(int(self.high.max()), 1 << self.bits)

    def __len__(self) -> int:
        return len(self.low)

    def __getitem__(self, state: Any) -> Any:
        return fmpq(int(self.low[state]) + int(self.high[state]), 2 << self.bits)


Exactly: TypeAlias = Annotated[Column, instance_of(Column)]
# A number for each state.
Values: TypeAlias = Exactly | Intervals


@dataclass(frozen=True)
class Play:
    """A strategy, and the expected total from each state on: the first player's, or else each one's."""

    strategy: Strategy
    values: list[Values]


@dataclass(frozen=True)
class Distribution:
    """The visits to each state with each total so far, which `check.distribution` explains.

    Level k of `excesses` has the entries from `firsts[k]` up to `firsts[k + 1]` of `states` and `visits`.
    """

    sign: Literal[1, -1]
    floors: Exactly
    excesses: list[Rational]
    firsts: Integers
    states: Integers
    visits: Exactly


@dataclass(frozen=True)
class StatedRule:
    """A player's short rule, with the best play against it. One that never errs when alone needs none."""

    player: Whole
    rule: ShortRule
    reply: Play | None


@dataclass(frozen=True)
class Certificate:
    """`totals` are further sums along play, by name. `lengths` is the number of moves still to come."""

    play: Play
    totals: dict[str, Values] = field(default_factory=dict)
    distribution: Distribution | None = None
    rules: list[StatedRule] = field(default_factory=list)


class ImpossibleCondition(Refusal):
    """A question's condition holds in no explored state that play can meet."""


@dataclass(kw_only=True)
class Solved(Solution):
    """The solution of a game that has a model. A game that never ends has no values."""

    model: Model
    certificate: Certificate

    @classmethod
    def of(cls, model: Model, solution: Solution) -> "Solved":
        """From a solution as it was stored. It is not yet proved."""
        solved = cls(model=model, **solution.record())
        solved.certificate = read_certificate(Certificate, solution.certificate)
        return solved

    @property
    def strategy(self) -> Strategy:
        return self.certificate.play.strategy

    @property
    def values(self) -> Values:
        """The first player's."""
        return self.certificate.play.values[0]

    @property
    def intervals(self) -> Intervals:
        """The values of a game with proved digits."""
        assert isinstance(self.values, Intervals)
        return self.values

    @property
    def is_exact(self) -> bool:
        return not any(isinstance(values, Intervals) for values in self.certificate.play.values)

    @property
    def has_best_play(self) -> bool:
        """Not if players who are no opponents have several equilibria. `play` is then the first of them."""
        return self.model.has_one_value or self.quantities.get("equilibrium_count", 1) == 1

    @cached_property
    def chain(self) -> Model:
        return chain_under(self.model, self.strategy)

    @cached_property
    def reached(self) -> Array:
        """Marks the states that play can meet."""
        return graphs.reached(graphs.links(self.chain))

    @cached_property
    def _asked(self) -> Array:
        """Questions pass over the states of an endless game that were not explored."""
        return np.asarray(self.reached & self.model.is_explored)

    @cached_property
    def longest_wait(self) -> Fraction:
        """At least the moves that any state still expects."""
        return to_fraction(self.certificate.totals["lengths"].largest())

    def own_total(self, player: int, counted: fmpq, state: int = 0) -> fmpq:
        """A player's total, from the one in `model.aim`: between opponents, that is the first player's."""
        sums = self.model.remaining_sums
        return sums[state] - counted if player and sums is not None else counted

    def value_to(self, player: int, state: int = 0) -> fmpq:
        return self.own_total(player, self.certificate.play.values[self.model.aim(player)[0]][state], state)

    def as_told(self, player: int, total: Fraction) -> Fraction:
        """A player's own total, or their chance of winning if that total is the first one's win negated."""
        if player and self.model.is_won_or_lost and not any(map(sum, self.model.payoffs)):
            return -total if self.model.minimises else 1 + total
        return total

    def player_values(self) -> Mapping[str, fmpq]:
        return {name: self.value_to(player) for player, name in enumerate(self.model.players)}

    def marked(self, question: Question) -> Array:
        """The flag or the amount of each state that play can meet, and 0 elsewhere."""
        return _answers(question.marks, question.function, self._asked)

    def condition(self, question: Question) -> Array | None:
        """Marks the states that play can meet and of which `given` is true."""
        if question.given is None or question.given_marks is None:
            return None
        if not (given := _answers(question.given_marks, question.given, self._asked).astype(bool)).any():
            fault = f"`{question.given}` is false here and in every other state that play can reach"
            raise ImpossibleCondition(
                f"{fault}, so the condition has chance 0. Change `given`.", 0, function=question.given
            )
        return given

    def table(self, question: Question) -> dict[str, Array]:
        """By key, the states that play can meet or, for `final`, end in."""
        marks, asked = question.marks, self._asked & (self.model.is_over | self.model.never_ends)
        _require_answers(marks, question.function, asked)
        states = np.flatnonzero(asked)
        states = states[np.argsort(marks.codes[states], kind="stable")]
        table, spellings = {}, dict[tuple[str, ...], str]()
        for own in np.split(states, np.flatnonzero(np.diff(marks.codes[states])) + 1) if len(states) else ():
            key = str(marks.at(own[0]))
            if clashing := spellings.get(address := tuple(steps(key))):
                fault = (
                    f"`{question.function}` gives the key {key!r}, and another value elsewhere "
                    f"gives {clashing!r}"
                )
                advice = (
                    "As keys of a table they clash, since an address is text and ignores letter "
                    "case. Rename one."
                )
                raise Refusal(f"{fault}. {advice}", int(own[0]), function=question.function)
            table[key], spellings[address] = own, key
        return table


def _require_answers(marks: Marks, function: str, asked: Array) -> None:
    for state in np.flatnonzero(asked & (marks.codes < 0))[:1].tolist():
        raise Refusal(f"`{function}` gives no answer.", state, function=function)


def _answers(marks: Marks, function: str, asked: Array) -> Array:
    _require_answers(marks, function, asked)
    amounts = objects(
        [*(as_reward(level + 0 if isinstance(level, bool) else level) for level in marks.levels), 0]
    )
    return np.asarray(amounts[np.where(asked, marks.codes, -1)])
