"""Turns the Python values given to `oddsbook.solve` into the kinds that a config file yields."""

import numbers
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from oddsbook.config import values
from oddsbook.config.document import MOST_DEPTH, MOST_VALUES
from oddsbook.config.problems import ConfigError, KeyPath, Problem


def plain_values(raw: Any) -> Any:
    """Arrays and tuples become lists, and NumPy's numbers text. Ranges stay unexpanded."""
    seen = 0

    def walk(value: Any, path: KeyPath) -> Any:
        nonlocal seen
        seen += 1
        if seen > MOST_VALUES or len(path) > MOST_DEPTH:
            message = f"expected at most {MOST_VALUES:,} values, nested at most {MOST_DEPTH} levels deep"
            raise ConfigError([Problem(path[:1], message)])
        if isinstance(value, Mapping):
            keys = [_scalar(key, path) for key in value]
            return {
                key: walk(entry, (*path, str(key))) for key, entry in zip(keys, value.values(), strict=True)
            }
        if isinstance(value, Set):
            raise ConfigError([Problem(path, "expected a list, found a set, which has no order")])
        is_list = isinstance(value, Sequence) and not isinstance(value, str | bytes | range)
        is_array = isinstance(value, Iterable) and hasattr(value, "ndim") and value.ndim > 0
        if not (is_list or is_array):
            return _scalar(value, path)
        return [walk(entry, (*path, index)) for index, entry in enumerate(value)]

    return walk(raw, ())


def _scalar(value: Any, path: KeyPath) -> Any:
    if hasattr(value, "dtype"):
        # NumPy prints the shortest decimal for its own precision, so a float32 0.1 is 1/10 too.
        return str(value)
    if isinstance(value, range):
        for end in (value.start, value.stop, value.step):
            _scalar(end, path)
    elif isinstance(value, numbers.Rational) and not isinstance(value, bool):
        try:
            exact = values.number(value)
        except ValueError as error:
            raise ConfigError([Problem(path, str(error))]) from None
        return exact.numerator if exact.denominator == 1 else exact
    elif isinstance(value, tuple | frozenset):
        raise ConfigError([Problem(path, "expected a number or a word as a key, found several")])
    return value
