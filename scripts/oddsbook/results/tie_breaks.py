"""Bounds on the values of players who are not opponents, over all the ways to break their ties."""

from fractions import Fraction

from flint import fmpq

from oddsbook.check.bellman import q_value
from oddsbook.check.ending import first_to_last
from oddsbook.exact.rational import to_fraction
from oddsbook.model.state_graph import StateGraph


def value_range(graph: StateGraph, player: int) -> tuple[Fraction | None, Fraction | None]:
    """By backward induction on intervals. Nothing is known of a game with cycles.

    A move may be made unless the most that it can give its chooser is below the least of another.
    """
    if (order := first_to_last(graph)) is None:
        return None, None
    paid = [graph.paying(seat) for seat in range(len(graph.players))]
    lows, highs = ([[fmpq(0)] * len(graph) for _ in paid] for _ in range(2))

    def worths(state: int, ends: list[list[fmpq]]) -> list[list[fmpq]]:
        return [[q_value(*move, ends[seat]) for move in own.moves(state)] for seat, own in enumerate(paid)]

    for state in reversed(order):
        if graph.is_over(state):
            continue
        least, most, (chooser,) = (
            worths(state, lows),
            worths(state, highs),
            graph.menus[state].choosers or (0,),
        )
        assured = max(least[chooser])
        made = [move for move, worth in enumerate(most[chooser]) if worth >= assured]
        for seat in range(len(paid)):
            lows[seat][state] = assured if seat == chooser else min(least[seat][move] for move in made)
            highs[seat][state] = max(most[seat][move] for move in made)
    return to_fraction(lows[player][0]), to_fraction(highs[player][0])
