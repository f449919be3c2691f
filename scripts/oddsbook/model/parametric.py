"""Games whose chances and rewards are rational functions of one parameter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

from oddsbook.exact.rational_function import ZERO, RationalFunction, total
from oddsbook.model.state_graph import Menu
from oddsbook.support.errors import OddsbookError

MOST_DEGREE = 500
MOST_MEGABYTES = 100

Vector = list[RationalFunction]


def require_room(bits: int) -> None:
    if bits > MOST_MEGABYTES * 8 * 10**6:
        raise OddsbookError(
            f"the formula's proof passes the limit of {MOST_MEGABYTES} MB. Make the game smaller."
        )


class Outcome(NamedTuple):
    """The chance is not the zero function. The reward is the first player's."""

    chance: RationalFunction
    target: int
    reward: RationalFunction


def q_value(outcomes: Iterable[Outcome], values: Vector) -> RationalFunction:
    return total(chance * (reward + values[target]) for chance, target, reward in outcomes)


# Each state's outcomes under one strategy. A state where play is over has none.
Steps = Sequence[Sequence[Outcome]]


@dataclass(frozen=True)
class ParametricGraph:
    """As a `StateGraph`, with `moves[s][m]` the outcomes of move m in state s."""

    states: list[Any]
    players: tuple[str, ...]
    minimises: bool
    menus: list[Menu]
    moves: list[list[list[Outcome]]]
    # What two opponents get together from each state on, however they play.
    remaining_sums: Vector

    @cached_property
    def chances(self) -> set[RationalFunction]:
        return {outcome.chance for moves in self.moves for move in moves for outcome in move}

    @cached_property
    def rewards(self) -> set[RationalFunction]:
        return {outcome.reward for moves in self.moves for move in moves for outcome in move}

    @property
    def only_moves(self) -> Steps:
        """The chain of a game that has no choices and never ends."""
        if any(len(moves) != 1 for moves in self.moves):
            raise OddsbookError("a `long_run` question needs exactly one move in every state.")
        return [moves[0] for moves in self.moves]

    def direction(self, player: int) -> int:
        """1 if the player seeks the highest total for the first player, and -1 if the lowest."""
        return -1 if self.minimises == (player == 0) else 1

    def grid(self, state: int) -> list[list[int]]:
        """Where both choose at once: the moves, with a row for each choice of the first player."""
        menu = self.menus[state]
        pairs: list[Any] = list(menu.names)
        if menu.choosers[0]:
            pairs = [pair[::-1] for pair in pairs]
        index = {pair: move for move, pair in enumerate(pairs)}
        rows, columns = (dict.fromkeys(choices) for choices in zip(*pairs, strict=True))
        return [[index[row, column] for column in columns] for row in rows]

    def matrix_game(self, state: int, values: Vector) -> "SequenceGame":
        """What the choices at such a state are worth to the first player, who then seeks the most."""
        worths = [q_value(outcomes, values) * self.direction(0) for outcomes in self.moves[state]]
        return SequenceGame.of_matrix([[worths[move] for move in row] for row in self.grid(state)])

    def mixed(self, state: int, plans: Sequence[Vector]) -> list[Outcome]:
        """The outcomes at such a state, when each player follows a plan of the matrix game."""
        return [
            outcome._replace(chance=outcome.chance * first * second)
            for first, row in zip(plans[0][1:], self.grid(state), strict=True)
            for second, move in zip(plans[1][1:], row, strict=True)
            if first and second
            for outcome in self.moves[state][move]
        ]


class Decision(NamedTuple):
    """An information set: the player's sequence that leads to it, and one more for each action."""

    parent: int
    sequences: range


@dataclass(frozen=True)
class SequenceGame:
    """Two opponents in sequence form. Sequence 0 is the empty one, and earlier decisions are listed first.

    A realisation plan holds, for each of a player's sequences, the chance of making all its choices.
    `payoffs` holds what a pair of sequences wins the first player, weighted by chance.
    """

    decisions: tuple[list[Decision], list[Decision]]
    payoffs: dict[tuple[int, int], RationalFunction]

    @classmethod
    def of_matrix(cls, rows: Sequence[Vector]) -> Self:
        payoffs = {(i, j): entry for i, row in enumerate(rows, 1) for j, entry in enumerate(row, 1)}
        first, second = ([Decision(0, range(1, len(side) + 1))] for side in (rows, rows[0]))
        return cls((first, second), payoffs)

    def size(self, player: int) -> int:
        return 1 + sum(len(decision.sequences) for decision in self.decisions[player])

    def winnings(self, player: int, opposing_plan: Vector) -> Vector:
        """What each of the player's sequences wins at the endings that it leads to directly."""
        won = [ZERO] * self.size(player)
        for pair, payoff in self.payoffs.items():
            if chance := opposing_plan[pair[1 - player]]:
                won[pair[player]] += chance * (-payoff if player else payoff)
        return won


@dataclass(frozen=True)
class Witness:
    """What a solver claims for one stretch of the parameter: a move for each state, and vectors of functions.

    The family's proof reads the vectors in the order in which its solver wrote them.
    """

    moves: list[int]
    vectors: list[Vector]
