"""What a puzzle writer would do without Oddsbook: a memoised recursion in `Fraction`."""

import inspect
import runpy
import sys
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any


def memoised_value(
    rules: Path, parameters: Mapping[str, Any] | None = None, goal: str = "max"
) -> tuple[Fraction, int]:
    """The value of a rules file without cycles, and its number of states."""
    namespace = runpy.run_path(str(rules), {"Fraction": Fraction})

    def filled(name: str) -> Callable[..., Any]:
        wanted = inspect.signature(namespace[name]).parameters
        return partial(namespace[name], **{k: v for k, v in (parameters or {}).items() if k in wanted})

    moves, pick = filled("moves"), max if goal == "max" else min
    known: dict[Any, Fraction] = {}

    def value(state: Any) -> Fraction:
        if (found := known.get(state)) is None:
            worths = []
            for outcomes in moves(state).values():
                worth = Fraction(0)
                for chance, target, reward in outcomes:
                    if chance:
                        worth += chance * (reward + value(target))
                worths.append(worth)
            found = known[state] = pick(worths, default=Fraction(0))
        return found

    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(10**7)
    try:
        return value(filled("start")()), len(known)
    finally:
        sys.setrecursionlimit(depth)
