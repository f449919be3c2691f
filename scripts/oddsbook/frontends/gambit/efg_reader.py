"""Reads Gambit's extensive form, which lists a tree's nodes with each before its children."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from flint import fmpq

from oddsbook.frontends.gambit.game_file import MOST_DEPTH, MOST_NODES, GameFile, read_heading
from oddsbook.frontends.gambit.rounding import meant_chances
from oddsbook.frontends.gambit.tokens import BrokenFile, Tokens, distinct
from oddsbook.model.builder import Builder, Outcome
from oddsbook.model.model import OVER, Menu, Model
from oddsbook.support.errors import clipped

_CHANCE = -1
_ZERO, _ONE = fmpq(0), fmpq(1)
_LONGEST_PATH = 80


@dataclass(eq=False, slots=True)
class _InformationSet:
    player: int
    number: int
    name: str
    actions: tuple[str, ...]
    chances: tuple[fmpq, ...]
    nodes: "list[_Node]" = field(default_factory=list)


@dataclass(eq=False, slots=True)
class _Node:
    position: int
    name: str
    # None at an ending.
    information_set: _InformationSet | None
    # The sum of the outcomes from the root down to here.
    payoffs: tuple[fmpq, ...]
    # The latest actions on the way here, in words.
    path: str = ""
    # Each player's latest information set and action on the way here.
    latest: dict[int, tuple[_InformationSet, int]] = field(default_factory=dict)
    children: "list[_Node]" = field(default_factory=list)


class _Reader:
    def __init__(self, tokens: Tokens, players: tuple[str, ...]) -> None:
        self.sets: dict[tuple[int, int], _InformationSet] = {}
        self.rounded: dict[str, str] = {}
        self._tokens, self._players = tokens, players
        self._outcomes = {0: (_ZERO,) * len(players)}

    def tree(self) -> _Node:
        root, count = self._node(), 1
        open_nodes = [root]
        while open_nodes:
            parent = open_nodes[-1]
            if not parent.information_set or len(parent.children) == len(parent.information_set.actions):
                open_nodes.pop()
                continue
            if (count := count + 1) > MOST_NODES:
                raise self._tokens.broken(f"the tree has more than {MOST_NODES:,} nodes")
            if len(open_nodes) > MOST_DEPTH:
                raise self._tokens.broken(f"the tree is more than {MOST_DEPTH:,} moves deep")
            open_nodes.append(self._node())
            _adopt(parent, parent.information_set, open_nodes[-1])
        if self._tokens.next:
            raise self._tokens.unexpected("the end of the file, since the tree is complete")
        return root

    def _node(self) -> _Node:
        tokens = self._tokens
        if tokens.next not in ("p", "c", "t"):
            raise tokens.unexpected("a node, which starts with p, c or t")
        position, kind, name = tokens.position, tokens.take(), tokens.text("the node's name")
        known = None
        if kind != "t":
            player = tokens.whole("a player's number") - 1 if kind == "p" else _CHANCE
            if kind == "p" and player not in range(len(self._players)):
                raise tokens.broken(f"there is no player {player + 1}", position)
            known = self._information_set(player, position)
        node = _Node(position, " ".join(name.split()), known, self._outcome(position))
        if known:
            known.nodes.append(node)
        return node

    def _information_set(self, player: int, position: int) -> _InformationSet:
        tokens = self._tokens
        number, name = tokens.whole("the number of an information set"), tokens.optional_text()
        if tokens.next != "{":
            if (player, number) not in self.sets:
                raise tokens.broken(f"information set {number} is new, and needs its actions", position)
            return self.sets[player, number]
        names, chances = self._lottery(position) if player == _CHANCE else (tokens.texts("the actions"), [])
        stated = _InformationSet(player, number, name, distinct(names, "action"), tuple(chances))
        known = self.sets.setdefault((player, number), stated)
        if (known.actions, known.chances) != (stated.actions, stated.chances):
            raise tokens.broken(f"information set {number} had other actions or chances before", position)
        return known

    def _lottery(self, position: int) -> tuple[list[str], list[fmpq]]:
        tokens, names, written, spellings = self._tokens, [], [], []
        tokens.take()
        while not tokens.accept("}"):
            names.append(tokens.text("} or an action"))
            spellings.append(tokens.next)
            written.append(tokens.number("the action's chance"))
            if written[-1].value < 0:
                raise tokens.broken(f"the chance {clipped(spellings[-1])} is negative", position)
        chances = [chance.value for chance in written]
        if (total := sum(chances, _ZERO)) == 1:
            return names, chances
        if (meant := meant_chances(written)) is None:
            raise tokens.broken(f"the chances sum to {clipped(str(total))}, not 1", position)
        for spelling, chance, fraction in zip(spellings, chances, meant, strict=True):
            if chance != fraction:
                self.rounded[spelling] = str(fraction)
        return names, meant

    def _outcome(self, position: int) -> tuple[fmpq, ...]:
        tokens = self._tokens
        number = tokens.whole("the number of an outcome, or 0 for none")
        tokens.optional_text()
        if tokens.accept("{"):
            payoffs = tokens.payoffs(len(self._players))
            if self._outcomes.setdefault(number, payoffs) != payoffs:
                fault = "had other payoffs before" if number else "stands for no outcome, and cannot pay"
                raise tokens.broken(f"outcome {number} {fault}", position)
        if number not in self._outcomes:
            raise tokens.broken(f"outcome {number} is new, and needs its payoffs", position)
        return self._outcomes[number]


def _adopt(parent: _Node, known: _InformationSet, child: _Node) -> None:
    index = len(parent.children)
    parent.children.append(child)
    if any(parent.payoffs):
        child.payoffs = tuple(a + b for a, b in zip(parent.payoffs, child.payoffs, strict=True))
    path = f"{parent.path}, {known.actions[index]}" if parent.path else known.actions[index]
    child.path = path if len(path) <= _LONGEST_PATH else "..." + path[3 - _LONGEST_PATH :]
    if child.information_set:
        child.latest = parent.latest | {known.player: (known, index)}


def _where(nodes: list[_Node]) -> str:
    return " or ".join(f"after {node.path}" if node.path else "the start" for node in nodes)


def _move(outcomes: list[tuple[fmpq, _Node]], nodes: list[_Node]) -> list[Outcome]:
    """Numbers the children too, by adding them to `nodes`."""
    move: list[Outcome] = [
        (chance, number, (_ZERO,) * len(child.payoffs) if child.information_set else child.payoffs)
        for number, (chance, child) in enumerate(outcomes, len(nodes))
    ]
    nodes += [child for _, child in outcomes]
    return move


def _model(root: _Node, players: tuple[str, ...]) -> tuple[Model, list[_Node]]:
    """Breadth first, without what has the chance 0."""
    if not root.information_set:
        certain = _InformationSet(_CHANCE, 0, "", ("end",), (_ONE,))
        root = _Node(root.position, "", certain, root.payoffs, children=[root])
    builder, nodes = Builder(players), [root]
    for node in nodes:
        if not (known := node.information_set):
            builder.add_state(OVER)
        elif known.player == _CHANCE:
            outcomes = [pair for pair in zip(known.chances, node.children, strict=True) if pair[0]]
            builder.add_state(Menu(("chance",)), [_move(outcomes, nodes)])
        else:
            moves = [_move([(_ONE, child)], nodes) for child in node.children]
            builder.add_state(Menu.turn(known.player, known.actions), moves)
    names = [f"{node.name} ({_where([node])})" if node.name else _where([node]) for node in nodes]
    return builder.model(labels=names, words=names), nodes


def _sights(nodes: list[_Node]) -> dict[int, str]:
    """As `GameFile.sights`."""
    sets: dict[int, dict[_InformationSet, list[int]]] = {}
    for state, node in enumerate(nodes):
        if (known := node.information_set) and known.player != _CHANCE and len(known.actions) > 1:
            sets.setdefault(known.player, {}).setdefault(known, []).append(state)
    if all(len(states) == 1 for own in sets.values() for states in own.values()):
        return {}
    sights = {}
    for own in sets.values():
        names = distinct(map(_set_name, own), "information set")
        for name, states in zip(names, own.values(), strict=True):
            sights.update(dict.fromkeys(states, name))
    return sights


def _set_name(known: _InformationSet) -> str:
    if known.name.strip():
        return known.name
    where = _where(known.nodes)
    return where if len(where) <= _LONGEST_PATH else f"information set {known.number}"


def _require_perfect_recall(
    sets: Iterable[_InformationSet], players: tuple[str, ...], tokens: Tokens
) -> None:
    """With it, the player's latest action is the same at every node of an information set."""
    for known in (known for known in sets if known.player != _CHANCE):
        for node in known.nodes:
            if node.latest.get(known.player) != known.nodes[0].latest.get(known.player):
                raise BrokenFile(
                    tokens.line_at(node.position),
                    f"at information set {known.number}, {players[known.player]} forgets what they knew or "
                    "did before. Oddsbook solves only games of perfect recall",
                )


def read_efg(tokens: Tokens) -> GameFile:
    title, players = read_heading(tokens, "EFG", "2")
    comment, reader = tokens.optional_text(), _Reader(tokens, players)
    model, nodes = _model(reader.tree(), players)
    _require_perfect_recall(reader.sets.values(), players, tokens)
    return GameFile(title, comment, model, _sights(nodes), reader.rounded)
