"""The best play of a game with a model, asked about in the user's own states and moves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.programs.machine import as_seen
from oddsbook.frontends.rules.features import described_parts
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.states import identity
from oddsbook.model.model import Move
from oddsbook.model.solved import Intervals, Solved
from oddsbook.publish.games.cases import hidden_cases
from oddsbook.publish.games.story import known_rules, strategy_words
from oddsbook.publish.games.tables import policy_frame
from oddsbook.support.errors import OddsbookError, clipped

if TYPE_CHECKING:
    from pandas import DataFrame


class UnknownState(OddsbookError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


def _in_one_order(words: str) -> str:
    """Sorts the parts of "score 3, hand (2, 1)". A comma within brackets divides none."""
    parts = [""]
    for piece in words.split(", "):
        is_open = sum(map(parts[-1].count, "([{")) > sum(map(parts[-1].count, ")]}"))
        parts.append(f"{parts.pop()}, {piece}" if is_open else piece)
    return ", ".join(sorted(parts))


@dataclass(frozen=True, eq=False, repr=False)
class _InWords:
    _solved: Solved
    _claims: Sequence[Mapping[str, Any]] = ()

    def __str__(self) -> str:
        """How to play, as the article says it."""
        return strategy_words(self._solved, self._claims)

    @property
    def rule(self) -> str | None:
        """The best short rule of a game of one player, found or claimed, in words and with its loss."""
        rules = known_rules(self._solved, 0, self._claims) if self._solved.model.seats == 1 else []
        return next(("\n".join(rule.said(self._solved.is_exact)) for rule in rules if rule.lines), None)

    def table(self) -> "DataFrame":
        """What policy.csv or strategy.csv holds, at any size."""
        return policy_frame(self._solved)


@dataclass(frozen=True, eq=False, repr=False)
class BestStrategy(_InWords, Mapping[Any, Any]):
    """From each state in play to the move played there, or to {move: chance}. It can also be called.

    With proved digits it is play that guarantees the bounds, and each value and worth is a pair `(low,
    high)`.
    """

    @property
    def _labels(self) -> Any:
        return self._solved.model.labels

    @property
    def _states(self) -> Sequence[Any]:
        """A model that was explored in this process still holds the user's objects, and others their text."""
        states: Sequence[Any] = getattr(self._labels, "states", self._labels)
        return states

    def _moves(self, number: int) -> Sequence[Any]:
        is_live = hasattr(self._labels, "moves")
        return tuple(self._labels.moves(number) if is_live else self._solved.model.menu(number).names)

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        """Of a program's states that look alike, a decision that play meets comes last, and so counts."""
        order = np.lexsort((self._solved.reached, self._solved.model.move_counts > 1)).tolist()
        return {identity(self._states[number]): number for number in order}

    def _number(self, state: Any) -> int:
        is_text = self._states is self._labels
        number = self._numbers.get(label(state) if is_text else identity(state))
        if number is None and not is_text:
            number = next((number for number, own in enumerate(self._states) if own == state), None)
        explored, shown = self._solved.model.explored, clipped(repr(state), 200)
        if explored is not None and (number is None or number >= explored):
            raise UnknownState(f"the state {shown} is not among the {explored:,} that were explored.")
        if number is None:
            raise UnknownState(f"no play reaches the state {shown}. The game starts in {self._labels[0]}.")
        return number

    def __getitem__(self, state: Any) -> Any:
        return self._played(self._number(state))

    def _played(self, number: int) -> Any:
        model = self._solved.model
        if model.is_over[number]:
            raise UnknownState(f"the game is over in the state {self._labels[number]}.")
        moves, chances = self._moves(number), self._solved.strategy.moves_at(model, number)
        mix = {moves[move]: to_fraction(chance) for move, chance in chances.items()}
        return mix if len(mix) > 1 else next(iter(mix))

    @cached_property
    def _decisions(self) -> dict[tuple[str | None, str], int]:
        """By who decides, and what they are shown."""
        model, found = self._solved.model, {}
        for seat, name in enumerate(model.players or [None]):
            for number in sorted(np.flatnonzero(model.chooses(seat)), key=self._solved.reached.__getitem__):
                found[name, _in_one_order(self._labels[number])] = int(number)
        return found

    def __call__(self, *state: Any, player: str | None = None, **features: Any) -> Any:
        """For a program, it takes `player` and what `decide` is shown, in any order."""
        if state:
            return self[state[0]]
        words = described_parts((name, as_seen(own)) for name, own in features.items())
        names = [player] if player else self._solved.model.players or [None]
        keys = [(name, _in_one_order(words)) for name in names]
        moves = [self._played(self._decisions[key]) for key in keys if key in self._decisions]
        if any(move != moves[0] for move in moves):
            raise UnknownState(f"the players choose differently at {words}. Give `player=`.")
        if not moves and not self._solved.model.replayed:
            raise UnknownState(f"expected a state as the rules write it, such as {self._labels[0]}.")
        if player and not moves:
            raise UnknownState(f"{player} has no choice at {words}.")
        return moves[0] if moves else self[words]

    def __iter__(self) -> Iterator[Any]:
        return (self._states[number] for number in np.flatnonzero(~self._solved.model.is_over).tolist())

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
        return dict(zip(self._moves(number), worths, strict=True))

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


@dataclass(frozen=True, eq=False, repr=False)
class SecretStrategy(_InWords, Mapping[tuple[str, str], Any]):
    """From a player and what they see, in words, to their choice or to {choice: chance}."""

    @cached_property
    def _mixes(self) -> dict[tuple[str, str], Any]:
        mixes = {}
        for player, name in enumerate(self._solved.model.players):
            for case in hidden_cases(self._solved, player):
                words = f"{case.words} (earlier, {case.earlier})" if case.earlier else case.words
                mixes[name, words] = dict(case.plays) if len(case.plays) > 1 else case.plays[0][0]
        return mixes

    def __getitem__(self, key: tuple[str, str]) -> Any:
        return self._mixes[key]

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return iter(self._mixes)

    def __len__(self) -> int:
        return len(self._mixes)

    def __repr__(self) -> str:
        return f"<the best play in {len(self):,} situations>"
