"""Solves a game of hidden information by its sequence form."""

from oddsbook.families.custom.hidden.sight import hidden_game
from oddsbook.frontends.rules.fast_walk import fast_walk
from oddsbook.frontends.rules.game import Rules
from oddsbook.solve.best_play import BestPlay
from oddsbook.solve.trees.hidden_play import solve_hidden


def best_play(rules: Rules) -> BestPlay:
    return solve_hidden(hidden_game(rules, fast_walk(rules)))
