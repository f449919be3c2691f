"""The stored strategies and proofs of a poker solution, as the solver writes and the checker reads them."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator

from oddsbook.model.certificates import Rational, Whole


def _in_order_of_hands(raw: Any) -> Any:
    """Quantities key a column by hand, from 1. Certificates and claims list it."""
    return [raw.get(str(hand + 1)) for hand in range(len(raw))] if isinstance(raw, dict) else raw


# History, then action, then the chance for each hand.
StoredStrategy = dict[str, dict[str, Annotated[list[Rational], BeforeValidator(_in_order_of_hands)]]]


class Answer(BaseModel, defer_build=True):
    value: Rational


class AnswerCertificate(BaseModel, defer_build=True):
    equilibrium: tuple[StoredStrategy, StoredStrategy]


class Equilibrium(BaseModel, defer_build=True):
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


class BoundProof(BaseModel, defer_build=True):
    """`witness` attains the bound, and `opponent` with `bonus` shows that nothing passes it."""

    opponent: Whole | None = None
    bonus: Rational | None = None
    witness: Whole | None = None


class RangeProofs(BaseModel, defer_build=True):
    """The proofs give strategies by their place in `strategies`."""

    strategies: list[StoredStrategy]
    proofs: dict[str, BoundProof]


@dataclass(frozen=True)
class PureStrategy:
    weight: Rational
    # For each hand, its action at each decision.
    lines: list[dict[str, str]]


class Certificate(BaseModel, defer_build=True):
    no_bluff: tuple[StoredStrategy, StoredStrategy]
    ranges_a: RangeProofs | None = None
    ranges_b: RangeProofs | None = None
    # Optimal mixes of the full payoff matrix, and then of the threshold matrix.
    mixes: tuple[list[PureStrategy], list[PureStrategy]] | None = None
    betting_sets: dict[str, Rational] = {}
    thresholds: dict[str, Rational] = {}
    indifference: dict[Literal["a", "b"], EquationPlace]


class ExtremeProof(BaseModel, defer_build=True):
    """`own` is optimal, and stays a best reply to `opponent` when a second aim pays `bonus`."""

    own: StoredStrategy
    opponent: StoredStrategy
    bonus: Rational
