"""Names and orders the user's states and moves, whatever their hashes and memory addresses."""

import dataclasses
import re
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from functools import cached_property
from types import FunctionType, MemberDescriptorType
from typing import Any

from oddsbook.exact.rational import to_text
from oddsbook.support.errors import clipped

_LONGEST_LABEL = 200
_DEEPEST_LABEL = 12
_WORDS_AND_WHOLES = frozenset({int, str})


def fields(thing: Any, compared_only: bool = True) -> dict[str, Any]:
    """What an instance of the user's own class holds."""
    if isinstance(thing, Enum | type | FunctionType):
        return {}
    declared = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
    if declared and compared_only:
        names = [field.name for field in declared if field.compare]
    else:
        classes = [vars(base) for base in type(thing).__mro__ if "__slots__" in vars(base)]
        # `__slots__` itself has a private name as it was typed, and not as Python stores it.
        slots = [name for own in classes for name in own if isinstance(own[name], MemberDescriptorType)]
        held = {*slots, *getattr(thing, "__dict__", ())}
        # A cached property follows from the rest, and is there only once it has been read.
        held -= {name for name in held if isinstance(getattr(type(thing), name, None), cached_property)}
        names = [*(field.name for field in declared), *sorted(held)]
    return {name: getattr(thing, name) for name in names if hasattr(thing, name)}


def label(thing: Any) -> str:
    if type(thing) is tuple and len(thing) > 1 and _WORDS_AND_WHOLES.issuperset(map(type, thing)):
        # Python's own text is quicker, but fails past 4,300 digits.
        with suppress(ValueError):
            return clipped(repr(thing), _LONGEST_LABEL)
    return clipped(thing if type(thing) is str and thing else _written(thing, _DEEPEST_LABEL), _LONGEST_LABEL)


def _written(thing: Any, depth: int) -> str:
    if isinstance(thing, Enum):
        return str(thing.name)
    if isinstance(thing, type | FunctionType):
        return thing.__name__
    if isinstance(thing, int | Fraction) and not isinstance(thing, bool):
        return to_text(thing)
    if not depth:
        return "..."
    if isinstance(thing, set | frozenset):
        return "{" + ", ".join(_written(item, depth - 1) for item in sorted(thing, key=sort_key)) + "}"
    if isinstance(thing, dict):
        pairs = sorted(thing.items(), key=sort_key)
        return "{" + ", ".join(": ".join(_written(part, depth - 1) for part in pair) for pair in pairs) + "}"
    if isinstance(thing, tuple) and hasattr(thing, "_fields"):
        named = dict(zip(thing._fields, thing, strict=True))
    elif isinstance(thing, tuple | list):
        items = ", ".join(_written(item, depth - 1) for item in thing[:_LONGEST_LABEL])
        return f"[{items}]" if isinstance(thing, list) else f"({items})"
    elif isinstance(thing, str):
        return repr(str(thing))
    elif not (named := fields(thing)):
        return type(thing).__name__ if " at 0x" in repr(thing) else repr(thing)
    return "(" + ", ".join(f"{name}={_written(item, depth - 1)}" for name, item in named.items()) + ")"


def sort_key(thing: Any) -> tuple[Any, ...]:
    """A total order: numbers by size, then words, then tuples, then sets, then the rest."""
    if isinstance(thing, (tuple, list)):
        return 2, [(0, item) if type(item) is int else sort_key(item) for item in thing]
    if isinstance(thing, (frozenset, set)):
        return 3, sorted([(0, item) if type(item) is int else sort_key(item) for item in thing])
    if isinstance(thing, str):
        return 1, thing
    if isinstance(thing, (int, float, Fraction)):
        return 0, thing
    if isinstance(thing, dict):
        return 3, sorted(map(sort_key, thing.items()))
    held = fields(thing)
    return 4, type(thing).__name__, sort_key(list(held.values()) if held else label(thing))


def move_key(name: Any) -> tuple[Any, ...]:
    """As `sort_key`, but "bet 2" comes before "bet 10"."""
    if not isinstance(name, str):
        return sort_key(name)
    pieces = re.split(r"([0-9]{1,18})", name)
    return 1, [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name
