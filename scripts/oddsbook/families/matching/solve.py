"""Counts matches by inclusion-exclusion with rook polynomials (Riordan, 1958, chapter 7)."""

import decimal
import math
from collections import Counter
from fractions import Fraction
from functools import lru_cache
from itertools import cycle, islice, pairwise
from typing import Any

from flint import fmpq, fmpz, fmpz_poly

from oddsbook.families.matching.spec import MOST_KINDS, MOST_TERMS, MatchingSpec
from oddsbook.model.solution import Solution

_MOST_CALLS_WRITTEN_OUT = 29
_MOST_POWERS_WRITTEN_OUT = 4


@lru_cache(maxsize=64)
def _rook_factor(copies: int, calls: int) -> fmpz_poly:
    """Coefficient i counts the ways to put i cards of a rank on i places where it is chanted."""
    terms = [fmpz(1)]
    for i in range(min(copies, calls)):
        terms.append(terms[-1] * (copies - i) * (calls - i) // (i + 1))
    return fmpz_poly(terms)


def _chanted(spec: MatchingSpec) -> list[int]:
    return list(islice(cycle(spec.verse), spec.dealt))


def _rank_kinds(spec: MatchingSpec) -> Counter[tuple[int, int]]:
    """How many ranks have each pair (copies, times chanted)."""
    calls = Counter(_chanted(spec))
    return Counter((copies, calls[rank]) for rank, copies in spec.copies_by_rank.items())


def _rook_polynomial(kinds: Counter[tuple[int, int]]) -> fmpz_poly:
    factors = [_rook_factor(*kind) ** ranks for kind, ranks in kinds.items()]
    # Products of equal size are much quicker than one growing product.
    while len(factors) > 1:
        factors = [math.prod(factors[first : first + 2]) for first in range(0, len(factors), 2)]
    return factors[0]


def _no_match(rooks: fmpz_poly, deck: int) -> fmpq:
    """The sum of (-1)^k r_k (deck - k)! / deck!, by Horner's rule."""
    total, orders = fmpz(0), fmpz(1)
    for k, ways in enumerate(rooks.coeffs()):
        if k:
            total *= deck - k + 1
            orders *= deck - k + 1
        total += -ways if k % 2 else ways
    return fmpq(total, orders)


def answer(spec: MatchingSpec) -> Solution:
    return Solution({"win_probability": _no_match(_rook_polynomial(_rank_kinds(spec)), spec.deck)})


def _distribution(rooks: fmpz_poly, spec: MatchingSpec) -> list[fmpq]:
    """The generating function of the matches is the sum of r_k (deck - k)! / deck! (y - 1)^k."""
    counts, orders = fmpz_poly(), fmpz(1)
    for k in range(rooks.degree(), -1, -1):
        counts = counts.left_shift(1).truncate(spec.distribution_rows) - counts + rooks[k] * orders
        orders *= spec.deck - k + 1 if k else 1
    return [fmpq(counts[matches], orders) for matches in range(spec.distribution_rows)]


def _survival(spec: MatchingSpec) -> list[fmpq]:
    """The chance of no match in the first t cards, from t = 0."""
    copies, rooks, survival = spec.copies_by_rank, fmpz_poly([1]), [fmpq(1)]
    calls: Counter[int] = Counter()
    for rank in _chanted(spec)[: spec.first_match_rows]:
        rooks = rooks // _rook_factor(copies[rank], calls[rank]) * _rook_factor(copies[rank], calls[rank] + 1)
        calls[rank] += 1
        survival.append(_no_match(rooks, spec.deck))
    return survival


def _poisson_limit(mean: fmpq) -> Fraction:
    with decimal.localcontext(prec=60) as context:
        power = (decimal.Decimal(-int(mean.p)) / int(mean.q)).exp()
        context.prec = 40
        return Fraction(+power)


def solve(spec: MatchingSpec) -> Solution:
    kinds, deck = _rank_kinds(spec), spec.deck
    rooks = _rook_polynomial(kinds)
    win, survival = _no_match(rooks, deck), _survival(spec)
    mean = fmpq(rooks[1], deck)
    pairs = fmpq(rooks[2], deck * (deck - 1)) if deck > 1 else fmpq(0)
    first_match = {card: before - after for card, (before, after) in enumerate(pairwise(survival), 1)}
    whole = len(first_match) == spec.dealt and win != 1
    quantities: dict[str, Any] = {
        "win_probability": win,
        "match_distribution": _distribution(rooks, spec),
        "games_per_win": 1 / win if win else None,
        "mean_matches": mean,
        "variance_matches": 2 * pairs + mean - mean**2,
        "first_match": first_match,
        "mean_first_match": sum(card * p for card, p in first_match.items()) / (1 - win) if whole else None,
        "independence_estimate": math.prod(
            fmpq(deck - copies, deck) ** (calls * ranks) for (copies, calls), ranks in kinds.items()
        ),
    }
    estimate = quantities["independence_estimate"]
    quantities["independence_error"] = estimate / win - 1 if win else None
    quantities["rank_factors"], formulas = _factor_formulas(kinds, deck)
    return Solution(quantities, {}, formulas, {"poisson_limit": _poisson_limit(mean)})


def _term(copies: int | str, calls: int | str) -> str:
    return f"(-1)**i*binomial({calls}, i)/factorial({copies} - i)"


def _polynomial_text(coefficients: list[Fraction]) -> str:
    terms = []
    for power, coefficient in enumerate(coefficients):
        top = f"{coefficient.numerator}" + ("", "*x", f"*x**{power}")[min(power, 2)]
        if abs(coefficient.numerator) == 1:
            top = top.replace("1*", "", 1)
        terms.append(top if coefficient.denominator == 1 else f"{top}/{coefficient.denominator}")
    return " + ".join(terms).replace("+ -", "- ")


def _factor_formulas(
    kinds: Counter[tuple[int, int]], deck: int
) -> tuple[dict[str, list[Fraction]], dict[str, str]]:
    """The first coefficients a_i of each kind of rank, keyed "<copies>x<calls>", and the formulas."""
    matchable = sorted(kind for kind in kinds if min(kind))
    factors, formulas = {}, {"term": _term("c", "m")}
    for copies, calls in matchable[:MOST_KINDS]:
        name = f"{copies}x{calls}"
        factors[name] = [
            Fraction((-1) ** i * math.comb(calls, i), math.factorial(copies - i))
            for i in range(min(copies + 1, calls + 1, MOST_TERMS))
        ]
        formulas[f"term_{name}"] = _term(copies, calls)
        if copies < MOST_TERMS and calls <= _MOST_CALLS_WRITTEN_OUT:
            formulas[f"factor_{name}"] = _polynomial_text(factors[name])
    misses: Counter[int] = Counter()
    for copies, calls in matchable:
        misses[copies] += calls * kinds[copies, calls]
    if 0 < len(misses) <= _MOST_POWERS_WRITTEN_OUT:
        formulas["independence"] = "*".join(
            f"({1 - Fraction(copies, deck)})**{power}" for copies, power in misses.items()
        )
    return factors, formulas
