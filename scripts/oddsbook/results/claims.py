"""Judges published numbers and strategies against a checked solution."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, cast

from oddsbook.config.claims import WORDS, published_number, quantity_problem
from oddsbook.config.families import load_optional_part
from oddsbook.config.spec import Spec, stored_spec
from oddsbook.exact.addresses import name_in, steps
from oddsbook.exact.values import Bounds, Estimate, Formula, Number, Spread, central
from oddsbook.model.certificates import Whole, read_certificate
from oddsbook.model.solution import Solution
from oddsbook.results.artifacts import Record
from oddsbook.results.checks import checker
from oddsbook.results.formulas.record import judge_formula
from oddsbook.results.stored import solution_of
from oddsbook.results.verdicts import (
    Optima,
    Published,
    Verdict,
    Witnesses,
    judge_against_estimate,
    judge_simulated,
)
from oddsbook.simulate.estimates import flags_of
from oddsbook.support.errors import OddsbookError

if TYPE_CHECKING:
    from oddsbook.model.solved import Solved

# Irrational quantities are stored to 40 digits.
APPROXIMATION_ERROR = Fraction(1, 10**39)
# A program that works in floats prints 15 or more digits, of which the last few are noise.
FLOAT_DIGITS = 15
FLOAT_ERROR = Fraction(1, 10**14)
_JUST_AS_GOOD = "it holds for a strategy that is just as good as the reported one."
_UNKNOWN_SPREAD = Verdict(
    "unjudged", reason="its standard error depends on which optimal strategy was played."
)
# The quantity that holds the variance of each mean.
_VARIANCES = {"value": "variance", "player_values": "variance", "expected_moves": "moves_variance"}


class StrategyJudge(Protocol):
    """A family's optional `judge` part. Claimed numbers need none."""

    def judge(self, spec: Spec, solution: Solution, claim: Mapping[str, Any], /) -> Verdict:
        """From `verify`, the claim also holds its stored figures."""


class OtherOptima(Protocol):
    """A family's `other_optima` part, if a quantity can depend on which optimal strategy is played."""

    def optima(
        self, spec: Spec, solution: Solution, address: str, near: Published, witnesses: Witnesses, /
    ) -> Optima | None:
        """None if all optimal strategies give the stored number. Only numbers `near` need be covered."""


@dataclass(frozen=True)
class ClaimedNumber:
    quantity: str
    published: str
    trials: Whole | None = None
    witnesses: Sequence[Any] = ()

    def __post_init__(self) -> None:
        if self.published not in WORDS:
            published_number(self.published)
        if self.trials is not None and self.trials < 1:
            raise ValueError("expected at least one trial")


def judge(spec: Spec, solution: Solution, claim: Mapping[str, Any], formula: Record | None = None) -> Record:
    """The claim as claims.json holds it, with its verdict and the figures behind it."""
    return {**claim, **verdict_on(spec, solution, claim, formula).record()}


def verdict_on(spec: Spec, solution: Solution, claim: Mapping[str, Any], formula: Record | None) -> Verdict:
    """`formula` is the game's formula.json, if it has one."""
    spec = spec.as_solved(solution)
    if "about" in claim:
        return Verdict("unjudged", reason="it was published for other rules.")
    if "formula" in claim and formula and "values" in formula:
        return _on_sequence(claim, formula)
    if "formula" in claim:
        verdict = judge_formula(claim, formula)
        if formula and verdict.word == "wrong" and solution.quantities.get("tie_states"):
            from oddsbook.results.models.ties import may_differ

            if may_differ(cast("Solved", solution), steps(formula["of"])[0]):
                return Verdict("unjudged", reason=Optima.doubt)
        return verdict
    if "profile" in claim:
        from oddsbook.results.models.profiles import judge_profile

        return judge_profile(solution, claim["profile"])
    if "quantity" in claim:
        return NumberJudge(spec, solution, read_certificate(ClaimedNumber, claim)).verdict()
    if (strategies := load_optional_part(spec.family, "judge")) is None:
        raise OddsbookError(f"a {spec.family} game has no strategy to claim.")
    return cast(StrategyJudge, strategies).judge(spec, solution, claim)


def _on_sequence(claim: Mapping[str, Any], formula: Record) -> Verdict:
    """Where a formula in a whole number misses the stored value, it is judged as a number claimed there."""
    from oddsbook.results.formulas.sequence import judge_on_values, read_sequence

    stored, used = read_sequence(formula), list[Any]()
    points = dict(
        zip(stored.values, read_certificate(list[dict[str, Any]], formula.get("points")), strict=False)
    )

    def judge_at(n: int, claimed: Fraction) -> Verdict:
        if n not in points:
            raise OddsbookError(f"formula.json has no point for {stored.parameter} = {n}.")
        solution, witnesses = solution_of(points[n], points[n].get("model")), claim.get("witnesses", ())
        try:
            solution.at(stored.of)
            text = f"{claimed.numerator}/{claimed.denominator}"
            number = ClaimedNumber(stored.of, text, witnesses=witnesses[len(used) :])
        except (OddsbookError, ValueError):  # An entry that never comes up, or too many digits.
            is_tied = solution.quantities.get("tie_states")
            return Verdict("unjudged", reason=Optima.doubt) if is_tied else Verdict("wrong")
        judge = NumberJudge(stored_spec(points[n]["spec"]).as_solved(solution), solution, number)
        verdict = judge.verdict()
        used.extend(judge.witnesses.used)
        return verdict

    return judge_on_values(claim["formula"], stored, judge_at).resting_on(used)


