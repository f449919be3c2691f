"""Proves the stored formulas for drawing a fixed number of cards."""

from collections.abc import Callable, Iterator

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.check.stored_formulas import Test, prove_formulas
from oddsbook.exact.expressions import Expression, evaluate
from oddsbook.exact.rational_function import ONE, VARIABLE, RationalFunction, as_function
from oddsbook.families.stopping.spec import StoppingSpec

_MOST_JOKERS_IN_AN_IDENTITY = 100
_FEWEST_COUNTS = 20


def _survivals(spec: StoppingSpec) -> Iterator[tuple[RationalFunction, RationalFunction]]:
    """Pairs of n and the chance that n cards hold no joker. Where that is a polynomial, n is a symbol."""
    chance = ONE
    if not spec.replace and spec.jokers <= _MOST_JOKERS_IN_AN_IDENTITY:
        # Each joker in turn must take one of the free places that are not among the first n.
        for places in range(spec.deck, spec.number_cards, -1):
            chance *= 1 - VARIABLE / places
        yield VARIABLE, chance
        return
    for drawn in range(max(spec.most_draws, _FEWEST_COUNTS) + 1):
        yield as_function(drawn), chance
        gone = 0 if spec.replace else min(drawn, spec.number_cards)
        chance *= fmpq(spec.number_cards - gone, spec.deck - gone)


def check_formulas(spec: StoppingSpec, audit: Audit) -> None:
    def is_survival_times(factor: Callable[[RationalFunction], RationalFunction]) -> Test:
        def test(formula: Expression) -> bool:
            return all(evaluate(formula, {"n": n}) == factor(n) * chance for n, chance in _survivals(spec))

        return test

    mean_card = fmpq(spec.total_points, spec.scale * spec.number_cards)
    tests = {
        "survival": is_survival_times(lambda _: ONE),
        "unit_curve": is_survival_times(lambda n: n),
        "fixed_count_curve": is_survival_times(lambda n: n * mean_card),
    }
    prove_formulas(audit, tests)
