"""Looks inside a state, for what equality and hashing do not show."""

import math
from collections.abc import Hashable
from copy import copy
from dataclasses import is_dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import chain
from operator import is_
from typing import Any

from oddsbook.frontends.rules.labels import fields, label

MOST_PARTS = 5_000
MOST_DEPTH = 100
# Two of these that are equal have the same type.
_PLAIN = frozenset({int, str, type(None)})
_LEAVES = _PLAIN | {bool, Fraction, bytes}
# Keeps the identity of any other value from equalling a tuple of the user's.
_TYPED = object()


def identity(thing: Any) -> Hashable:
    """Equal for two values only if no function can tell them apart, unlike False and 0.

    What is made of int, str, None, tuple and frozenset alone is its own identity.
    """
    kind: Any = type(thing)
    if kind is tuple or kind is frozenset:
        return thing if _PLAIN.issuperset(map(type, thing)) else kind(map(identity, thing))
    if kind in _PLAIN:
        return thing  # type: ignore[no-any-return]
    if kind is Fraction:
        return _TYPED, kind, thing.as_integer_ratio()
    if kind in (Decimal, range):  # 1.0 equals 1.00, and all empty ranges are equal.
        return _TYPED, kind, repr(thing)
    if kind in _LEAVES or isinstance(thing, Enum) or kind.__eq__ is object.__eq__:
        return _TYPED, kind, thing
    if isinstance(thing, tuple | list | dict | set | frozenset):
        # Equal dicts may list their keys in another order, and a subclass may hold attributes.
        items = thing.items() if isinstance(thing, dict) else thing
        items = [frozenset(items)] if isinstance(thing, set | frozenset) else items
        return _TYPED, kind, identity((*items, *getattr(thing, "__dict__", {}).values()))
    # Its own `__eq__` may pass over a field that the rules read.
    held = identity(tuple(fields(thing, compared_only=False).values()))
    return _TYPED, kind, held, thing if kind.__hash__ else repr(thing)


def identities(things: list[Any]) -> list[Any]:
    """The same list, if each is its own identity by being plain, or a tuple of plain parts."""
    kinds = set(map(type, things))
    if kinds <= _PLAIN | {tuple}:
        tuples = things if kinds == {tuple} else [thing for thing in things if type(thing) is tuple]
        if _PLAIN.issuperset(map(type, chain.from_iterable(tuples))):
            return things
    return list(map(identity, things))


def reordered(thing: Any) -> Any:
    """An equal state whose sets list their items in another order, as {0, 8} and {8, 0} do, if they can."""
    kind = type(thing)
    if kind is frozenset:
        items = list(thing)
        return next((other for other in map(kind, (items[::-1], items)) if list(other) != items), thing)
    is_record = is_dataclass(kind)
    if not (is_record or kind is tuple or (hasattr(kind, "_make") and not hasattr(thing, "__dict__"))):
        return thing
    parts = fields(thing).values() if is_record else thing
    others = [part if type(part) in _LEAVES else reordered(part) for part in parts]
    if all(map(is_, parts, others)):
        return thing
    if not is_record:
        return getattr(kind, "_make", tuple)(others)
    twin = copy(thing)
    for name, part in zip(fields(thing), others, strict=True):
        object.__setattr__(twin, name, part)
    return twin


def _parts(thing: Any) -> Any:
    if isinstance(thing, (tuple, frozenset)):
        return thing
    return () if type(thing) in _LEAVES else tuple(fields(thing).values())


def holds_float(state: Any) -> bool:
    """Infinity does not count: it is never rounded."""
    if isinstance(state, float):
        return not math.isinf(state)
    parts = _parts(state)
    return not _LEAVES.issuperset(map(type, parts)) and any(map(holds_float, parts))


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
