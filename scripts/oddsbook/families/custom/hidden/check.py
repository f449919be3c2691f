"""Proves the best play of a game of hidden information, from the checker's own walk and unfolding."""

from collections.abc import Mapping
from typing import Any

from oddsbook.check.audit import Audit
from oddsbook.check.best_reply import prove_tree, stored_behaviour
from oddsbook.check.unfolding import unfold_plainly
from oddsbook.families.custom.hidden.sight import hidden_game
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.plain_walk import plain_walk
from oddsbook.model.behaviour import played
from oddsbook.model.game_tree import GameTree
from oddsbook.model.solved_game import SolvedGame


def _tree(rules: Rules) -> GameTree:
    return unfold_plainly(hidden_game(rules, plain_walk(rules)))


def prove(rules: Rules, certificate: Mapping[str, Any], audit: Audit) -> SolvedGame | None:
    return prove_tree(_tree(rules), certificate, audit)


def restore(rules: Rules, certificate: Mapping[str, Any]) -> SolvedGame:
    tree = _tree(rules)
    return played(tree, stored_behaviour(tree, certificate))