@dataclass(frozen=True)
class NumberJudge:
    spec: Spec
    solution: Solution
    claim: ClaimedNumber

    @cached_property
    def witnesses(self) -> Witnesses:
        return Witnesses(self.claim.witnesses)

    def verdict(self) -> Verdict:
        return self._verdict().resting_on(self.witnesses.used)

    def _verdict(self) -> Verdict:
        address = self.claim.quantity
        # The config could not be checked against names that were still to be learnt.
        if self.spec.may_be_estimated and (problem := quantity_problem(self.spec.glossary, address)):
            raise OddsbookError(f"claims: {problem}")
        try:
            stored = self.solution.at(address)
        except OddsbookError as error:
            return Verdict("unjudged", reason=str(error))
        if isinstance(stored, list | dict | Formula | str):
            return Verdict("unjudged", reason=f"{address} is not a single number.")
        if not self.solution.has_best_play and (verdict := self._among_equilibria(stored)):
            return verdict
        if stored is None and not self.spec.quantity(address).null_means_none:
            return Verdict("unjudged", reason=f"{address} is not worked out for this game.")
        if self.claim.published in WORDS or stored is None or isinstance(stored, bool):
            return self._on_word(stored)
        published = self.published(stored)
        if isinstance(stored, Estimate):
            is_flag = name_in(flags_of(self.spec, self.solution), address) is not None
            is_chance = is_flag and self._is_chance(stored)
            return judge_against_estimate(stored, published, self.claim.trials, is_chance)
        verdict = self.against(published, stored)
        if verdict.word != "wrong":
            return verdict
        verdict = self._under_other_optima(published, verdict)
        if verdict.word not in ("wrong", "unjudged") or not self.spec.has_model:
            return verdict
        if (other := self._among_equilibria(stored)) and "in_an_equilibrium" in other.figures:
            return other
        from oddsbook.results.models.ties import rests_on_perfection

        if verdict.word == "wrong" and rests_on_perfection(cast("Solved", self.solution), steps(address)[0]):
            return replace(verdict, reason="no subgame-perfect equilibrium gives this.")
        return verdict

    def _among_equilibria(self, stored: Any) -> Verdict | None:
        """A payoff is right if some equilibrium has it."""
        from oddsbook.results.models.profiles import payoffs_at

        payoffs = payoffs_at(cast("Solved", self.solution), self.claim.quantity)
        if self.claim.trials or (stored is None and not payoffs):
            return Verdict("unjudged", reason="it depends on which equilibrium is played.")
        if not payoffs or self.claim.published in WORDS:
            return None
        verdicts = [self.against(self.published(payoff), payoff) for payoff in payoffs]
        fitting = (own for word in ("exact", "rounded", "consistent") for own in verdicts if own.word == word)
        if right := next(fitting, None):
            return replace(right, figures={**right.figures, "in_an_equilibrium": True})
        return Verdict("wrong", reason="no equilibrium has this payoff.")

    def published(self, stored: Number) -> Published:
        near = central(stored)
        value, last_digit = published_number(self.claim.published, near)
        if last_digit is None:
            return Published(value)
        # "The game is fair" and "it is certain" are no rounded numbers.
        if last_digit >= 1 and (value == 0 or (value == 1 and self._is_chance(stored))):
            return Published(value)
        if abs(value) >= 10 ** (FLOAT_DIGITS - 1) * last_digit:
            return Published(value, last_digit / 2, FLOAT_ERROR * max(abs(value), abs(near)))
        return Published(value, last_digit / 2)

    def _is_chance(self, stored: Number) -> bool:
        """It is said to be one, or is the mean of a result with the variance of an event."""
        quantity, mean = self.spec.quantity(self.claim.quantity), central(stored)
        if quantity.is_chance:
            return True
        if not (quantity.is_average and 0 <= mean <= 1 and self.solution.has_best_play):
            return False
        if isinstance(stored, Estimate):
            return math.isclose(stored.standard_error**2 * (stored.trials - 1), mean * (1 - mean))
        spread = self.spread()
        return spread.is_event or spread.variance == mean * (1 - mean)

    def spread(self) -> Spread:
        return checker(self.spec).spread(self.spec, self.solution, self.claim.quantity)

    def _optima(self, address: str, near: Published) -> Optima | None:
        if self.solution.quantities.get("equilibrium_count") == 1:
            return None
        part = cast(OtherOptima | None, load_optional_part(self.spec.family, "other_optima"))
        return part.optima(self.spec, self.solution, address, near, self.witnesses) if part else None

    def _on_word(self, stored: Number | bool | None) -> Verdict:
        verdict = self.against_word(stored)
        may_differ = verdict.word == "wrong" and isinstance(stored, bool | None)
        optima = self._optima(self.claim.quantity, Published(Fraction(0))) if may_differ else None
        return Verdict("unjudged", reason=optima.doubt) if optima and optima.possible is None else verdict

    def against_word(self, stored: Number | bool | None) -> Verdict:
        """Where the claim or the quantity is true, false or none."""
        if self.claim.published in WORDS and WORDS[self.claim.published] is stored:
            return Verdict("exact")
        if stored is None:
            return Verdict("wrong", reason="this game has no such number.")
        if isinstance(stored, bool):
            return Verdict("wrong", reason=f"it is {str(stored).lower()}.")
        return Verdict("wrong", {"exact": stored} if isinstance(stored, Fraction) else {}, "it is a number.")

    def against(
        self, published: Published, truth: Fraction | Bounds, spread: Spread | None = None
    ) -> Verdict:
        """Against bounds, the figures are those of the nearest number within them."""
        nearest = published.nearest_in(truth) if isinstance(truth, Bounds) else truth
        gap = published.value - nearest
        figures: dict[str, object] = {} if isinstance(truth, Bounds) else {"exact": truth}
        figures |= {"difference": gap, "relative_error": gap / abs(nearest) if nearest else None}
        if self.claim.trials:
            spread = spread or self.spread()
            if spread.is_event:  # Proved bounds of a chance may reach past 0 or 1.
                nearest = min(max(nearest, Fraction(0)), Fraction(1))
                spread = Spread.of_event(nearest)
            verdict = judge_simulated(published, self.claim.trials, nearest, spread)
            return replace(verdict, figures={**verdict.figures, **figures})
        is_irrational = name_in(self.solution.approximations, self.claim.quantity) and nearest.denominator > 1
        unstored = abs(nearest) * APPROXIMATION_ERROR if is_irrational and published.rounding else 0
        if abs(gap) > published.slack + unstored:
            return Verdict("wrong", figures)
        if isinstance(truth, Bounds):
            return Verdict("consistent", figures)
        if abs(gap) > published.rounding + unstored:
            return Verdict("rounded", figures | {"float_precision": True})
        return Verdict("rounded" if gap or is_irrational else "exact", figures)

    def _under_other_optima(self, published: Published, wrong: Verdict) -> Verdict:
        if (optima := self._optima(self.claim.quantity, published)) is None:
            return self._with_the_widest_spread(published, wrong)
        ends = sorted(
            (end for bounds in optima.attained for end in (bounds.low, bounds.high)),
            key=lambda end: abs(end - published.value),
        )
        candidates: list[Fraction | Bounds] = [*ends[:1], *optima.attained]
        for truth in candidates:
            if (verdict := self.against(published, truth)).word != "wrong":
                return replace(verdict, reason=_JUST_AS_GOOD)
        if optima.possible is None or any(
            self.against(published, bounds).word != "wrong" for bounds in optima.possible
        ):
            return Verdict("unjudged", reason=optima.doubt)
        return self._with_the_widest_spread(published, wrong, [*optima.attained, *optima.possible])

    def _with_the_widest_spread(
        self, published: Published, wrong: Verdict, means: Sequence[Bounds] = ()
    ) -> Verdict:
        """A simulation of a riskier optimal strategy strays further from its mean.

        `means` holds every mean that they can have, unless all have the stored one.
        """
        if not self.claim.trials:
            return wrong
        name = _VARIANCES.get(steps(self.claim.quantity)[0], "")
        stored = self.solution.numbers.get(name)
        if not isinstance(stored, Fraction):
            undecided = self.solution.quantities.get("undecided_states")
            if not means and not undecided:
                return wrong
            if not self.spread().is_event:
                return _UNKNOWN_SPREAD
            # The stored play totals 0 or 1, but a move that is as good may pay other amounts.
            may_differ = undecided and name == "variance" and self._optima(name, published)
            return _UNKNOWN_SPREAD if may_differ else wrong
        if (variances := self._optima(name, Published(stored))) is None:
            return wrong
        if variances.possible is None:
            return _UNKNOWN_SPREAD
        widest = max(bounds.high for bounds in (*variances.attained, *variances.possible))
        if widest <= stored:
            return wrong
        spread = replace(self.spread(), variance=widest, is_event=False)
        if not means:
            return self.against(published, self.solution.at(self.claim.quantity), spread)
        is_far = all(self.against(published, bounds, spread).word == "wrong" for bounds in means)
        return wrong if is_far else _UNKNOWN_SPREAD
