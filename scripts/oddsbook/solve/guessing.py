"""Guesses a formula for a sequence of rationals. FLINT does the linear algebra, and SymPy the writing.

A guess is a sum of atoms, each times a rational function of n. The atoms are the hypergeometric solutions
of a guessed recurrence, by Petkovšek's method, and those times some named partial sums.
Every search is bounded by a count, and never by time.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, islice, product
from typing import Any

import sympy
from flint import fmpq, fmpq_mat, fmpq_poly, nmod_mat
from sympy import Rational, S, binomial, factorial, fibonacci, harmonic, subfactorial

from oddsbook.exact.closed_forms import TooLarge, value_at
from oddsbook.exact.expressions import parse
from oddsbook.exact.rational import to_fmpq

N = sympy.Symbol("n")
# The terms for consecutive n.
Terms = Mapping[int, fmpq]

_NAMED = (
    [harmonic(N)],
    [subfactorial(N) / factorial(N)],
    [harmonic(N), harmonic(2 * N)],
    [harmonic(N), harmonic(N, 2)],
)
_PRIME = 2**61 - 1
_MOST_DEGREE = 12
_MOST_PAIRS = 400
# A factor n + a this close to n is a shift of n!, which the rational coefficient makes up for.
_NEAR = 6
_X = fmpq_poly([0, 1])


def _rank(rows: Sequence[Sequence[fmpq]]) -> int:
    """Modulo a prime, which is quick."""
    return int(nmod_mat(fmpq_mat(rows).numer_denom()[0], _PRIME).rank())


def _relation(rows: Sequence[Sequence[fmpq]]) -> list[fmpq] | None:
    """Factors for the columns, not all 0, that make every row sum to 0."""
    if _rank(rows) == len(rows[0]):
        return None
    basis, count = fmpq_mat(rows).numer_denom()[0].nullspace()
    return [fmpq(basis[row, 0]) for row in range(len(rows[0]))] if count else None


def _polynomial_relation(columns: Mapping[int, Sequence[fmpq]], degree: int) -> list[fmpq_poly] | None:
    """The same with polynomials in n, if the first equation follows from the others.

    Where the later terms are simple, as when they are all 0, some relation fits any first terms.
    """
    if not columns or len(columns) < (degree + 1) * len(next(iter(columns.values()))):
        return None
    rows = [[entry * n**power for entry in row for power in range(degree + 1)] for n, row in columns.items()]
    if (rank := _rank(rows)) == len(rows[0]) or _rank(rows[1:]) < rank or not (found := _relation(rows)):
        return None
    return [fmpq_poly(found[at : at + degree + 1]) for at in range(0, len(found), degree + 1)]


def _rational(number: fmpq) -> Any:
    return Rational(int(number.p), int(number.q))


def _written(polynomial: fmpq_poly) -> Any:
    return sum((_rational(own) * N**power for power, own in enumerate(polynomial.coeffs())), S.Zero)


def _values(atom: Any, places: Sequence[int]) -> dict[int, fmpq]:
    """Where it has one."""
    parsed = parse(str(atom))
    try:
        values = {n: value_at(parsed, {"n": n}) for n in places}
    except TooLarge:
        return {}
    return {n: to_fmpq(value) for n, value in values.items() if isinstance(value, Fraction)}


def _combination(terms: Terms, atoms: Sequence[Any]) -> list[Any] | None:
    """A rational function for each atom, such that their products add up to the terms."""
    known = [_values(atom, list(terms)) for atom in atoms]
    columns = {n: [-terms[n], *(own[n] for own in known)] for n in terms if all(n in own for own in known)}
    for degree in range(_MOST_DEGREE + 1):
        if found := _polynomial_relation(columns, degree):
            bottom, *tops = map(_written, found)
            return [sympy.factor(top / bottom) for top in tops] if bottom != 0 else None
    return None


def _shifted(atom: Any, shift: int) -> Any:
    """Its named functions if it has any, and else its power."""
    named = {own: own.xreplace({N: N + shift}) for own in atom.atoms(sympy.Function)}
    return atom.xreplace(named or {N: N + shift})


def _sum_of(terms: Terms, atoms: Sequence[Any]) -> Any:
    """With each atom shifted to where the sum is shortest. None if no such sum fits."""

    def length(factors: Sequence[Any], atoms: Sequence[Any]) -> int:
        used = [(factor, atom) for factor, atom in zip(factors, atoms, strict=True) if factor != 0]
        return sum(
            1
            + sympy.count_ops(atom)
            + (abs(factor) != 1) * (2 + sympy.count_ops(factor) + len(str(factor)) // 8)
            for factor, atom in used
        )

    if (factors := _combination(terms, best := list(atoms))) is None:
        return None
    for (place, atom), shift in product(enumerate(atoms), (-1, 1, -2, 2, 3)):
        moved = [*best[:place], _shifted(atom, shift), *best[place + 1 :]]
        if (
            atom.has(N)
            and (others := _combination(terms, moved))
            and length(others, moved) < length(factors, best)
        ):
            factors, best = others, moved
    return sympy.Add(*(factor * atom for factor, atom in zip(factors, best, strict=True)))


def _recurrence(terms: Terms, most_order: int = 30) -> list[fmpq_poly] | None:
    """The smallest p with p[0](n) a(n) + p[1](n) a(n + 1) + … = 0."""
    shapes = product(range(1, most_order + 1), range(_MOST_DEGREE + 1))
    for order, degree in sorted(shapes, key=lambda shape: (shape[0] + 1) * (shape[1] + 1)):
        columns = {n: [terms[n + step] for step in range(order + 1)] for n in terms if n + order in terms}
        if (found := _polynomial_relation(columns, degree)) and found[0] and found[-1]:
            return found
    return None


def _atom(base: fmpq, above: Sequence[fmpq], below: Sequence[fmpq]) -> Any:
    """Up to a rational function, the term with the ratio base * ∏(n + above) / ∏(n + below)."""
    powers, growth, atom = Counter(map(_rational, above)), _rational(base), S.One
    powers.subtract(map(_rational, below))
    for parts in (2, 1):
        for shift in sorted(own for own in powers if own.q == parts and abs(own) > _NEAR):
            power, first = powers[shift], parts * shift
            if shift > 0:
                atom *= (factorial(parts * N + first - 1) / factorial(first - 1, evaluate=False)) ** power
            else:
                atom *= (factorial(-first, evaluate=False) / factorial(-first - parts * N)) ** power
            growth /= (sympy.sign(shift) * parts) ** (parts * power)
            powers.subtract({shift + Rational(step, parts): power for step in range(parts)})
    residues = Counter[Any]()
    for shift, power in powers.items():
        residues[shift % 1] += power
    for parts in (4, 3, 2):
        # Gauss's multiplication formula.
        power = residues[Rational(1, parts)]
        if power and power == residues[Rational(parts - 1, parts)]:
            residues.subtract({Rational(step, parts): power for step in range(parts)})
            growth /= S(parts) ** (parts * power)
            is_central = parts == 2 and residues[0] * power <= -2 * power**2
            atom *= (binomial(2 * N, N) if is_central else factorial(parts * N)) ** power
            residues[0] += 2 * power * is_central
    rising = (sympy.rf(shift or 1, N) ** power for shift, power in residues.items())
    return atom * sympy.Mul(*rising) * growth**N


def _divisors(polynomial: fmpq_poly) -> list[tuple[fmpq, ...]]:
    """Each product of factors n + a, as its numbers a."""
    shifts = [-root for root, times in polynomial.roots() for _ in range(times)]
    return list(dict.fromkeys(own for size in range(len(shifts) + 1) for own in combinations(shifts, size)))


def _characteristic(polynomials: Sequence[fmpq_poly]) -> fmpq_poly:
    degree = max(own.degree() for own in polynomials)
    return fmpq_poly([own[degree] for own in polynomials])


def _solutions(recurrence: Sequence[fmpq_poly], places: Sequence[int]) -> dict[Any, Terms]:
    """The atom of each hypergeometric solution, with that solution's terms."""
    order, found = len(recurrence) - 1, dict[Any, Terms]()
    pairs = product(_divisors(recurrence[0]), _divisors(recurrence[-1](_X - order + 1)))
    for above, below in islice(sorted(pairs, key=lambda pair: len(pair[0] + pair[1])), _MOST_PAIRS):
        top, bottom = (math.prod((_X + shift for shift in own), start=_X**0) for own in (above, below))
        scaled = [
            math.prod(((top if step < place else bottom)(_X + step) for step in range(order)), start=own)
            for place, own in enumerate(recurrence)
        ]
        for base in (root for root, _ in _characteristic(scaled).roots() if root):
            images: list[fmpq_poly] = [
                sum(own * base**place * (_X + place) ** power for place, own in enumerate(scaled))
                for power in range(_MOST_DEGREE)
            ]
            height = max(own.degree() for own in images) + 2
            if factor := _relation([[own[power] for own in images] for power in range(height)]):
                terms, kernel = {}, fmpq(1)
                for n in places:
                    terms[n] = kernel * fmpq_poly(factor)(n)
                    if bottom(n) and top(n):
                        kernel *= base * top(n) / bottom(n)
                    else:
                        terms, kernel = {}, fmpq(1)
                found.setdefault(_atom(base, above, below), terms)
    return found


