"""Games of one player that arise from a game of several, once the others' strategies are fixed.

Opponents both count the first player's total, and seek opposite things. Other players count their own.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cache
from typing import Any

from flint import fmpq

from oddsbook.model.equilibrium import direction
from oddsbook.model.features import Features, ShortRule
from oddsbook.model.lottery import Lottery
from oddsbook.model.matrix_game import MatrixGame, choices_of
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import NO_MOVES, Menu, Move, StateGraph
from oddsbook.model.strategy import Mix, Strategy, mixed_move

_STALL = "keep play going for ever"
_NO_CHOICE = Menu(("play",))
_SLIP = fmpq(1, 100)

_Options = tuple[Menu, list[Move]]


def _seen_by(menu: Menu, player: int) -> MatrixGame:
    """A simultaneous move with the player's own choices as its rows."""
    shape = MatrixGame.of(menu)
    if player == 0:
        return shape
    return MatrixGame(shape.columns, shape.rows, [list(column) for column in zip(*shape.moves, strict=True)])


def own_choices(menu: Menu, player: int) -> tuple[Hashable, ...]:
    return choices_of(menu)[menu.choosers.index(player)]


def own_mix(solved: SolvedGame, state: int, player: int) -> Mix:
    """The chance of each of the player's own choices, in a state where they choose."""
    mix, menu = solved.strategy.at(state), solved.graph.menus[state]
    if len(menu.choosers) == 1:
        return mix
    shares: dict[int, fmpq] = defaultdict(fmpq)
    for choice, row in enumerate(_seen_by(menu, player).moves):
        for move in mix.keys() & row:
            shares[choice] += mix[move]
    return dict(shares)


def _options(graph: StateGraph, state: int, free: int | None, mix_of: Callable[[int, int], Mix]) -> _Options:
    """What is left to the free player, when every other chooser plays `mix_of(state, chooser)`."""
    menu = graph.menus[state]
    if not menu.choosers or menu.choosers == (free,):
        return Menu(menu.names, (0,) if menu.choosers else ()), graph.moves(state)
    if len(menu.choosers) == 1:
        mix = mix_of(state, menu.choosers[0])
        return _NO_CHOICE, [mixed_move(graph, state, mix) if len(mix) > 1 else graph.move(state, *mix)]
    assert free is not None
    shape, theirs = _seen_by(menu, free), mix_of(state, 1 - free)
    moves = [mixed_move(graph, state, {row[j]: share for j, share in theirs.items()}) for row in shape.moves]
    return Menu(shape.rows, (0,) if len(moves) > 1 else ()), moves


def _one_player(solved: SolvedGame, player: int, options: Mapping[int, _Options]) -> StateGraph:
    graph, is_for_self = solved.graph, solved.player_values is not None
    reduced = StateGraph(graph.states, minimises=not is_for_self and direction(graph, player) < 0)
    for state in range(len(graph)):
        reduced.add_state(*options.get(state, (NO_MOVES, [])))
    return reduced.paying(player if is_for_self else 0)


def seat(solved: SolvedGame, player: int) -> SolvedGame:
    """One player's decisions, for finding and drawing a strategy. Only their moves obey the values.

    The others slip now and then where they take turns, so that play meets all that a strategy must answer.
    """
    graph = solved.graph

    def mix_of(state: int, chooser: int) -> Mix:
        mix, menu = own_mix(solved, state, chooser), graph.menus[state]
        if len(menu.choosers) > 1:
            return mix
        return {i: (1 - _SLIP) * mix.get(i, 0) + _SLIP / len(menu.names) for i in range(len(menu.names))}

    policy, mixes = [0] * len(graph), {}
    for state, menu in enumerate(graph.menus):
        if player in menu.choosers:
            mix = own_mix(solved, state, player)
            policy[state] = max(mix, key=mix.__getitem__)
            if len(mix) > 1:
                mixes[state] = mix
    options = {state: _options(graph, state, player, mix_of) for state in range(len(graph))}
    values = solved.values if solved.player_values is None else solved.player_values[player]
    reduced = _one_player(solved, player, options)
    return SolvedGame(reduced, Strategy(policy, mixes), values, error=solved.error)


def against(solved: SolvedGame, player: int, mix_at: Callable[[int], Mix]) -> StateGraph:
    """The game whose value is the worth of a player's strategy, which is asked only where it can lead.

    An opponent is free to reply, and may stall for a total of 0. Other players keep to their best play.
    """
    graph, free = solved.graph, 1 - player if solved.player_values is None else None

    def mix_of(state: int, chooser: int) -> Mix:
        if chooser != player:
            return own_mix(solved, state, chooser)
        return mix_at(state) if len(own_choices(graph.menus[state], player)) > 1 else {0: fmpq(1)}

    options: dict[int, _Options] = {}
    waiting = [0]
    while waiting:
        if (state := waiting.pop()) not in options:
            options[state] = _options(graph, state, free, mix_of)
            waiting += [target for move in options[state][1] for target in move.targets]
    end = Move([next(filter(graph.is_over, range(len(graph))))], Lottery((1,), 1, (0,)))
    for state in _idle_states(options, player if free is None else 0):
        menu, moves = options[state]
        options[state] = Menu((*menu.names, _STALL), (0,)), [*moves, end]
    return _one_player(solved, player if free is None else free, options)


def against_rule(
    solved: SolvedGame,
    player: int,
    rule: ShortRule,
    describe: Callable[[Any], Features],
    name_of: Callable[[Hashable], str],
) -> StateGraph:
    graph, offer = solved.graph, cache(lambda names: tuple(map(name_of, names)))

    def mix_at(state: int) -> Mix:
        return {rule.choose(describe(graph.states[state]), offer(graph.menus[state].names)): fmpq(1)}

    return against(solved, player, mix_at)


def _idle_states(options: Mapping[int, _Options], paid: int) -> list[int]:
    """Those from which play can be kept going for ever with nothing paid."""
    unpaid = {
        state: {index for index, move in enumerate(moves) if not any(move.lottery.rewards_to(paid))}
        for state, (_, moves) in options.items()
    }
    leading_to = defaultdict(list)
    for state, indices in unpaid.items():
        for index in indices:
            for target in options[state][1][index].targets:
                leading_to[target].append((state, index))
    dropped = [state for state, indices in unpaid.items() if not indices]
    for target in dropped:
        for state, index in leading_to[target]:
            if unpaid[state] == {index}:
                dropped.append(state)
            unpaid[state].discard(index)
    return [state for state, indices in unpaid.items() if indices]
