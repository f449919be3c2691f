"""Proves the `formulas` of a solution, given a test for each from the family's checker."""

from collections.abc import Callable, Container, Mapping

from oddsbook.check.audit import Audit
from oddsbook.exact.expressions import Expression, parse
from oddsbook.support.errors import clipped

NAME = "Each formula, read back and compared with the rules"

# Whether a formula is right. It may raise ValueError for one that cannot be worked out.
Test = Callable[[Expression], bool]


def _fault(text: object, test: Test | None) -> str | None:
    if test is None:
        return "the game has no such formula"
    if not isinstance(text, str):
        return "expected text"
    try:
        return None if test(parse(text)) else f"{clipped(text)} is wrong"
    except ValueError as error:
        return str(error)


def prove_formulas(audit: Audit, tests: Mapping[str, Test], optional: Container[str] = ()) -> None:
    stored = audit.solution.formulas
    if not stored and not audit.expects("formulas"):
        return
    names = list(dict.fromkeys([*stored, *(name for name in tests if name not in optional)]))
    for name in names:
        if fault := _fault(stored.get(name), tests.get(name)):
            audit.require(NAME, False, ["formulas"], formula=name, fault=fault)
            return
    if names:
        audit.require(NAME, True, ["formulas"], formulas_compared=len(names))
