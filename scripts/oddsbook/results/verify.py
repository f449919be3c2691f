"""Rechecks one game's artifacts against their specs and certificates. Loads no Snakemake."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from oddsbook.check.audit import Audit, Check
from oddsbook.config.spec import Spec, stored_spec
from oddsbook.model.certificates import read_certificate
from oddsbook.model.solution import Solution
from oddsbook.results import artifacts
from oddsbook.results.artifacts import Record
from oddsbook.results.checks import audit_solution
from oddsbook.results.formulas.verification import check_formula
from oddsbook.results.layouts import (
    Sealed,
    SimulatedPoint,
    StoredChecks,
    StoredClaims,
    StoredExact,
    StoredSimulation,
)
from oddsbook.results.recorded import compare_checks, compare_claims
from oddsbook.results.stored import StoredGame, require_source
from oddsbook.results.sweeps import check_sweep
from oddsbook.simulate.agreement import check_simulation
from oddsbook.simulate.record import KEPT_GAMES, OWN_PLAY
from oddsbook.support.errors import OddsbookError


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    # What could not be checked, and why. It fails nothing.
    unchecked: list[str] = field(default_factory=list)

    @contextmanager
    def noting_faults(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OddsbookError as error:
            self.faults.append(str(error) if str(path.parent) in str(error) else f"{path}: {error}")


@dataclass
class Recheck:
    """One game's artifacts, and what checking them again has given so far."""

    folder: Path
    records: dict[str, Record]
    checks: list[Check] = field(default_factory=list)
    simulated_headline: dict[str, Any] | None = None

    @cached_property
    def game(self) -> StoredGame:
        return StoredGame(self.folder.name, self.folder.name, self.records)

    @cached_property
    def solution(self) -> Solution:
        """Without the estimates that `game.solution` adds."""
        try:
            return Solution.from_record(self.records["exact"])
        except (TypeError, ValueError, ZeroDivisionError) as error:
            raise OddsbookError(f"a quantity is no rational: {error}") from None


def _spec(record: dict[str, Any]) -> Spec:
    if not isinstance(record.get("family"), str):
        raise OddsbookError("its spec names no family.")
    try:
        return stored_spec(record)
    except ValueError as error:
        raise OddsbookError(f"its spec cannot be read: {error}") from None


def _check_exact(path: Path, recheck: Recheck) -> None:
    stored = read_certificate(StoredExact, recheck.records["exact"])
    spec = _spec(stored.spec)
    if stored.family != spec.family:
        raise OddsbookError(f"it names the family {stored.family}, and its spec names {spec.family}.")
    audit = audit_solution(spec, recheck.solution, stored=True)
    audit.raise_on_failure(str(path))
    recheck.checks += audit.checks


def _check_simulation(path: Path, recheck: Recheck) -> None:
    record = recheck.records["simulation"]
    stored = read_certificate(StoredSimulation, record)
    _spec(stored.spec)
    if stored.trials:
        read_certificate(SimulatedPoint, record)
    elif (stored.estimate, stored.standard_error) != (None, None):
        raise OddsbookError("it gives an estimate from no games.")
    for address in recheck.game.simulated.keys() - {OWN_PLAY, KEPT_GAMES}:
        if isinstance(recheck.game.solution.at(address), list | dict | bool | None):
            raise OddsbookError(f"it estimates {address}, which is no number.")
    audit = Audit(recheck.solution)
    recheck.simulated_headline = check_simulation(recheck.game.spec, record, audit)
    audit.raise_on_failure(str(path))
    recheck.checks += audit.checks


def _check_checks(_path: Path, recheck: Recheck) -> None:
    stored = read_certificate(StoredChecks, recheck.records["checks"])
    compare_checks(stored, recheck.game, recheck.checks, recheck.simulated_headline)


def _check_claims(_path: Path, recheck: Recheck) -> None:
    stored = read_certificate(StoredClaims, recheck.records["claims"])
    compare_claims(stored.claims, recheck.game)


def _check_formula(_path: Path, recheck: Recheck) -> None:
    check_formula(recheck.game.spec, recheck.solution, recheck.records["formula"])


@dataclass(frozen=True)
class Artifact:
    """`check` raises `OddsbookError` at what is false. It runs only if those that it `needs` passed."""

    check: Callable[[Path, Recheck], None]
    needs: tuple[str, ...] = ()


# Each `<name>.json` that holds results, after those that it needs.
ARTIFACTS = {
    "exact": Artifact(_check_exact),
    "simulation": Artifact(_check_simulation, needs=("exact",)),
    "checks": Artifact(_check_checks, needs=("exact", "simulation")),
    "formula": Artifact(_check_formula, needs=("exact",)),
    "claims": Artifact(_check_claims, needs=("exact", "simulation")),
    "sweep": Artifact(lambda path, recheck: check_sweep(path, recheck.records["sweep"])),
}


def read_sealed(path: Path, findings: Findings) -> Record | None:
    """The record, if it can be read. A broken seal is a fault, but does not stop the mathematical checks."""
    record = None
    with findings.noting_faults(path):
        parsed = artifacts.parse(path)
        read_certificate(Sealed, parsed)
        record = parsed
        artifacts.check_seal(path)
    return record


def check_sources(path: Path, record: Record, sources: dict[str, Record], findings: Findings) -> None:
    with findings.noting_faults(path):
        for name in record.get("made_from", {}):
            if not (source := path.with_name(f"{name}.json")).is_file():
                raise OddsbookError(f"{path} was made from {source.name}, which is missing.")
        if "made_from" in record:
            require_source(path, record, sources)


def check_artifacts(folder: Path, records: dict[str, Record], findings: Findings) -> StoredGame | None:
    """Do the mathematics of each record again. Returns the game if all of it holds."""
    recheck, passed = Recheck(folder, records), set[str]()
    for name in (name for name in ARTIFACTS if name in records):
        path, artifact = folder / f"{name}.json", ARTIFACTS[name]
        with findings.noting_faults(path):
            for needed in artifact.needs:
                if not (folder / f"{needed}.json").is_file():
                    raise OddsbookError(f"{path} cannot be checked: {needed}.json is missing.")
            if passed.issuperset(artifact.needs):
                artifact.check(path, recheck)
                passed.add(name)
    return recheck.game if passed == records.keys() and passed >= {"exact", "simulation"} else None
