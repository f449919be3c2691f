"""Solves a one-player game, and writes down what the checker needs."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from oddsbook.families.custom.certificate import MOST_DIAGRAM_STATES, MOST_TABLE_MOVES, MOST_TABLE_STATES
from oddsbook.frontends.rules.fast_walk import fast_walk
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import label
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Strategy
from oddsbook.solve.best_play import BestPlay
from oddsbook.solve.graphs import cost
from oddsbook.solve.graphs.cycles import EndlessPlay
from oddsbook.solve.graphs.induction import Decisions, solve_decisions, solve_unreduced, worth
from oddsbook.solve.graphs.refusals import refusal


def _solved(rules: Rules, solve: Callable[[StateGraph], Decisions]) -> tuple[BestPlay, Decisions]:
    with cost.watched() as onlooker:
        graph = fast_walk(rules, packs=True, onlooker=onlooker)
        try:
            solved = solve(graph)
        except EndlessPlay as endless:
            raise refusal(rules, graph, endless) from None
    levels = None if solved.levels == solved.ranks else solved.levels
    certificate = {"values": solved.values, "ranks": solved.ranks, "levels": levels}
    game = SolvedGame(graph, Strategy(solved.policy), solved.values)
    return BestPlay(game, {"value": solved.values[0]}, certificate), solved


def value_alone(rules: Rules) -> BestPlay:
    return _solved(rules, solve_unreduced)[0]


def best_play(rules: Rules) -> BestPlay:
    best, solved = _solved(rules, solve_decisions)
    graph = best.game.graph
    shown = {
        "table": list(_table(best.game)),
        "edges": list(_edges(graph)) if len(graph) <= MOST_DIAGRAM_STATES else None,
    }
    quantities = best.quantities | {"tie_states": len(solved.tied)}
    return BestPlay(best.game, quantities, best.certificate | {"policy": solved.policy} | shown)


def _table(game: SolvedGame) -> Iterator[dict[str, Any]]:
    graph, listed = game.graph, 0
    reached = {state for state in game.chain.reached if state < MOST_TABLE_STATES}
    for state, menu in enumerate(graph.menus[:MOST_TABLE_STATES]):
        yield {
            "state": label(graph.states[state]),
            "moves": list(map(label, menu.names)),
            "worths": [str(worth(*move, game.values)) for move in graph.moves(state)],
            "played": game.strategy.policy[state] if menu.names else None,
            "reached": state in reached,
        }
        listed += len(menu.names)
        if listed >= MOST_TABLE_MOVES and len(graph) > MOST_DIAGRAM_STATES:
            return


def _edges(graph: StateGraph) -> Iterator[list[Any]]:
    for state in range(len(graph)):
        for index, move in enumerate(graph.moves(state)):
            outcomes = sorted((target, reward, chance) for chance, target, reward in move.outcomes())
            for (target, reward), same in groupby(outcomes, key=lambda outcome: outcome[:2]):
                yield [state, index, target, str(sum(chance for _, _, chance in same)), str(reward)]
