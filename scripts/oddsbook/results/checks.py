"""Runs a family's independent checks on a solution. Loads no solver."""

from collections.abc import Container
from typing import Protocol, cast

from oddsbook.check.audit import Audit
from oddsbook.config.families import load_part
from oddsbook.config.spec import Spec
from oddsbook.exact.values import Spread
from oddsbook.model.certificates import UnreadableCertificate
from oddsbook.model.solution import Solution


class Checker(Protocol):
    """A family's `check` part. It imports no solver."""

    def check(self, spec: Spec, solution: Solution, audit: Audit, /) -> None:
        """Prove or recompute all that `solve` returns."""

    def check_answer(self, spec: Spec, solution: Solution, audit: Audit, /) -> None:
        """The same for `answer`."""

    def spread(self, spec: Spec, solution: Solution, address: str, /) -> Spread:
        """How far one game's result can stray from the average at the address."""


def checker(spec: Spec) -> Checker:
    return cast(Checker, load_part(spec.family, "check"))


def audit_solution(
    spec: Spec, solution: Solution, answer_only: bool = False, may_lack: Container[str | None] = ()
) -> Audit:
    """Check what `solve` returns or, with `answer_only`, what `answer` returns."""
    audit, spec = Audit(solution, may_lack), spec.as_solved(solution)
    try:
        (checker(spec).check_answer if answer_only else checker(spec).check)(spec, solution, audit)
    except UnreadableCertificate as error:
        audit.require("The certificate can be read", False, [], error=str(error))
    audit.close()
    return audit


def checked_solution(spec: Spec, solution: Solution, answer_only: bool = False) -> Solution:
    audit_solution(spec, solution, answer_only).raise_on_failure(f"The solution of this {spec.family} game")
    return solution
