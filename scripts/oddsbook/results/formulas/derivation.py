"""Makes the content of formula.json: finds the formula, proves it, and tests it by simulation."""

from dataclasses import asdict
from typing import Any, NamedTuple

from flint import fmpq

from oddsbook import family
from oddsbook.config.formula import Request, parameters_of
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import steps
from oddsbook.exact.algebraic import rational_between
from oddsbook.exact.piecewise import Piecewise
from oddsbook.exact.rational import to_fraction
from oddsbook.model.solution import Solution
from oddsbook.results.formulas.certificate import certificate_record, prove, stored_certificate
from oddsbook.results.formulas.conclusions import require_conclusions
from oddsbook.results.formulas.description import describe
from oddsbook.results.formulas.record import read_record
from oddsbook.results.formulas.search import find_certificate
from oddsbook.results.formulas.verification import require_agreement, require_expressions, require_simulation
from oddsbook.simulate.blocks import block_count
from oddsbook.support.errors import OddsbookError
from oddsbook.support.progress import watching

# At each simulated point.
MOST_GAMES = 1_000_000
MOST_MOVES = 20_000_000
_SHARES = [fmpq(tenths, 10) for tenths in (1, 3, 5, 7, 9)]


class Sampling(NamedTuple):
    seed: int = 0
    trials: int = 0


def _played(spec: Spec, solution: Solution, address: str, sampling: Sampling) -> dict[str, Any] | None:
    from oddsbook.simulate.play import play_blocks  # Numba is slow to load.

    length = max(1, solution.quantities.get("expected_moves") or 1)
    games = min(sampling.trials, MOST_GAMES, 1 + MOST_MOVES // length)
    tallies = play_blocks(spec, solution, sampling.seed, games, range(block_count(games)), len(_SHARES))
    for key, tally in tallies.items():
        if steps(key) == steps(address) and tally.games:
            return tally.record() | asdict(family.checker(spec).spread(spec, solution, key))
    return None


def _simulated(spec: Spec, request: Request, curve: Piecewise, sampling: Sampling) -> list[dict[str, Any]]:
    """At a few points, the game is solved and played as any other."""
    points = []
    for share in _SHARES:
        at = rational_between(curve.cuts[0], curve.cuts[-1], share)
        if curve.at(at) is None:
            continue
        game = parameters_of(spec).at(spec, request, to_fraction(at))
        try:
            solution = family.solver(game).solve(game)
        except OddsbookError as error:
            raise OddsbookError(f"the formula is tested at {request.parameter} = {at}: {error}") from None
        require_agreement(game, solution, request, curve)
        if spec.quantity(request.of).is_average and (played := _played(game, solution, request.of, sampling)):
            points.append({"at": str(at)} | played)
    return points


def derive_formula(spec: Spec, solution: Solution, request: Request, sampling: Sampling) -> dict[str, Any]:
    """`solution` is that of the game itself. Raises OddsbookError unless the formula passes every check."""
    certificate = certificate_record(find_certificate(spec, request))
    formula = prove(spec, request, stored_certificate(certificate))
    require_agreement(spec, solution, request, formula.curve)
    with watching(lambda: "finding the formula's highest and lowest points"):
        record = describe(formula, request)
    record["simulated"] = _simulated(spec, request, formula.curve, sampling) if sampling.trials else []
    stored = read_record(record)
    require_expressions(stored, formula.curve)
    require_conclusions(stored, formula.curve)
    require_simulation(stored.simulated, formula.curve)
    return record | {"certificate": certificate}
