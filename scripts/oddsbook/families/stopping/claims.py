"""Reads a claimed stopping rule, and values it exactly."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from flint import fmpq
from pydantic import Field

from oddsbook.config.claims import Claim
from oddsbook.config.fields import Count, Number
from oddsbook.config.problems import Problem, refuse
from oddsbook.exact.rational import to_fmpq
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.model.certificates import Rational, Whole, read_certificate
from oddsbook.model.solution import Solution
from oddsbook.results.verdicts import Verdict
from oddsbook.support.errors import OddsbookError

# With replacement nothing else bounds a rule's length.
MOST_DRAWS = 10_000


class StrategyClaim(Claim):
    threshold: Number | None = Field(None, description="Stop at this score or more")
    draws: Count | None = Field(
        None, description="Turn over exactly this many cards, or the whole deck if it is shorter"
    )

    def settle(self) -> Iterator[Problem]:
        if (self.threshold is None) == (self.draws is None):
            yield Problem((), "expected exactly one of `threshold`, `draws` and `quantity`")


def read(spec: StoppingSpec, raw: Any) -> dict[str, Any]:
    claim = StrategyClaim.read(raw)
    if claim.threshold is None:
        if spec.replace and claim.draws and claim.draws > MOST_DRAWS:
            raise refuse("draws", f"expected at most {MOST_DRAWS:,} cards, found {claim.draws:,}")
        return {"draws": claim.draws, "source": claim.source}
    highest = max(spec.highest_points, MOST_DRAWS * math.gcd(*spec.points))
    if spec.replace and claim.threshold * spec.scale > highest > 0:
        raise refuse("threshold", f"expected at most {highest // spec.scale:,} in this game")
    return {"threshold": str(claim.threshold), "source": claim.source}


@dataclass(frozen=True)
class ClaimedThreshold:
    threshold: Rational


@dataclass(frozen=True)
class ClaimedCount:
    draws: Annotated[Whole, Field(ge=0)]


def judge(spec: StoppingSpec, solution: Solution, claim: Mapping[str, Any]) -> Verdict:
    # Counting loads NumPy, which reading a config does without.
    from oddsbook.families.stopping import counting

    if "draws" in claim:
        count = read_certificate(ClaimedCount, claim).draws
        draws = count if spec.replace else min(count, spec.deck)
        safe = counting.safe_draws(spec, draws)
        points, bust = safe * draws * fmpq(spec.total_points, spec.number_cards), 1 - safe
        address = f"fixed_count_curve.{draws}"
    else:
        threshold = read_certificate(ClaimedThreshold, claim).threshold
        limit = max(0, int((threshold * spec.scale).ceil()))
        points, bust = counting.threshold_results(spec, [limit])[limit]
        address = f"threshold_curve.{fmpq(limit, spec.scale)}"
    value = points / spec.scale
    try:
        on_curve = to_fmpq(solution.at(address))
    except OddsbookError:
        on_curve = value  # The rule lies off the solver's curve.
    if on_curve != value:
        raise OddsbookError(f"The rule is worth {value}, but {address} is {on_curve}.")
    loss = to_fmpq(solution.quantities["value"]) - value
    best_reply = {"threshold": solution.quantities["threshold"]}
    return Verdict.on_strategy(value, loss, bust_probability=bust, best_reply=best_reply)
