"""A small game drawn whole: its states with arrows between them, or its tree."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Array
from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.gambit.writer import tree_size
from oddsbook.model import graphs
from oddsbook.model.model import Model, Reward
from oddsbook.model.solved import Solved
from oddsbook.publish.figures import style
from oddsbook.publish.figures.charts import Diagram, Edge, Node
from oddsbook.publish.text.numbers import Formatter
from oddsbook.support.errors import clipped

# Past these, a diagram of states is a tangle.
MOST_STATES = 14
_MOST_ARROWS = 22
_LONGEST_LABEL = 20
_MOST_LETTERS_ON_ARROWS = 140
_MOST_LAYERS = 8
# Past these, a tree is too large.
_MOST_NODES = 60
_MOST_LEVELS = 5


def _short(number: Reward) -> str:
    return Formatter(3, "plain").short(to_fraction(number)).replace("-", "−")


def state_diagram(model: Model, is_best: Array, colours: Mapping[str, str]) -> Diagram | None:
    """`is_best` marks the moves that get their colours. None for a tangle."""
    depths = graphs.distances_from(graphs.links(model), np.arange(len(model)) == 0)
    if not len(model.targets) or depths.max() >= _MOST_LAYERS:
        return None
    chances: dict[tuple[int, int], dict[int, fmpq]] = defaultdict(lambda: defaultdict(fmpq))
    for state in range(len(model)):
        for index, move in enumerate(model.moves(state)):
            for chance, target, _ in move.outcomes():
                chances[state, target][index] += chance
    labels = list(model.words)
    if max(map(len, labels)) > _LONGEST_LABEL // 2:
        # The parts' values alone take less room than their names.
        bare = (re.sub(r"^\w*\(|\)$|\w+=|frozenset|'", "", label) for label in model.labels)
        labels = [min(own, key=len) or own[0] for own in zip(labels, bare, strict=True)]
    if sum(map(len, chances.values())) > _MOST_ARROWS or max(map(len, labels)) > _LONGEST_LABEL:
        return None
    arrows = []
    for (state, target), by_move in chances.items():
        names, said = model.menu(state).names, list(map(_short, by_move.values()))
        if len(names) > 1:
            pairs = zip(by_move, said, strict=True)
            said = [
                clipped(names[move], 14) + ("" if chance == "1" else f" {chance}") for move, chance in pairs
            ]
        strong = [move for move in by_move if len(names) == 1 or is_best[model.first_move[state] + move]]
        colour = colours.get(names[strong[0]], style.INK) if strong and colours else None
        arrows.append(Edge(str(state), str(target), "\n".join(said), bool(strong), colour))
    if sum(len(arrow.label) for arrow in arrows) > _MOST_LETTERS_ON_ARROWS:
        return None
    words = "The states of the game, with the chance of each arrow."
    if colours:
        words += " The best moves are in colour."
    nodes = [
        Node(str(state), label, 0, 0, "end" if model.is_over[state] else "first" if state else "second")
        for state, label in enumerate(labels)
    ]
    # One path says nothing, and nor do states that cannot be told apart.
    live = [node.label for node in nodes if node.style != "end"]
    is_telling = len(set(live)) == len(live) and any(arrow.label != "1" for arrow in arrows)
    return Diagram(words, nodes, arrows, is_tree=False, caption=words * is_telling)


@dataclass(frozen=True)
class _Branching:
    label: str
    style: Literal["first", "second", "end", "text"]
    branches: "list[tuple[str, _Branching]]" = field(default_factory=list)

    @property
    def levels(self) -> int:
        return max((below.levels + 1 for _, below in self.branches), default=0)


def _initials(players: Sequence[str]) -> list[str]:
    """A letter for each player: their initials if those differ, and else A, B, C."""
    initials = [name[:1].upper() for name in players]
    if len(set(initials)) == len(initials) and all(map(str.isalpha, initials)):
        return initials or [" "]
    return [chr(ord("A") + player % 26) for player in range(len(players))]


def _unrolled(
    solved: Solved, state: int, totals: Sequence[Reward], picked: tuple[int, ...] = ()
) -> _Branching:
    """Those who choose at once are drawn one after another, and `picked` has their choices so far."""
    model, menu = solved.model, solved.model.menu(state)
    if not menu.names:
        return _Branching(", ".join(map(_short, totals)), "text")
    if len(picked) < len(menu.decisions):
        (player, choices, _), mix = menu.decisions[len(picked)], solved.strategy.at(model, state)[len(picked)]
        mark = _initials(model.players)[player]
        if model.set_of is not None:
            earlier = model.information_sets[: model.set_of[state, len(picked)] + 1]
            mark += str(sum(known.player == player for known in earlier))
        branches = []
        for index, choice in enumerate(choices):
            label = clipped(choice, 12)
            if index in mix and solved.has_best_play:
                label += " ✓" if len(mix) == 1 else f" ({_short(mix[index])})"
            branches.append((label, _unrolled(solved, state, totals, (*picked, index))))
        return _Branching(mark, "second" if player % 2 else "first", branches)
    picks_by_move = list(zip(*(decision.picks for decision in menu.decisions), strict=True))
    index = picks_by_move.index(picked) if picked else 0
    move, branches = model.first_move[state] + index, []
    outcomes = range(model.first_outcome[move], model.first_outcome[move + 1])
    for outcome, (chance, target, _) in zip(outcomes, model.moves(state)[index].outcomes(), strict=True):
        paid = zip(totals, model.payoffs[model.payoff_of[outcome]], strict=False)
        branches.append(
            (_short(chance), _unrolled(solved, target, [total + reward for total, reward in paid]))
        )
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


def tree_diagram(solved: Solved) -> Diagram | None:
    """None unless the game is small and has no cycles."""
    model = solved.model
    if len(model) > _MOST_NODES or not tree_size(model, _MOST_NODES):
        return None
    # Between opponents, one payoff says it all.
    root = _unrolled(solved, 0, [0] * (1 if model.has_one_value else model.seats))
    if not 0 < root.levels <= _MOST_LEVELS:
        return None
    whose = f"{model.players[0]}’s total" if model.seats > 1 and model.has_one_value else "the totals"
    words = f"The game tree, with {whose} at each end."
    if (np.diff(model.first_outcome) > 1).any():
        words += " A question mark is luck."
    if model.has_secrets:
        words += " A player cannot tell apart the nodes that bear one label."
    # The tree of a single round says no more than its rules do.
    caption = words if (model.move_counts > 1).sum() > 1 else ""
    diagram = Diagram(
        "The game tree, from the start on the left to the payoffs on the right.", caption=caption
    )
    _place(diagram, root, "start", _columns(root), 0)
    return diagram
