"""Runs a family's independent checks on a solution. Loads no solver."""

from oddsbook import family
from oddsbook.check.audit import Audit
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import name_in
from oddsbook.model.certificates import UnreadableCertificate
from oddsbook.model.solution import Solution


def audit_solution(spec: Spec, solution: Solution, answer_only: bool = False, stored: bool = False) -> Audit:
    """Check what `solve` returns or, with `answer_only`, what `answer` returns.

    A `stored` solution may come from an earlier version, and lack the quantities added since.
    """
    checker = family.checker(spec)
    audit = Audit(
        solution, may_lack=set(spec.glossary) - {name_in(spec.glossary, spec.headline)} if stored else ()
    )
    try:
        (checker.check_answer if answer_only else checker.check)(spec, solution, audit)
    except UnreadableCertificate as error:
        audit.require("The certificate can be read", False, [], error=str(error))
    audit.close()
    return audit


def checked_solution(spec: Spec, solution: Solution, answer_only: bool = False) -> Solution:
    audit_solution(spec, solution, answer_only).raise_on_failure(f"The solution of this {spec.family} game")
    return solution
