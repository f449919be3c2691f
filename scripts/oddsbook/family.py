"""Finds the families. A family is a folder under `games/`; docs/architecture.md lists its parts."""

from functools import cache
from importlib import import_module
from typing import Any

from oddsbook.paths import PACKAGE


@cache
def names() -> tuple[str, ...]:
    return tuple(sorted(spec.parent.name for spec in (PACKAGE / "games").glob("*/spec.py")))


def has_part(family: str, name: str) -> bool:
    return (PACKAGE / "games" / family / f"{name}.py").is_file()


def part(family: str, name: str) -> Any:
    """One module of a family. Parts load one by one, so a check never loads a solver."""
    return import_module(f"oddsbook.games.{family}.{name}")
