"""What the stored policy does, worked out or confirmed by the checker."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from oddsbook.games.custom.labels import sort_key
from oddsbook.games.custom.survey import Step, Survey
from oddsbook.rational import to_fmpq

# The move made in each unfinished state that the policy reaches.
Played = Mapping[int, Step]


def follow(survey: Survey, play: Sequence[int]) -> tuple[dict[int, int], set[int]]:
    """The stored move of each unfinished state that the policy reaches, and all that it reaches."""
    chosen: dict[int, int] = {}
    waiting, reached = [0], {0}
    for state in waiting:
        if survey.steps[state]:
            chosen[state] = range(len(survey.steps[state])).index(play[len(chosen)])
            fresh = list(
                dict.fromkeys(t for t in survey.steps[state][chosen[state]].targets if t not in reached)
            )
            if len(fresh) > 1:
                fresh.sort(key=lambda target: sort_key(survey.states[target]))
            waiting += fresh
            reached.update(fresh)
    if len(chosen) != len(play):
        raise ValueError("the policy has moves left over")
    return chosen, reached


class Moments:
    """Means of the squared total, the length and the squared length, from each state on.

    Each obeys one linear equation per state. The policy ends, so these have one solution.
    `faults` lists the stored entries that break their equation.
    """

    def __init__(
        self, played: Played, values: Sequence[fmpq], stored: Any, last_first: Sequence[int] | None
    ) -> None:
        self._played, self._stored, self._last_first = played, stored, last_first
        self.faults: list[tuple[str, int]] = []

        def squared_reward(step: Step) -> fmpq:
            total = fmpq(0)
            for target, chance, reward in zip(step.targets, step.chances, step.rewards, strict=True):
                if reward:
                    total += chance * (to_fmpq(reward * reward) + to_fmpq(2 * reward) * values[target])
            return total

        self.squares = self._column("squares", squared_reward)
        self.lengths = self._column("lengths", lambda step: fmpq(1))
        self.squared_lengths = self._column("squared_lengths", lambda step: 1 + 2 * _mean(step, self.lengths))

    def _column(self, name: str, first_step: Callable[[Step], fmpq]) -> dict[int, fmpq]:
        column: dict[int, fmpq] = defaultdict(fmpq)
        if self._last_first is not None:
            for state in self._last_first:
                column[state] = first_step(self._played[state]) + _mean(self._played[state], column)
            return column
        column.update(zip(self._played, map(to_fmpq, self._stored[name]), strict=True))
        for state, step in self._played.items():
            if column[state] != first_step(step) + _mean(step, column):
                self.faults.append((name, state))
        return column


def _mean(step: Step, column: Mapping[int, fmpq]) -> fmpq:
    return sum([chance * column[target] for target, chance in zip(step.targets, step.chances, strict=True)])


def last_first(played: Played) -> list[int]:
    """The states of a policy without cycles, each after all that it leads to."""
    order: dict[int, None] = {}
    stack = [0] if played else []
    while stack:
        pending = [t for t in played[stack[-1]].targets if t in played and t not in order]
        if pending:
            stack += pending
        else:
            order[stack.pop()] = None
    return list(order)


def totals_zero_or_one(played: Played, reached: set[int]) -> bool:
    """Carry the totals still to come backwards from the ends, and give up at a third."""
    entered_by: dict[int, list[tuple[int, int | Fraction]]] = defaultdict(list)
    for state, step in played.items():
        for target, reward in zip(step.targets, step.rewards, strict=True):
            entered_by[target].append((state, reward))
    to_come: dict[int, set[int | Fraction]] = {state: set() if state in played else {0} for state in reached}
    changed = [state for state in reached if state not in played]
    while changed:
        target = changed.pop()
        for state, reward in entered_by[target]:
            if more := {reward + total for total in to_come[target]} - to_come[state]:
                to_come[state] |= more
                if len(to_come[state]) > 2:
                    return False
                changed.append(state)
    return to_come[0] <= {0, 1}


def largest_reward(played: Played, ends_game: bool) -> fmpq:
    rewards = {
        reward
        for step in played.values()
        for target, reward in zip(step.targets, step.rewards, strict=True)
        if (target not in played) == ends_game
    }
    return max((abs(to_fmpq(reward)) for reward in rewards), default=fmpq(0))
