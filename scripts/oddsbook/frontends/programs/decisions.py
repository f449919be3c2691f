"""`decide`, the one name that a program imports."""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")
# From the options, the player and what they see, to the index of an option.
Chooser = Callable[[list[Any], Any, dict[str, Any]], int]

_choosers: list[Chooser] = [lambda options, _player, _seen: random.randrange(len(options))]


def decide(options: Iterable[T], /, player: Any = None, **seen: Any) -> T:
    """Marks a choice, and returns one of the options. Outside Oddsbook it picks at random.

    The player knows what is passed as `seen`, here and at their own earlier decisions, and what they chose.
    """
    if not (listed := sorted(options, key=repr) if isinstance(options, set | frozenset) else list(options)):
        raise ValueError("`decide` needs at least one option")
    return listed[_choosers[-1](listed, player, seen)]


@contextmanager
def chosen_by(chooser: Chooser) -> Iterator[None]:
    _choosers.append(chooser)
    try:
        yield
    finally:
        _choosers.pop()
