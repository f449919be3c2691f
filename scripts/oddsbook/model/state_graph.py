"""A finite game as numbered states, each with moves, each with outcomes."""

from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from flint import fmpq

from oddsbook.model.lottery import FlatLotteries, Lottery, Reward
from oddsbook.model.packed import Packed
from oddsbook.support.memory import return_freed_memory

MOST_UNPACKED = 200_000


class Menu(NamedTuple):
    """A state's moves by name, and the players who choose among them.

    Nobody chooses where there is one move or none. Where several choose at once, each name is a
    tuple of their choices, in the order of `choosers`.
    """

    names: tuple[Hashable, ...]
    choosers: tuple[int, ...] = ()


NO_MOVES = Menu(())


class Move(NamedTuple):
    """Outcome i of the lottery leads to `targets[i]`. A target may come more than once."""

    targets: Sequence[int]
    lottery: Lottery

    def outcomes(self) -> Iterator[tuple[fmpq, int, Reward]]:
        """Each outcome's chance, next state and reward."""
        return zip(self.lottery.chances, self.targets, self.lottery.rewards, strict=True)


@dataclass
class StateGraph:
    """Play starts in state 0. The arrays are flat, since there can be millions of states.

    State s has the moves from `first_move[s]` up to `first_move[s + 1]`, and move m the outcomes
    from `first_outcome[m]` up to `first_outcome[m + 1]`. Equal menus and lotteries may be one object.
    """

    # What the rules call each state.
    states: list[Any] | Packed[Any] = field(default_factory=list)
    # Empty in a game of one player, who has the number 0.
    players: tuple[str, ...] = ()
    # Whether the first player seeks the lowest total.
    minimises: bool = False
    menus: list[Menu] = field(default_factory=list)
    first_move: "array[int]" = field(default_factory=lambda: array("i", [0]))
    lotteries: list[Lottery] | FlatLotteries = field(default_factory=list)
    first_outcome: "array[int]" = field(default_factory=lambda: array("i", [0]))
    targets: "array[int]" = field(default_factory=lambda: array("i"))

    def __len__(self) -> int:
        return len(self.menus)

    def add_state(self, menu: Menu, moves: Iterable[tuple[Iterable[int], Lottery]]) -> None:
        """Give the next state its moves, while the graph is being built."""
        for targets, lottery in moves:
            self.targets.fromlist(list(targets))
            self.first_outcome.append(len(self.targets))
            self.lotteries.append(lottery)
        self.menus.append(menu)
        self.first_move.append(len(self.lotteries))

    def pack_states(self) -> None:
        """Of a large graph that is complete."""
        if len(self) > MOST_UNPACKED:
            self.states = Packed(self.states)
            return_freed_memory()

    def without_moves(self) -> "StateGraph":
        """The same states, to be given other moves."""
        lotteries = type(self.lotteries)()
        return StateGraph(self.states, self.players, self.minimises, lotteries=lotteries)

    def is_over(self, state: int) -> bool:
        return not self.menus[state].names

    def move(self, state: int, index: int) -> Move:
        move = self.first_move[state] + index
        return Move(
            self.targets[self.first_outcome[move] : self.first_outcome[move + 1]], self.lotteries[move]
        )

    def moves(self, state: int) -> list[Move]:
        return [self.move(state, index) for index in range(len(self.menus[state].names))]

    def successors(self, state: int) -> Sequence[int]:
        """Where any move can lead, with repeats."""
        first, stop = self.first_move[state], self.first_move[state + 1]
        return self.targets[self.first_outcome[first] : self.first_outcome[stop]]

    def paying(self, player: int) -> "StateGraph":
        """The same game, with one player's rewards in the place of the first player's."""
        lotteries, swapped = list(self.lotteries), dict[int, Lottery]()
        for lottery in lotteries:
            if id(lottery) not in swapped:
                swapped[id(lottery)] = Lottery(lottery.weights, lottery.scale, lottery.rewards_to(player))
        return replace(self, lotteries=[swapped[id(lottery)] for lottery in lotteries])
