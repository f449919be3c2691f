"""Proves a stored formula again, and compares all that formula.json says with it. It runs no rules."""

from collections.abc import Mapping
from typing import Any

from oddsbook.check.parametric import NotProved, require
from oddsbook.config.formula import Request, parameter_of
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import name_in
from oddsbook.exact.piecewise import Piecewise
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.values import Spread
from oddsbook.model.certificates import read_certificate
from oddsbook.model.parametric import VALUES
from oddsbook.model.solution import Solution
from oddsbook.results.formulas.conclusions import require_conclusions
from oddsbook.results.formulas.description import describe
from oddsbook.results.formulas.proof import Certificate, prove, quantity_in
from oddsbook.results.formulas.record import FormulaRecord, SimulatedPoint, read_record
from oddsbook.simulate import significance
from oddsbook.simulate.tally import Tally


def require_agreement(spec: Spec, solution: Solution, request: Request, curve: Piecewise) -> None:
    """The formula must give what the ordinary solver gave for this game, if it is within the interval."""
    at = parameter_of(spec, request).current
    given = None if at is None else curve.at(to_fmpq(at))
    solved = quantity_in(spec, solution, request.of)
    if given is not None and solved is not None and to_fraction(given) != solved:
        cause = (
            "The rules must treat the parameter as any other number."
            if name_in(VALUES, request.of)
            else f"It may be that {request.of} depends on which of several optimal strategies is played."
        )
        raise NotProved(
            f"at {request.parameter} = {at} the formula gives {given}, "
            f"and the game solved there {solved}. {cause}"
        )


def _require_simulation(points: list[SimulatedPoint], curve: Piecewise) -> None:
    for point in points:
        exact = curve.at(point.at)
        if exact is None or point.trials < 1 or min(point.variance, point.reach) < 0:
            raise NotProved(f"the simulation at {point.at} is of no game of the formula")
        tally = Tally(point.trials, to_fraction(point.total), to_fraction(point.squares))
        derived = tally.record()
        follows = (point.estimate, point.standard_error) == (derived["estimate"], derived["standard_error"])
        require(follows, f"the estimate at {point.at} does not follow from its tally")
        spread = Spread(to_fraction(point.variance), to_fraction(point.reach), point.is_event)
        verdict = significance.judge(tally.total, tally.squares, tally.games, to_fraction(exact), spread)
        agrees = verdict.p_value > significance.FALSE_ALARM_PER_GAME / len(points)
        require(agrees, f"at {point.at} the formula gives {exact}, and a simulation {point.estimate}")


def _require_expressions(stored: FormulaRecord, curve: Piecewise) -> None:
    """The text of each piece, read back, must be the function that was proved."""
    for number, (written, piece) in enumerate(zip(stored.pieces, curve.pieces, strict=True)):
        try:
            is_same = stored.function(written) == piece.function
        except ValueError as error:
            raise NotProved(f"pieces.{number}.expression: {error}") from None
        require(is_same, f"pieces.{number}.expression is not the function that the certificate proves")


def require_record(spec: Spec, solution: Solution, stored: FormulaRecord, curve: Piecewise) -> None:
    """Checks what is written of a proved function, by other code than wrote it."""
    _require_expressions(stored, curve)
    require_conclusions(stored, curve)
    require_agreement(spec, solution, stored.request, curve)
    _require_simulation(stored.simulated, curve)


def check_formula(spec: Spec, solution: Solution, record: Mapping[str, Any]) -> None:
    """Raises OddsbookError at the first thing that is false."""
    stored = read_record(record)
    request = stored.request
    require(request.low < request.high, "its interval is empty")
    for problem in parameter_of(spec, request).problems():
        raise NotProved(f"this game has no such formula: {problem}")
    formula = prove(spec, request, read_certificate(Certificate, record.get("certificate")))
    expected = describe(formula, request, stored.numbers)
    require(len(stored.pieces) == len(expected["pieces"]), f"expected {len(expected['pieces'])} pieces")
    # Any way to write the same function will do.
    for piece, written in zip(expected["pieces"], stored.pieces, strict=True):
        piece["expression"] = written.expression
    for key, entry in expected.items():
        require(record[key] == entry, f"`{key}` does not follow from the certificate")
    require_record(spec, solution, stored, formula.curve)
