"""Makes formula.json: solves at one point, sees how far that play holds, and goes on until no gap is left."""

from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from typing import Any

from flint import fmpq

from oddsbook.check.parametric import NotProved, require
from oddsbook.config.custom import CustomSpec
from oddsbook.config.families import load_part
from oddsbook.config.formula import Request, parameter_of
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import steps
from oddsbook.exact.algebraic import Algebraic, rational_between
from oddsbook.exact.piecewise import Piecewise
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.rational_function import RationalFunction
from oddsbook.frontends.models import explaining
from oddsbook.frontends.rules.repeatability import digest
from oddsbook.frontends.rules.symbolic import explore_with_number, explore_with_symbol
from oddsbook.model.certificates import read_certificate
from oddsbook.model.model import Model
from oddsbook.model.parametric import ParametricPlay, model_at, require_room
from oddsbook.model.solution import Solution
from oddsbook.results.checks import checker
from oddsbook.results.formulas.description import describe
from oddsbook.results.formulas.proof import Certificate, Proof, ProvedFormula, SolvedPoint
from oddsbook.results.formulas.record import read_record
from oddsbook.results.formulas.verification import require_agreement, require_record
from oddsbook.simulate.blocks import Sampling, block_count
from oddsbook.solve.games import solve_model
from oddsbook.solve.induction import best_play
from oddsbook.solve.parametric import extended_plans, sequence_chances
from oddsbook.solve.parametric_quantities import play_around
from oddsbook.support.errors import OddsbookError
from oddsbook.support.progress import watching

MOST_INTERVALS = 500
# At each simulated point.
MOST_GAMES = 1_000_000
MOST_MOVES = 20_000_000
_MOST_TRIES = 8
_SIMULATED = [fmpq(tenths, 10) for tenths in (1, 3, 5, 7, 9)]


def _play_around(proof: Proof, point: fmpq) -> ParametricPlay:
    spec = parameter_of(proof.spec, proof.request).at(to_fraction(point))
    if proof.model is None:
        assert proof.game
        return extended_plans(proof.game, load_part(spec.family, "solve").sequence_chances(spec), point)
    with explaining(spec):
        if proof.game:
            return extended_plans(proof.game, [sequence_chances(model_at(proof.model, point))] * 2, point)
        return play_around(proof.model, proof.request.of, point)


def _fill_gap(proof: Proof) -> ParametricPlay:
    """A point can fail only by being one of a few special ones."""
    # Shares of 43/101, 86/101, 28/101 and so on scatter over the gap, and miss round numbers.
    points = (rational_between(*proof.gaps[-1], fmpq(share % 101, 101)) for share in range(43, 4343, 43))
    faults = []
    for point in islice((own for own in points if not proof.is_singular(Algebraic.of(own))), _MOST_TRIES):
        try:
            proof.add(play := _play_around(proof, point))
        except OddsbookError as error:
            faults.append(f"around {proof.request.parameter} = {point}: {error}")
            # A refusal by the solver is seldom an accident of the point, and can be slow to repeat.
            if len(faults) > 1 and not isinstance(error, NotProved):
                break
        else:
            return play
    raise OddsbookError(f"there is no formula {faults[0] if faults else 'at any point that was tried.'}")


def _explored_at(spec: Spec, request: Request, point: fmpq) -> Model | None:
    """None if the rules give no game there, as where they divide by zero."""
    # A config gives a whole number as an int. Where that makes `p / 2` a float, a Fraction stands in.
    for value in [int(point.p)] * (point.q == 1) + [to_fraction(point)]:
        with suppress(OddsbookError):
            return explore_with_number(parameter_of(spec, request).at(value), best_play)
    return None


def _solved_point(proof: Proof, cut: Algebraic) -> SolvedPoint:
    assert proof.model is not None
    at, is_singular = cut.low, proof.is_singular(cut)
    model = _explored_at(proof.spec, proof.request, at) if is_singular else model_at(proof.model, at)
    record = None
    # A chance of 0 can make the game endless. The formula then says nothing of this point.
    with suppress(OddsbookError):
        record = solve_model(model, proof.request.is_value).record() if model else None
    return SolvedPoint(at, model if is_singular else None, record)


