"""Solves a game of several players in which nothing is hidden."""

from oddsbook.frontends.rules.fast_walk import fast_walk
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import label
from oddsbook.solve.best_play import BestPlay
from oddsbook.solve.graphs import cost
from oddsbook.solve.graphs.player_refusals import Refusal
from oddsbook.solve.graphs.players import solve_open
from oddsbook.support.errors import OddsbookError


def best_play(rules: Rules) -> BestPlay:
    try:
        with cost.watched() as onlooker:
            graph = fast_walk(rules, onlooker=onlooker)
            return solve_open(graph)
    except Refusal as refusal:
        if refusal.state is None:
            raise
        state = graph.states[refusal.state]
        raise OddsbookError(f"{rules.moves.place(state)}: in state {label(state)}: {refusal}") from None
