"""Answers the `long_run` questions of a game."""

from typing import Any

from oddsbook.families.custom.asking import questions_of
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.fast_walk import fast_walk
from oddsbook.frontends.rules.game import Rules
from oddsbook.model.questions import Table
from oddsbook.model.solution import Solution
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Strategy, chain_under
from oddsbook.solve.graphs.long_run import long_run_shares


def _require_endless_chain(rules: Rules, graph: StateGraph) -> None:
    for state, menu in zip(graph.states, graph.menus, strict=True):
        if not menu.names:
            fault = "the game ends, and `long_run` needs one that never does. Ask `final` or `total`"
            raise rules.moves.mistake(fault, state)
        if len(menu.names) > 1:
            raise rules.moves.mistake("there is a choice, and `long_run` needs a game without any", state)


def solve(spec: CustomSpec, rules: Rules) -> Solution:
    graph = fast_walk(rules)
    _require_endless_chain(rules, graph)
    chain = chain_under(graph, Strategy([0] * len(graph)))
    shares, surplus = long_run_shares(chain)
    quantities: dict[str, Any] = dict.fromkeys(spec.glossary)
    quantities |= {
        "states": len(graph),
        "reached_states": len(graph),
        "choice_states": 0,
        "tie_states": 0,
        "has_cycles": True,
    }
    for name, asked in questions_of(spec, rules, chain).items():
        assert isinstance(asked, Table)
        quantities[name] = {
            key: sum(shares[state] for state in states) for key, states in asked.states.items()
        }
    return Solution(quantities, {"shares": shares, "surplus": surplus})
