"""Checks a solved model, from data alone."""

from oddsbook.check import bounded_quantities, games
from oddsbook.check.audit import Audit
from oddsbook.config.custom import CustomSpec
from oddsbook.config.spec import Spec
from oddsbook.exact.values import Spread
from oddsbook.model.solved import Solved


def check(spec: Spec, solved: Solved, audit: Audit, value_only: bool = False) -> None:
    if isinstance(spec, CustomSpec) and spec.proved_digits and not solved.model.has_secrets:
        bounded_quantities.check_bounded(solved, spec.proved_digits, audit, value_only)
    else:
        games.check_solved(solved, audit, value_only)


def check_answer(spec: Spec, solved: Solved, audit: Audit) -> None:
    check(spec, solved, audit, value_only=spec.headline.lower() == "value")


def spread(spec: Spec, solved: Solved, address: str) -> Spread:
    return (games if solved.is_exact else bounded_quantities).spread(solved, address)
