"""A game's `sweep`: every combination of the values of one or two keys."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

from oddsbook.config import values
from oddsbook.config.limits import ENTRIES_PER_ITEM, count_entries, excess
from oddsbook.config.problems import ConfigError, Problem
from oddsbook.config.rules_file import is_absolute_path, public_name
from oddsbook.config.spec import Spec
from oddsbook.support.errors import clipped

MOST_BAD_POINTS = 5
POINTS_TRIED_AFTER_A_FAULT = 20


@dataclass(frozen=True)
class Point:
    labels: list[str]
    spec: Spec


@dataclass(frozen=True)
class Sweep:
    keys: list[str]
    points: list[Point]


def _label(raw: Any) -> str:
    """The same text however the value was typed."""
    if isinstance(raw, Mapping):
        return "{" + ", ".join(f"{_label(key)}: {_label(entry)}" for key, entry in raw.items()) + "}"
    if isinstance(raw, list | tuple):
        return "[" + ", ".join(map(_label, raw)) + "]"
    if span := values.as_range(raw):
        return f"{span[0]}..{span[-1]}" + ("" if span.step == 1 else f" by {span.step}")
    with suppress(ValueError):
        return str(values.number(raw))
    with suppress(ValueError):
        return str(values.flag(raw)).lower()
    if raw is None:
        raise ValueError("expected values to try, found nothing")
    return public_name(raw) if is_absolute_path(raw) else values.line(raw)


def _axis(spec_type: type[Spec], entry: dict[str, Any], key: str, raw: Any) -> dict[str, Any]:
    """A key's values by label. In a list, a range is one value of a key that takes a whole deck."""
    takes_lists = key.lower() in spec_type.sweeps_whole_lists
    listed = (
        list(raw) if takes_lists and isinstance(raw, list) and raw else values.list_of(raw, lambda item: item)
    )
    spec_type.varied(entry, key, listed[0])
    # Only the words of a family's own keys, such as `deal`, are known to ignore letter case.
    spelt = str.lower if key in spec_type.model_fields else str
    axis = {spelt(_label(value)): value for value in listed}
    if len(axis) < len(listed):
        raise ValueError("expected each value once, found a repeat")
    return axis


def read_axes(spec_type: type[Spec], entry: dict[str, Any], raw: Any) -> dict[str, dict[str, Any]]:
    """Each swept key's values by label."""
    if not isinstance(raw, Mapping) or len(raw) not in (1, 2):
        found = f"{len(raw)} keys" if isinstance(raw, Mapping) else values.shown(raw)
        expected = "one or two keys with their values, as in {hands: 2..50}"
        raise ConfigError([Problem((), f"expected {expected}, found {found}")])
    axes, problems = {}, []
    for typed, listed in raw.items():
        key = name if (name := values.key_name(typed)) in spec_type.model_fields else str(typed)
        try:
            if key in axes:
                raise ValueError("duplicate key, apart from letter case. Keep one")
            axes[key] = _axis(spec_type, entry, key, listed)
        except ValueError as error:
            problems.append(Problem((str(typed),), str(error)))
    size = math.prod(map(len, axes.values()))
    try:
        if message := excess("sweep_points", size, "the number of values"):
            raise ValueError(message)
        count_entries(size * ENTRIES_PER_ITEM)
    except ValueError as error:
        problems.append(Problem((), str(error)))
    if problems:
        raise ConfigError(problems)
    return axes


def read_sweep(spec_type: type[Spec], entry: dict[str, Any], raw: Any) -> Sweep:
    axes = read_axes(spec_type, entry, raw)
    grid = list(product(*axes.values()))
    specs: dict[tuple[str, ...], Spec] = {}
    faults: dict[tuple[str, ...], list[Problem]] = {}
    # The last point comes first: it tends to be the largest, and to be past a limit if any is.
    for turn, labels in enumerate([grid[-1], *grid[:-1]]):
        if len(faults) == MOST_BAD_POINTS or (faults and turn > POINTS_TRIED_AFTER_A_FAULT):
            break
        varied = entry
        for key, label in zip(axes, labels, strict=True):
            varied = spec_type.varied(varied, key, axes[key][label])
        try:
            specs[labels] = spec_type.read(varied)
        except ConfigError as error:
            at = ", ".join(f"{key} = {clipped(label)}" for key, label in zip(axes, labels, strict=True))
            faults[labels] = [Problem((), f"at {at}: {problem}") for problem in error.problems]
            continue
        try:
            # One typed weight can stand for thousands.
            count_entries(sum(len(value) for _, value in specs[labels] if isinstance(value, list)))
        except ValueError as error:
            raise ConfigError([Problem((), str(error))]) from None
    if faults:
        raise ConfigError([problem for labels in grid for problem in faults.get(labels, [])])
    return Sweep(list(axes), [Point(list(labels), specs[labels]) for labels in grid])
