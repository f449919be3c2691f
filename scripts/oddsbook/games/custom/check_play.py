"""What the stored policy does, worked out or confirmed by the checker."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from oddsbook.games.custom.labels import sort_key
from oddsbook.games.custom.survey import Step
from oddsbook.rational import to_fmpq

# The move made in each unfinished state that the policy reaches.
Played = Mapping[int, Step]


def follow(
    states: Sequence[Any], steps: Sequence[Sequence[Step]], play: Sequence[int]
) -> tuple[dict[int, int], set[int]]:
    """The stored move of each unfinished state that the policy reaches, and all that it reaches."""
    chosen: dict[int, int] = {}
    waiting, reached = [0], {0}
    for state in waiting:
        if moves := steps[state]:
            chosen[state] = range(len(moves)).index(play[len(chosen)])
            fresh = [target for target in moves[chosen[state]][1] if target not in reached]
            if len(fresh) > 1:
                fresh = sorted(dict.fromkeys(fresh), key=lambda target: sort_key(states[target]))
            waiting += fresh
            reached.update(fresh)
    if len(chosen) != len(play):
        raise ValueError("the policy has moves left over")
    return chosen, reached


class Moments:
    """Means of the squared total, the length and the squared length, from the start.

    Each obeys one linear equation per state. The policy ends, so these have one solution.
    `faults` lists the stored entries that break their equation.
    """

    def __init__(
        self, played: Played, values: Sequence[fmpq], stored: Any, last_first: Sequence[int] | None
    ) -> None:
        self._played, self._stored, self._last_first = played, stored, last_first
        self._size = len(values)
        self.faults: list[tuple[str, int]] = []

        def squared_reward(state: int) -> fmpq:
            _, targets, lottery = played[state]
            total = fmpq(0)
            for target, weight, reward in zip(targets, lottery.weights, lottery.rewards, strict=True):
                if reward:
                    paid = reward if isinstance(reward, int) else to_fmpq(reward)
                    total += (values[target] * 2 + paid) * (weight * paid)
            return total

        self.square = self._column("squares", squared_reward)[0]
        lengths = self._column("lengths", lambda state: played[state][2].scale)
        self.length = lengths[0]
        # Whole parts settle most comparisons, which are slow between long fractions.
        waits = map(lengths.__getitem__, played)
        self.longest_wait = max(waits, key=lambda mean: (mean.floor(), mean), default=fmpq(0))

        def squared_step(state: int) -> fmpq:
            # One plus twice the mean length after the move, which is `lengths[state] - 1`.
            return (lengths[state] * 2 - 1) * played[state][2].scale

        self.squared_length = self._column("squared_lengths", squared_step)[0]

    def _column(self, name: str, first_step: Callable[[int], int | fmpq]) -> list[fmpq]:
        """`first_step` is what a state's move adds, times the scale of its lottery."""
        column = [fmpq(0)] * self._size
        if self._last_first is not None:
            for state in self._last_first:
                _, targets, lottery = self._played[state]
                column[state] = lottery.mean(targets, column, first_step(state))
            return column
        for state, entry in zip(self._played, self._stored[name], strict=True):
            column[state] = to_fmpq(entry)
        for state, (_, targets, lottery) in self._played.items():
            if column[state] != lottery.mean(targets, column, first_step(state)):
                self.faults.append((name, state))
        return column


def last_first(played: Played) -> list[int]:
    """The states of a policy without cycles, each after all that it leads to."""
    order: dict[int, None] = {}
    stack = [0] if played else []
    while stack:
        pending = [t for t in played[stack[-1]][1] if t in played and t not in order]
        if pending:
            stack += pending
        else:
            order[stack.pop()] = None
    return list(order)


def totals_zero_or_one(played: Played, reached: set[int]) -> bool:
    """Carry the totals still to come backwards from the ends, and give up at a third."""
    entered_by: dict[int, list[tuple[int, int | Fraction]]] = defaultdict(list)
    for state, (_, targets, lottery) in played.items():
        for target, reward in zip(targets, lottery.rewards, strict=True):
            entered_by[target].append((state, reward))
    to_come: dict[int, tuple[int | Fraction, ...]] = {state: (0,) for state in reached if state not in played}
    changed = list(to_come)
    while changed:
        target = changed.pop()
        for state, reward in entered_by[target]:
            known = to_come.get(state, ())
            if more := {reward + total for total in to_come[target]}.difference(known):
                to_come[state] = (*known, *more)
                if len(to_come[state]) > 2:
                    return False
                changed.append(state)
    return {0, 1}.issuperset(to_come[0])


def largest_reward(played: Played, ends_game: bool) -> fmpq:
    rewards = {
        reward
        for _, targets, lottery in played.values()
        for target, reward in zip(targets, lottery.rewards, strict=True)
        if (target not in played) == ends_game
    }
    return max((abs(to_fmpq(reward)) for reward in rewards), default=fmpq(0))
