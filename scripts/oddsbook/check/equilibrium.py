"""Proves that no player of a game without secrets gains by changing strategy.

While the others keep to their strategies, a player faces a game of one player. The stored values are
that game's, and so no reply does better, if they solve its Bellman equations, if the stored play attains
them and ends, and if endless play by best moves settles where nothing is paid and ending was worth at
least 0. Between opponents, each strategy then guarantees the value. The stored play may also be a draw,
unpaid and worth 0, in states that it never reaches from the start.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.check.bellman import ENDS, NO_BETTER, can_fall, q_value
from oddsbook.frontends.rules.labels import label
from oddsbook.model.certificates import Column, Rational, UnreadableCertificate, Whole, read_certificate
from oddsbook.model.equilibrium import Equilibrium, direction, largest_rewards, player_values
from oddsbook.model.lottery import Lottery
from oddsbook.model.matrix_game import MatrixGame
from oddsbook.model.opponents import remaining_sums
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import Move, StateGraph
from oddsbook.model.strategy import Mix

_ATTAINED = "The strategies attain the value of every state"
_NO_REPLY = "No player has a better reply"
_KEYS = ["value", "player_values"]

_StoredMix = list[tuple[Whole, Rational]]


@dataclass(frozen=True)
class _Certificate:
    values: list[Column]
    policy: list[Whole]
    ranks: list[Whole]
    levels: list[list[Whole]]
    mixes: list[tuple[Whole, _StoredMix, _StoredMix]]


@dataclass(frozen=True)
class _Limits:
    largest_rewards: dict[str, Column]


class _Aim(NamedTuple):
    """A player seeks the most of `sign` times the total of the player numbered `column`."""

    name: str
    column: int
    sign: int
    levels: Sequence[int]


class _Fault(NamedTuple):
    check: str
    figures: Mapping[str, object] = {}


@dataclass
class _Noted:
    """The states with several best moves, those where they differ for another player, and those drawn."""

    ties: set[int] = field(default_factory=set)
    draws: set[int] = field(default_factory=set)
    conflicts: set[int] = field(default_factory=set)


def read_equilibrium(graph: StateGraph, certificate: Mapping[str, Any]) -> Equilibrium:
    """The stored play, which fits the game and is made of legal moves, but is not yet proved."""
    stored = read_certificate(_Certificate, certificate)
    levels = [column or stored.ranks for column in stored.levels]
    columns = len(graph.players) if remaining_sums(graph) is None else 1
    if len(stored.values) != columns or len(levels) != len(graph.players):
        raise UnreadableCertificate("the values and levels are for other players")
    if {len(graph)} != set(map(len, [*stored.values, *levels, stored.policy, stored.ranks])):
        raise UnreadableCertificate(f"expected an entry for each of the game's {len(graph):,} states")
    for state, (menu, move) in enumerate(zip(graph.menus, stored.policy, strict=True)):
        if not 0 <= move < max(1, len(menu.names)):
            raise UnreadableCertificate(f"policy: state {label(graph.states[state])} has no move {move}")
    mixes: dict[int, tuple[Mix, Mix]] = {
        state: (dict(rows), dict(columns)) for state, rows, columns in stored.mixes
    }
    at_once = {state for state, menu in enumerate(graph.menus) if len(menu.choosers) > 1}
    if mixes.keys() != at_once or (at_once and columns > 1):
        raise UnreadableCertificate("mixes: expected a pair for each simultaneous move of two opponents")
    for state, pair in mixes.items():
        shape = MatrixGame.of(graph.menus[state])
        if not (_is_mix(pair[0], len(shape.rows)) and _is_mix(pair[1], len(shape.columns))):
            raise UnreadableCertificate(
                f"mixes: state {label(graph.states[state])} has no chances that sum to 1"
            )
    return Equilibrium(stored.values, stored.policy, stored.ranks, levels, mixes)


def _is_mix(mix: Mix, choices: int) -> bool:
    return sum(mix.values()) == 1 and all(0 <= index < choices and share > 0 for index, share in mix.items())


def prove_equilibrium(graph: StateGraph, certificate: Mapping[str, Any], audit: Audit) -> SolvedGame | None:
    """The solved game, or None after recording the first check that fails."""
    play = read_equilibrium(graph, certificate)
    aims = [
        _Aim(name, player, 1, play.levels[player])
        if len(play.values) == len(graph.players)
        else _Aim(name, 0, direction(graph, player), play.levels[player])
        for player, name in enumerate(graph.players)
    ]
    noted = _Noted()
    for state in range(len(graph)):
        if graph.is_over(state):
            fault = _Fault(_ATTAINED) if any(values[state] for values in play.values) else None
        elif state in play.mixes:
            fault = _fault_in_mixes(graph, play, aims, state)
        else:
            fault = _fault_in_turn(graph, play, aims, state, noted)
        if fault:
            audit.require(fault.check, False, _KEYS, state=label(graph.states[state]), **fault.figures)
            return None
    game = play.solved(graph)
    if noted.draws and (met := noted.draws.intersection(game.chain.reached)):
        audit.require(ENDS, False, _KEYS, state=label(graph.states[min(met)]))
        return None
    for check in (_ATTAINED, _NO_REPLY, ENDS, NO_BETTER):
        audit.require(check, True, _KEYS, states=len(graph))
    audit.same(
        "The values are those of the start state", value=game.values[0], player_values=player_values(game)
    )
    audit.same("The ties, counted again", tie_states=len(noted.ties), tie_conflicts=len(noted.conflicts))
    holds = read_certificate(_Limits, certificate).largest_rewards == largest_rewards(game)
    audit.require("The bounds that each player's simulation is judged by", holds, [])
    return game


def _worth(move: Move, play: Equilibrium, column: int) -> fmpq:
    targets, lottery = move
    if column:
        lottery = Lottery(lottery.weights, lottery.scale, lottery.rewards_to(column))
    return q_value(targets, lottery, play.values[column])


def _is_draw(play: Equilibrium, state: int, move: Move) -> bool:
    return all(play.ranks[target] == play.ranks[state] for target in move.targets) and not any(
        values[state] or any(move.lottery.rewards_to(column)) for column, values in enumerate(play.values)
    )


def _cannot_stall(aim: _Aim, play: Equilibrium, state: int, move: Move) -> bool:
    if can_fall(aim.levels, state, move.targets):
        return True
    stays = all(aim.levels[target] == aim.levels[state] for target in move.targets)
    is_free = not any(move.lottery.rewards_to(aim.column))
    return stays and is_free and aim.sign * play.values[aim.column][state] >= 0


def _fault_in_turn(
    graph: StateGraph, play: Equilibrium, aims: Sequence[_Aim], state: int, noted: _Noted
) -> _Fault | None:
    menu, moves = graph.menus[state], graph.moves(state)
    played = moves[play.policy[state]]
    for column, values in enumerate(play.values):
        if (worth := _worth(played, play, column)) != values[state]:
            return _Fault(_ATTAINED, {"stored": values[state], "recomputed": worth})
    if not can_fall(play.ranks, state, played.targets):
        if not _is_draw(play, state, played):
            return _Fault(ENDS)
        noted.draws.add(state)
    for aim in aims:
        if aim.levels is not play.ranks and not _cannot_stall(aim, play, state, played):
            return _Fault(NO_BETTER, {"player": aim.name})
    for name, move in zip(menu.names, moves, strict=True):
        if move is not played:
            aim = aims[menu.choosers[0]]
            gain = aim.sign * (_worth(move, play, aim.column) - play.values[aim.column][state])
            if gain.p > 0:
                return _Fault(_NO_REPLY, {"player": aim.name, "move": label(name), "gain": gain})
            if gain:
                continue
            if not _cannot_stall(aim, play, state, move):
                return _Fault(NO_BETTER, {"player": aim.name, "move": label(name)})
            noted.ties.add(state)
            if any(_worth(move, play, column) != values[state] for column, values in enumerate(play.values)):
                noted.conflicts.add(state)
    return None


def _fault_in_mixes(graph: StateGraph, play: Equilibrium, aims: Sequence[_Aim], state: int) -> _Fault | None:
    """Neither player's choices beat the value against the other's mix, so the two mixes attain it."""
    shape, moves = MatrixGame.of(graph.menus[state]), graph.moves(state)
    payoffs = shape.payoffs([_worth(move, play, 0) for move in moves])
    rows, columns = play.mixes[state]
    replies = (
        zip(
            shape.rows, [sum(row[j] * share for j, share in columns.items()) for row in payoffs], strict=True
        ),
        [(name, sum(payoffs[i][j] * rows[i] for i in rows)) for j, name in enumerate(shape.columns)],
    )
    for aim, worths in zip(aims, replies, strict=True):
        for name, worth in worths:
            if (gain := aim.sign * (worth - play.values[0][state])) > 0:
                return _Fault(_NO_REPLY, {"player": aim.name, "move": label(name), "gain": gain})
    for heights in (play.ranks, *play.levels):
        if not all(can_fall(heights, state, move.targets) for move in moves):
            return _Fault(ENDS)
    return None
