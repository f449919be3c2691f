"""The figures of a poker game: its betting tree and both strategies."""

from typing import cast

from oddsbook.games.poker.phrases import situation
from oddsbook.games.poker.referee import Position, Referee
from oddsbook.games.poker.spec import PokerSpec
from oddsbook.publish.charts import Diagram, Edge, Figure, Node, Shares
from oddsbook.publish.numbers import Formatter
from oddsbook.rational import to_float
from oddsbook.stored import StoredGame

MOST_TREE_LINES = 28
MOST_BRANCHES = 8
MOST_TREE_DEPTH = 5
MOST_PANELS = 8
# From light to dark as the action gets bolder, so that the order survives in grey.
_COLOURS = {
    "fold": ["#D1D5DB"],
    "check": ["#A9D6F2"],
    "call": ["#0072B2"],
    "bet": ["#E69F00", "#B84A00", "#F0D442", "#6B2D00"],
    "raise": ["#CC79A7", "#5B2A63", "#009E73", "#1F2430"],
}


def _branches(position: Position) -> list[Position]:
    return list(position.moves.values())[:MOST_BRANCHES]


def _lines(position: Position, depth: int) -> int:
    if not (position.moves and depth):
        return 1
    return sum(_lines(after, depth - 1) for after in _branches(position)) + (
        len(position.moves) > MOST_BRANCHES
    )


def _tree(start: Position, deepest: int) -> Diagram:
    depth = max(d for d in range(1, min(deepest, MOST_TREE_DEPTH) + 1) if _lines(start, d) <= MOST_TREE_LINES)
    diagram = Diagram("The betting tree, from A's first choice on the left to each ending on the right.")
    money, step = Formatter(4, "plain"), min(0.36, 0.74 / depth)

    def place(position: Position, top: int) -> None:
        level, name = len(position.actions), position.history
        if position.folded:
            label = f"{'AB'[position.mover]} wins {money.short(min(position.pot))}"
        elif position.moves:
            label = f"{'AB'[position.mover]} to act, …"
        else:
            label = f"showdown for {money.short(sum(position.pot[1:], position.pot[0]))}"
        if not position.moves or level == depth:
            diagram.nodes.append(Node(name, label, level * step, top, "text"))
            return
        rows = []
        for after in _branches(position):
            place(after, top)
            rows.append(diagram.nodes[-1].y)
            diagram.edges.append(Edge(name, after.history, after.actions[-1][:14]))
            top += _lines(after, depth - level - 1)
        if (hidden := len(position.moves) - MOST_BRANCHES) > 0:
            diagram.nodes.append(Node(f"{name}, other", f"{hidden} more", (level + 1) * step, top, "text"))
            diagram.edges.append(Edge(name, f"{name}, other", "…"))
        middle = (rows[0] + rows[-1]) / 2
        diagram.nodes.append(
            Node(name, "AB"[level % 2], level * step, middle, "second" if level % 2 else "first")
        )

    place(start, 0)
    return diagram


def _shares(game: StoredGame, decisions: list[Position], whose: str) -> Shares:
    panels, colours = {}, {}
    for position in decisions:
        chances = game.solution.quantities[f"strategy_{'ab'[position.mover]}"][position.history]
        used = {
            action: list(map(to_float, hands.values()))
            for action, hands in chances.items()
            if any(hands.values())
        }
        panels[f"{'AB'[position.mover]}, {situation(position.actions)}"] = used
    for verb, shades in _COLOURS.items():
        actions = dict.fromkeys(
            a for at in decisions for a in at.moves if any(a in used for used in panels.values())
        )
        for number, action in enumerate(action for action in actions if action.startswith(verb)):
            colours[action] = shades[number % len(shades)]
    alt = f"{whose}: for each decision, the chance of each action with each hand, weakest first."
    return Shares(alt, "Hand, weakest first", "Probability", panels, colours)


def figures(game: StoredGame) -> dict[str, Figure]:
    referee = Referee(cast(PokerSpec, game.spec))
    charts: dict[str, Figure] = {"tree": _tree(referee.start, len(referee.positions[-1].actions))}
    decisions = [referee.decisions(player) for player in (0, 1)]
    if sum(map(len, decisions)) <= 4:
        return charts | {"strategy": _shares(game, decisions[0] + decisions[1], "Both optimal strategies")}
    for letter, own in zip("ab", decisions, strict=True):
        charts[f"strategy_{letter}"] = _shares(
            game, own[:MOST_PANELS], f"{letter.upper()}'s optimal strategy"
        )
    return charts
