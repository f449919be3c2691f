"""The best play of a rules file, asked about in the user's own states and moves."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from oddsbook.exact.rational import to_fraction, to_text
from oddsbook.model.model import Move
from oddsbook.model.solved import Intervals, Solved
from oddsbook.support.errors import OddsbookError, clipped

if TYPE_CHECKING:
    from pandas import DataFrame


class UnknownState(OddsbookError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True, eq=False, repr=False)
class BestStrategy(Mapping[Any, Any]):
    """From each state in play to the move played there, or to {move: chance}. It can also be called.

    With proved digits it is play that guarantees the bounds, and each value and worth is a pair `(low,
    high)`.
    """

    _solved: Solved

    @property
    def _labels(self) -> Any:
        """Those of a model that was explored in this process still hold the user's objects."""
        return self._solved.model.labels

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {state: number for number, state in enumerate(self._labels.states)}

    def _number(self, state: Any) -> int:
        number = self._numbers.get(state) if isinstance(state, Hashable) else None
        explored, shown = self._solved.model.explored, clipped(repr(state), 200)
        if explored is not None and (number is None or number >= explored):
            raise UnknownState(f"the state {shown} is not among the {explored:,} that were explored.")
        if number is None:
            raise UnknownState(f"no play reaches the state {shown}. The game starts in {self._labels[0]}.")
        return number

    def __getitem__(self, state: Any) -> Any:
        model, number = self._solved.model, self._number(state)
        if model.is_over[number]:
            raise UnknownState(f"the game is over in the state {self._labels[number]}.")
        moves, chances = self._labels.moves(number), self._solved.strategy.moves_at(model, number)
        mix = {moves[move]: to_fraction(chance) for move, chance in chances.items()}
        return mix if len(mix) > 1 else next(iter(mix))

    __call__ = __getitem__

    def __iter__(self) -> Iterator[Any]:
        return (self._labels.states[number] for number in np.flatnonzero(~self._solved.model.is_over))

    def __len__(self) -> int:
        return int(np.count_nonzero(~self._solved.model.is_over))

    def __repr__(self) -> str:
        kind = "the best play" if self._solved.is_exact else "play that guarantees the bounds,"
        return f"<{kind} in {len(self):,} states>"

    def value(self, state: Any) -> Any:
        """The expected total of the rewards still to come."""
        return self._worth(Move([self._number(state)], [1], 1, [0]))

    def worths(self, state: Any) -> dict[Any, Any]:
        """The same after each move, with best play from then on."""
        number = self._number(state)
        worths = map(self._worth, self._solved.model.moves(number))
        return dict(zip(self._labels.moves(number), worths, strict=True))

    def _worth(self, move: Move) -> Any:
        values, low, high = self._solved.values, Fraction(0), Fraction(0)
        for chance, target, reward in move.outcomes():
            if isinstance(values, Intervals):
                least, most = values.at(target).low, values.at(target).high
            else:
                least = most = to_fraction(values[target])
            low += to_fraction(chance) * (to_fraction(reward) + least)
            high += to_fraction(chance) * (to_fraction(reward) + most)
        return low if self._solved.is_exact else (low, high)

    @property
    def rule(self) -> str | None:
        """The short rule of a game of one player, in words."""
        from oddsbook.publish.games.story import rule_lines

        return "\n".join(rule_lines(self._solved)) or None if self._solved.model.seats == 1 else None

    def table(self) -> "DataFrame":
        """What policy.csv holds, at any size."""
        from oddsbook.publish.games.tables import policy_frame  # pandas is slow to import.

        return policy_frame(self._solved)


def rule_with_loss(solved: Solved) -> str:
    loss = abs(solved.quantities["value"] - solved.quantities["simple_rule_value"])
    verdict = f"This rule loses {to_text(loss)}." if loss else "This rule is optimal."
    return f"{BestStrategy(solved).rule}\n{verdict}"
