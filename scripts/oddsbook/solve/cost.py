"""Warns, early and once, that exact fractions are growing too costly. The solver carries on."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# States times the bits of one value's denominator, and the side of a dense system, which costs its cube.
_MOST_BITS = 300_000_000
_MOST_DENSE_STATES = 1_500
_MOST_STATES_WITH_CYCLES = 100_000

_may_warn = ContextVar("may_warn", default=False)


@contextmanager
def watched(may_warn: bool) -> Iterator[None]:
    """Around the solving of a game. Only one that could have `proved_digits` may be warned of."""
    token = _may_warn.set(may_warn)
    try:
        yield
    finally:
        _may_warn.reset(token)


def _warn(cause: str) -> None:
    if _may_warn.get():
        _may_warn.set(False)
        advice = "`proved_digits: 10` proves ten digits in place of the fractions, and is far quicker."
        print(f"Warning: the exact answer may take very long: {cause}. {advice}", file=sys.stderr, flush=True)


def note_cycles(states: int) -> None:
    if states >= _MOST_STATES_WITH_CYCLES:
        _warn(f"it has {states:,} states, and its cycles may make the fractions long")


def note_denominator(bits: int, states: int) -> None:
    if bits * states > _MOST_BITS:
        _warn(f"it has {states:,} states, and their fractions already have {bits * 3 // 10:,} digits")


def note_system(states: int, dense_states: int) -> None:
    if dense_states > _MOST_DENSE_STATES:
        _warn(f"{states:,} states lead to one another, and must be solved together")
