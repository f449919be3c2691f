"""A game of hidden information: a state graph without cycles, whose states fall into information sets."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Mix
from oddsbook.support.errors import OddsbookError

# The number of an information set, and the index of a choice there.
Choice: TypeAlias = tuple[int, int]
# For each information set, the chance of each choice that is ever made there.
Behaviour: TypeAlias = Sequence[Mix]


class InformationSet(NamedTuple):
    """All that a player knows at a decision."""

    player: int
    seen: Hashable
    choices: tuple[Hashable, ...]
    # What the player last chose, in a set with a lower number.
    previous: Choice | None


class Turn(NamedTuple):
    """One player's part in a node: its move m needs the choice with the index `picks[m]`."""

    player: int
    information_set: int
    picks: Sequence[int]


@dataclass(frozen=True)
class GameTree:
    """A state of the rules is one node for each way in which the players can remember getting there.

    Plays that nobody can tell apart share a node, and nothing is remembered once the game is over.
    Nodes and information sets are numbered breadth first, one move's outcomes in the order of their states.
    """

    graph: StateGraph
    information_sets: Sequence[InformationSet]
    # For each node, the players who have a choice there: none, one or both.
    turns: Sequence[tuple[Turn, ...]]
    # The nodes, each before all that it leads to.
    order: Sequence[int]


@dataclass(frozen=True)
class HiddenGame:
    """A game of two players before it is unfolded. Its functions take the number of a state."""

    graph: StateGraph
    sees: Callable[[int, int], Hashable]
    # The error for a fault, in words, that the game has at a state.
    mistake: Callable[[int, str], OddsbookError]
    most_nodes: int


def forward_order(graph: StateGraph) -> list[int]:
    """The states, each before all that it leads to. Those on a cycle or after one are left out."""
    waiting = [0] * len(graph)
    for target in graph.targets:
        waiting[target] += 1
    order = [] if waiting[0] else [0]
    for state in order:
        for target in graph.successors(state):
            waiting[target] -= 1
            if not waiting[target]:
                order.append(target)
    return order
