"""Proves the stored formulas of a matching game."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice, product

from flint import fmpq, fmpz

from oddsbook.check.audit import Audit
from oddsbook.check.stored_formulas import Test, prove_formulas
from oddsbook.exact.expressions import Expression, evaluate
from oddsbook.exact.rational_function import VARIABLE, as_function, total
from oddsbook.families.matching.spec import MatchingSpec

# The term with letters for the copies and the calls is tested on these, beside the game's own ranks.
_SMALL_KINDS = list(product(range(1, 5), range(1, 5)))
_MOST_COEFFICIENTS = 300


def _coefficients(copies: int, calls: int) -> Iterator[fmpq]:
    """One more chosen match takes one of the calls left and one of the cards left, in any order."""
    coefficient = fmpq(1, fmpz.fac_ui(copies))
    for chosen in range(copies + 1):
        yield coefficient
        coefficient *= fmpq(-(calls - chosen) * (copies - chosen), chosen + 1)


def _is_term(kinds: list[tuple[int, int]], formula: Expression) -> bool:
    return all(
        evaluate(formula, {"i": as_function(i), "c": as_function(copies), "m": as_function(calls)})
        == expected
        for copies, calls in kinds
        for i, expected in enumerate(islice(_coefficients(copies, calls), _MOST_COEFFICIENTS))
    )


def _is_factor(copies: int, calls: int, formula: Expression) -> bool:
    terms = (VARIABLE**i * coefficient for i, coefficient in enumerate(_coefficients(copies, calls)))
    return evaluate(formula, {"x": VARIABLE}) == total(terms)


def check_formulas(spec: MatchingSpec, audit: Audit) -> None:
    calls = Counter(islice(cycle(spec.verse), spec.dealt))
    kinds = sorted({(copies, calls[rank]) for rank, copies in spec.copies_by_rank.items()})
    estimate = audit.solution.quantities.get("independence_estimate")
    tests: dict[str, Test] = {"independence": lambda formula: evaluate(formula, {}) == estimate}
    for kind in kinds:
        tests["term_{}x{}".format(*kind)] = partial(_is_term, [kind])
        tests["factor_{}x{}".format(*kind)] = partial(_is_factor, *kind)
    prove_formulas(audit, tests | {"term": partial(_is_term, _SMALL_KINDS + kinds)}, optional=tests)