def _quadratic_atoms(recurrence: Sequence[fmpq_poly]) -> Iterator[Any]:
    """For each pair of real roots, two sequences of rationals. Roots ±r are left to odd and even n."""
    for factor, _ in _characteristic(recurrence).factor()[1]:
        if factor.degree() == 2 and factor[1]:
            total, square = _rational(-factor[1] / factor[2]), _rational(-factor[0] / factor[2])
            if square == total**2:
                yield from (total**N * fibonacci(N + shift) for shift in (0, 1))
            elif (root := sympy.sqrt(total**2 + 4 * square)).is_real:
                high, low = ((total + root) / 2) ** N, ((total - root) / 2) ** N
                yield from (high + low, (high - low) * root)


def _hypergeometric(terms: Terms) -> Any:
    recurrence = _recurrence(terms, most_order=1)
    atoms = list(_solutions(recurrence, [])) if recurrence else []
    return _sum_of(terms, [S.One]) or (_sum_of(terms, atoms) if atoms else None)


def _partial_sum(terms: Terms, outside: Terms) -> Any:
    """A hypergeometric term, times the partial sums of another."""
    places = [n for n in terms if outside.get(n)]
    if not places or (factor := _hypergeometric({n: outside[n] for n in places})) is None:
        return None
    factor = factor.as_coeff_Mul()[1]
    sums = {n: terms[n] / own for n, own in _values(factor, places).items() if own}
    if (step := _hypergeometric({n: sums[n] - sums[n - 1] for n in sums if n - 1 in sums})) is None:
        return None
    last, k = max(sums), sympy.Symbol("k")
    steps = _values(step, range(min(sums) - _NEAR, last + 1))
    starts = [low for low in steps if 0 <= low <= min(sums) + 1 and all(n in steps for n in range(low, last))]
    rests = {low: sums[last] - sum(steps[n] for n in range(low, last + 1)) for low in starts}
    if (
        low := min(
            rests, key=lambda low: (bool(rests[low]), not steps[low], rests[low].height_bits()), default=None
        )
    ) is None:
        return None
    return factor * (_rational(rests[low]) + sympy.Sum(step.xreplace({N: k}), (k, low, N)))


