"""Two players who choose at once: the first picks a row, and the second a column."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self, TypeVar, cast

from oddsbook.model.state_graph import Menu

T = TypeVar("T")


def choices_of(menu: Menu) -> list[tuple[Hashable, ...]]:
    """What each of the menu's choosers picks from, in the order of the moves."""
    if len(menu.choosers) < 2:
        return [menu.names] if menu.choosers else []
    joint = cast(tuple[tuple[Hashable, ...], ...], menu.names)
    return [tuple(dict.fromkeys(choices)) for choices in zip(*joint, strict=True)]


class Decision(NamedTuple):
    """One player's part in a menu: its move m needs `choices[picks[m]]`."""

    player: int
    choices: tuple[Hashable, ...]
    picks: Sequence[int]


def decisions_in(menu: Menu) -> list[Decision]:
    """Those of the choosers who have more than one choice."""
    if len(menu.choosers) == 1:
        return [Decision(menu.choosers[0], menu.names, range(len(menu.names)))]
    joint = cast(tuple[tuple[Hashable, ...], ...], menu.names)
    return [
        Decision(menu.choosers[place], choices, [choices.index(name[place]) for name in joint])
        for place, choices in enumerate(choices_of(menu))
        if len(choices) > 1
    ]


class MatrixGame(NamedTuple):
    """The shape of a simultaneous move. `moves[i][j]` is the index of the move for row i and column j."""

    rows: tuple[Hashable, ...]
    columns: tuple[Hashable, ...]
    moves: list[list[int]]

    @classmethod
    def of(cls, menu: Menu) -> Self:
        """The menu has two choosers, in either order, and a move for each pair of their choices."""
        index = {name: move for move, name in enumerate(menu.names)}
        one, other = choices_of(menu)
        if menu.choosers[0] < menu.choosers[1]:
            return cls(one, other, [[index[row, column] for column in other] for row in one])
        return cls(other, one, [[index[column, row] for column in one] for row in other])

    def payoffs(self, worths: list[T]) -> list[list[T]]:
        """The matrix, from what each move is worth."""
        return [[worths[move] for move in row] for row in self.moves]
