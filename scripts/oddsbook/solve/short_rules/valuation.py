"""The short rule of a solved one-player game, with its exact value, as they are stored."""

from array import array
from dataclasses import asdict
from typing import Any

from flint import fmpq

from oddsbook.frontends.rules.features import Describe, in_words
from oddsbook.model.choices import choices_of
from oddsbook.model.features import ShortRule
from oddsbook.model.rule_play import RulePlayer
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import Chain, Strategy, chain_under
from oddsbook.solve.graphs.chains import ChainSystem
from oddsbook.solve.short_rules.finder import find_rule


def state_short_rule(game: SolvedGame, describe: Describe) -> tuple[dict[str, Any], dict[str, Any]]:
    """More quantities, and more of the certificate."""
    rule, errant = _proposed(game, describe)
    if rule is None:
        return {"simple_rule_value": None, "simple_rule_tests": None}, {}
    value, values = (game.values[0], None) if errant is None else _valued(chain_under(game.graph, errant))
    quantities = {"simple_rule_value": value, "simple_rule_tests": rule.tests}
    return quantities, {"simple_rule": asdict(rule), "simple_rule_values": values}


def _proposed(game: SolvedGame, describe: Describe) -> tuple[ShortRule | None, Strategy | None]:
    """The rule, with its strategy if that makes a mistake."""
    if not any(len(menu.names) > 1 for menu in game.graph.menus):
        return None, None
    player = RulePlayer(choices_of(game, describe, in_words))
    if (rule := find_rule(player.choices)) is None:
        return None, None
    moves, _ = player.decided(rule)
    play = player.follow(moves)
    errs = (player.mistakes(moves) & play.is_met).any()
    return rule, Strategy(array("i", play.policy.tobytes())) if errs else None


def _valued(chain: Chain) -> tuple[fmpq, list[fmpq] | None]:
    """The total of a chain that ends and, if it has a cycle, that from each unfinished state."""
    system = ChainSystem(chain)
    values = system.values()
    if all(isinstance(component, int) for component in system.components):
        return values[0], None
    return values[0], [values[state] for state in chain.unfinished]
