"""A game without choices that is dealt from one deck."""

from collections.abc import Sequence
from dataclasses import dataclass

from oddsbook.model.state_graph import StateGraph


@dataclass(frozen=True)
class Deal:
    """Outcome i of every move is a card of kind i, which does not go back into the deck.

    So the cards that are left take the place of each lottery's weights, and the states need not
    hold them. That keeps the graph small where the full one has billions of states.
    """

    graph: StateGraph
    copies: Sequence[int]
