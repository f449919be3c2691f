"""Short ways for tests to solve, check and simulate one game."""

import io
from pathlib import Path

import yaml
from hypothesis import HealthCheck, settings

from oddsbook.check.audit import Audit
from oddsbook.config.game import read_game
from oddsbook.exact.rational import to_fraction
from oddsbook.model import storage
from oddsbook.results.answering import solver
from oddsbook.results.checks import checked_solution
from oddsbook.results.claims import judge
from oddsbook.results.stored import solution_of
from oddsbook.simulate.agreement import check_simulation
from oddsbook.simulate.blocks import block_count
from oddsbook.simulate.play import play_blocks
from oddsbook.simulate.record import simulation_record

CASES = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text(encoding="utf-8"))


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def spec_of(game, folder=Path()):
    return read_game("game", game, folder).spec


def as_stored(content):
    text, arrays = storage.dumps(content)
    storage.write_arrays(file := io.BytesIO(), arrays)
    file.seek(0)
    return storage.loads(text, file)


def solved(spec, claims=()):
    """The whole solution, after a trip through its files and its checks."""
    solution = solver(spec).solve(spec, claims) if spec.has_model else solver(spec).solve(spec)
    model = as_stored(solution.model) if hasattr(solution, "model") else None
    return checked_solution(spec, solution_of(as_stored(solution.record()), model))


def quantities_of(game):
    return solved(spec_of(game)).quantities


def simulated(spec, solution, trials, seed=0):
    tallies = play_blocks(spec, solution, seed, trials, range(block_count(trials)))
    return as_stored(simulation_record(spec, seed, tallies))


def gated(spec, solution, simulation):
    audit = Audit(solution)
    check_simulation(spec, simulation, audit)
    return audit


def assert_simulation_agrees(spec, solution, trials):
    audit = gated(spec, solution, simulated(spec, solution, trials))
    assert any(spec.headline in check.keys for check in audit.checks)
    audit.raise_on_failure("The simulation")


def judged(spec, solution, claim):
    """The verdict, with the figures of a strategy as `Fraction`."""
    verdict = judge(spec, solution, claim)
    return verdict | {
        key: to_fraction(verdict[key]) for key in ("value", "loss") if verdict.get(key) is not None
    }
