"""Records a game's checks, and fails any quantity that no check covers."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from oddsbook.exact.addresses import leaves
from oddsbook.exact.rational import to_float, to_text
from oddsbook.model.solution import Solution, exact_tree
from oddsbook.support.errors import OddsbookError


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    keys: list[str]
    figures: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        figures = ", ".join(f"{label} = {_shown(figure)}" for label, figure in self.figures.items())
        return f"{self.name}: {figures}"


def _shown(figure: Any) -> str:
    if figure is None or isinstance(figure, str | bool | float | list):
        return str(figure)
    text = to_text(figure)
    return text if len(text) <= 200 else f"{text[:40]}...{text[-40:]} (about {to_float(figure):.15g})"


class Audit:
    def __init__(self, solution: Solution, may_lack: Container[str | None] = ()) -> None:
        self.solution, self._may_lack = solution, may_lack
        self.checks: list[Check] = []
        self.skipped: list[str] = []
        self._rightly_empty: set[str] = set()

    def expects(self, quantity: str) -> bool:
        """False for a quantity that was added after the solution was stored."""
        return quantity in self.solution.numbers or quantity not in self._may_lack

    def same(self, name: str, /, **recomputed: Any) -> None:
        """Compare stored quantities, entry by entry, with what another route gives.

        If both say that all are null or empty, nothing was compared, and the check counts as skipped.
        """
        recomputed = {key: tree for key, tree in recomputed.items() if self.expects(key)}
        figures: dict[str, Any] = {}
        for key, tree in recomputed.items():
            stored, expected = self.solution.numbers.get(key, "absent"), exact_tree(tree)
            if stored != expected:
                self.require(name, False, recomputed, **_first_difference(key, stored, expected))
                return
            if not figures and isinstance(expected, Fraction):
                figures = {"quantity": key, "stored": stored, "recomputed": expected}
        numbers = self.solution.numbers
        count = sum(leaf is not None for key in recomputed for _, leaf in leaves(numbers[key], key))
        if count:
            self.require(name, True, recomputed, **figures, entries_compared=count)
        else:
            self._rightly_empty.update(recomputed)
            self.skip(name)

    def require(self, name: str, holds: bool, keys: Iterable[str], **figures: Any) -> None:
        self.checks.append(Check(name, bool(holds), list(keys), figures))

    def skip(self, name: str) -> None:
        """Note a check that the game is too large for, or gives nothing to compare."""
        if name not in self.skipped:
            self.skipped.append(name)

    def close(self) -> None:
        covered = self._rightly_empty | {key for check in self.checks for key in check.keys}
        unchecked = [key for key in self.solution.numbers if key not in covered]
        if unchecked and self.passed:
            self.require("Every quantity has a check", False, unchecked, unchecked=unchecked)

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def raise_on_failure(self, subject: str) -> None:
        failures = [f"  {check}" for check in self.checks if not check.passed]
        if failures:
            raise OddsbookError("\n".join([f"{subject} fails its checks:", *failures]))


def _first_difference(key: str, stored: Any, expected: Any) -> dict[str, Any]:
    ours, theirs = dict(leaves(stored, key)), dict(leaves(expected, key))
    for pair in zip_longest(ours, theirs, fillvalue=key):
        for address in pair:
            left, right = ours.get(address, "absent"), theirs.get(address, "absent")
            if left != right:
                figures = {"quantity": address, "stored": left, "recomputed": right}
                if isinstance(left, Fraction) and isinstance(right, Fraction):
                    figures["difference"] = left - right
                return figures
    return {"quantity": key, "stored": "a table of another shape"}
