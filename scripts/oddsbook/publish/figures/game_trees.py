"""The whole tree of a small solved game, with the chance of each branch under the best play."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from flint import fmpq

from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.rules.features import in_words
from oddsbook.model.behaviour import behaviour_of, own_depths
from oddsbook.model.game_tree import forward_order
from oddsbook.model.lottery import Reward
from oddsbook.model.matrix_game import Decision, decisions_in
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Mix
from oddsbook.publish.figures.charts import Diagram, Edge, Node
from oddsbook.publish.text.numbers import Formatter
from oddsbook.support.errors import clipped

_MOST_ENDINGS = 32
_MOST_LEVELS = 5
_NUMBERS = Formatter(3, "plain")

Style = Literal["first", "second", "end", "text"]


@dataclass(frozen=True)
class _Branching:
    label: str
    style: Style
    branches: "list[tuple[str, _Branching]]" = field(default_factory=list)

    @property
    def levels(self) -> int:
        return max((below.levels + 1 for _, below in self.branches), default=0)


def _short(number: Reward) -> str:
    return _NUMBERS.short(to_fraction(number)).replace("-", "−")


def _is_small(graph: StateGraph) -> bool:
    order = forward_order(graph)
    if len(order) < len(graph) or len(graph) > 8 * _MOST_ENDINGS:
        return False
    endings = [1] * len(graph)
    for state in reversed(order):
        endings[state] = sum(endings[target] for target in graph.successors(state)) or 1
    return 1 < endings[0] <= _MOST_ENDINGS


def marks(players: Sequence[str]) -> list[str]:
    """A letter for each player: their initials if those differ, and else A, B, C."""
    initials = [name[0].upper() for name in players]
    if len(set(initials)) == len(initials) and all(map(str.isalpha, initials)):
        return initials
    return [chr(ord("A") + player % 26) for player in range(len(players))]


def set_marks(solved: SolvedGame) -> list[str]:
    """The mark of each information set, such as A2."""
    letters, counts, named = marks(solved.graph.players), [0, 0], []
    for known in solved.tree.information_sets if solved.tree else ():
        counts[known.player] += 1
        named.append(f"{letters[known.player]}{counts[known.player]}")
    return named


def _with_chance(choice: Hashable, chance: fmpq) -> str:
    name = clipped(in_words(choice), 12)
    if not chance:
        return name
    return f"{name} ✓" if chance == 1 else f"{name} ({_short(chance)})"


class _Unroller:
    def __init__(self, solved: SolvedGame) -> None:
        self._solved, self._graph = solved, solved.graph
        self._marks, self._set_marks = marks(solved.graph.players), set_marks(solved)
        self._own_depths = own_depths(solved.tree, behaviour_of(solved)) if solved.tree else {}
        # Between opponents, one payoff says it all.
        self.paid = range(len(solved.player_values or ()) or 1)

    def at(self, state: int, totals: Sequence[Reward]) -> _Branching:
        if self._graph.is_over(state):
            return _Branching(", ".join(map(_short, totals)), "text")
        menu = self._graph.menus[state]
        return self._chosen(state, totals, decisions_in(menu), range(len(menu.names)))

    def _chosen(
        self, state: int, totals: Sequence[Reward], decisions: list[Decision], moves: Sequence[int]
    ) -> _Branching:
        """Those who choose at once are drawn one after another."""
        if not decisions:
            return self._moved(state, totals, moves[0])
        (player, choices, picks), branches = decisions[0], []
        mark, mix = self._mark_and_mix(state, player)
        for index, choice in enumerate(choices):
            chance = sum((share for move, share in mix.items() if picks[move] == index), fmpq(0))
            below = self._chosen(state, totals, decisions[1:], [m for m in moves if picks[m] == index])
            branches.append((_with_chance(choice, chance), below))
        return _Branching(mark, "second" if player % 2 else "first", branches)

    def _mark_and_mix(self, state: int, player: int) -> tuple[str, Mix]:
        """With secrets, a strategy says nothing where the player's own choices never lead."""
        mix = self._solved.strategy.at(state)
        if not self._solved.tree:
            return self._marks[player], mix
        (number,) = (turn.information_set for turn in self._solved.tree.turns[state] if turn.player == player)
        return self._set_marks[number], mix if number in self._own_depths else {}

    def _moved(self, state: int, totals: Sequence[Reward], move: int) -> _Branching:
        targets, lottery = self._graph.move(state, move)
        payoffs = zip(*map(lottery.rewards_to, self.paid), strict=True)
        branches = [
            (_short(chance), self.at(target, [a + b for a, b in zip(totals, rewards, strict=True)]))
            for target, rewards, chance in sorted(zip(targets, payoffs, lottery.chances, strict=True))
        ]
        return _Branching("?", "end", branches) if len(branches) > 1 else branches[0][1]


def _place(diagram: Diagram, branching: _Branching, name: str, columns: list[float], top: int) -> int:
    """Returns the first free line below. Its node is the diagram's last."""
    lines = []
    for number, (label, below) in enumerate(branching.branches):
        top = _place(diagram, below, f"{name}.{number}", columns[1:], top)
        lines.append(diagram.nodes[-1].y)
        diagram.edges.append(Edge(name, f"{name}.{number}", label))
    line = (lines[0] + lines[-1]) / 2 if lines else top
    diagram.nodes.append(Node(name, branching.label, columns[0], line, branching.style))
    return top if lines else top + 1


def _columns(root: _Branching) -> list[float]:
    """Each level is as wide as its longest label."""
    edges, level, overhang = [0], [root], 0
    while branches := [branch for branching in level for branch in branching.branches]:
        edges.append(edges[-1] + max(len(label) for label, _ in branches) + 5)
        level = [below for _, below in branches]
        overhang = max(overhang, edges[-1] + max(len(branching.label) for branching in level))
    return [edge / overhang for edge in edges]


def tree_diagram(solved: SolvedGame) -> Diagram | None:
    """None unless the game is small and has no cycles."""
    if not _is_small(solved.graph):
        return None
    unroller = _Unroller(solved)
    root = unroller.at(0, [0] * len(unroller.paid))
    if root.levels > _MOST_LEVELS:
        return None
    diagram = Diagram("The game tree, from the start on the left to the payoffs on the right.")
    _place(diagram, root, "start", _columns(root), 0)
    return diagram
