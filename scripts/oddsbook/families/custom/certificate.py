"""Reads the stored policy table and state diagram. It never runs the rules.

docs/custom-games.md describes the whole certificate.
"""

from dataclasses import dataclass
from fractions import Fraction

from oddsbook.exact.rational import to_fraction
from oddsbook.model.solution import Solution
from oddsbook.simulate.long_games import most_games

# The table holds the first states, and stops early once it has this many moves.
MOST_TABLE_STATES = 2_000
MOST_TABLE_MOVES = 10_000
MOST_DIAGRAM_STATES = 25


@dataclass(frozen=True)
class MoveRow:
    """`is_played` marks the one best move that the stored policy makes."""

    name: str
    worth: Fraction
    is_best: bool
    is_played: bool


@dataclass(frozen=True)
class StateRow:
    """State 0 is the start. `is_reached` says whether the stored policy can get here."""

    number: int
    label: str
    value: Fraction
    is_reached: bool
    moves: tuple[MoveRow, ...]

    @property
    def is_over(self) -> bool:
        return not self.moves

    @property
    def best_moves(self) -> list[str]:
        return [move.name for move in self.moves if move.is_best]

    @property
    def is_tied(self) -> bool:
        return len(self.best_moves) > 1


@dataclass(frozen=True)
class Edge:
    """One outcome. `source` and `target` index the policy table, and `move` the source's moves."""

    source: int
    move: int
    target: int
    chance: Fraction
    reward: Fraction


def policy_table(solution: Solution) -> list[StateRow]:
    """The first states, breadth first from the start. `quantities["states"]` counts them all."""
    rows = []
    for number, row in enumerate(solution.certificate["table"]):
        value = to_fraction(solution.certificate["values"][number])
        worths = zip(row["moves"], map(to_fraction, row["worths"]), strict=True)
        moves = tuple(
            MoveRow(name, worth, worth == value, move == row["played"])
            for move, (name, worth) in enumerate(worths)
        )
        rows.append(StateRow(number, row["state"], value, row["reached"], moves))
    return rows


def diagram(solution: Solution) -> list[Edge] | None:
    """Every outcome of every move, or None if the game is too large to draw."""
    if (edges := solution.certificate["edges"]) is None:
        return None
    return [
        Edge(source, move, target, to_fraction(chance), to_fraction(reward))
        for source, move, target, chance, reward in edges
    ]


def most_simulated_games(solution: Solution) -> int | None:
    """The cap on `trials` for a game that lasts long: 0 if even a few games might not finish."""
    return most_games(
        to_fraction(solution.certificate["longest_wait"]), solution.quantities["expected_moves"]
    )
