"""Limits on size. The config's `limits` key lifts them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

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
    "entries": (2_000_000, "entries in the whole config (ranges, sweeps and claims written out)"),
    "trials": (10**13, "simulated games"),
}

# A sweep point or a claim takes about as long to read as this many entries of a list.
ENTRIES_PER_ITEM = 20
_BEYOND_ANY_MACHINE = 10**18


@dataclass
class _Reading:
    limits: Mapping[str, float]
    entries: int = 0


_reading: ContextVar[_Reading | None] = ContextVar("reading", default=None)


@contextmanager
def lifted(limits: Mapping[str, float]) -> Iterator[None]:
    """Spans the reading of one config."""
    token = _reading.set(_Reading(limits))
    try:
        yield
    finally:
        _reading.reset(token)


def limit(name: str) -> float:
    reading = _reading.get()
    return (reading.limits if reading else {}).get(name, LIMITS[name][0])


def count_entries(entries: int) -> None:
    """Raises ValueError once lists that are each within their limit add up to too much."""
    if reading := _reading.get():
        reading.entries += entries
        if message := excess("entries", reading.entries, "the lengths of ranges, sweeps or claims"):
            raise ValueError(message)


def excess(name: str, size: int, lower: str) -> str | None:
    """The message for a size past its limit, or None."""
    if size <= limit(name):
        return None
    past = f"{LIMITS[name][1]} is past the limit of {limit(name):,}. Lower {lower}"
    if size >= _BEYOND_ANY_MACHINE:
        return f"more than 10^18 {past}"
    given = reading.limits if (reading := _reading.get()) else {}
    if name in given:
        return f"{size:,} {past}, or raise `{name}` under `limits`"
    if given:
        return f"{size:,} {past}, or add `{name}: N` under `limits`"
    return f"{size:,} {past}, or lift the limit with `limits: {{{name}: N}}` at the top of the config"
