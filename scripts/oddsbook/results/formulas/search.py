"""Finds a formula's pieces: solve at one point, see how far that solution holds, and fill the gaps."""

from collections.abc import Callable

from flint import fmpq

from oddsbook import family
from oddsbook.check.parametric.signs import NotProved, Prover, Signs
from oddsbook.config.formula import Request, parameters_of
from oddsbook.config.spec import Spec
from oddsbook.exact.algebraic import Algebraic, rational_between
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.rational_function import RationalFunction
from oddsbook.model.parametric import Witness, require_room
from oddsbook.model.solution import Solution
from oddsbook.results.formulas.certificate import Certificate, Stretch, needs_solving
from oddsbook.support.errors import OddsbookError
from oddsbook.support.progress import watching

MOST_STRETCHES = 500
# How far into a gap to look. A point can fail only by being one of a few special ones.
_SHARES = [fmpq(share, 100) for share in (43, 61, 29, 77, 13, 91, 5, 97)]


def _stretch(
    name: str, around: Callable[[fmpq], Witness], prover: Prover, low: Algebraic, high: Algebraic
) -> Stretch:
    faults = []
    for share in _SHARES:
        signs = Signs(rational_between(low, high, share))
        try:
            witness = around(signs.point)
            signs.finite(prover.prove(witness, signs).function)
        except OddsbookError as error:
            faults.append(f"{signs.point}: {error}")
            # A refusal by the solver is seldom an accident of the point, and can be slow to repeat.
            if len(faults) > 1 and not isinstance(error, NotProved):
                break
        else:
            return Stretch(*signs.extent(low, high), signs.point, witness)
    raise OddsbookError(f"there is no formula around {name} = {faults[0]}")


def _answer(spec: Spec, request: Request, point: fmpq) -> Solution | None:
    try:
        game = parameters_of(spec).at(spec, request, to_fraction(point))
        return family.solver(game).answer(game)
    except OddsbookError:
        # As where a chance of 0 makes the game endless. The formula then says nothing of this point.
        return None


def find_certificate(spec: Spec, request: Request) -> Certificate:
    stretches: list[Stretch] = []
    stored: set[RationalFunction] = set()
    gaps = [(Algebraic.of(to_fmpq(request.low)), Algebraic.of(to_fmpq(request.high)))]
    with watching(lambda: f"{len(stretches):,} stretches of the formula found, {len(gaps):,} gaps left"):
        around = family.formula_solver(spec).witnesses(spec, request)
        prover = family.formula_checker(spec).prover(spec, request)
        while gaps:
            if len(stretches) + len(gaps) > MOST_STRETCHES:
                raise OddsbookError(
                    f"the best play changes more than {MOST_STRETCHES} times as {request.parameter} goes "
                    f"from {request.low} to {request.high}. Narrow `between`, or use `sweep`."
                )
            low, high = gaps[-1]
            stretches.append(stretch := _stretch(request.parameter, around, prover, low, high))
            stored.update(function for vector in stretch.witness.vectors for function in vector)
            require_room(sum(function.size for function in stored))
            gaps[-1:] = [gap for gap in ((stretch.high, high), (low, stretch.low)) if gap[0] != gap[1]]
    stretches.sort(key=lambda stretch: stretch.point)
    cuts = [stretches[0].low, *(stretch.high for stretch in stretches)]
    solved = {cut.low: _answer(spec, request, cut.low) for cut in cuts if needs_solving(prover, cut)}
    return Certificate(stretches, solved)
