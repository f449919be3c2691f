"""The figures of a poker game: its betting tree and both strategies."""

from typing import cast

from oddsbook.exact.rational import to_float
from oddsbook.families.poker.phrases import situation
from oddsbook.families.poker.plain_game import PlainGame, Position
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.publish.figures.charts import Diagram, Edge, Figure, Node, Shares
from oddsbook.publish.text.numbers import Formatter
from oddsbook.results.stored import StoredGame

MOST_TREE_LINES = 28
MOST_BRANCHES = 8
MOST_TREE_DEPTH = 5
MOST_PANELS = 8
# From light to dark as the action gets bolder, so that the order survives in grey.
_COLOURS = {
    "fold": ["#D1D5DB"],
    "check": ["#86C8F2"],
    "call": ["#0072B2"],
    "bet": ["#E69F00", "#B84A00", "#F0D442", "#6B2D00"],
    "raise": ["#CC79A7", "#5B2A63", "#009E73", "#1F2430"],
}

Panels = dict[str, dict[str, list[float]]]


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
    money, step = Formatter(4, "plain"), min(0.36, 0.66 / depth)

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


def _panels(game: StoredGame, plain: PlainGame, player: int) -> Panels:
    """The first decisions that the player's strategy reaches. A hand that cannot be there is left blank."""
    strategy = plain.strategy(player, game.solution.quantities[f"strategy_{'ab'[player]}"])
    panels: Panels = {}
    for position in plain.decisions(player):
        arrival = plain.arrival(player, strategy, position)
        present = [
            bool(weight and chance) for weight, chance in zip(plain.weights[player], arrival, strict=True)
        ]
        if any(present):
            shares = {
                action: [to_float(chance) * here for chance, here in zip(chances, present, strict=True)]
                for action, chances in strategy[position.history].items()
            }
            title = f"{'AB'[player]}, {situation(position.actions)}"
            panels[title] = {action: heights for action, heights in shares.items() if any(heights)}
        if len(panels) == MOST_PANELS:
            break
    return panels


def _colours(plain: PlainGame, panels: Panels) -> dict[str, str]:
    used = {action for shares in panels.values() for action in shares}
    actions = dict.fromkeys(action for at in plain.positions for action in at.moves if action in used)
    return {
        action: shades[number % len(shades)]
        for verb, shades in _COLOURS.items()
        for number, action in enumerate(action for action in actions if action.startswith(verb))
    }


def figures(game: StoredGame) -> dict[str, Figure]:
    plain = PlainGame(cast(PokerSpec, game.spec))
    first, second = (_panels(game, plain, player) for player in (0, 1))
    colours = _colours(plain, first | second)

    def chart(whose: str, panels: Panels) -> Shares:
        alt = f"{whose}: for each decision, the chance of each action with each hand, weakest first."
        shown = {
            action: shade for action, shade in colours.items() if any(action in p for p in panels.values())
        }
        return Shares(alt, "Hand, weakest first", "Probability", panels, shown)

    charts: dict[str, Figure] = {"tree": _tree(plain.start, len(plain.positions[-1].actions))}
    if len(first | second) <= 4 or not second:
        return charts | {"strategy": chart("Both optimal strategies", first | second)}
    return charts | {"strategy_a": chart("A's strategy", first), "strategy_b": chart("B's strategy", second)}
