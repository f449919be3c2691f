"""Warns, early and once, that exact fractions are growing too costly. The solver carries on."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from flint import fmpq

from oddsbook.model.state_graph import StateGraph
from oddsbook.solve.graphs.components import components_of_arrays

# States times the bits of one value's denominator, and the side of a dense system, which costs its cube.
_MOST_BITS = 300_000_000
_MOST_DENSE_STATES = 1_500
# A walk that gets this far has its first states searched for a cycle.
_MANY_STATES = 100_000
_SEARCHED_STATES = 10_000

_may_warn = ContextVar("may_warn", default=False)


@contextmanager
def watched() -> Iterator[Callable[[StateGraph], None]]:
    """Around the exact solving of a game that could have `proved_digits`. Gives an onlooker for its walk."""
    has_searched = False

    def note_walk(graph: StateGraph) -> None:
        nonlocal has_searched
        if not has_searched and len(graph) >= _MANY_STATES and len(graph.players) <= 2:
            has_searched = True
            if _has_early_cycle(graph):
                _warn(f"it has {len(graph):,} states so far, and its cycles may make the fractions long")

    token = _may_warn.set(True)
    try:
        yield note_walk
    finally:
        _may_warn.reset(token)


def _has_early_cycle(graph: StateGraph) -> bool:
    """Among the first states of an unfinished graph. One that only returns to itself costs little."""
    size = min(len(graph), _SEARCHED_STATES)
    ends = [graph.first_outcome[move] for move in graph.first_move[: size + 1]]
    # One more state, with no moves, stands for all the later ones.
    targets = np.minimum(graph.targets[: ends[-1]], size)
    components = components_of_arrays(np.array([*ends, ends[-1]]), targets)
    return any(not isinstance(component, int) and len(component) > 1 for component in components)


def _warn(cause: str) -> None:
    if _may_warn.get():
        _may_warn.set(False)
        advice = "`proved_digits: 10` proves ten digits in place of the fractions, and is far quicker."
        print(f"Warning: the exact answer may take very long: {cause}. {advice}", file=sys.stderr, flush=True)


def note_value(value: fmpq, states: int) -> None:
    """`value` is that of one of a game's states, whose fractions grow towards its start."""
    if (bits := value.q.bit_length()) * states > _MOST_BITS:
        _warn(f"it has {states:,} states, and their fractions already have {bits * 3 // 10:,} digits")


def note_system(states: int, dense_states: int) -> None:
    if dense_states > _MOST_DENSE_STATES:
        _warn(f"{states:,} states lead to one another, and must be solved together")
