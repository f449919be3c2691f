"""A finite game as data: numbered states, each with moves, each with outcomes.

The arrays are flat, since there can be millions of states. State s has the moves from `first_move[s]`
up to `first_move[s + 1]`, and move m the outcomes from `first_outcome[m]` up to `first_outcome[m + 1]`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import cycle, pairwise
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from flint import fmpq
from pydantic import PlainValidator

from oddsbook.exact.columns import Array, Ratios, objects
from oddsbook.exact.rational_function import RationalFunction
from oddsbook.model.certificates import Rational, instance_of, rational
from oddsbook.support.errors import OddsbookError

# A game with more outcomes cannot be played in the page, so it keeps no words for that.
MOST_NAMED = 200_000
_MOVES_IN_A_BLOCK = 8192
_MOVES_IN_A_RUN = 20_000


def as_reward(number: Any) -> "Reward":
    """Python's own integers are quicker than FLINT's."""
    if isinstance(number, RationalFunction):  # Of a game with a parameter.
        return number
    exact = rational(number)
    return int(exact.p) if exact.q == 1 else exact


Reward: TypeAlias = Annotated[int | fmpq, PlainValidator(as_reward)]
Integers: TypeAlias = Annotated[Array, instance_of(np.ndarray)]
Texts: TypeAlias = Annotated[Sequence[str], instance_of(Sequence)]
Feature: TypeAlias = int | Fraction | bool | str
# From the index of a choice to a chance above 0.
Mix: TypeAlias = Mapping[int, Rational]
# The number of an information set, and the index of a choice there.
Choice: TypeAlias = tuple[int, int]


class Refusal(OddsbookError):
    """A fault of the game, in a state. The front end can add the place in the user's file.

    With a `function` of the user's, the fault is that it gave no usable answer there.
    """

    def __init__(
        self,
        fault: str,
        state: int,
        move: int | None = None,
        function: str | None = None,
        player: int | None = None,
    ) -> None:
        super().__init__(fault)
        self.state, self.move, self.function, self.player = state, move, function, player


class Decision(NamedTuple):
    """One player's part in a menu: its move m needs `choices[picks[m]]`."""

    player: int
    choices: tuple[str, ...]
    picks: tuple[int, ...]


class Menu(NamedTuple):
    """A state's moves by name, and the decisions that select one: none, one, or several made at once."""

    names: tuple[str, ...]
    decisions: tuple[Decision, ...] = ()

    @classmethod
    def turn(cls, player: int, names: Iterable[str]) -> "Menu":
        """Nobody chooses where there is one move or none."""
        names = tuple(names)
        return cls(names, (Decision(player, names, tuple(range(len(names)))),) if len(names) > 1 else ())

    @property
    def choosers(self) -> tuple[int, ...]:
        return tuple(decision.player for decision in self.decisions)

    def matrix(self, player: int = 0) -> list[list[int]]:
        """Where two choose at once: the moves, with a row for each choice of the player."""
        own, other = self.decisions if self.choosers[0] == player else self.decisions[::-1]
        moves = {pair: move for move, pair in enumerate(zip(own.picks, other.picks, strict=True))}
        return [
            [moves[row, column] for column in range(len(other.choices))] for row in range(len(own.choices))
        ]


OVER, PLAY_ON = Menu(()), Menu(("play on",))


class Move(NamedTuple):
    """Outcome i has the chance `weights[i] / scale`, leads to `targets[i]` and pays `rewards[i]`."""

    targets: list[int]
    weights: list[int]
    scale: int
    rewards: list[Reward]

    def outcomes(self) -> Iterator[tuple[fmpq, int, Reward]]:
        chances = (fmpq(weight, self.scale) for weight in self.weights)
        return zip(chances, self.targets, self.rewards, strict=True)


class Block(NamedTuple):
    """Some states' moves, laid out for NumPy."""

    # For each move: its number, its state, and where its outcomes start below.
    moves: Array
    owners: Array
    starts: Array
    # For each outcome.
    targets: Array
    weights: Array
    payoff_of: Array

    def mean(self, *amounts: Ratios) -> Ratios:
        """For each move, the expected sum of some amounts, which have an entry for each outcome."""
        first, *others = ((amount * self.weights).sums(self.starts) for amount in amounts)
        return sum(others, first) / np.add.reduceat(self.weights, self.starts)


@dataclass(frozen=True, eq=False)
class Marks:
    """What a function says of each state: `levels[codes[s]]`, or nothing where the code is -1."""

    levels: list[Annotated[Feature, instance_of(object)]]
    codes: Integers

    def at(self, state: int) -> Feature | None:
        return None if (code := self.codes[state]) < 0 else self.levels[code]


