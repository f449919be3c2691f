"""A game's `sweep`: every combination of the values of one or two keys."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from oddsbook.config import values
from oddsbook.config.limits import excess
from oddsbook.config.problems import ConfigError, Problem
from oddsbook.config.spec import Spec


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
        return f"{span[0]}..{span[-1]}"
    try:
        return str(values.number(raw))
    except ValueError:
        typed = values.line(raw)
        return typed.lower() if typed.lower() in ("true", "false") else typed


def _axis(model: type[Spec], entry: dict[str, Any], key: str, raw: Any) -> dict[str, Any]:
    """A key's values by label. In a list, a range is one value of a key that takes a whole deck."""
    takes_lists = key.lower() in model.sweeps_whole_lists
    listed = (
        list(raw) if takes_lists and isinstance(raw, list) and raw else values.list_of(raw, lambda item: item)
    )
    model.varied(entry, key, listed[0])
    axis = {_label(value): value for value in listed}
    if len(axis) < len(listed):
        raise ValueError("expected each value once, found a repeat")
    return axis


def read_sweep(model: type[Spec], entry: dict[str, Any], raw: Any) -> Sweep:
    if not isinstance(raw, Mapping) or len(raw) not in (1, 2):
        raise ConfigError([Problem((), "expected one or two keys with their values, as in {hands: 2..50}")])
    axes, problems = {}, []
    for typed, listed in raw.items():
        key = typed.lower() if typed.lower() in model.model_fields else typed
        try:
            if key in axes:
                raise ValueError("duplicate key, apart from letter case. Keep one")
            axes[key] = _axis(model, entry, key, listed)
        except ValueError as error:
            problems.append(Problem((typed,), str(error)))
    if message := excess("sweep_points", math.prod(map(len, axes.values())), "the number of values"):
        problems.append(Problem((), message))
    if problems:
        raise ConfigError(problems)
    points = []
    for labels in product(*axes.values()):
        varied = entry
        for key, label in zip(axes, labels, strict=True):
            varied = model.varied(varied, key, axes[key][label])
        try:
            points.append(Point(list(labels), model.read(varied)))
        except ConfigError as error:
            at = ", ".join(f"{key} = {label}" for key, label in zip(axes, labels, strict=True))
            raise ConfigError([Problem((), f"at {at}: {problem}") for problem in error.problems]) from None
    return Sweep(list(axes), points)
