"""Small games again, as a payoff matrix over pure strategies."""

import math
from itertools import product
from typing import Any

from flint import fmpq

from oddsbook.families.poker.spec import MOST_PURE_STRATEGIES
from oddsbook.families.poker.tree import Node, Tree
from oddsbook.solve.linear.matrix_game import solve_matrix
from oddsbook.solve.linear.sparse_lu import ZERO

# One hand's action at each decision that its own earlier actions allow.
Line = dict[str, str]
Pure = tuple[Line, ...]


def _line_count(node: Node, player: int) -> int:
    counts = [_line_count(child, player) for child in node.children.values()]
    return sum(counts) if node.player == player else math.prod(counts)


def _lines(node: Node, player: int) -> list[Line]:
    below = {action: _lines(child, player) for action, child in node.children.items()}
    if node.player == player:
        return [{node.name: action} | line for action, lines in below.items() for line in lines]
    return [
        {key: action for part in parts for key, action in part.items()} for parts in product(*below.values())
    ]


def _matrix(tree: Tree, rows: list[Pure], columns: list[Pure]) -> list[list[fmpq]]:
    """A's payoff adds up over A's hands, so each hand's line is priced once against each column."""
    matrix: list[list[fmpq]] = [[] for _ in rows]
    for column in columns:
        plan = {
            (node.name, action): [fmpq(int(line.get(node.name) == action)) for line in column]
            for node in tree.decisions[1]
            for action in node.children
        }
        won = tree.direct_winnings(0, plan)
        for entries, row in zip(matrix, rows, strict=True):
            amounts = (
                tree.weights[0][h] * won[choice][h] for h, line in enumerate(row) for choice in line.items()
            )
            entries.append(sum(amounts, ZERO) / tree.deals)
    return matrix


def full_matrix(tree: Tree) -> tuple[dict[str, Any], dict[str, Any]]:
    """Quantities and certificate from all pure strategies of both players."""
    counts = [_line_count(tree.root, player) ** min(len(tree.hands), 8) for player in (0, 1)]
    if max(counts) > MOST_PURE_STRATEGIES:
        return {"normal_form_value": None, "pure_strategies": None}, {}
    rows, columns = (list(product(_lines(tree.root, player), repeat=len(tree.hands))) for player in (0, 1))
    value, row_mix, column_mix = solve_matrix(_matrix(tree, rows, columns))
    mixes = [
        [{"weight": weight, "lines": pures[index]} for index, weight in mix.items()]
        for pures, mix in ((rows, row_mix), (columns, column_mix))
    ]
    return {"normal_form_value": value, "pure_strategies": {"a": len(rows), "b": len(columns)}}, {
        "mixes": mixes
    }


def threshold_matrix(tree: Tree) -> tuple[dict[str, Any], dict[str, Any]]:
    """Quantities and certificate from A's betting sets and B's calling thresholds."""
    if not tree.spec.has_threshold_matrix:
        return {"payoff_matrix": None, "payoff_matrix_value": None}, {}
    passive, size = next(iter(tree.root.children)), len(tree.hands)
    sets = [[hand for hand in tree.hands if bits >> hand & 1] for bits in range(2**size)]
    rows = [tuple({"start": "bet" if hand in bets else passive} for hand in tree.hands) for bets in sets]
    columns = [
        tuple({"bet": "call" if hand >= lowest else "fold"} for hand in tree.hands)
        for lowest in range(size + 1)
    ]
    row_names = ["+".join(str(hand + 1) for hand in bets) or "none" for bets in sets]
    column_names = [*(str(hand + 1) for hand in tree.hands), "never"]
    matrix = _matrix(tree, rows, columns)
    value, row_mix, column_mix = solve_matrix(matrix)
    table = {
        name: dict(zip(column_names, row, strict=True)) for name, row in zip(row_names, matrix, strict=True)
    }
    return {"payoff_matrix": table, "payoff_matrix_value": value}, {
        "betting_sets": {row_names[row]: weight for row, weight in row_mix.items()},
        "thresholds": {column_names[column]: weight for column, weight in column_mix.items()},
    }
