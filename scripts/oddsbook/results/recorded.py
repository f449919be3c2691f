"""Compares what checks.json and claims.json record with what checking and judging give now."""

import json
import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from oddsbook.check.audit import Check
from oddsbook.config.claims import WORDS, published_number
from oddsbook.exact.rational import to_text
from oddsbook.model.certificates import read_certificate
from oddsbook.model.solution import Solution
from oddsbook.results.claims import ClaimedNumber, NumberJudge, verdict_on
from oddsbook.results.layouts import StoredChecks
from oddsbook.results.stored import StoredGame
from oddsbook.results.verdicts import Published, Verdict
from oddsbook.support.errors import OddsbookError, clipped

# Libraries and machines differ in a float's last digits, and a p-value is stored to six.
_FLOAT_TOLERANCE = 2e-5
# A verdict's figures that a report prints, and that no claim has of its own.
_FIGURES = (
    "exact",
    "difference",
    "relative_error",
    "p_value",
    "standard_errors",
    "value",
    "loss",
    "estimate",
)


def _as_stored(figures: Mapping[str, object]) -> dict[str, Any]:
    return dict(json.loads(json.dumps(figures, default=to_text)))


def _difference(stored: Mapping[str, Any], again: Mapping[str, Any], names: Sequence[str]) -> str | None:
    for name in names:
        old, new = stored.get(name), again.get(name)
        if isinstance(old, float) and isinstance(new, float):
            agree = math.isclose(old, new, rel_tol=_FLOAT_TOLERANCE, abs_tol=1e-300)
        else:
            agree = old == new
        if not agree:
            return f"{name} {clipped(str(old), 200)}, not {clipped(str(new), 200)}"
    return None


def _require_true_values(figures: Mapping[str, Any], solution: Solution) -> None:
    if isinstance(address := figures.get("quantity"), str):
        exact = solution.at(address)
        for key in figures.keys() & {"stored", "recomputed", "exact"}:
            if isinstance(exact, Fraction) and figures[key] != to_text(exact):
                raise OddsbookError(f"it gives {address} as {figures[key]}, not {to_text(exact)}.")


def compare_checks(
    record: StoredChecks, game: StoredGame, rerun: Sequence[Check], headline: Mapping[str, Any] | None
) -> None:
    """Another version ran other checks. Of those, only the values that they quote can be compared."""
    solution = game.solution
    if record.passed is not True or not all(check.passed is True for check in record.checks):
        raise OddsbookError("it records a failed check.")
    for key in (key for check in record.checks for key in check.keys):
        if key not in solution.numbers and not key.startswith("formulas"):
            raise OddsbookError(f"it records a check of {key}, which exact.json lacks.")
    for figures in (record.simulation or {}, *(check.figures for check in record.checks)):
        _require_true_values(figures, solution)
    again = _as_stored(headline or {})
    if fault := _difference(record.simulation or {}, again, [*again, *(record.simulation or {})]):
        raise OddsbookError(f"it gives the simulation's {fault}.")
    for check in record.checks:
        if game.is_of_this_version or check.name.startswith("Simulation"):
            twins = [twin for twin in rerun if (twin.name, twin.keys) == (check.name, check.keys)]
            faults = [_difference(check.figures, _as_stored(t.figures), list(check.figures)) for t in twins]
            if not twins:
                raise OddsbookError(f"it lists a check that this game does not get: {check.name}.")
            if all(faults):
                raise OddsbookError(f'its check "{check.name}" has {faults[0]}.')


def compare_claims(claims: Sequence[Mapping[str, Any]], game: StoredGame) -> None:
    spec, solution = game.spec, game.solution
    for number, stored in enumerate(claims, 1):
        if "quantity" in stored and "about" not in stored:
            judge = NumberJudge(spec, solution, read_certificate(ClaimedNumber, stored))
            if solution.edition == 1 and _is_first_edition_verdict(stored, judge):
                continue
        verdict = verdict_on(spec, solution, stored, game.records.get("formula"))
        # Version 1.0.0 held a simulation to the stored play's spread, even where the bounds leave ties.
        was_stricter = solution.bounds and stored.get("trials") and not game.is_of_this_version
        if was_stricter and (stored.get("verdict"), verdict.word) == ("wrong", "unjudged"):
            continue
        if fault := _differs_from(stored, verdict):
            raise OddsbookError(f"claim {number} has {fault}.")


def _differs_from(stored: Mapping[str, Any], verdict: Verdict) -> str | None:
    again = _as_stored({"verdict": verdict.word, **verdict.figures})
    return _difference(stored, again, [*again, *_FIGURES])


def _is_first_edition_verdict(stored: Mapping[str, Any], judge: NumberJudge) -> bool:
    """Edition 1 held each number to its last digit, and to the stored strategy alone."""
    if stored.get("verdict") == "unjudged":
        return judge.claim.quantity.startswith("strategy_") and not stored.keys() & set(_FIGURES)
    try:
        exact = judge.solution.at(judge.claim.quantity)
    except OddsbookError:
        return False
    if judge.claim.published in WORDS or not isinstance(exact, Fraction):
        return not _differs_from(stored, judge.against_word(exact))
    value, last_digit = published_number(judge.claim.published, exact)
    rounding = (last_digit or Fraction(0)) / 2
    if judge.claim.trials and 2 * rounding >= 1 and judge.spread().is_event:
        rounding = Fraction(0)
    return not _differs_from(stored, judge.against(Published(value, rounding), exact))
