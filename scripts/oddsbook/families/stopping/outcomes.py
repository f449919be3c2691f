"""What each of the solver's three methods finds, in points."""

from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq


class RuleResult(NamedTuple):
    score: fmpq
    bust: fmpq


@dataclass
class Outcomes:
    """Optimal play that stops on a tie, and the threshold rules.

    `stops` maps (cards drawn, score) to its chance. With replacement, cards drawn is always 0.
    """

    value: fmpq
    threshold: int | None
    bust: fmpq
    stops: dict[tuple[int, int], fmpq] | None
    tie_scores: list[int]
    by_threshold: dict[int, RuleResult]
    boundary: dict[int, dict[str, int | None]] | None = None
