"""Proves the best play of a one-player game, from the checker's own walk of the rules."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.check.bellman import ValueCertificate, prove_values, q_value
from oddsbook.exact.columns import StoredColumn
from oddsbook.families.custom.certificate import MOST_DIAGRAM_STATES, MOST_TABLE_MOVES, MOST_TABLE_STATES
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.plain_walk import plain_walk
from oddsbook.model.certificates import UnreadableCertificate, Wholes, read_certificate
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Strategy
from oddsbook.support.errors import OddsbookError

POLICY = "The stored policy makes best moves, and ends"
_TABLE = "The policy table and the diagram follow the rules"


@dataclass(frozen=True)
class Certificate(ValueCertificate):
    policy: Wholes
    table: list[dict[str, Any]]
    edges: list[list[Any]] | None


def prove_value_alone(rules: Rules, raw: Mapping[str, Any], audit: Audit) -> None:
    certificate = read_certificate(ValueCertificate, raw)
    prove_values(plain_walk(rules, len(certificate.values), packs=True), certificate, audit)


def prove(rules: Rules, raw: Mapping[str, Any], audit: Audit) -> SolvedGame | None:
    certificate = read_certificate(Certificate, raw)
    if len(certificate.policy) != len(certificate.values):
        raise UnreadableCertificate("policy: expected a move for each state")
    graph = plain_walk(rules, len(certificate.values), packs=True)
    if not (findings := prove_values(graph, certificate, audit, certificate.policy)):
        return None
    if findings.misplayed is not None:
        audit.require(POLICY, False, ["value"], state=label(graph.states[findings.misplayed]))
        return None
    audit.require(POLICY, True, [], states=len(graph))
    audit.same("The states, counted again", tie_states=findings.tie_states)
    game = SolvedGame(graph, Strategy(certificate.policy), certificate.values)
    table = list(_table(game))
    edges = list(_edges(graph)) if len(graph) <= MOST_DIAGRAM_STATES else None
    holds = certificate.table == table and certificate.edges == edges
    audit.require(_TABLE, holds, [], rows=len(table), edges=len(edges or ()))
    return game


def restore(rules: Rules, certificate: Mapping[str, Any]) -> SolvedGame:
    policy = certificate["policy"]
    graph = plain_walk(rules, len(policy), packs=True)
    if len(graph.states) != len(policy):
        raise OddsbookError(
            f"The stored policy does not fit {rules.program.file.name}. Solve the game again."
        )
    return SolvedGame(graph, Strategy(policy), StoredColumn(certificate["values"]))


def _table(game: SolvedGame) -> Iterator[dict[str, Any]]:
    graph, reached = game.graph, set(filter(range(MOST_TABLE_STATES).__contains__, game.chain.reached))
    state, listed = 0, 0
    while state < min(len(graph), MOST_TABLE_STATES) and (
        len(graph) <= MOST_DIAGRAM_STATES or listed < MOST_TABLE_MOVES
    ):
        moves = graph.moves(state)
        yield {
            "state": label(graph.states[state]),
            "moves": [label(name) for name in graph.menus[state].names],
            "worths": [str(q_value(*move, game.values)) for move in moves],
            "played": game.strategy.policy[state] if moves else None,
            "reached": state in reached,
        }
        state, listed = state + 1, listed + len(moves)


def _edges(graph: StateGraph) -> Iterator[list[Any]]:
    for state in range(len(graph)):
        for index, (targets, lottery) in enumerate(graph.moves(state)):
            merged: Counter[tuple[int, fmpq]] = Counter()
            for target, reward, weight in zip(targets, lottery.rewards, lottery.weights, strict=True):
                merged[target, fmpq(reward)] += weight
            for (target, reward), weight in sorted(merged.items()):
                yield [state, index, target, str(fmpq(weight, lottery.scale)), str(reward)]
