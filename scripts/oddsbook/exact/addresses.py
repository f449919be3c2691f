"""How one quantity, or one entry of a table, is named: `value`, `match_distribution.3`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from oddsbook.support.errors import OddsbookError, clipped, did_you_mean


def steps(address: str) -> list[str]:
    """`table[4][28]` and `Table.4.28` are the same address."""
    return [step.strip().lower() for step in re.split(r"[.\[\]]+", address) if step.strip()] or [""]


def name_in(names: Iterable[str], address: str) -> str | None:
    """The quantity that an address starts with, as `names` spells it."""
    first = steps(address)[0]
    return next((name for name in names if name.lower() == first), None)


def children(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(index): entry for index, entry in enumerate(value)}
    return value if isinstance(value, dict) else {}


def _next_key(entries: Mapping[str, Any], rest: list[str]) -> str | None:
    """The key that the steps go on with. A user's key may have capitals, and dots of its own."""
    if len(rest) == 1 and rest[0] in entries:
        return rest[0]
    fitting = [key for key in entries if steps(key) == rest[: len(steps(key))]]
    return max(fitting, key=lambda key: len(steps(key)), default=None)


def resolve(tree: Mapping[str, Any], address: str) -> tuple[list[str], Any]:
    """The keys that lead to an address, as the tree spells them, and what is there."""
    value: Any = tree
    path: list[str] = []
    rest = steps(address)
    while rest:
        entries = children(value)
        is_table = rest[0] in entries and isinstance(entries[rest[0]], list | dict)
        key = rest[0] if is_table else _next_key(entries, rest)
        if key is None:
            place = f"{'.'.join(path)} has no entry" if path else "there is no quantity"
            raise OddsbookError(f"{place} {clipped(rest[0])!r}. {did_you_mean(rest[0], entries)}")
        value, rest = entries[key], rest[len(steps(key)) :]
        path.append(key)
    return path, value


def entries_of(value: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each single value of a table, with the keys that lead to it."""
    if isinstance(value, list | dict):
        for key, entry in children(value).items():
            for path, leaf in entries_of(entry):
                yield (key, *path), leaf
    else:
        yield (), value


def leaves(value: Any, address: str) -> Iterator[tuple[str, Any]]:
    """Each single value under an address, with its own."""
    for path, leaf in entries_of(value):
        yield ".".join((address, *path)), leaf
