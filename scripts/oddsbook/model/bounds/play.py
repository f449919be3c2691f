"""The strategies behind a pair of bounds, and the games that are left when some of them are fixed."""

from array import array
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from oddsbook.exact.rational import to_fmpq
from oddsbook.model.bounds.enclosure import Enclosure, advantages, packed, size_of
from oddsbook.model.bounds.flat_game import SURE, Array, FlatGame
from oddsbook.model.equilibrium import Equilibrium, direction
from oddsbook.model.lottery import Lottery
from oddsbook.model.matrix_game import MatrixGame
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import NO_MOVES, Menu, StateGraph
from oddsbook.model.strategy import Mix, mixed_move

LOW, HIGH = -1, 1
_BEYOND = "beyond the explored states"
ONE_MOVE = Menu(("play on",))

Mixes = Mapping[int, tuple[Mix, Mix]]


@dataclass(frozen=True)
class Play:
    """State s makes its move `policy[s]`, or both choose at once by `mixes[s]`, and the policy there is 0."""

    policy: Array
    mixes: Mixes = field(default_factory=dict)

    def record(self) -> dict[str, Any]:
        mixes = [
            [s, *([list(entry) for entry in mix.items()] for mix in pair)] for s, pair in self.mixes.items()
        ]
        return {"policy": packed(self.policy), "mixes": mixes}

    def left_to(self, side: int, graph: StateGraph) -> FlatGame:
        """The game of whoever seeks the `HIGH` or the `LOW` total, against the other's strategy."""
        free = [player for player in (0, 1) if direction(graph, player) == side]
        return FlatGame.of(by_turns(graph, self.mixes, free)).left_to(side, self.policy)

    def chain(self, graph: StateGraph) -> FlatGame:
        game = FlatGame.of(by_turns(graph, self.mixes))
        return game.with_moves(game.moves_of(self.policy))

    def solved(self, graph: StateGraph, enclosure: Enclosure) -> SolvedGame:
        """With the middle of each state's bounds for its value."""
        policy = self.policy.tolist()
        for state, (rows, columns) in self.mixes.items():
            policy[state] = MatrixGame.of(graph.menus[state]).moves[min(rows)][min(columns)]
        game = Equilibrium([[]], policy, [], [], dict(self.mixes)).solved(graph)
        error = Fraction(size_of(enclosure.high - enclosure.low) + 1, 2 << enclosure.bits)
        return replace(game, values=_Middles(enclosure), error=error)


@dataclass(frozen=True)
class _Middles(Sequence[fmpq]):
    enclosure: Enclosure

    def __len__(self) -> int:
        return len(self.enclosure.low)

    def __getitem__(self, state: Any) -> Any:
        if isinstance(state, slice):
            return [self[each] for each in range(len(self))[state]]
        return fmpq(
            int(self.enclosure.low[state]) + int(self.enclosure.high[state]), 2 << self.enclosure.bits
        )


def simultaneous_states(graph: StateGraph) -> list[int]:
    return (
        [state for state, menu in enumerate(graph.menus) if len(menu.choosers) > 1] if graph.players else []
    )


def by_turns(graph: StateGraph, mixes: Mixes, free: Collection[int] = ()) -> StateGraph:
    """Each simultaneous move becomes a turn of the `free` player, if any, against the other's mix."""
    if not mixes:
        return graph
    turns = StateGraph(graph.states, graph.players, graph.minimises)
    for state, menu in enumerate(graph.menus):
        if state not in mixes:
            turns.add_state(menu, graph.moves(state))
            continue
        shape, (rows, columns) = MatrixGame.of(menu), mixes[state]
        if 0 in free:
            menu = Menu(shape.rows, (0,))
            options = [{line[j]: columns[j] for j in columns} for line in shape.moves]
        elif 1 in free:
            menu = Menu(shape.columns, (1,))
            options = [{line[i]: rows[i] for i in rows} for line in zip(*shape.moves, strict=True)]
        else:
            menu = ONE_MOVE
            options = [{shape.moves[i][j]: rows[i] * columns[j] for i in rows for j in columns}]
        turns.add_state(menu, [mixed_move(graph, state, option) for option in options])
    return turns


def closed(explored: StateGraph, reward: Fraction, is_in_play: Callable[[Any], object]) -> StateGraph:
    """A finite game: each unexplored state leads to a new state, the end. One in play pays the reward."""
    if (end := len(explored.states)) == len(explored):
        return explored
    graph = replace(
        explored,
        states=[*explored.states, _BEYOND],
        menus=list(explored.menus),
        first_move=array("q", explored.first_move),
        lotteries=list(explored.lotteries),
        first_outcome=array("q", explored.first_outcome),
        targets=array("i", explored.targets),
    )
    paid = Lottery((1,), 1, (to_fmpq(reward),))
    for state in explored.states[len(explored) :]:
        graph.add_state(ONE_MOVE, [([end], paid if is_in_play(state) else SURE)])
    graph.add_state(NO_MOVES, ())
    return graph


def closed_graphs(
    explored: StateGraph, future_rewards: Sequence[Fraction] | None, is_in_play: Callable[[Any], object]
) -> dict[int, StateGraph]:
    """The games that the `LOW` and the `HIGH` bound are for. They are one where every state has its moves."""
    if not future_rewards:
        return {LOW: explored, HIGH: explored}
    least, most = future_rewards
    return {LOW: closed(explored, least, is_in_play), HIGH: closed(explored, most, is_in_play)}


def undecided_states(graphs: Mapping[int, StateGraph], play: Play, enclosure: Enclosure) -> int:
    """How many states have simultaneous moves, or an unplayed move that the bounds do not prove worse."""
    is_open = np.zeros(len(play.policy), bool)
    is_open[list(play.mixes)] = True
    for side, best_case in ((LOW, enclosure.low), (HIGH, enclosure.high)):
        if any(
            menu.choosers and direction(graphs[side], menu.choosers[0]) == side for menu in graphs[side].menus
        ):
            game = play.left_to(side, graphs[side])
            slack = (enclosure.high - enclosure.low + 2)[game.owners]
            may_be_best = side * advantages(game, best_case, enclosure.bits) + slack >= 0
            may_be_best[game.moves_of(np.where(game.counts > 1, play.policy, 0))] = False
            is_open[game.owners[may_be_best]] = True
    return int(is_open.sum())
