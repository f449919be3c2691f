"""The checker's own walk through the rules."""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from oddsbook.games.custom.labels import sort_key
from oddsbook.games.custom.rules import Rules
from oddsbook.games.custom.states import types_in
from oddsbook.progress import Progress


class Step(NamedTuple):
    """A move, with one entry in each tuple for each outcome."""

    name: Hashable
    targets: tuple[int, ...]
    chances: tuple[fmpq, ...]
    rewards: tuple[int | Fraction, ...]


class Survey:
    """Numbers the states as the certificate does: breadth first, a move's new states in sorted order.

    Stops, with `is_complete` false, on finding more states than `expected`.
    """

    def __init__(self, rules: Rules, expected: int) -> None:
        self.states: list[Any] = [rules.start]
        self.steps: list[list[Step]] = []
        numbers, progress = {rules.start: 0}, Progress("states checked", expected)
        shared: dict[Any, Any] = {}
        kinds = [types_in(rules.start)]
        for state in self.states:
            if len(self.states) > expected:
                break
            steps = []
            for name, outcomes in rules.options(state):
                targets, rewards = zip(*outcomes, strict=True)
                if fresh := [target for target in targets if target not in numbers]:
                    for target in sorted(dict.fromkeys(fresh), key=sort_key) if len(fresh) > 1 else fresh:
                        numbers[target] = len(self.states)
                        self.states.append(target)
                        kinds.append(shared.setdefault(kind := types_in(target), kind))
                numbered = tuple(map(numbers.__getitem__, targets))
                for target, number in zip(targets, numbered, strict=True):
                    if types_in(target) != kinds[number]:
                        rules.require_alike(target, self.states[number])
                steps.append(Step(name, numbered, tuple(outcomes.values()), rewards))
            self.steps.append(steps)
            progress.reached(len(self.steps))
        self.is_complete = len(self.steps) == len(self.states) == expected

    def has_cycles(self) -> bool:
        """Kahn's method: only a cycle keeps states from being removed, sources first."""
        entries = [0] * len(self.states)
        for state in range(len(self.states)):
            for target in self._targets(state):
                entries[target] += 1
        removed = [] if entries[0] else [0]
        for state in removed:
            for target in self._targets(state):
                entries[target] -= 1
                if not entries[target]:
                    removed.append(target)
        return len(removed) < len(self.states)

    def _targets(self, state: int) -> Iterator[int]:
        for step in self.steps[state]:
            yield from step.targets
