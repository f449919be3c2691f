"""Every player's whole strategy as a table: a row for each choice of each decision."""

from collections.abc import Iterator, Sequence

from oddsbook.exact.decimals import plain_decimal
from oddsbook.exact.rational import to_fraction, to_text
from oddsbook.frontends.rules.labels import label
from oddsbook.model.replies import own_mix
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import worth
from oddsbook.publish.strategy.playbook import Playbook
from oddsbook.publish.strategy.policy_sheet import sheet_size
from oddsbook.support.sheets import csv_bytes

_COLUMNS = ("player", "number", "state", "reached", "move", "chance", "best", "exact", "decimal")


def strategies_csv(solved: SolvedGame, books: Sequence[Playbook]) -> bytes:
    """`books` has an entry for each player. A choice's worth is against the others' best play."""
    features = list(dict.fromkeys(column.name for book in books for column in book.choices.columns))
    names = [f"feature {name}" if name in _COLUMNS else name for name in features]
    rows = (row for player, book in enumerate(books) for row in _rows(solved, player, book, features))
    return csv_bytes([*_COLUMNS, *names], rows)


def _rows(solved: SolvedGame, player: int, book: Playbook, features: list[str]) -> Iterator[list[object]]:
    choices, graph, reached, size = book.choices, book.graph, set(solved.chain.reached), sheet_size(book)
    for row, state in enumerate(choices.states.tolist()):
        mix, described = own_mix(solved, state, player), choices.features(row)
        head = [solved.graph.players[player], state, label(graph.states[state]), state in reached]
        for move, name in enumerate(graph.menus[state].names):
            if size.has_every_move or move in mix:
                exact = worth(graph.move(state, move), choices.solved.values)
                is_best = bool(choices.is_best[graph.first_move[state] + move])
                numbers = to_text(exact) if size.has_fractions else None, plain_decimal(to_fraction(exact))
                chance = to_text(mix.get(move, 0))
                yield [*head, label(name), chance, is_best, *numbers, *map(described.get, features)]
