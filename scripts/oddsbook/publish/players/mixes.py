"""Strategies with simultaneous moves: the mixes that play meets most, and one payoff matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oddsbook.exact.rational import to_float, to_fraction
from oddsbook.frontends.rules.features import in_words
from oddsbook.frontends.rules.labels import move_key
from oddsbook.model.flows import Flows, visits
from oddsbook.model.matrix_game import MatrixGame
from oddsbook.model.replies import own_choices, own_mix
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import worth
from oddsbook.publish.figures.mixes import MixGrid
from oddsbook.publish.strategy.tables import MOST_ROWS_WHOLE, ROWS_OF_A_SELECTION, highest

_MOST_MATRIX_ROWS = 12
_MOST_MATRIX_COLUMNS = 7
_MOST_BARS = 10

# Each choice that is made, with its chance.
Plays = list[tuple[str, Fraction]]


@dataclass(frozen=True)
class MixRow:
    """`plays` has an entry for each player, which is empty if they do not choose here."""

    state: int
    parts: dict[str, str]
    plays: list[Plays]
    value: Fraction


@dataclass(frozen=True)
class MixTable:
    rows: list[MixRow]
    is_whole: bool

    @property
    def chances(self) -> list[Fraction]:
        return [chance for row in self.rows for plays in row.plays for _, chance in plays]

    @property
    def has_mixes(self) -> bool:
        return any(chance < 1 for chance in self.chances)


@dataclass(frozen=True)
class PayoffMatrix:
    """The first player's choices are the rows. `goes_on` says that the entries include later play."""

    state: int
    rows: Plays
    columns: Plays
    entries: list[list[Fraction]]
    value: Fraction
    goes_on: bool


def mix_table(solved: SolvedGame, parts: Callable[[int], dict[str, str]]) -> MixTable:
    """Every decision, or else those that play meets most often."""
    graph, flows = solved.graph, Flows.of(solved.chain.graph)
    states = np.flatnonzero(np.diff(graph.first_move) > 1)
    is_whole = len(states) <= MOST_ROWS_WHOLE
    if not is_whole:
        met = visits(flows.links(np.arange(len(flows.mean_rewards))))[states]
        ranked = highest(met, ROWS_OF_A_SELECTION)
        states = np.sort(states[ranked[met[ranked] > 0]])
    rows = [
        MixRow(
            state, parts(state), [_plays(solved, state, p) for p in (0, 1)], to_fraction(solved.values[state])
        )
        for state in states.tolist()
    ]
    return MixTable(rows, is_whole)


def _plays(solved: SolvedGame, state: int, player: int) -> Plays:
    menu = solved.graph.menus[state]
    if player not in menu.choosers:
        return []
    choices, mix = own_choices(menu, player), own_mix(solved, state, player)
    return [(in_words(choices[index]), to_fraction(mix[index])) for index in sorted(mix)]


def payoff_matrix(solved: SolvedGame, table: MixTable) -> PayoffMatrix | None:
    """Of the table's first simultaneous move that fits a page, and that needs a mix if any does."""
    graph = solved.graph
    for row in sorted(table.rows, key=lambda row: max(map(len, row.plays)) == 1):
        if row.state not in solved.strategy.mixes:
            continue
        shape, moves = MatrixGame.of(graph.menus[row.state]), graph.moves(row.state)
        if len(shape.rows) <= _MOST_MATRIX_ROWS and len(shape.columns) <= _MOST_MATRIX_COLUMNS:
            rows, columns = (
                [(name, dict(plays).get(name, Fraction(0))) for name in map(in_words, choices)]
                for choices, plays in zip((shape.rows, shape.columns), row.plays, strict=True)
            )
            entries = shape.payoffs([to_fraction(worth(move, solved.values)) for move in moves])
            goes_on = not all(map(graph.is_over, graph.successors(row.state)))
            return PayoffMatrix(row.state, rows, columns, entries, row.value, goes_on)
    return None


def mix_chart(players: tuple[str, ...], table: MixTable) -> MixGrid:
    """The table's first rows, named by what tells them apart."""
    rows = _told_apart_simply(table.rows[:_MOST_BARS])
    varying = _varying(rows)
    bars = [
        (
            ", ".join(
                f"{name} {part}".removeprefix("state ") for name, part in row.parts.items() if name in varying
            ),
            [{choice: to_float(chance) for choice, chance in plays} for plays in row.plays],
        )
        for row in rows
    ]
    choices = sorted({choice for _, mixes in bars for mix in mixes for choice in mix}, key=move_key)
    alt = "The chance of each choice, for each player."
    if len(bars) == 1:
        return MixGrid(
            alt, (), [(name, [mix]) for name, mix in zip(players, bars[0][1], strict=True)], choices
        )
    return MixGrid(alt, players, bars, choices)


def _varying(rows: list[MixRow]) -> set[str]:
    """The first parts that tell the rows apart."""
    names: list[str] = []
    for name in dict.fromkeys(name for row in rows for name in row.parts):
        if len({tuple(map(row.parts.get, names)) for row in rows}) < len(rows):
            names += [name] if len({row.parts.get(name) for row in rows}) > 1 else []
    return set(names)


def _told_apart_simply(rows: list[MixRow]) -> list[MixRow]:
    """As many as one part can name, since a label has little room."""
    while len(_varying(rows)) > 1:
        rows = rows[:-1]
    return rows
