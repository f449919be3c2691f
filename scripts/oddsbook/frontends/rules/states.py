"""Looks inside a state, for what equality and hashing do not show."""

import math
from fractions import Fraction
from typing import Any

from oddsbook.frontends.rules.labels import fields, label

MOST_PARTS = 5_000
MOST_DEPTH = 100
_PLAIN = frozenset({int, bool, str, Fraction, type(None), bytes})


def _parts(thing: Any) -> Any:
    if isinstance(thing, (tuple, frozenset)):
        return thing
    return () if type(thing) in _PLAIN else tuple(fields(thing).values())


def holds_float(state: Any) -> bool:
    """Infinity does not count: it is never rounded."""
    if isinstance(state, float):
        return not math.isinf(state)
    parts = _parts(state)
    return not _PLAIN.issuperset(map(type, parts)) and any(map(holds_float, parts))


def is_simple(state: Any) -> bool:
    """Whether it is made of nothing but int, str, None, tuple and frozenset.

    Such a state is hashable and holds no float, and two that are equal have the same types.
    """
    if type(state) is not tuple and type(state) is not frozenset:
        return type(state) is int or type(state) is str or state is None
    for part in state:  # A generator takes three times as long.
        if type(part) is not int and type(part) is not str and not is_simple(part):
            return False
    return True


def types_in(state: Any) -> Any:
    """Tells apart states that are equal, such as (1, 0) and (True, 0)."""
    if type(state) in _PLAIN:
        return type(state)
    parts = _parts(state)
    if isinstance(state, frozenset):
        if {int, str}.issuperset(map(type, parts)):
            return frozenset
        return frozenset(zip(parts, map(types_in, parts), strict=True))
    kinds = tuple(map(type, parts))
    return type(state), kinds if _PLAIN.issuperset(kinds) else tuple(map(types_in, parts))


def is_oversized(state: Any) -> bool:
    """Whether it has more than MOST_PARTS entries, letters and digits, or more than MOST_DEPTH levels."""
    size, layer = 0, [state]
    for _ in range(MOST_DEPTH):
        below: list[Any] = []
        for thing in layer:
            if isinstance(thing, int | Fraction):
                size += (int(thing.numerator).bit_length() + int(thing.denominator).bit_length()) * 3 // 10
            elif isinstance(thing, str | bytes):
                size += len(thing)
            else:
                below += _parts(thing)
            if size + len(below) > MOST_PARTS:
                return True
        if not below:
            return False
        size, layer = size + len(below), below
    return True


def state_fault(state: Any) -> str | None:
    try:
        hash(state)
        has_float = holds_float(state)
    except RecursionError:
        return "is nested too deeply, or holds itself"
    except Exception as error:
        advice = "Use a tuple for a list, a frozenset for a set, and frozen=True on a dataclass"
        return f"{label(state)} is not hashable ({error}). {advice}"
    return f"{label(state)} holds a float, which is not exact. Use a Fraction, or //" if has_float else None
