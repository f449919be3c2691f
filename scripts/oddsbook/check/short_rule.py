"""Plays a stored short rule from the start, state by state, and proves what it is worth."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.check.bellman import q_value
from oddsbook.check.strategy_worth import endless_parts, followed, proved_total
from oddsbook.frontends.rules.features import Describe, in_words
from oddsbook.model.certificates import Column, UnreadableCertificate, read_certificate
from oddsbook.model.features import ShortRule
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import Mix, chain_under

_NAME = "The short rule, played from the start"
_KEYS = ("simple_rule_value", "simple_rule_tests")


@dataclass(frozen=True)
class RuleCertificate:
    """`simple_rule_values` is needed only for a rule that has both a loss and a cycle."""

    simple_rule: ShortRule | None = None
    simple_rule_values: Column | None = None


def check_short_rule(game: SolvedGame, describe: Describe, raw: Mapping[str, Any], audit: Audit) -> None:
    """The game's values must be proved already."""
    certificate = read_certificate(RuleCertificate, raw)
    if not (keys := [key for key in _KEYS if audit.expects(key)]):
        return
    if (rule := certificate.simple_rule) is None:
        stated = [audit.solution.quantities.get(key, "absent") for key in keys]
        audit.require("No short rule is stated", all(entry is None for entry in stated), keys)
        return
    value = rule_value(game, describe, rule, certificate.simple_rule_values)
    audit.require("The short rule ends the game", value is not None, keys)
    if value is not None:
        audit.same(_NAME, simple_rule_value=value, simple_rule_tests=rule.tests)


def rule_value(game: SolvedGame, describe: Describe, rule: ShortRule, stored: Column | None) -> fmpq | None:
    """None if the rule may never end the game."""
    graph, values, one = game.graph, game.values, fmpq(1)
    offer = cache(lambda names: tuple(map(in_words, names)))
    used: set[int | None] = set()

    def mix_at(state: int) -> Mix:
        move, line = rule.decide(describe(graph.states[state]), offer(graph.menus[state].names))
        used.add(line)
        return {move: one}

    strategy = followed(graph, mix_at)
    if not used.issuperset(range(len(rule.lines))):
        raise UnreadableCertificate("simple_rule: it has a line that play never uses")
    chain = chain_under(graph, strategy)
    if endless_parts(chain):
        return None
    # Play that ends and makes only moves without loss attains the value.
    changed = (state for state in chain.unfinished if strategy.policy[state] != game.strategy.policy[state])
    if all(q_value(*chain.step(state), values) == values[state] for state in changed):
        return values[0]
    return proved_total(chain, stored)
