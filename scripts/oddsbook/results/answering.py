"""Checked answers made in one process: a solution, an experiment's estimates, the points of a sweep."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, Protocol, cast

from oddsbook.check.audit import Audit
from oddsbook.config.book import Settings
from oddsbook.config.families import load_part
from oddsbook.config.formula import Request, SequenceRequest
from oddsbook.config.game import Game
from oddsbook.config.spec import Spec, stored_spec
from oddsbook.exact.values import Estimate
from oddsbook.model.solution import Solution
from oddsbook.results.checks import checked_solution
from oddsbook.results.stored import StoredGame
from oddsbook.results.sweeps import SolvedSweep, known_limit, require_entry, values_of
from oddsbook.simulate.blocks import Sampling, block_count
from oddsbook.simulate.record import simulation_record, stored_tallies
from oddsbook.simulate.tally import warn_of_doubt
from oddsbook.support.errors import OddsbookError
from oddsbook.support.progress import Progress

if TYPE_CHECKING:
    from oddsbook.model.solved import Solved

# As `Game.claimed_functions` gives them.
Claims = Sequence[Mapping[str, Any]]


def checked_simulation(
    spec: Spec, solution: Solution, sampling: Sampling, settings: int = 1
) -> dict[str, Any]:
    """What simulation.json would hold. `settings` is the number of points, if it is one of a sweep's."""
    # Numba and SciPy are slow to import, and exact answers do without them.
    from oddsbook.simulate.agreement import check_simulation
    from oddsbook.simulate.play import play_blocks

    spec = spec.as_solved(solution)
    blocks = range(block_count(sampling.trials))
    default_for = settings if sampling.trials_are_default else 0
    tallies = play_blocks(spec, solution, sampling.seed, sampling.trials, blocks, default_for)
    record, audit = simulation_record(spec, sampling.seed, tallies), Audit(solution)
    check_simulation(spec, record, audit)
    audit.raise_on_failure("the simulation")
    return record


def sampling_of(game: Game, seed: int = 0) -> Sampling:
    """For a game on its own, with no config around it."""
    default = Settings.model_fields["trials"].default
    return Sampling(seed, default if game.trials is None else game.trials, game.trials is None)


def estimates_of(game: Game, solution: Solution, seed: int = 0) -> dict[str, Estimate]:
    """Empty unless the game's answers are estimated."""
    if not (spec := game.spec.as_solved(solution)).is_estimated:
        return {}
    tallies = stored_tallies(checked_simulation(game.spec, solution, sampling_of(game, seed)))
    warn_of_doubt(game.name, tallies)
    return {name: tallies[name].estimate() for name in spec.glossary}


class Solver(Protocol):
    """A family's `solve` part."""

    def solve(self, spec: Spec, /) -> Solution:
        """Every quantity, with its certificate."""

    def answer(self, spec: Spec, /) -> Solution:
        """At least the headline, as cheaply as it can be proved."""


def solver(spec: Spec) -> Solver:
    return cast(Solver, load_part(spec.family, "solve"))


def with_headline(spec: Spec, solution: Solution) -> Solution:
    """Which entries a model's tables have is known only once it is solved."""
    if spec.as_solved(solution).has_model:
        try:
            headline = solution.at(spec.headline)
        except OddsbookError as error:
            raise OddsbookError(f"headline: {error}") from None
        if (headline is None and solution.has_best_play) or isinstance(headline, bool):
            raise OddsbookError(
                f"headline: {spec.headline} is no number in this game. Choose another quantity."
            )
    return solution


def _solution(spec: Spec, claims: Claims, answer_only: bool) -> Solution:
    solve: Callable[..., Solution] = solver(spec).answer if answer_only else solver(spec).solve
    return solve(spec, claims) if spec.has_model else solve(spec)


def _checked(spec: Spec, claims: Claims, answer_only: bool) -> Solution:
    solution = checked_solution(spec, with_headline(spec, _solution(spec, claims, answer_only)), answer_only)
    if isinstance(solution.certificate, dict) and (reason := solution.certificate.get("reason")):
        print(f"Warning: the answer is only estimated. {reason}", file=sys.stderr)
    elif (model := getattr(solution, "model", None)) and model.replayed and not (model.move_counts > 1).any():
        # Without decisions, the program itself can be played as a test of its model.
        from oddsbook.results.models.programs import require_simulation_agrees

        require_simulation_agrees(spec, cast("Solved", solution))
    return solution