@dataclass(frozen=True)
class Question:
    """`function` and `given` name marks: flags for a chance or a condition, amounts for a total, or keys."""

    kind: Literal["chance", "total", "final", "long_run"]
    function: str
    marks: Marks
    given: str | None = None
    given_marks: Marks | None = None


@dataclass(frozen=True, eq=False)
class ClaimedStrategy:
    """In a state s where the player chooses, it plays `mixes[mix_of[s]]`.

    It gave no answer where that is -1.
    """

    name: str
    player: int
    description: str
    mixes: list[Mix]
    mix_of: Integers


@dataclass(frozen=True)
class InformationSet:
    """All that a player knows at a decision: what they see, and their `previous` choice."""

    player: int
    choices: tuple[str, ...]
    previous: Choice | None
    words: str
    # The parts of what they see, by name.
    seen: dict[str, int | str]


@dataclass(frozen=True, eq=False)
class Model:
    """Play starts in state 0. A move's outcomes have chances in proportion to their weights.

    Whole numbers are in the narrowest type that holds them, so widen `weights` before any arithmetic.
    """

    # Empty if the one player has no name.
    players: tuple[str, ...]
    # Whether the first player seeks the lowest total.
    minimises: bool
    menus: list[Menu]
    menu_of: Integers
    first_outcome: Integers
    targets: Integers
    weights: Integers
    # Outcome i pays each player their entry of `payoffs[payoff_of[i]]`.
    payoffs: list[tuple[Reward, ...]]
    payoff_of: Integers
    # Each state as the rules write it, and as a reader would say it.
    labels: Texts = ()
    words: Texts = ()
    # For the playable game: the writer's words for outcomes and states, and who makes a state's only move.
    outcome_words: Marks | None = None
    state_words: Marks | None = None
    movers: Marks | None = None
    # The rules in English, and anything else that a reader must know of how they were read.
    description: str = ""
    remarks: list[str] = field(default_factory=list)
    # Of a program: the games of the untouched function that were replayed through it, and its dict's keys.
    replayed: int = 0
    returns: tuple[str, ...] = ()
    # Whether a reward stands for the mean of a continuous amount. The total's spread is then not the game's.
    pays_means: bool = False
    # Levels are sorted, numbers first.
    features: dict[str, Marks] = field(default_factory=dict)
    questions: dict[str, Question] = field(default_factory=dict)
    claims: list[ClaimedStrategy] = field(default_factory=list)
    # With secrets, each state is a node of the game tree, and its decision k lies in the set `set_of[s, k]`.
    information_sets: list[InformationSet] = field(default_factory=list)
    set_of: Integers | None = None
    # Of an endless game: the first `explored` states have their moves, and these later ones are still in
    # play.
    explored: int | None = None
    frontier: Integers | None = None
    # The least and the most that those are assumed to be worth. An outcome that leads to one pays the middle.
    future_rewards: tuple[Rational, Rational] | None = None

    def __len__(self) -> int:
        return len(self.menu_of)

    @property
    def seats(self) -> int:
        return max(1, len(self.players))

    @property
    def has_secrets(self) -> bool:
        return self.set_of is not None

    @property
    def never_ends(self) -> bool:
        """Whether it is meant to go on for ever."""
        return any(question.kind == "long_run" for question in self.questions.values())

    def menu(self, state: int) -> Menu:
        menu: Menu = self.menus[self.menu_of[state]]
        return menu

    def label(self, state: int) -> str:
        return self.labels[state] if state < len(self.labels) else str(state)

    def remembered(self, known: InformationSet) -> str:
        """In words, what its player saw and chose before."""
        steps = []
        while known.previous:
            number, choice = known.previous
            known = self.information_sets[number]
            steps.append(f"chose {known.choices[choice]} on seeing {known.words}")
        return ", then ".join(reversed(steps)) or "no decision"

    def by_menu(self, entries: Iterable[int | bool], kind: type = np.int32) -> Array:
        """For each state, the entry of its menu."""
        by_state: Array = np.fromiter(entries, kind)[self.menu_of]
        return by_state

    @cached_property
    def move_counts(self) -> Array:
        return self.by_menu(len(menu.names) for menu in self.menus)

    @cached_property
    def first_move(self) -> Array:
        return firsts_of(self.move_counts)

    @cached_property
    def is_over(self) -> Array:
        return np.asarray(self.move_counts == 0)

    @cached_property
    def owners(self) -> Array:
        """The state of each move."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.move_counts)

    @cached_property
    def chooser(self) -> Array:
        """For each state, the player whose turn it is. -1 where nobody chooses, or several do."""
        return self.by_menu((m.choosers[0] if len(m.decisions) == 1 else -1 for m in self.menus), np.int8)

    @cached_property
    def simultaneous(self) -> list[int]:
        """The states in which several players choose at once."""
        return list(np.flatnonzero(self.by_menu(len(menu.decisions) > 1 for menu in self.menus)).tolist())

    def chooses(self, player: int) -> Array:
        return self.by_menu((player in menu.choosers for menu in self.menus), bool)

    def features_at(self, state: int) -> dict[str, Feature]:
        marked = ((name, marks.at(state)) for name, marks in self.features.items())
        return {name: feature for name, feature in marked if feature is not None}

    @cached_property
    def rewards(self) -> list[Array]:
        """For each player, their entry of each payoff."""
        return [objects(payoff[player] for payoff in self.payoffs) for player in range(self.seats)]

    @cached_property
    def reward_ratios(self) -> list[Ratios]:
        return list(map(Ratios.of, self.rewards))

    def pays(self, player: int) -> Array:
        """For each move, whether any outcome has a reward for the player, which a mean of 0 can hide."""
        return self.any_outcome(self.rewards[player].astype(bool)[self.payoff_of])

    def any_outcome(self, by_outcome: Array) -> Array:
        """For each move."""
        return np.asarray(np.logical_or.reduceat(by_outcome, self.first_outcome[:-1]), bool)

    def moves_in(self, states: Array) -> Array:
        return spans(self.first_move, states)

    def block(self, moves: Array) -> Block:
        outcomes = spans(self.first_outcome, moves)
        starts = firsts_of(self.first_outcome[moves + 1] - self.first_outcome[moves])[:-1]
        targets, weights = self.targets[outcomes], objects(self.weights[outcomes])
        return Block(moves, self.owners[moves], starts, targets, weights, self.payoff_of[outcomes])

    def blocks(self, moves: Array) -> Iterator[Block]:
        """A few moves at a time, since exact numbers take much memory."""
        for first in range(0, len(moves), _MOVES_IN_A_BLOCK):
            yield self.block(moves[first : first + _MOVES_IN_A_BLOCK])

    def runs(self) -> Iterator[tuple[slice, slice, Array]]:
        """All the moves, some at a time: they, their outcomes, and where each one's start among those."""
        for first in range(0, len(self.first_outcome) - 1, _MOVES_IN_A_RUN):
            ends = self.first_outcome[first : first + _MOVES_IN_A_RUN + 1]
            yield slice(first, first + len(ends) - 1), slice(ends[0], ends[-1]), ends[:-1] - ends[0]

    def moves(self, state: int, player: int = 0) -> list[Move]:
        """With the player's rewards."""
        ends = self.first_outcome[self.first_move[state] : self.first_move[state + 1] + 1].tolist()
        return self._as_moves(slice(ends[0], ends[-1]), [end - ends[0] for end in ends], player)

    def moves_by_state(self, states: Iterable[int], player: int = 0) -> dict[int, list[Move]]:
        """The same for many states, and quicker."""
        chosen = np.fromiter(states, np.int32)
        numbers = self.moves_in(chosen)
        ends = firsts_of(self.first_outcome[numbers + 1] - self.first_outcome[numbers]).tolist()
        moves = self._as_moves(spans(self.first_outcome, numbers), ends, player)
        runs = pairwise(firsts_of(self.move_counts[chosen]).tolist())
        return {state: moves[first:stop] for state, (first, stop) in zip(chosen.tolist(), runs, strict=True)}

    def moves_in_full(self, state: int) -> list[list[tuple[Any, int, tuple[Reward, ...]]]]:
        """Each outcome as its weight, its next state and its whole payoff."""
        ends = self.first_outcome[self.first_move[state] : self.first_move[state + 1] + 1].tolist()
        return [
            [
                (self.weights.item(at), self.targets.item(at), self.payoffs[self.payoff_of[at]])
                for at in range(*span)
            ]
            for span in pairwise(ends)
        ]

    def _as_moves(self, outcomes: Array | slice, ends: list[int], player: int) -> list[Move]:
        targets, weights = self.targets[outcomes].tolist(), self.weights[outcomes].tolist()
        rewards = self.rewards[player][self.payoff_of[outcomes]].tolist()
        return [
            Move(targets[first:stop], own := weights[first:stop], sum(own), rewards[first:stop])
            for first, stop in pairwise(ends)
        ]

    def with_moves(self, moves: Array, menus: list[Menu], menu_of: Array) -> "Model":
        """The same states with other menus, whose moves are, in turn, those of these numbers."""
        batches = np.array_split(moves, len(moves) // 100_000 + 1)
        targets, weights, payoff_of = (
            np.concatenate([column[spans(self.first_outcome, batch)] for batch in batches])
            for column in (self.targets, self.weights, self.payoff_of)
        )
        first_outcome = firsts_of(self.first_outcome[moves + 1] - self.first_outcome[moves])
        return replace(
            self,
            menus=menus,
            menu_of=menu_of,
            first_outcome=first_outcome,
            targets=targets,
            weights=weights,
            payoff_of=payoff_of,
            outcome_words=None,
        )

    def bare(self) -> "Model":
        """Without the words and the claims, which no proof of a quantity reads."""
        plain = replace(self, outcome_words=None, state_words=None, movers=None)
        return replace(plain, labels=(), words=(), description="", claims=[])

    def stopped(self, stops: Array) -> "Model":
        """The same game, with play over in the marked states too."""
        if not (stops & ~self.is_over).any():
            return self
        menu_of = np.where(stops, np.int32(len(self.menus)), self.menu_of)
        return self.with_moves(np.flatnonzero(~stops[self.owners]), [*self.menus, OVER], menu_of)

    @property
    def is_explored(self) -> Array:
        return np.arange(len(self)) < (len(self) if self.explored is None else self.explored)

    @property
    def frontier_doubt(self) -> fmpq:
        """How far a state of the frontier may be from the worth that it pays."""
        least, most = self.future_rewards if self.future_rewards and self.frontier is not None else (0, 0)
        return fmpq(most - least) / 2

    def paying_at_frontier(self, amount: fmpq) -> "Model":
        """Each outcome that leads there pays the first player so much more, and the second so much less."""
        if self.frontier is None or not amount:
            return self
        more = [
            tuple(as_reward(own + shift) for own, shift in zip(payoff, cycle((amount, -amount))))
            for payoff in self.payoffs
        ]
        payoff_of = self.payoff_of + np.isin(self.targets, self.frontier) * np.int32(len(more))
        return replace(self, payoffs=[*self.payoffs, *more], payoff_of=payoff_of)

    @cached_property
    def remaining_sums(self) -> Sequence[Reward] | None:
        """For each state, what two opponents get together from there to the end.

        None unless there are two players, whose totals have the same sum over every complete play.
        """
        if self.seats != 2:
            return None
        if not any(shared := self.rewards[0] + self.rewards[1]):
            return [0] * len(self)
        so_far: dict[int, Reward] = {0: 0}
        totals, waiting, is_over = set(), [0], self.is_over.tolist()
        ends = self.first_outcome[self.first_move].tolist()
        for state in waiting:
            outcomes = slice(ends[state], ends[state + 1])
            for target, step in zip(
                self.targets[outcomes].tolist(), shared[self.payoff_of[outcomes]], strict=True
            ):
                total = so_far[state] + step
                if is_over[target]:
                    totals.add(total)
                elif target not in so_far:
                    so_far[target] = total
                    waiting.append(target)
                elif so_far[target] != total:
                    return None
        if len(totals) > 1:
            return None
        total = totals.pop() if totals else 0
        return [total - so_far.get(state, total) for state in range(len(self))]

    @property
    def has_one_value(self) -> bool:
        """Whether the first player's total is all that anyone cares for: alone, or between two opponents."""
        return self.seats == 1 or self.remaining_sums is not None

    @cached_property
    def is_won_or_lost(self) -> bool:
        """Whether, in any play, the first player's only reward is a last one of 0 or 1."""
        if set(self.rewards[0]) != {0, 1}:
            return False
        return bool(self.is_over[self.targets[self.rewards[0].astype(bool)[self.payoff_of]]].all())

    def aim(self, player: int) -> tuple[int, int]:
        """Whose total the player cares for, and 1 if they want it high or -1 if low."""
        if not self.has_one_value:
            return player, 1
        return 0, -1 if self.minimises == (player == 0) else 1


def firsts_of(counts: Array | Sequence[int]) -> Array:
    """Where each of some runs starts, and the last one stops."""
    return np.concatenate([np.zeros(1, np.int32), np.cumsum(counts, dtype=np.int32)])


def spans(firsts: Array, rows: Array) -> Array:
    """The numbers from `firsts[row]` up to `firsts[row + 1]`, for each row in turn."""
    counts = firsts[rows + 1] - firsts[rows]
    numbers: Array = np.repeat(firsts[rows + 1] - np.cumsum(counts, dtype=np.int32), counts)
    numbers += np.arange(len(numbers), dtype=np.int32)
    return numbers
