"""The exact form of a formula, and its proof. Loads no solver."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from flint import fmpq

from oddsbook import family
from oddsbook.check.parametric.signs import Prover, Signs, require
from oddsbook.config.formula import Request, parameters_of
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import name_in
from oddsbook.exact.algebraic import Algebraic, roots_between
from oddsbook.exact.heights import Height
from oddsbook.exact.piecewise import Piece, Piecewise
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.rational_function import as_function, coefficients_text, ratio, read_coefficients
from oddsbook.model.certificates import Rational, UnreadableCertificate, Whole, read_certificate
from oddsbook.model.parametric import Witness
from oddsbook.model.solution import Solution
from oddsbook.results.checks import audit_solution
from oddsbook.support.errors import OddsbookError
from oddsbook.support.progress import Progress


@dataclass(frozen=True)
class Stretch:
    """An open interval on which one strategy is optimal. Its signs are taken at the rational `point`."""

    low: Algebraic
    high: Algebraic
    point: fmpq
    witness: Witness


@dataclass(frozen=True)
class Certificate:
    """`solved` holds the ordinary answer at each cut that needs one, or None where the game has none."""

    stretches: list[Stretch]
    solved: dict[fmpq, Solution | None]


@dataclass(frozen=True)
class ProvedFormula:
    """`plays` holds the play just after the start and just before the end of each piece."""

    curve: Piecewise
    plays: list[tuple[dict[str, str], dict[str, str]]]


def needs_solving(prover: Prover, cut: Algebraic) -> bool:
    """Elsewhere an optimal strategy on either side stays optimal, and gives the value as a limit."""
    return cut.rational is not None and (prover.depends_on_strategy or prover.is_singular(cut))


def quantity_in(spec: Spec, solution: Solution, address: str) -> Fraction | None:
    """A table of chances leaves out the entries that cannot occur."""
    try:
        value = solution.at(address)
    except OddsbookError:
        table = solution.quantities.get(name_in(solution.quantities, address) or "")
        is_whole = isinstance(table, dict) and spec.quantity(address).is_chance and sum(table.values()) == 1
        return Fraction(0) if is_whole else None
    return value if isinstance(value, Fraction) else None


def _solved_value(spec: Spec, request: Request, point: fmpq, solution: Solution | None) -> Height | None:
    if solution is None:
        return None
    game = parameters_of(spec).at(spec, request, to_fraction(point))
    audit = audit_solution(game, solution, answer_only=True, stored=True)
    audit.raise_on_failure(f"the answer at {request.parameter} = {point}")
    value = quantity_in(game, solution, request.of)
    return None if value is None else Height(as_function(value), Algebraic.of(point))


def _require_cover(stretches: Sequence[Stretch], request: Request) -> None:
    low, high = (Algebraic.of(to_fmpq(end)) for end in (request.low, request.high))
    starts, stops = [stretch.low for stretch in stretches], [stretch.high for stretch in stretches]
    require(stretches and [*starts, high] == [low, *stops], "the pieces do not cover the interval")


def prove(spec: Spec, request: Request, certificate: Certificate) -> ProvedFormula:
    """Raises OddsbookError unless every identity holds, and no inequality has a root within its stretch."""
    prover, stretches = family.formula_checker(spec).prover(spec, request), certificate.stretches
    _require_cover(stretches, request)
    pieces, plays, progress = [], [], Progress("stretches of the formula proved", len(stretches))
    for stretch in stretches:
        signs, ends = Signs(stretch.point), (stretch.low, stretch.high)
        proved = prover.prove(stretch.witness, signs)
        signs.finite(proved.function)
        require(signs.extent(*ends) == ends, f"an inequality fails in the piece around {stretch.point}")
        pieces.append(Piece(*ends, proved.function))
        plays.append(proved.play)
        progress.reached(len(pieces))
    values: list[Height | None] = []
    for index, cut in enumerate([pieces[0].low, *(piece.high for piece in pieces)]):
        if needs_solving(prover, cut):
            require(cut.low in certificate.solved, f"nothing is stored for the point {cut.low}")
            values.append(_solved_value(spec, request, cut.low, certificate.solved[cut.low]))
        else:
            # Of two strategies that tie, the one with the earlier move is played.
            sides = range(max(index - 1, 0), min(index + 1, len(pieces)))
            side = min(sides, key=lambda side: stretches[side].witness.moves)
            values.append(None if prover.is_singular(cut) else pieces[side].limit(cut))
    curve = Piecewise(pieces, values).merged()
    lows, highs = [piece.low for piece in pieces], [piece.high for piece in pieces]
    return ProvedFormula(
        curve, [(plays[lows.index(p.low)], plays[highs.index(p.high)]) for p in curve.pieces]
    )


@dataclass(frozen=True)
class _StoredRoot:
    polynomial: str
    low: Rational
    high: Rational


@dataclass(frozen=True)
class _StoredStretch:
    point: Rational
    moves: list[Whole]
    # Each entry is a place in `functions`.
    vectors: list[list[Whole]]


@dataclass(frozen=True)
class _StoredAnswer:
    at: Rational
    solution: dict[str, Any] | None


@dataclass(frozen=True)
class _Stored:
    polynomials: list[str]
    # The places in `polynomials` of a numerator and a denominator.
    functions: list[tuple[Whole, Whole]]
    cuts: list[_StoredRoot]
    stretches: list[_StoredStretch]
    solved: list[_StoredAnswer]


def certificate_record(certificate: Certificate) -> dict[str, Any]:
    stretches = certificate.stretches
    used = dict.fromkeys(f for stretch in stretches for vector in stretch.witness.vectors for f in vector)
    places = {function: place for place, function in enumerate(used)}
    texts: dict[str, int] = {}
    functions = [
        [texts.setdefault(coefficients_text(p), len(texts)) for p in (f.top, f.bottom)] for f in used
    ]
    return {
        "polynomials": list(texts),
        "functions": functions,
        "cuts": [
            {"polynomial": coefficients_text(cut.polynomial), "low": str(cut.low), "high": str(cut.high)}
            for cut in [stretches[0].low, *(stretch.high for stretch in stretches)]
        ],
        "stretches": [
            {
                "point": str(stretch.point),
                "moves": stretch.witness.moves,
                "vectors": [[places[function] for function in vector] for vector in stretch.witness.vectors],
            }
            for stretch in stretches
        ],
        "solved": [
            {"at": str(point), "solution": answer and _answer_record(answer)}
            for point, answer in certificate.solved.items()
        ],
    }


def _answer_record(answer: Solution) -> dict[str, Any]:
    return {"quantities": answer.quantities, "certificate": answer.certificate}


def _root(stored: _StoredRoot) -> Algebraic:
    polynomial, low, high = (
        read_coefficients(stored.polynomial),
        *map(Algebraic.of, (stored.low, stored.high)),
    )
    roots = [low] if low == high else roots_between(polynomial, low, high)
    if len(roots) != 1 or roots[0].polynomial != polynomial:
        raise ValueError("a breakpoint is not the one root of its polynomial")
    return roots[0]


def stored_certificate(record: Mapping[str, Any]) -> Certificate:
    stored = read_certificate(_Stored, record)
    try:
        polynomials = list(map(read_coefficients, stored.polynomials))
        functions = [ratio(polynomials[top], polynomials[bottom]) for top, bottom in stored.functions]
        cuts = list(map(_root, stored.cuts))
        stretches = [
            Stretch(
                low, high, own.point, Witness(own.moves, [[functions[i] for i in v] for v in own.vectors])
            )
            for own, low, high in zip(stored.stretches, cuts[:-1], cuts[1:], strict=True)
        ]
        solved = {
            answer.at: Solution.from_record(answer.solution) if answer.solution else None
            for answer in stored.solved
        }
    except (ValueError, LookupError, TypeError, ZeroDivisionError) as error:
        raise UnreadableCertificate(f"the formula's certificate cannot be read: {error}") from None
    return Certificate(stretches, solved)
