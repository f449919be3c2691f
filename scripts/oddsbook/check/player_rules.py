"""Proves what one player's strategy is worth: against the best reply, or else the others' best play."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.check.bellman import ValueCertificate, examine
from oddsbook.frontends.rules.features import Describe, in_words
from oddsbook.model.certificates import UnreadableCertificate, Whole, read_certificate
from oddsbook.model.equilibrium import own_total
from oddsbook.model.features import ShortRule
from oddsbook.model.replies import against_rule
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import StateGraph


@dataclass(frozen=True)
class Reply(ValueCertificate):
    policy: list[Whole]


@dataclass(frozen=True)
class StatedRule:
    rule: ShortRule
    reply: Reply


@dataclass(frozen=True)
class PlayerRules:
    player_rules: dict[str, StatedRule] = field(default_factory=dict)


def proved_reply(reduced: StateGraph, reply: Reply) -> fmpq:
    """The value of a game that `against` made."""
    if set(map(len, [reply.values, reply.policy, reply.ranks, reply.levels or reply.ranks])) != {
        len(reduced)
    }:
        raise UnreadableCertificate("the stored reply does not have an entry for each state")
    findings = examine(reduced, reply, reply.policy)
    if findings.faults or findings.misplayed is not None:
        raise UnreadableCertificate("the stored reply is not a best reply that ends")
    return reply.values[0]


def check_player_rules(game: SolvedGame, describe: Describe, raw: Mapping[str, Any], audit: Audit) -> None:
    stored, players = read_certificate(PlayerRules, raw).player_rules, game.graph.players
    if stored and (game.strategy.mixes or not stored.keys() <= set(players)):
        raise UnreadableCertificate("player_rules: expected rules only for players who take turns")
    values, tests = dict.fromkeys(players), dict.fromkeys(players)
    for name, stated in stored.items():
        player = players.index(name)
        reduced = against_rule(game, player, stated.rule, describe, in_words)
        values[name] = own_total(game, player, proved_reply(reduced, stated.reply))
        tests[name] = stated.rule.tests
    quantities = {"player_rule_values": values, "player_rule_tests": tests}
    if stored:
        audit.same("Each player's short rule, played out", **quantities)
    else:
        holds = all(audit.solution.quantities.get(key) == nulls for key, nulls in quantities.items())
        audit.require("No short rule is stated", holds, quantities)
