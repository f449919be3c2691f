"""Checks a solved model, from data alone."""

from oddsbook.check import bounded_quantities, games
from oddsbook.check.audit import Audit
from oddsbook.config.custom import CustomSpec
from oddsbook.config.spec import Spec
from oddsbook.exact.values import Spread
from oddsbook.model.model import Model
from oddsbook.model.solved import Solved


def digits_of(spec: Spec, model: Model) -> int | None:
    """The digits to prove, or None for exact values. A game with secrets always gets those."""
    return spec.proved_digits if isinstance(spec, CustomSpec) and not model.has_secrets else None


def is_value(spec: Spec) -> bool:
    """Whether the headline is the value, which takes far less work than the other quantities."""
    return spec.headline.lower() == "value"


def check(spec: Spec, solved: Solved, audit: Audit, value_only: bool = False) -> None:
    if digits := digits_of(spec, solved.model):
        bounded_quantities.check_bounded(solved, digits, audit, value_only)
    else:
        games.check_solved(solved, audit, value_only)


def check_answer(spec: Spec, solved: Solved, audit: Audit) -> None:
    check(spec, solved, audit, is_value(spec))


def spread(spec: Spec, solved: Solved, address: str) -> Spread:
    return (games.spread if solved.is_exact else bounded_quantities.spread)(solved, address)
