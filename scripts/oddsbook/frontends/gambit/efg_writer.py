"""Writes a game without cycles in Gambit's extensive form, with a node for every way to reach a state."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from flint import fmpq

from oddsbook.frontends.gambit.game_file import MOST_DEPTH
from oddsbook.frontends.gambit.tokens import distinct, quoted
from oddsbook.model.game_tree import GameTree, forward_order
from oddsbook.model.matrix_game import decisions_in
from oddsbook.model.state_graph import StateGraph

MOST_WRITTEN_NODES = 500_000


class _Visit(NamedTuple):
    state: int
    # Each player's rewards so far.
    totals: tuple[fmpq, ...]


class _Fork(NamedTuple):
    """`opening` is the node's line. Move m of the state needs the choice with the index `picks[m]`."""

    opening: str
    picks: Sequence[int]


def _fits(graph: StateGraph) -> bool:
    """Whether the tree is finite and within the limits, counting the most that a move can add."""
    if len(graph) > MOST_WRITTEN_NODES or len(order := forward_order(graph)) < len(graph):
        return False
    sizes, depths = [1] * len(graph), [0] * len(graph)
    for state in reversed(order):
        if targets := graph.successors(state):
            lotteries = sum(len(move.targets) > 1 for move in graph.moves(state))
            choosers = len(graph.menus[state].choosers)
            choices = len(graph.menus[state].names) if choosers > 1 else choosers
            sizes[state] = choices + lotteries + sum(sizes[target] for target in targets)
            depths[state] = choosers + min(lotteries, 1) + max(depths[target] for target in targets)
            if sizes[state] > MOST_WRITTEN_NODES or depths[state] > MOST_DEPTH:
                return False
    return True


def _listed(names: Sequence[str]) -> str:
    return f"{{ {' '.join(map(quoted, names))} }}"


class _Writer:
    def __init__(self, graph: StateGraph, tree: GameTree | None, label: Callable[[Hashable], str]) -> None:
        self.players = graph.players or ("Player",)
        self._graph, self._tree, self._label = graph, tree, label
        self._set_numbers = [count(1) for _ in self.players]
        self._lottery_numbers = count(1)
        self._outcomes: dict[tuple[fmpq, ...], int] = {}
        sets = tree.information_sets if tree else ()
        names = distinct((f"{self.players[known.player]}: {label(known.seen)}" for known in sets), "set")
        self._openings = [
            self._opening(s.player, name, s.choices) for s, name in zip(sets, names, strict=True)
        ]

    def lines(self) -> Iterator[str]:
        """Without recursion, since a game can be deeper than Python's stack."""
        stack = [self._below(_Visit(0, (fmpq(0),) * len(self.players)))]
        while stack:
            step = next(stack[-1], None)
            if step is None:
                stack.pop()
            elif isinstance(step, str):
                yield step
            else:
                stack.append(self._below(step))

    def _opening(self, player: int, name: str, choices: Sequence[Hashable]) -> str:
        actions = _listed(distinct(map(self._label, choices), "action"))
        return f'p "" {player + 1} {next(self._set_numbers[player])} {quoted(name)} {actions} 0'

    def _forks(self, state: int) -> list[_Fork]:
        if self._tree:
            return [
                _Fork(self._openings[turn.information_set], turn.picks) for turn in self._tree.turns[state]
            ]
        return [
            _Fork(self._opening(player, "", choices), picks)
            for player, choices, picks in decisions_in(self._graph.menus[state])
        ]

    def _below(self, visit: _Visit) -> Iterator[str | _Visit]:
        if moves := len(self._graph.menus[visit.state].names):
            yield from self._choosing(visit, self._forks(visit.state), range(moves))
            return
        payoffs = tuple(-total for total in visit.totals) if self._graph.minimises else visit.totals
        number = self._outcomes.setdefault(payoffs, len(self._outcomes) + 1)
        yield f't "" {number} "Outcome {number}" {{ {", ".join(map(str, payoffs))} }}'

    def _choosing(self, visit: _Visit, forks: list[_Fork], moves: Sequence[int]) -> Iterator[str | _Visit]:
        """Those who choose at once do so in turn, each in one information set."""
        if not forks:
            yield from self._moving(visit, moves[0])
            return
        opening, picks = forks[0]
        yield opening
        by_choice: dict[int, list[int]] = {}
        for move in moves:
            by_choice.setdefault(picks[move], []).append(move)
        for choice in sorted(by_choice):
            yield from self._choosing(visit, forks[1:], by_choice[choice])

    def _moving(self, visit: _Visit, index: int) -> Iterator[str | _Visit]:
        targets, lottery = self._graph.move(visit.state, index)
        payoffs = zip(*map(lottery.rewards_to, range(len(self.players))), strict=True)
        # Sorted, because the rules may list the outcomes in the order of a set.
        outcomes = sorted(zip(targets, payoffs, lottery.chances, strict=True))
        if len(outcomes) > 1:
            names = distinct(
                (self._label(self._graph.states[target]) for target in sorted(targets)), "outcome"
            )
            chances = (f"{quoted(name)} {outcome[2]}" for name, outcome in zip(names, outcomes, strict=True))
            yield f'c "" {next(self._lottery_numbers)} "" {{ {" ".join(chances)} }} 0'
        for target, rewards, _ in outcomes:
            yield _Visit(target, tuple(a + b for a, b in zip(visit.totals, rewards, strict=True)))


def write_efg(
    graph: StateGraph, tree: GameTree | None, title: str, label: Callable[[Hashable], str]
) -> str | None:
    """None if the tree is endless or past the limits. With hidden information, `graph` is the tree's."""
    if not _fits(graph):
        return None
    writer = _Writer(graph, tree, label)
    comment = (
        "Payoffs are the rewards negated, since the goal is the lowest total." if graph.minimises else ""
    )
    heading = [f"EFG 2 R {quoted(title)} {_listed(writer.players)}", quoted(comment), ""]
    return "\n".join([*heading, *writer.lines(), ""])
