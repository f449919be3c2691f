"""A short rule for each player who takes turns, and the exact worth of any one player's strategy."""

from dataclasses import asdict
from typing import Any

from oddsbook.frontends.rules.features import Describe, in_words
from oddsbook.model.choices import Choices
from oddsbook.model.equilibrium import own_total
from oddsbook.model.features import ShortRule
from oddsbook.model.replies import against_rule
from oddsbook.model.rule_play import RulePlayer
from oddsbook.model.seat_choices import seat_choices
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import StateGraph
from oddsbook.solve.graphs.cycles import EndlessPlay
from oddsbook.solve.graphs.induction import solve_decisions
from oddsbook.solve.short_rules.finder import find_rule


def best_reply(reduced: StateGraph) -> dict[str, Any] | None:
    """The certificate for a game that `against` made. None if endless play leaves it without a value."""
    try:
        reply = solve_decisions(reduced)
    except EndlessPlay:
        return None
    levels = None if reply.levels == reply.ranks else reply.levels
    return {"values": reply.values, "policy": reply.policy, "ranks": reply.ranks, "levels": levels}


def state_player_rules(game: SolvedGame, describe: Describe) -> tuple[dict[str, Any], dict[str, Any]]:
    """More quantities, and more of the certificate. A rule cannot mix, so simultaneous moves get none."""
    players, takes_turns = game.graph.players, not game.strategy.mixes
    values, tests, stored = dict.fromkeys(players), dict.fromkeys(players), {}
    for player, name in enumerate(players if takes_turns else ()):
        if not any(player in menu.choosers for menu in game.graph.menus):
            continue
        choices = seat_choices(game, player, describe, in_words)
        rule = find_rule(choices)
        if not rule or not (reply := best_reply(against_rule(game, player, rule, describe, in_words))):
            continue
        value = own_total(game, player, reply["values"][0])
        # Others who keep to their play may never put a bad rule to the test, and it would pass as optimal.
        if game.player_values and value == game.player_values[player][0] and _errs(choices, rule):
            continue
        values[name], tests[name], stored[name] = value, rule.tests, {"rule": asdict(rule), "reply": reply}
    return {"player_rule_values": values, "player_rule_tests": tests}, {"player_rules": stored}


def _errs(choices: Choices, rule: ShortRule) -> bool:
    player = RulePlayer(choices)
    moves, _ = player.decided(rule)
    return bool((player.mistakes(moves) & player.follow(moves).is_met).any())
