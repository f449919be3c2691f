"""The numbers in a row of the claims table, with enough digits to show the difference that it reports."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from oddsbook.exact.addresses import name_in
from oddsbook.exact.decimals import outward, rounded
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds, Estimate, Number, central
from oddsbook.model.solution import Solution
from oddsbook.model.solved import Solved
from oddsbook.publish.text.numbers import is_short

_MOST_DIGITS = 60
_MOST_DIGITS_TO_AGREE = 20
_MOST_CHARACTERS = 24

Style = Literal["decimal", "percent", "odds"]


@dataclass(frozen=True)
class Cell:
    """A number as a fraction, as a decimal of so many digits or more, or as both."""

    fraction: Fraction | None = None
    decimal: Number | None = None
    digits: int = 0
    style: Style = "decimal"
    is_rounded: bool = False


@dataclass(frozen=True)
class ClaimRow:
    truth: Cell | None = None
    published: str = ""
    # Beside a published fraction that is wrong and cannot be compared at a glance.
    published_decimal: Cell | None = None
    # The factor between the two numbers, if it is two or more.
    times_off: Fraction | None = None
    # Of a strategy whose worth is only bounded.
    loss: Bounds | None = None


def _digits_to_tell(value: Fraction, difference: Fraction) -> int:
    """Significant digits that reach one place past the first of the difference."""
    if not value or not difference:
        return 1
    return min(_MOST_DIGITS, rounded(value, 3)[0].adjusted() - rounded(difference, 3)[0].adjusted() + 2)


def _decimal(value: Number, digits: int, style: Style = "decimal", fraction: Fraction | None = None) -> Cell:
    if not isinstance(value, Fraction):
        return Cell(None, value, digits, is_rounded=True)
    if style == "odds" and value <= 0:
        style = "decimal"
    whole, is_all = rounded(1 / value if style == "odds" else value, max(digits, 12))
    return Cell(fraction, value, len(whole.as_tuple().digits) if is_all else digits, style, not is_all)


def _times_off(exact: Fraction, difference: Fraction) -> Fraction | None:
    ratio = exact and 1 + difference / exact
    return max(ratio, 1 / ratio) if ratio >= 2 or 0 < 2 * ratio <= 1 else None


def _clipped(typed: str, length: int) -> str:
    """A long number loses the middle, so that its power of ten or per cent sign stays."""
    ending = re.search(r" ?(%|[e×x*].{1,12})?$", typed)
    kept = ending[0] if ending else ""
    return typed if len(typed) <= length + len(kept) + 1 else f"{typed[:length]}…{kept}"


def _truth(claim: Mapping[str, Any], solution: Solution) -> Number | None:
    if "exact" in claim:
        return to_fraction(claim["exact"])
    stored = solution.at(claim["quantity"]) if "difference" in claim else None
    return stored if isinstance(stored, Fraction | Bounds | Estimate) else None


def worth_and_loss(claim: Mapping[str, Any], solution: Solution) -> dict[str, Fraction | Bounds]:
    """The `value` and the `loss` of a claimed strategy, as a reader is told them. Empty if it has none."""

    def told(total: Any) -> Fraction:
        if not isinstance(solution, Solved) or not claim.get("player"):
            return to_fraction(total)
        return solution.as_told(solution.model.players.index(claim["player"]), to_fraction(total))

    if "loss_bounds" in claim:
        worth, loss = sorted(map(told, claim["value_bounds"])), map(to_fraction, claim["loss_bounds"])
        return {"value": Bounds(*worth), "loss": Bounds(*loss)}
    if claim.get("value") is None:
        return {}
    return {"value": told(claim["value"]), "loss": to_fraction(claim.get("loss") or 0)}


def strategy_name(claim: Mapping[str, Any]) -> str:
    """Empty for a strategy that is only a table."""
    if "threshold" in claim:
        return f"Stop at {claim['threshold']} or more"
    if "draws" in claim:
        return f"Draw {claim['draws']}"
    name = claim.get("description") or claim.get("strategy")
    return name if isinstance(name, str) else ""


def _strategy_row(claim: Mapping[str, Any], solution: Solution) -> ClaimRow:
    match worth_and_loss(claim, solution):
        case {"value": Bounds() as worth, "loss": Bounds() as loss}:
            loss = loss if loss.low else Bounds(loss.low, Fraction(outward(loss)[1]))
            return ClaimRow(_decimal(worth, max(6, _digits_to_tell(central(worth), loss.low))), loss=loss)
        case {"value": Fraction() as value, "loss": Fraction() as lost}:
            return ClaimRow(Cell(value) if is_short(value) else _decimal(value, _digits_to_tell(value, lost)))
    return ClaimRow()


def claim_row(claim: Mapping[str, Any], solution: Solution) -> ClaimRow:
    if "quantity" not in claim:
        return _strategy_row(claim, solution)
    typed, truth = claim["published"], _truth(claim, solution)
    if truth is None:
        return ClaimRow(published=_clipped(typed, _MOST_CHARACTERS))
    difference, is_wrong = to_fraction(claim.get("difference", 0)), claim["verdict"] in ("wrong", "disagrees")
    mantissa = re.split(r"[/e×]", typed.removeprefix("1 in "))[0]
    digits = min(_MOST_DIGITS_TO_AGREE, max(3, len(re.sub(r"\D", "", mantissa).lstrip("0")) + 1))
    if is_wrong or "float_precision" in claim:
        digits = max(digits, _digits_to_tell(central(truth), difference))
    published = _clipped(typed, max(_MOST_CHARACTERS, digits + 8))
    if not isinstance(truth, Fraction):
        return ClaimRow(_decimal(truth, digits), published)
    times_off = _times_off(truth, difference) if is_wrong and "exact" in claim else None
    is_approximation = name_in(solution.approximations, claim["quantity"]) is not None
    if "/" not in typed or is_approximation:
        style: Style = "odds" if typed.startswith("1 in") else "percent" if typed.endswith("%") else "decimal"
        return ClaimRow(_decimal(truth, digits, style), published, times_off=times_off)
    if not difference:
        return ClaimRow(
            Cell(truth) if is_short(truth, _MOST_CHARACTERS) else _decimal(truth, digits), published
        )
    digits = _digits_to_tell(truth, difference)
    exact = _decimal(truth, digits, fraction=truth if is_short(truth) and truth.denominator > 1 else None)
    return ClaimRow(exact, published, _decimal(truth + difference, digits), times_off)
