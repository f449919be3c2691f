"""Checks a matching solution by the Laguerre integral, and small decks by a count with no signs."""

import math
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product

from flint import arb, ctx, fmpq, fmpz, fmpz_poly

from oddsbook.check.audit import Audit
from oddsbook.check.stored_formulas import Test, prove_formulas
from oddsbook.exact.expressions import Expression, evaluate
from oddsbook.exact.rational_function import VARIABLE, as_function, total
from oddsbook.exact.values import Spread
from oddsbook.families.matching.spec import MOST_KINDS, MOST_TERMS, MatchingSpec
from oddsbook.model.certificates import Rational, read_certificate
from oddsbook.model.solution import Solution

MOST_STEPS_FOR_DIRECT_COUNT = 300_000
# The term with letters for the copies and the calls is tested on these, beside the game's own ranks.
_SMALL_KINDS = list(product(range(1, 5), range(1, 5)))
_MOST_COEFFICIENTS = 300


@dataclass(frozen=True)
class Approximations:
    poisson_limit: Rational


def _calls(spec: MatchingSpec, cards: int) -> Counter[int]:
    """How often each rank is chanted over the first cards."""
    # This is called for each shorter deal, so a long run of ranks is never listed.
    verse = (spec.verse if isinstance(spec.chant, list) else range(1, spec.ranks + 1)[: spec.chant])[:cards]
    rounds, extra = divmod(cards, len(verse) or 1)
    calls = Counter({rank: times * rounds for rank, times in Counter(verse).items()})
    calls.update(verse[:extra])
    return calls


