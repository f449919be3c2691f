"""Bounds on what the stored play leads to, each put together from expected totals over the visited states."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq

from oddsbook.exact.rational import to_float, to_fmpq
from oddsbook.exact.values import Bounds
from oddsbook.model.bounds.enclosure import Enclosure, size_of
from oddsbook.model.bounds.flat_game import Array, FlatGame
from oddsbook.model.lottery import Reward
from oddsbook.model.questions import Asked, Chance, Event, Total

_ZERO, _ONE = Fraction(0), Fraction(1)
_FLOAT_ERROR, _TINY = 1e-14, 1e-200


def reached_states(chain: FlatGame) -> Array:
    from scipy.sparse.csgraph import breadth_first_order

    return np.sort(breadth_first_order(chain.links(), 0, return_predecessors=False))


def _ratio(top: Bounds, bottom: Bounds) -> Bounds:
    ends = [above / below for above in (top.low, top.high) for below in (bottom.low, bottom.high)]
    return Bounds(min(ends), max(ends))


def _as_chance(bounds: Bounds) -> Bounds:
    return Bounds(max(bounds.low, _ZERO), min(bounds.high, _ONE))


@dataclass(frozen=True)
class Totals:
    """`enclose` bounds the values of a game without choices: a solver finds them, and a checker proves them.

    The states from `explored` on stand for the rest of an endless game, where anything may happen.
    """

    chain: FlatGame
    explored: int
    enclose: Callable[[FlatGame], Enclosure]
    _visits: dict[frozenset[int], Enclosure] = field(default_factory=dict)

    @cached_property
    def reached(self) -> Array:
        return reached_states(self.chain)

    @cached_property
    def played(self) -> FlatGame:
        """The chain, with moves only where play can go."""
        return self.chain.with_moves(self.chain.first_move[self.reached[self.chain.counts[self.reached] > 0]])

    @cached_property
    def lengths(self) -> Enclosure:
        """Of the moves still to come. That they are bounded proves that play ends."""
        return self._paying([fmpq(1)], np.zeros(len(self.played.playing), np.int32))

    def most_variance(self, values: Enclosure) -> Fraction:
        """The total so far plus the value of the rest is a martingale, so the squares of its steps add up.

        Floats serve here, since each move's mean square is rounded up by far more than they can err.
        """
        game, scale = self.played, 1 << values.bits
        rewards = game.odds.rewards * scale
        unit = max(size_of(values.low), size_of(values.high), int(max(map(abs, rewards))), 1)
        low, widths = (
            np.asarray(c.astype(object) / unit, float) for c in (values.low, values.high - values.low)
        )
        paid = np.array([to_float(fmpq(1, unit) * reward) for reward in rewards])
        chances, squares = game.odds.chances() + _TINY, np.zeros(len(game.playing))
        for moves, starts, targets, places in game.blocks():
            sources = np.repeat(game.owners[moves], np.diff(starts, append=len(targets)))
            steps = np.abs(paid[places] + low[targets] - low[sources]) + widths[targets] + _FLOAT_ERROR
            squares[moves] = np.add.reduceat(chances[places] * steps**2, starts)
        mantissas, exponents = np.frexp(squares)
        sizes, prize_of = np.unique(np.ldexp(np.ceil(mantissas * 16.1), exponents - 4), return_inverse=True)
        prizes = [to_fmpq(Fraction(size)) * fmpq(unit, scale) ** 2 for size in sizes.tolist()]
        return self._paying(prizes, prize_of).at(0).high

    def _paying(self, prizes: list[fmpq], prize_of: Array) -> Enclosure:
        is_free = np.zeros(len(prizes), bool)
        return self.enclose(replace(self.played, prizes=prizes, is_free=is_free, prize_of=prize_of))

    def answer(self, asked: Asked) -> Bounds | dict[str, Bounds] | None:
        """None where the bounds on its condition are too wide to divide by."""
        if isinstance(asked, Total):
            return self._total(asked)
        if isinstance(asked, Chance):
            return self._chance(asked.event.states, asked.given)
        may_end = self._after(asked.given.states if asked.given else [0])
        possible = {key: frozenset(states) for key, states in asked.states.items() if may_end[states].any()}
        return {key: self._chance(states, asked.given) for key, states in possible.items()}

    def _after(self, states: Collection[int]) -> Array:
        """Marks the states that play can reach from these."""
        from scipy.sparse.csgraph import dijkstra

        distances: Array = dijkstra(self.chain.links(), indices=list(states), unweighted=True, min_only=True)
        return distances < np.inf

    @cached_property
    def _with_an_exit(self) -> FlatGame:
        """One more state, which is over, and one more move, which leads there and belongs to no state yet."""
        return replace(self.chain.with_exit_to(len(self.chain)), signs=np.ones(len(self.chain) + 1, np.int8))

    def _sums(self, amounts: Mapping[int, Reward], stops: Collection[int] = ()) -> Enclosure:
        """Of the amounts of the states visited, up to and including the first of `stops`."""
        goes_on = self.chain.counts > 0
        goes_on[list(stops)] = False
        moves = np.where(goes_on, self.chain.first_move[:-1], len(self.chain.lottery_of))[self.reached]
        numbers: dict[Reward, int] = {0: 0}
        prize_of = np.zeros(len(self.chain), np.int32)
        prize_of[list(amounts)] = [numbers.setdefault(amount, len(numbers)) for amount in amounts.values()]
        game = self._with_an_exit.with_moves(moves, self.reached)
        prizes, is_free = list(map(fmpq, numbers)), np.arange(len(numbers)) == 0
        return self.enclose(replace(game, prizes=prizes, is_free=is_free, prize_of=prize_of[self.reached]))

    def visit(self, states: frozenset[int]) -> Enclosure:
        """Of the chance to visit one of the states."""
        if states not in self._visits:
            self._visits[states] = self._sums(dict.fromkeys(states, 1), states)
        return self._visits[states]

    @cached_property
    def _beyond(self) -> Fraction:
        """At least the chance that play leaves the explored states."""
        unexplored = frozenset(self.reached[self.reached >= self.explored].tolist())
        return self.visit(unexplored).at(0).high if unexplored else _ZERO

    def _chance(self, states: frozenset[int], given: Event | None) -> Bounds:
        event = self.visit(states).at(0)
        if given is None:
            return _as_chance(Bounds(event.low, event.high + self._beyond))
        condition, either = self.visit(given.states).at(0), self.visit(states | given.states).at(0)
        if condition.low <= 0:
            return Bounds(_ZERO, _ONE)
        both = Bounds(
            event.low + condition.low - either.high, event.high + condition.high - either.low + self._beyond
        )
        return _as_chance(_ratio(both, Bounds(condition.low, condition.high + self._beyond)))

    def _total(self, asked: Total) -> Bounds | None:
        """With a condition, take away what comes before it is met, times the chance that it never is."""
        whole = self._sums(asked.amounts).at(0)
        if asked.given is None:
            return whole
        stops, meeting = asked.given.states, self.visit(asked.given.states)
        if meeting.at(0).low <= 0:
            return None
        lost = {
            state: [amount * to_fmpq(1 - end) for end in (meeting.at(state).low, meeting.at(state).high)]
            for state, amount in asked.amounts.items()
            if state not in stops
        }
        least = self._sums({state: min(ends) for state, ends in lost.items()}, stops).at(0).low
        most = self._sums({state: max(ends) for state, ends in lost.items()}, stops).at(0).high
        return _ratio(Bounds(whole.low - most, whole.high - least), meeting.at(0))