def checked_answer(spec: Spec, claims: Claims = ()) -> Solution:
    """At least the headline, as cheaply as it can be proved."""
    return _checked(spec, claims, answer_only=True)


def checked_in_full(spec: Spec, claims: Claims = ()) -> Solution:
    return _checked(spec, claims, answer_only=False)


def _solved_point(point: Mapping[str, Any], sampling: Sampling | None, settings: int) -> dict[str, Any]:
    spec, answer_only = stored_spec(point["spec"]), not point.get("in_full")
    solution = checked_solution(spec, _solution(spec, point.get("claims", ()), answer_only), answer_only)
    if sampling is None and spec.as_solved(solution).is_estimated:
        raise OddsbookError(f"the answer is only estimated. {solution.certificate.get('reason', '')}")
    stored = {key: part for key, part in solution.record().items() if part or key == "certificate"}
    if (spec := spec.as_solved(solution)).has_model:
        stored["model"] = cast("Solved", solution).model.bare()
    if spec.is_estimated and sampling:
        stored["simulation"] = checked_simulation(spec, solution, sampling, settings)
    return stored | {"limit": known_limit(spec)}


def solved_points(
    keys: Sequence[str], points: Sequence[Mapping[str, Any]], span: range, sampling: Sampling | None
) -> list[dict[str, Any]]:
    """The points in `span`. Each comes with its `labels` and `spec`, and gains its checked answer."""
    solved, progress = [], Progress("points solved", len(span))
    for point in (points[index] for index in span):
        try:
            solved.append({**point, **_solved_point(point, sampling, len(points))})
        except OddsbookError as error:
            at = ", ".join(f"{key} = {label}" for key, label in zip(keys, point["labels"], strict=True))
            raise OddsbookError(f"at {at}: {error}") from None
        progress.reached(len(solved))
    return solved


def solve_sweep(game: Game, sampling: Sampling) -> SolvedSweep:
    assert game.sweep
    keys, points = game.sweep.keys, game.sweep_points
    solved = SolvedSweep(keys, solved_points(keys, points, range(len(points)), sampling))
    require_entry("headline", solved.spec.headline, solved.points)
    return solved


def formula_of(
    spec: Spec, solution: Callable[[], Solution], request: Request | SequenceRequest, sampling: Sampling
) -> dict[str, Any]:
    """What formula.json would hold."""
    # They load SciPy or SymPy, which are slow to import.
    if isinstance(request, Request):
        from oddsbook.results.formulas.derivation import derive_formula

        return derive_formula(spec, solution(), request, sampling)
    from oddsbook.results.formulas.sequence import fit

    more = {} if request.of == spec.headline else {"in_full": True}
    asked = [point | more for point in request.points]
    points = solved_points([request.parameter], asked, range(len(asked)), None)
    require_entry("formula", request.of, points)
    values = values_of(request.parameter, request.of, points)
    return fit(request.parameter, request.of, values) | {"points": points}


def solved_whole(game: Game, solution: Solution, seed: int = 0) -> StoredGame:
    """All that a build would store of a checked solution, except the simulation of an exact game."""
    # They load SciPy, which is slow to import.
    from oddsbook.frontends.models import explaining
    from oddsbook.results.claims import judge

    spec, sampling = game.spec, sampling_of(game, seed)
    records: dict[str, Any] = {"exact": {"spec": spec.record(), **solution.record()}}
    records["simulation"] = simulation_record(spec, seed, {})
    if spec.as_solved(solution).is_estimated:
        records["simulation"] = checked_simulation(spec, solution, sampling)
        warn_of_doubt(game.name, stored_tallies(records["simulation"]))
    if game.sweep:
        sweep = solve_sweep(game, sampling)
        records["sweep"] = {"keys": sweep.keys, "best": sweep.best, "points": sweep.points}
    if game.formula:
        records["formula"] = formula_of(spec, lambda: solution, game.formula, Sampling(seed))
    whole = StoredGame(game.name, game.title, records, solution)
    with explaining(spec) if spec.has_model else nullcontext():
        claims = [judge(spec, whole.solution, claim, records.get("formula")) for claim in game.claims]
    records["claims"] = {"claims": claims}
    return whole
