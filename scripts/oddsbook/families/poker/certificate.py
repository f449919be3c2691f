"""The shapes of a poker solution's stored strategies and proofs."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from oddsbook.model.certificates import Rational, Whole


def _in_order_of_hands(raw: Any) -> Any:
    """Quantities key a column by hand, from 1. Certificates and claims list it."""
    return [raw.get(str(hand + 1)) for hand in range(len(raw))] if isinstance(raw, dict) else raw


# History, then action, then the chance for each hand.
StoredStrategy = dict[str, dict[str, Annotated[list[Rational], BeforeValidator(_in_order_of_hands)]]]


@dataclass(frozen=True)
class Answer:
    value: Rational


@dataclass(frozen=True)
class AnswerCertificate:
    equilibrium: tuple[StoredStrategy, StoredStrategy]


@dataclass(frozen=True)
class Equilibrium:
    """The quantities from which the checker works out the others."""

    value: Rational
    strategy_a: StoredStrategy
    strategy_b: StoredStrategy


@dataclass(frozen=True)
class MixedHand:
    """A hand that takes two actions at one decision."""

    history: str
    hand: Whole
    bold: str
    meek: str


@dataclass(frozen=True)
class EquationPlace:
    own: MixedHand
    opposing: MixedHand


@dataclass(frozen=True)
class BoundProof:
    """`witness` attains the bound, and `opponent` with `bonus` shows that nothing passes it."""

    witness: Whole | None = None
    opponent: Whole | None = None
    bonus: Rational | None = None


@dataclass(frozen=True)
class RangeProofs:
    """The proofs give strategies by their place in `strategies`."""

    strategies: list[StoredStrategy]
    proofs: dict[str, BoundProof]


@dataclass(frozen=True)
class PureStrategy:
    weight: Rational
    # For each hand, its action at each decision.
    lines: list[dict[str, str]]


@dataclass(frozen=True)
class Certificate:
    no_bluff: tuple[StoredStrategy, StoredStrategy]
    indifference: dict[Literal["a", "b"], EquationPlace]
    ranges_a: RangeProofs | None = None
    ranges_b: RangeProofs | None = None
    mixes: tuple[list[PureStrategy], list[PureStrategy]] | None = None
    betting_sets: dict[str, Rational] = field(default_factory=dict)
    thresholds: dict[str, Rational] = field(default_factory=dict)
