"""Best play by several players in a game without secrets, with what proves it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from oddsbook.model.matrix_game import MatrixGame
from oddsbook.model.opponents import remaining_sums
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Mix, Strategy


@dataclass(frozen=True)
class Equilibrium:
    """`values[p][s]` is player p's expected total from state s on. Opponents need only the first player's.

    Where both choose at once, `mixes` holds the first player's mix of rows and the second's of columns.
    `ranks` proves that play ends: the move played can lead to a state of lower rank, or is a draw on its own.
    `levels[p]` proves that p gains nothing by endless play: while the others keep to their strategies,
    each of p's best moves can lead to a lower level, or is harmless and stays on its own.
    """

    values: Sequence[list[fmpq]]
    policy: list[int]
    ranks: list[int]
    levels: Sequence[list[int]]
    mixes: dict[int, tuple[Mix, Mix]] = field(default_factory=dict)

    def solved(self, graph: StateGraph) -> SolvedGame:
        products = {}
        for state, (rows, columns) in self.mixes.items():
            moves = MatrixGame.of(graph.menus[state]).moves
            products[state] = {moves[i][j]: rows[i] * columns[j] for i in rows for j in columns}
        each = self.values if len(self.values) == len(graph.players) else None
        return SolvedGame(graph, Strategy(self.policy, products), self.values[0], player_values=each)

    def certificate(self) -> dict[str, Any]:
        """Levels that are the same as the ranks are left empty."""
        return {
            "values": list(self.values),
            "policy": self.policy,
            "ranks": self.ranks,
            "levels": [[] if levels == self.ranks else levels for levels in self.levels],
            "mixes": [
                [state, *([list(entry) for entry in mix.items()] for mix in pair)]
                for state, pair in sorted(self.mixes.items())
            ],
        }


def direction(graph: StateGraph, player: int) -> int:
    """Between opponents: 1 if the player wants the first player's total high, and -1 if low."""
    return -1 if graph.minimises == (player == 0) else 1


def own_total(solved: SolvedGame, player: int, counted: fmpq) -> fmpq:
    """A player's total, from the one that they count: between opponents, that is the first player's."""
    if player == 0 or solved.player_values is not None:
        return counted
    sums = remaining_sums(solved.graph)
    assert sums is not None
    return sums[0] - counted


def player_values(solved: SolvedGame) -> dict[str, fmpq]:
    """Each player's expected total, by name."""
    columns = solved.player_values or [solved.values, solved.values]
    return {name: own_total(solved, p, columns[p][0]) for p, name in enumerate(solved.graph.players)}


def largest_rewards(solved: SolvedGame) -> dict[str, list[fmpq]]:
    """Unless they are opponents, each player's largest reward while play goes on, and at its end."""
    graph, largest = solved.graph, {}
    for player, name in enumerate(graph.players if solved.player_values else ()):
        rewards = (reward for lottery in graph.lotteries for reward in lottery.rewards_to(player))
        paid = {
            (graph.is_over(target), abs(r)) for target, r in zip(graph.targets, rewards, strict=True) if r
        }
        largest[name] = [
            fmpq(max((r for ends, r in paid if ends == last), default=0)) for last in (False, True)
        ]
    return largest
