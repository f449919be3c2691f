"""Reads a certificate of edition 1, which holds a move only for the states that play reaches.

Its `play` and `moments` list those states breadth first, the new ones of each move in sorted order.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from oddsbook.check.bellman import ValueCertificate, can_fall, q_value
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import sort_key
from oddsbook.frontends.rules.plain_walk import plain_walk
from oddsbook.model.certificates import UnreadableCertificate, Whole, read_certificate
from oddsbook.model.state_graph import StateGraph


@dataclass(frozen=True)
class _Certificate(ValueCertificate):
    play: list[Whole]
    moments: dict[str, list[Any]] | None
    table: list[dict[str, Any]]


def upgraded(rules: Rules, raw: Mapping[str, Any]) -> Mapping[str, Any]:
    """The same claims in today's form. Nothing is taken on trust: the result is proved as any other."""
    if "policy" in raw:
        return raw
    old = read_certificate(_Certificate, raw)
    graph = plain_walk(rules, len(old.values))
    if not len(graph.states) == len(old.values) == len(old.ranks):
        return {**raw, "policy": [0] * len(old.values)}
    played = _played(graph, old.play)
    shown = {state: row.get("played") or 0 for state, row in enumerate(old.table)}
    known = shown | played
    policy = [
        known[state] if state in known else _sound_move(graph, old, state) for state in range(len(graph))
    ]
    if old.moments is None:
        return {**raw, "policy": policy}
    if any(len(column) != len(played) for column in old.moments.values()):
        raise UnreadableCertificate("moments: expected an entry for each move of `play`")
    order = sorted(range(len(played)), key=list(played).__getitem__)
    moments = {name: [column[index] for index in order] for name, column in old.moments.items()}
    return {**raw, "policy": policy, "moments": moments}


def _played(graph: StateGraph, play: list[int]) -> dict[int, int]:
    played: dict[int, int] = {}
    waiting, reached = [0], {0}
    for state in waiting:
        if not graph.is_over(state):
            if len(played) == len(play) or play[len(played)] not in range(len(graph.menus[state].names)):
                raise UnreadableCertificate("play: expected a move for each state that it reaches")
            played[state] = play[len(played)]
            fresh = set(graph.move(state, played[state]).targets) - reached
            waiting += sorted(fresh, key=lambda target: sort_key(graph.states[target]))
            reached |= fresh
    if len(played) != len(play):
        raise UnreadableCertificate("play: it has moves left over")
    return played


def _sound_move(graph: StateGraph, old: _Certificate, state: int) -> int:
    for index, move in enumerate(graph.moves(state)):
        if q_value(*move, old.values) == old.values[state] and can_fall(old.ranks, state, move.targets):
            return index
    return 0
