"""A one-player game's values, with what `proofs/bellman.py` needs to accept them."""

from oddsbook.model.state_graph import StateGraph
from oddsbook.solve.graphs.cycles import EndlessPlay
from oddsbook.solve.graphs.induction import solve_decisions


def value_certificate(graph: StateGraph) -> dict[str, object] | None:
    """None if endless play leaves the game without a value."""
    try:
        solved = solve_decisions(graph)
    except EndlessPlay:
        return None
    levels = None if solved.levels == solved.ranks else solved.levels
    return {"values": solved.values, "ranks": solved.ranks, "levels": levels}