def formulas(terms: Terms) -> Iterator[Any]:
    """Expressions in `N` that fit the terms, from the plainest. They are yet to be confirmed."""

    def candidates() -> Iterator[Any]:
        yield _sum_of(terms, [S.One])
        solutions: dict[Any, Terms] = {}
        if recurrence := _recurrence(terms):
            solutions = _solutions(recurrence, list(terms))
            yield _sum_of(terms, [*solutions, *_quadratic_atoms(recurrence)] or [S.One])
        solutions.setdefault(S.One, dict.fromkeys(terms, fmpq(1)))
        for named, outside in product(_NAMED, solutions):
            yield _sum_of(terms, [outside, *(outside * own for own in named)])
        yield from (_partial_sum(terms, outside) for outside in solutions.values())
        # Such as the gambler's ruin, whose inverse is a sum of powers.
        if all(terms.values()) and (
            recurrence := _recurrence(inverses := {n: 1 / own for n, own in terms.items()})
        ):
            inverse = _sum_of(inverses, list(_solutions(recurrence, [])) or [S.One])
            if inverse:
                content, rest = inverse.primitive()
                yield 1 / content / rest

    return (formula for formula in candidates() if formula is not None)


def recurrence_of(terms: Terms) -> Any:
    """Term n from those before it, which it writes as `term(n - 1)` and so on. None if none fits."""
    if not (found := _recurrence(terms)):
        return None
    *earlier, last = (_written(own(_X - len(found) + 1)) for own in found)
    steps = enumerate(reversed(earlier), 1)
    return sympy.Add(*(sympy.factor(-own / last) * sympy.Function("term")(N - back) for back, own in steps))
