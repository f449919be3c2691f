"""What the players do in each state, and the Markov chain that follows from it."""

from array import array
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from flint import fmpq

from oddsbook.model.lottery import Lottery, Reward
from oddsbook.model.state_graph import NO_MOVES, Menu, Move, StateGraph

# From the index of a move among its state's to a chance above 0.
Mix = Mapping[int, fmpq]

_ONE_MOVE = Menu(("play",))


@dataclass(frozen=True)
class Strategy:
    """State s plays `mixes[s]` if it has one, and else its move `policy[s]`.

    It holds all the players' choices. Where they choose at once, a mix is the product of theirs.
    """

    policy: Sequence[int]
    mixes: Mapping[int, Mix] = field(default_factory=dict)

    def at(self, state: int) -> Mix:
        return self.mixes.get(state) or {self.policy[state]: fmpq(1)}


@dataclass(frozen=True)
class Chain:
    """A game under a strategy. `graph` keeps the game's numbering, with at most one move in a state.

    `reached` lists the states that play can meet, breadth first. The others have no move.
    """

    graph: StateGraph
    reached: Sequence[int]

    @property
    def unfinished(self) -> Sequence[int]:
        """The reached states in which play goes on, in the order of their numbers."""
        return array("i", (state for state, menu in enumerate(self.graph.menus) if menu.names))

    def step(self, state: int) -> Move:
        return self.graph.move(state, 0)

    def stopped_at(self, states: Container[int]) -> "Chain":
        """The same chain, with play over in these states too."""
        stopped = self.graph.without_moves()
        for state, menu in enumerate(self.graph.menus):
            if state in states:
                stopped.add_state(NO_MOVES, ())
            else:
                stopped.add_state(menu, self.graph.moves(state))
        return Chain(stopped, self.reached)


def worth(move: Move, values: Sequence[fmpq]) -> fmpq:
    """The Q-value: a move's expected reward plus the expected value of where it leads."""
    total = fmpq(0)
    for weight, target, reward in zip(move.lottery.weights, move.targets, move.lottery.rewards, strict=True):
        total += (values[target] + reward if reward else values[target]) * weight
    return total / move.lottery.scale


def mixed_move(graph: StateGraph, state: int, mix: Mix) -> Move:
    """The one lottery that a mix of moves amounts to."""
    chances: list[fmpq] = []
    targets: list[int] = []
    rewards: list[Reward] = []
    payoffs: list[tuple[Reward, ...]] = []
    for index, share in sorted(mix.items()):
        move = graph.move(state, index)
        chances += [share * chance for chance in move.lottery.chances]
        targets += move.targets
        rewards += move.lottery.rewards
        payoffs += zip(*map(move.lottery.rewards_to, range(len(graph.players))), strict=True)
    return Move(targets, Lottery.of(chances, rewards, tuple(payoffs) or None))


def chain_under(graph: StateGraph, strategy: Strategy) -> Chain:
    def step(state: int) -> Move:
        if state in strategy.mixes:
            return mixed_move(graph, state, strategy.mixes[state])
        return graph.move(state, strategy.policy[state])

    reached, is_reached = array("i", [0]), bytearray(len(graph))
    is_reached[0] = True
    for state in reached:
        if not graph.is_over(state):
            for target in step(state).targets:
                if not is_reached[target]:
                    is_reached[target] = True
                    reached.append(target)
    played = graph.without_moves()
    for state in range(len(graph)):
        if is_reached[state] and not graph.is_over(state):
            played.add_state(_ONE_MOVE, [step(state)])
        else:
            played.add_state(NO_MOVES, ())
    return Chain(played, reached)