def _search(spec: Spec, request: Request) -> tuple[Certificate, ProvedFormula]:
    if isinstance(spec, CustomSpec):
        proof = Proof(spec, request, *explore_with_symbol(spec, request, best_play))
    else:
        proof = Proof(spec, request, None, [])
    plays, stored = list[ParametricPlay](), set[RationalFunction]()
    with watching(lambda: f"{len(plays):,} intervals of the formula found, {len(proof.gaps):,} gaps left"):
        while proof.gaps:
            if len(plays) + len(proof.gaps) > MOST_INTERVALS:
                raise OddsbookError(
                    f"the best play changes more than {MOST_INTERVALS} times as {request.parameter} goes "
                    f"from {request.low} to {request.high}. Narrow `between`, or use `sweep`."
                )
            plays.append(play := _fill_gap(proof))
            stored.update(*play.plans, *play.totals.values())
            require_room(sum(function.size for function in stored))
    points = [_solved_point(proof, cut) for cut in proof.cuts if proof.needs_solving(cut)]
    return Certificate(plays, proof.model, proof.exceptions, points), proof.formula(points)


def find_certificate(spec: Spec, request: Request) -> Certificate:
    return _search(spec, request)[0]


def _is_same(one: Model | None, other: Model | None) -> bool:
    return (one and digest(one)) == (other and digest(other))


def confirm_models(spec: Spec, record: dict[str, Any]) -> None:
    """Runs the rules again, with the symbol and at each point, and requires what the certificate stores."""
    if not isinstance(spec, CustomSpec):
        return
    request, stored = read_record(record).request, read_certificate(Certificate, record.get("certificate"))
    model, exceptions = explore_with_symbol(spec, request, best_play)
    is_same = _is_same(model, stored.model) and exceptions == stored.exceptions
    require(is_same and stored.model and model.words == stored.model.words, "the rules give another model")
    proof = Proof(spec, request, stored.model, stored.exceptions)
    for point in stored.points:
        if proof.is_singular(Algebraic.of(point.at)):
            is_same = _is_same(_explored_at(spec, request, point.at), point.model)
            require(is_same, f"the rules give another model at {request.parameter} = {point.at}")


def _played(spec: Spec, solution: Solution, address: str, sampling: Sampling) -> dict[str, Any] | None:
    from oddsbook.simulate.play import play_blocks  # Numba is slow to load.

    length = max(1, solution.quantities.get("expected_moves") or 1)
    games = min(sampling.trials, MOST_GAMES, 1 + MOST_MOVES // length)
    tallies = play_blocks(spec, solution, sampling.seed, games, range(block_count(games)), len(_SIMULATED))
    for key, tally in tallies.items():
        if steps(key) == steps(address) and tally.games:
            return tally.record() | asdict(checker(spec).spread(spec, solution, key))
    return None


def _tested(spec: Spec, request: Request, curve: Piecewise, sampling: Sampling) -> list[dict[str, Any]]:
    """At a few points, the game is solved and played as any other. With no trials, it is solved at one."""
    points, is_simulated = [], sampling.trials and spec.quantity(request.of).is_average
    for share in _SIMULATED if sampling.trials else [fmpq(43, 101)]:
        at = rational_between(curve.cuts[0], curve.cuts[-1], share)
        if curve.at(at) is None:
            continue
        game = parameter_of(spec, request).at(to_fraction(at))
        try:
            if spec.has_model:
                with explaining(game):
                    model = explore_with_number(game, best_play)
                    solution: Solution = solve_model(model, request.is_value and not is_simulated)
            else:
                solver = load_part(game.family, "solve")
                solution = solver.solve(game) if is_simulated else solver.answer(game)
        except OddsbookError as error:
            raise OddsbookError(f"the formula is tested at {request.parameter} = {at}: {error}") from None
        require_agreement(game, solution, request, curve)
        if is_simulated and (played := _played(game, solution, request.of, sampling)):
            points.append({"at": str(at)} | played)
    return points


def derive_formula(spec: Spec, solution: Solution, request: Request, sampling: Sampling) -> dict[str, Any]:
    """`solution` is that of the game itself. Raises OddsbookError unless the formula passes every check."""
    if spec.as_solved(solution).is_estimated:
        raise OddsbookError(f"a formula needs an exact answer. {solution.certificate['reason']}")
    certificate, formula = _search(spec, request)
    with watching(lambda: "finding the formula's highest and lowest points"):
        record = describe(formula, request)
    record["simulated"] = _tested(spec, request, formula.curve, sampling)
    require_record(spec, solution, read_record(record), formula.curve)
    return record | {"certificate": certificate}
