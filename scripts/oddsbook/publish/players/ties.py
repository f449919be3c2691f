"""Finds a tie between one player's best moves that changes what another player gets."""

from dataclasses import dataclass
from fractions import Fraction

from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.rules.features import in_words
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import worth


@dataclass(frozen=True)
class TieConflict:
    """`changes` gives each affected player's value from the state on: after `played`, and after `other`."""

    state: int
    is_reached: bool
    chooser: str
    played: str
    other: str
    changes: list[tuple[str, Fraction, Fraction]]


def first_conflict(solved: SolvedGame) -> TieConflict | None:
    """The earliest that best play meets, or else the first."""
    graph, columns, reached = solved.graph, solved.player_values or (), solved.chain.reached
    paid = [graph.paying(player) for player in range(len(columns))]
    for state in dict.fromkeys([*reached, *range(len(graph))] if columns else ()):
        names, choosers = graph.menus[state]
        for move in range(len(names)) if choosers else ():
            worths = [worth(own.move(state, move), values) for own, values in zip(paid, columns, strict=True)]
            changes = [
                (name, to_fraction(values[state]), to_fraction(instead))
                for name, values, instead in zip(graph.players, columns, worths, strict=True)
                if instead != values[state]
            ]
            if changes and worths[choosers[0]] == columns[choosers[0]][state]:
                moves = in_words(names[solved.strategy.policy[state]]), in_words(names[move])
                return TieConflict(state, state in reached, graph.players[choosers[0]], *moves, changes)
    return None
