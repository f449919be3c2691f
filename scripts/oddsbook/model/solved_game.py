"""A model with its best play: all that a simulation, a question or a page needs to know of a game."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from flint import fmpq

from oddsbook.model.game_tree import GameTree
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Chain, Strategy, chain_under


@dataclass(frozen=True)
class SolvedGame:
    """`values[s]` is the first player's expected total from state s on, under the strategy."""

    graph: StateGraph
    strategy: Strategy
    values: Sequence[fmpq]
    # With hidden information, the tree whose `graph` this is.
    tree: GameTree | None = None
    # Where the players are not opponents, each one's values.
    player_values: Sequence[Sequence[fmpq]] | None = None
    # How far a value may be from the true one, as with proved digits.
    error: Fraction = Fraction(0)

    @property
    def is_exact(self) -> bool:
        return not self.error

    @cached_property
    def chain(self) -> Chain:
        return chain_under(self.graph, self.strategy)
