"""Verdicts on published numbers, and what the other optimal strategies of a game give."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, Self

from oddsbook.exact.rational import to_float
from oddsbook.exact.values import Bounds, Estimate, Spread

if TYPE_CHECKING:
    from flint import fmpq

# An honest simulation is called wrong once in a thousand times.
_LEAST_P_VALUE_OF_THEIRS = 0.001
# A verdict names an author, so our own bad luck may cause a false one only once in a million times.
_LEAST_P_VALUE_OF_OURS = 1e-6

Word = Literal["exact", "rounded", "consistent", "disagrees", "wrong", "unjudged", "optimal", "suboptimal"]


@dataclass(frozen=True)
class Verdict:
    """`figures` are stored beside the claim under their own names, and `verify` works them out again."""

    word: Word
    figures: Mapping[str, object] = field(default_factory=dict)
    reason: str | None = None

    @classmethod
    def on_strategy(cls, value: "fmpq | Fraction", loss: "fmpq | Fraction", **figures: object) -> Self:
        return cls("suboptimal" if loss else "optimal", {"value": value, "loss": loss, **figures})

    def resting_on(self, witnesses: Sequence[Any]) -> Self:
        return replace(self, figures={**self.figures, "witnesses": witnesses}) if witnesses else self

    def record(self) -> dict[str, object]:
        reason = {} if self.reason is None else {"reason": self.reason}
        return {"verdict": self.word, **reason, **self.figures}


@dataclass(frozen=True)
class Published:
    """A published number, with how far its last digit and the arithmetic behind it may have moved it."""

    value: Fraction
    rounding: Fraction = Fraction(0)
    noise: Fraction = Fraction(0)

    @property
    def slack(self) -> Fraction:
        return max(self.rounding, self.noise)

    @property
    def low(self) -> Fraction:
        return self.value - self.slack

    @property
    def high(self) -> Fraction:
        return self.value + self.slack

    def nearest_in(self, bounds: Bounds) -> Fraction:
        return min(max(self.value, bounds.low), bounds.high)


@dataclass(frozen=True)
class Optima:
    """What a number can be, over all optimal strategies.

    Each number within one of `attained` is proved to be some optimal strategy's. Any other that one of
    them gives lies within `possible`; it is empty if `attained` is all there is, and None if nothing
    is known. `doubt` says why such a number is not judged.
    """

    attained: Sequence[Bounds] = ()
    possible: Sequence[Bounds] | None = ()
    doubt: str = "it depends on which optimal strategy is played, and another may give this."


@dataclass
class Witnesses:
    """What a solver found for a claim, to be proved. A verdict stores it, so `verify` needs no solver."""

    stored: Sequence[Any] = ()
    used: list[Any] = field(default_factory=list)

    def next(self, find: Callable[[], object]) -> Any:
        self.used.append(self.stored[len(self.used)] if len(self.used) < len(self.stored) else find())
        return self.used[-1]


def judge_simulated(published: Published, trials: int, exact: Fraction, spread: Spread) -> Verdict:
    """The test takes the most favourable mean that rounds to the published digits."""
    # SciPy is slow to import, and most claims do without it.
    from oddsbook.simulate import significance

    mean = min(max(exact, published.low), published.high)
    if not spread.is_event:
        distance = significance.standard_errors(mean - exact, trials, spread)
        p_value = 0.0 if distance is None else math.erfc(abs(distance) / math.sqrt(2))
    elif not 0 <= mean <= 1:
        p_value = 0.0
    elif mean == exact:
        p_value = 1.0
    else:
        # A whole number of events lies behind the estimate: the first at or past that mean.
        events = math.ceil(mean * trials) if mean > exact else math.floor(mean * trials)
        p_value = significance.binomial_p_value(events, trials, exact)
    figures = {
        "p_value": float(f"{p_value:.6g}"),
        "standard_errors": significance.standard_errors(published.value - exact, trials, spread),
    }
    return Verdict("consistent" if p_value >= _LEAST_P_VALUE_OF_THEIRS else "wrong", figures)


def judge_against_estimate(
    estimate: Estimate, published: Published, their_trials: int | None, is_chance: bool
) -> Verdict:
    """A published number that was itself simulated, in `their_trials` games, adds its own error.

    Only a chance can be called wrong: any other mean may rest on a huge result that never came up.
    """
    gap = published.value - Fraction(estimate.mean)
    figures = {"estimate": estimate.mean, "standard_error": estimate.standard_error, "difference": gap}
    if not estimate.is_reliable or not estimate.standard_error:
        return Verdict("unjudged", figures, "the estimate's standard error cannot be trusted.")
    error = Fraction(estimate.standard_error)
    if their_trials:
        error *= Fraction(math.sqrt(1 + estimate.trials / their_trials))
    unexplained = max(Fraction(0), abs(gap) - published.slack)
    p_value = float(f"{math.erfc(to_float(unexplained / error) / math.sqrt(2)):.6g}")
    test = {
        "relative_error": gap / abs(Fraction(estimate.mean)) if estimate.mean else None,
        "standard_errors": to_float(gap / error),
        "p_value": p_value,
    }
    if p_value >= _LEAST_P_VALUE_OF_OURS:
        return Verdict("consistent", figures | test)
    return Verdict("wrong" if is_chance else "disagrees", figures | test)
