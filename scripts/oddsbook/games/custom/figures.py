"""The figures of a custom game: the policy, and the states when they are few."""

import math
from collections import Counter, defaultdict
from fractions import Fraction

from oddsbook.errors import clipped
from oddsbook.games.custom import certificate
from oddsbook.games.custom.certificate import StateRow
from oddsbook.games.custom.story import numeric_labels
from oddsbook.publish.charts import Curves, Diagram, Edge, Figure, Node, Series
from oddsbook.publish.numbers import Formatter
from oddsbook.rational import to_float
from oddsbook.stored import StoredGame

MOST_NAMED_MOVES = 4
MOST_LABELLED_ARROWS = 24


def _policy(rows: list[StateRow]) -> Curves:
    numbers = numeric_labels(rows)
    playing = [row for row in rows if not row.is_over] or rows
    common = Counter(row.best_moves[0] for row in playing if len(row.best_moves) == 1)
    named = [name for name, _ in common.most_common(MOST_NAMED_MOVES - (len(common) > MOST_NAMED_MOVES))]
    groups: dict[str, list[StateRow]] = {name: [] for name in named}
    for row in playing:
        name = "a tie" if row.is_tied else next((n for n in row.best_moves if n in named), "another move")
        groups.setdefault(name, []).append(row)
    series = [
        Series(
            f"Best: {clipped(name, 16)}",
            [to_float(numbers[row.number]) if numbers else row.number for row in group],
            [to_float(row.value) for row in group],
            "dots",
        )
        for name, group in groups.items()
    ]
    alt = "The value of each state, marked by its best move."
    return Curves(alt, "State" if numbers else "State, numbered from the start", "Value", series)


def _nodes(rows: list[StateRow], edges: list[certificate.Edge]) -> list[Node]:
    """The states lie on an ellipse, around a finished state that most of them lead to."""
    entries = Counter(target for _, target in {(edge.source, edge.target) for edge in edges})
    hub = next((r for r in rows if r.is_over and entries[r.number] > max(3, len(rows) // 2)), None)
    numbers = numeric_labels(rows) or {}
    ring = sorted((row for row in rows if row is not hub), key=lambda row: numbers.get(row.number, 0))
    longest = max(len(clipped(row.label, 20)) for row in rows)
    across, down = 0.47 - 0.006 * longest, min(9.0, 0.42 * len(ring)) * (len(ring) > 2)
    if longest > 6 and len(ring) > 8:
        down = max(down, 0.4 * len(ring))

    def node(row: StateRow, x: float, y: float) -> Node:
        label = clipped(row.label, 20)
        return Node(str(row.number), label, x, y, "end" if row.is_over else "second" if not row.number else "first")

    nodes = [node(hub, 0.5, down)] if hub else []
    for place, row in enumerate(ring):
        angle = 2 * math.pi * place / len(ring)
        if longest > 6 and len(ring) > 8:
            # Wide labels need a line each, so they go down one side and up the other at even heights.
            height = 2 * place / len(ring) + 1 / len(ring)
            depth = 2 * min(height, 2 - height) - 1
            x, y = math.copysign(math.sqrt(1 - 0.8 * depth**2), 1 - height), depth
        else:
            x, y = -math.cos(angle), -math.sin(angle)
        nodes.append(node(row, 0.5 + across * x * (len(ring) > 1), down * (1 + y)))
    return nodes


def _states(rows: list[StateRow], edges: list[certificate.Edge]) -> Diagram:
    chances: dict[tuple[int, int], dict[int, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for edge in edges:
        chances[edge.source, edge.target][edge.move] += edge.chance
    arrows, numbers = [], Formatter(3, "plain")
    for (source, target), by_move in chances.items():
        moves = rows[source].moves
        labels = [
            f"{clipped(moves[move].name, 10)} " * (len(moves) > 1) + numbers.short(chance)
            for move, chance in by_move.items()
        ]
        label = clipped(", ".join(labels), 26) if len(chances) <= MOST_LABELLED_ARROWS else ""
        arrows.append(Edge(str(source), str(target), label, any(moves[move].is_best for move in by_move)))
    alt = "The states of the game, with an arrow for each outcome of a move."
    return Diagram(alt, _nodes(rows, edges), arrows, is_tree=False)


def figures(game: StoredGame) -> dict[str, Figure]:
    rows = certificate.policy_table(game.solution)
    charts: dict[str, Figure] = {"policy": _policy(rows)}
    if edges := certificate.diagram(game.solution):
        charts["states"] = _states(rows, edges)
    return charts