def _laguerre(degree: int, alpha: int) -> fmpz_poly:
    """The monic Laguerre polynomial, as the series that solves t y'' + (alpha + 1 - t) y' + degree y = 0."""
    terms = [fmpz(1)]
    for power in range(degree, 0, -1):
        terms.append(terms[-1] * (power * (power + alpha)) // (power - 1 - degree))
    return fmpz_poly(terms[::-1])


def _integrand(spec: MatchingSpec, cards: int) -> fmpz_poly:
    """The product of one polynomial for each rank (Even and Gillis, 1976)."""
    kinds = ((spec.copies_of(rank), times) for rank, times in _calls(spec, cards).items())
    shapes = Counter((min(copies, times), abs(copies - times)) for copies, times in kinds)
    factors = deque(_laguerre(*shape) ** ranks for shape, ranks in shapes.items())
    while len(factors) > 1:
        factors.append(factors.popleft() * factors.popleft())
    return factors[0] if factors else fmpz_poly([1])


def _integral(integrand: fmpz_poly, deck: int) -> fmpq:
    """Raise the degree to `deck`, integrate against e^-t, so that t^n gives n!, and divide by deck!."""
    shift, integral = deck - integrand.degree(), fmpz(0)
    for power, coefficient in reversed(list(enumerate(integrand.coeffs(), shift))):
        integral = integral * (power + 1) + coefficient
    return fmpq(integral, fmpz(shift + 1).rising(deck - shift))


def check_answer(spec: MatchingSpec, _solution: Solution, audit: Audit) -> None:
    audit.same("The Laguerre integral", win_probability=_integral(_integrand(spec, spec.dealt), spec.deck))


def _distribution(spec: MatchingSpec) -> list[fmpq]:
    """Waring's formula, from the binomial moments that the integrand's coefficients give."""
    coefficients = _integrand(spec, spec.dealt).coeffs()
    top = len(coefficients) - 1
    counts, factorial = [fmpz(0)] * spec.distribution_rows, fmpz(1)
    for power, coefficient in enumerate(coefficients):
        k = top - power
        factorial *= spec.deck - k if power else 1
        moment = coefficient * factorial
        for matches in range(min(k + 1, len(counts))):
            counts[matches] += moment
            moment = moment * (matches - k) // (matches + 1)
    return [fmpq(count, factorial) for count in counts]


def _direct_count(spec: MatchingSpec) -> list[fmpq] | None:
    """Add the ranks one by one, pairing cards with places. The state is the number of cards left unplaced."""
    calls = _calls(spec, spec.dealt)
    groups = [(copies, calls[rank]) for rank, copies in spec.copies_by_rank.items()]
    groups += [(spec.jokers, 0), (0, spec.deck - spec.dealt)]
    steps = spec.deck * sum((cards + 1) * (places + 1) * (min(cards, places) + 1) for cards, places in groups)
    if steps > MOST_STEPS_FOR_DIRECT_COUNT or spec.distribution_rows <= spec.dealt:
        return None
    ways, surplus = {0: fmpz_poly([1])}, 0
    for cards, places in groups:
        grown: dict[int, fmpz_poly] = {}
        for loose, count in ways.items():
            empty = loose - surplus
            for sent, taken in product(range(min(cards, empty) + 1), range(min(places, loose) + 1)):
                crossing = math.comb(cards, sent) * math.perm(empty, sent)
                crossing *= math.comb(places, taken) * math.perm(loose, taken)
                for matches in range(min(cards - sent, places - taken) + 1):
                    pairings = (
                        crossing * math.comb(cards - sent, matches) * math.perm(places - taken, matches)
                    )
                    left = loose - taken + cards - sent - matches
                    grown[left] = (count * pairings).left_shift(matches) + grown.get(left, 0)
        ways, surplus = grown, surplus + cards - places
    return [fmpq(ways[0][matches], math.factorial(spec.deck)) for matches in range(spec.dealt + 1)]


def check(spec: MatchingSpec, solution: Solution, audit: Audit) -> None:
    distribution = _distribution(spec)
    win = distribution[0]
    audit.same(
        "The Laguerre integral",
        win_probability=win,
        match_distribution=distribution,
        games_per_win=1 / win if win else None,
    )
    name = "A rank-by-rank count without inclusion-exclusion"
    if counted := _direct_count(spec):
        audit.same(name, win_probability=counted[0], match_distribution=counted)
    else:
        audit.skip(name)

    alive = [_integral(_integrand(spec, cards), spec.deck) for cards in range(spec.first_match_rows + 1)]
    whole = len(alive) > spec.dealt and win != 1
    audit.same(
        "The Laguerre integral for each shorter deal",
        first_match={card: alive[card - 1] - alive[card] for card in range(1, len(alive))},
        mean_first_match=sum(chance - win for chance in alive) / (1 - win) if whole else None,
    )
    _check_estimates(spec, win, solution, audit)
    _check_formulas(spec, audit)


def _check_estimates(spec: MatchingSpec, win: fmpq, solution: Solution, audit: Audit) -> None:
    deck, copies, calls = spec.deck, spec.copies_by_rank, _calls(spec, spec.dealt)
    hits = sum(copies[rank] * times for rank, times in calls.items())
    # Ordered pairs of matches: two different places, holding two different cards.
    pairs = hits**2 - sum(copies[rank] * times * (copies[rank] + times - 1) for rank, times in calls.items())
    mean = fmpq(hits, deck)
    misses = math.prod(fmpz(deck - copies[rank]) ** times for rank, times in calls.items())
    estimate = fmpq(misses, fmpz(deck) ** spec.dealt)
    kinds = sorted({(copies[rank], times) for rank, times in calls.items() if copies[rank] and times})
    factors = {}
    for cards, places in kinds[:MOST_KINDS]:
        signed = _laguerre(min(cards, places), abs(cards - places)).coeffs()[::-1]
        factors[f"{cards}x{places}"] = [fmpq(term, fmpz.fac_ui(cards)) for term in signed[:MOST_TERMS]]
    audit.same(
        "Place-by-place sums and products",
        mean_matches=mean,
        variance_matches=fmpq(pairs, max(1, deck * (deck - 1))) + mean - mean**2,
        independence_estimate=estimate,
        independence_error=estimate / win - 1 if win else None,
        rank_factors=factors,
    )
    stored = read_certificate(Approximations, solution.approximations).poisson_limit
    with ctx.workprec(256):
        error = abs(arb(stored) * arb(mean).exp() - 1)
        close = bool(error < arb(10) ** -39)
    audit.require("Interval arithmetic", close, ["poisson_limit"], stored=stored, relative_error=float(error))


def spread(spec: MatchingSpec, solution: Solution, address: str) -> Spread:
    if address == "mean_matches":
        quantities = solution.quantities
        return Spread.within(0, spec.dealt, quantities["mean_matches"], quantities["variance_matches"])
    return Spread.of_event(solution.at(address))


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


def _check_formulas(spec: MatchingSpec, audit: Audit) -> None:
    calls = _calls(spec, spec.dealt)
    kinds = sorted({(copies, calls[rank]) for rank, copies in spec.copies_by_rank.items()})
    estimate = audit.solution.quantities.get("independence_estimate")
    tests: dict[str, Test] = {"independence": lambda formula: evaluate(formula, {}) == estimate}
    for kind in kinds:
        tests["term_{}x{}".format(*kind)] = partial(_is_term, [kind])
        tests["factor_{}x{}".format(*kind)] = partial(_is_factor, *kind)
    prove_formulas(audit, tests | {"term": partial(_is_term, _SMALL_KINDS + kinds)}, optional=tests)
