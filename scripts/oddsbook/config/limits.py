"""Limits on size. The config's `limits` key lifts them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

# Name: (default, what it counts).
LIMITS: dict[str, tuple[int, str]] = {
    "list_length": (100_000, "entries in one list or range"),
    "deck": (30_000, "cards in a matching deck"),
    "stopping_deck": (3_000, "cards in a stopping deck"),
    "hands": (50_000, "poker hands"),
    "tree": (2_000, "decision points in a betting tree"),
    "choices": (250_000, "poker choices (hands times actions in the tree)"),
    "states": (5_000_000, "states in a stopping game"),
    "sweep_points": (10_000, "points in a sweep"),
    "trials": (10**13, "simulated games"),
}

_lifted: ContextVar[Mapping[str, float] | None] = ContextVar("limits", default=None)


@contextmanager
def lifted(limits: Mapping[str, float]) -> Iterator[None]:
    token = _lifted.set(limits)
    try:
        yield
    finally:
        _lifted.reset(token)


def limit(name: str) -> float:
    return (_lifted.get() or {}).get(name, LIMITS[name][0])


def excess(name: str, size: int, lower: str) -> str | None:
    """The message for a size past its limit, or None."""
    if size <= limit(name):
        return None
    amount = f"{size:,}" if size < 10**18 else "more than 10^18"
    return (
        f"{amount} {LIMITS[name][1]} is past the limit of {limit(name):,}. "
        f"Lower {lower}, or lift the limit with `limits: {{{name}: N}}` at the top of the config"
    )
