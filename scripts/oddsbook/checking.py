"""Runs a family's independent checks on a solution. Loads no solver."""

from oddsbook import family
from oddsbook.audit import Audit
from oddsbook.config.spec import Spec
from oddsbook.solution import Solution


def audit_solution(spec: Spec, solution: Solution, answer_only: bool = False) -> Audit:
    """Check what `solve` returns or, with `answer_only`, what `answer` returns."""
    checker = family.part(spec.family, "check")
    audit = Audit(solution)
    try:
        (checker.check_answer if answer_only else checker.check)(spec, solution, audit)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # Stored results can have any shape. One that the checker cannot read is not accepted.
        audit.require("The certificate can be read", False, [], error=repr(error))
    audit.close()
    return audit


def checked_solution(spec: Spec, solution: Solution, answer_only: bool = False) -> Solution:
    audit_solution(spec, solution, answer_only).raise_on_failure(f"The solution of this {spec.family} game")
    return solution
