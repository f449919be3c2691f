"""The Python interface: one game in, checked quantities out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from oddsbook.config.entry import read_entry
from oddsbook.config.game import Game
from oddsbook.exact.rational import to_text
from oddsbook.exact.values import Bounds, Estimate
from oddsbook.model.solution import Solution
from oddsbook.results.answering import checked_answer, checked_in_full, estimates_of
from oddsbook.support.errors import OddsbookError, clipped

if TYPE_CHECKING:
    from oddsbook.model.solved import Solved

__all__ = ["OddsbookError", "Result", "solve"]


class _Quantities(Mapping[str, Any]):
    """The answer is ready at once. The tables, which can cost far more, are solved on first use."""

    def __init__(self, answer: Mapping[str, Any], everything: Callable[[], Mapping[str, Any]]) -> None:
        self._answer, self._everything = answer, everything

    def __getitem__(self, name: str) -> Any:
        return self._answer[name] if name in self._answer else self._everything()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._everything())

    def __len__(self) -> int:
        return len(self._everything())

    def __repr__(self) -> str:
        shown = (f"{name}={clipped(_text(value), 120)}" for name, value in self._answer.items())
        return f"Quantities({', '.join(shown)}, ...)"


def _text(value: Any) -> str:
    """Python's own text of a Fraction fails past 4,300 digits."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_text(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_text, value)) + "]"
    return to_text(value) if isinstance(value, Fraction) else str(value)


@dataclass(frozen=True)
class Result:
    """`quantities` maps names to a `Fraction`, a bool, None, or lists and dicts of them.

    One that is not known exactly is None there. It then stands in `bounds` as `(low, high)`, or in
    `estimates` with its `mean`, `standard_error`, `trials` and `is_reliable`. `headline` names the
    main quantity or table entry, and `spec` is the game with its defaults filled in.
    """

    family: str
    headline: str
    spec: Mapping[str, Any]
    quantities: Mapping[str, Any]
    bounds: Mapping[str, Any] = field(default_factory=dict)
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    _find_strategy: Callable[[], Any] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def strategy(self) -> Any:
        """The best play of a custom game, which can be asked about a state. None for other games."""
        return self._find_strategy() if self._find_strategy else None


def _pairs(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _pairs(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(_pairs, value))
    return (value.low, value.high) if isinstance(value, Bounds) else value


def _bounds(solution: Solution) -> dict[str, Any]:
    return {name: _pairs(solution.numbers[name]) for name in solution.bounds}


@dataclass
class _Later:
    """What needs the full solution."""

    game: Game

    @cached_property
    def solution(self) -> Solution:
        return checked_in_full(self.game.spec, self.game.claimed_functions)

    def quantities(self) -> dict[str, Any]:
        return self.solution.quantities

    def bounds(self) -> dict[str, Any]:
        return _bounds(self.solution)

    def strategy(self) -> object:
        if self.game.spec.family != "custom":
            return None
        from oddsbook.publish.best_strategy import BestStrategy

        solved = cast("Solved", self.solution)
        return None if solved.model.has_secrets or solved.model.never_ends else BestStrategy(solved)


def solve(game: Mapping[str, Any], *, limits: Mapping[str, int] | None = None) -> Result:
    """Solve one config entry, and check the result by an independent route.

    `limits` lifts size limits, as the config key does. Raises `OddsbookError` for a bad entry.
    """
    entry = read_entry(game, limits)
    answer, later = checked_answer(entry.spec, entry.claimed_functions), _Later(entry)
    spec = entry.spec.as_solved(answer)
    # An experiment's answer is already all there is.
    quantities = answer.quantities if spec.is_estimated else _Quantities(answer.quantities, later.quantities)
    bounds = _Quantities(_bounds(answer), later.bounds) if answer.bounds else {}
    estimates = estimates_of(entry, answer)
    return Result(spec.family, spec.headline, spec.record(), quantities, bounds, estimates, later.strategy)
