"""Finds strategies and the bounds that they guarantee, with as many bits as the digits need."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy as np

from oddsbook.exact.values import Bounds
from oddsbook.model.bounds.enclosure import Enclosure, shortfall
from oddsbook.model.bounds.flat_game import FlatGame
from oddsbook.model.bounds.play import HIGH, LOW, Play, simultaneous_states
from oddsbook.model.equilibrium import direction
from oddsbook.model.state_graph import StateGraph
from oddsbook.solve.bounds.end_components import ending_policy
from oddsbook.solve.bounds.floats import FloatSolver
from oddsbook.solve.bounds.proposals import Proposal, exactly, in_floats, with_mixing
from oddsbook.solve.bounds.refinement import Unsettled, bound, bound_with_idling

# The bounds part by some ten units for each move, and should settle the last digit's rounding as well.
_SPARE_BITS = 18
_MOST_TRIES = 6
# Floats give these at no cost, and with them the advice on each move is sound.
_FREE_DIGITS = 9

_Method = Literal["floats", "exact", "mixing"]


@dataclass(frozen=True)
class Guarantees:
    play: Play
    enclosure: Enclosure


def _bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10)) + _SPARE_BITS


def enclose_chain(chain: FlatGame, digits: int) -> Enclosure:
    """For a game without choices, which ends."""
    solver, bits = FloatSolver(chain), _bits_for(digits)
    while True:
        high = bound(solver, HIGH, np.zeros(len(chain), np.int64), bits, may_be_exact=True)
        enclosure = Enclosure(bits, bound(solver, LOW, high, bits, may_be_exact=True), high)
        if not (lacking := shortfall(enclosure.at(0), digits + 1)):
            return enclosure
        bits += lacking + 4


def enclose_game(graphs: Mapping[int, StateGraph], digits: int) -> Guarantees:
    """The `LOW` bound is for one graph and the `HIGH` for the other, which differs at most in its rewards.

    Raises `Unsettled` if no strategies are found, and the exact solvers' refusal for a game without a value.
    """
    if simultaneous_states(graphs[LOW]):
        return _narrow(graphs, digits, "mixing")
    if graphs[LOW] is graphs[HIGH] and not any(menu.choosers for menu in graphs[LOW].menus):
        chain = FlatGame.of(graphs[LOW])
        if (policy := ending_policy(chain)).min() == 0:
            return Guarantees(Play(policy), enclose_chain(chain, max(digits, _FREE_DIGITS)))
    with suppress(Unsettled):
        return _narrow(graphs, digits, "floats")
    return _narrow(graphs, digits, "exact")


def _propose(graph: StateGraph, bits: int, method: _Method) -> Proposal:
    if method == "floats":
        return in_floats(graph, bits, {})
    return with_mixing(graph, bits) if method == "mixing" else exactly(graph, bits)


def _narrow(graphs: Mapping[int, StateGraph], digits: int, method: _Method) -> Guarantees:
    bits = _bits_for(digits if method == "mixing" else max(digits, _FREE_DIGITS))
    # The exact solvers allow a draw by repetition only where their play never goes.
    may_be_exact, may_stall = method != "floats", method == "exact"
    for _ in range(_MOST_TRIES):
        low = _propose(graphs[LOW], bits, method)
        high = low if graphs[HIGH] is graphs[LOW] else _propose(graphs[HIGH], bits, method)
        play = low.play if high is low else _cautious(graphs[LOW], low.play, high.play)
        try:
            columns = [
                bound_with_idling(
                    play.left_to(side, graphs[side]), side, near.numbers, bits, may_be_exact, may_stall
                )
                for side, near in ((LOW, low), (HIGH, high))
            ]
        except Unsettled:
            if method == "floats":
                raise
            # A cycle may cost less than the margin that each move is given.
            bits *= 2
            continue
        enclosure = Enclosure(bits, *columns)
        # What the two graphs differ by is no fault of the rounding.
        apart = Fraction(int(high.numbers[0]) - int(low.numbers[0]), 1 << bits)
        start = enclosure.at(0)
        if not (lacking := shortfall(Bounds(start.low, start.high - apart), digits + 1)):
            return Guarantees(play, enclosure)
        bits += lacking + 4
    raise Unsettled


def _cautious(graph: StateGraph, low: Play, high: Play) -> Play:
    """Each player follows the graph that is worse for them."""
    first, second = (low, high) if direction(graph, 0) == HIGH else (high, low)
    is_first = np.fromiter((menu.choosers == (0,) for menu in graph.menus), bool)
    mixes = {state: (first.mixes[state][0], second.mixes[state][1]) for state in low.mixes}
    return Play(np.where(is_first, first.policy, second.policy), mixes)
