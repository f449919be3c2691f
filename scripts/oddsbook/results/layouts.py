"""The shape of each artifact. `verify` parses a record into one before any check looks at it."""

from dataclasses import dataclass, field
from typing import Any

from oddsbook.model.certificates import Rational, Whole


@dataclass(frozen=True, kw_only=True)
class Sealed:
    """The digests of the artifacts that it was made from, and of the files that it lists."""

    made_from: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class StoredExact(Sealed):
    family: str
    spec: dict[str, Any]
    quantities: dict[str, Any]
    certificate: dict[str, Any]
    formulas: dict[str, str] = field(default_factory=dict)
    approximations: dict[str, Any] = field(default_factory=dict)
    bounds: dict[str, Any] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)
    edition: Whole = 1


@dataclass(frozen=True)
class SimulatedPoint:
    trials: Whole
    estimate: float
    standard_error: float
    total: Rational
    squares: Rational

    def __post_init__(self) -> None:
        if self.trials < 1 or self.squares * self.trials < self.total**2:
            raise ValueError("no games have these sums")


@dataclass(frozen=True)
class StoredSimulation(Sealed):
    spec: dict[str, Any]
    quantity: str
    trials: Whole
    estimate: float | None
    standard_error: float | None
    curves: dict[str, SimulatedPoint]


@dataclass(frozen=True)
class StoredCheck:
    name: str
    passed: Any
    keys: list[str]
    figures: dict[str, Any]


@dataclass(frozen=True)
class StoredChecks(Sealed):
    passed: Any
    checks: list[StoredCheck]
    simulation: dict[str, Any] | None


@dataclass(frozen=True)
class StoredClaims(Sealed):
    claims: list[dict[str, Any]]
