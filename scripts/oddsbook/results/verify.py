"""Does the mathematics of one game's artifacts again. Stored code runs only when that is asked for."""

import io
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from oddsbook.check.audit import Audit, Check
from oddsbook.config.spec import Spec, stored_spec
from oddsbook.exact.rational import to_text
from oddsbook.model import storage
from oddsbook.model.certificates import Rational, Whole, read_certificate
from oddsbook.model.model import Model
from oddsbook.model.solution import Solution
from oddsbook.model.solved import Solved
from oddsbook.results import artifacts
from oddsbook.results.artifacts import Record
from oddsbook.results.checks import audit_solution
from oddsbook.results.claims import verdict_on
from oddsbook.results.formulas.verification import check_formula
from oddsbook.results.stored import StoredGame, require_source, solution_of
from oddsbook.results.sweeps import SolvedSweep, known_limit, values_of
from oddsbook.results.verdicts import Verdict
from oddsbook.simulate.agreement import check_simulation
from oddsbook.simulate.record import KEPT_GAMES, OWN_PLAY, stored_tallies
from oddsbook.support.errors import OddsbookError, clipped

# Each `<name>.json` that holds results, with those that must pass before it.
ARTIFACTS = {
    "model": (),
    "exact": (),
    "simulation": ("exact",),
    "checks": ("exact", "simulation"),
    "formula": ("exact",),
    "claims": ("exact", "simulation"),
    "sweep": (),
}
FLAG = "--run-rules"
# Libraries and machines differ in a float's last digits, and a p-value is stored to six.
_FLOAT_TOLERANCE = 2e-5
# A verdict's figures that a report prints, and that no claim has of its own.
FIGURES = ("exact", "difference", "relative_error", "p_value", "standard_errors", "value", "loss", "estimate")
# They are proved, not compared.
PROOFS = ("certificate", "witnesses")


# The layouts that `read_certificate` holds each file to, before any of it is used.
@dataclass(frozen=True, kw_only=True)
class _Sealed:
    made_from: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Explored:
    spec: dict[str, Any]
    claims: list[dict[str, Any]]
    # None for a program that is only estimated.
    model: dict[str, Any] | None


@dataclass(frozen=True)
class _Answer:
    spec: dict[str, Any]
    quantities: dict[str, Any]
    certificate: dict[str, Any]
    formulas: dict[str, str] = field(default_factory=dict)
    approximations: dict[str, Any] = field(default_factory=dict)
    bounds: dict[str, Any] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class _Point(_Answer):
    labels: list[str]
    limit: str | None


@dataclass(frozen=True)
class _Sweep:
    keys: list[str]
    best: list[int]
    points: list[_Point]


@dataclass(frozen=True)
class _Tally:
    trials: Whole
    estimate: float
    standard_error: float
    total: Rational
    squares: Rational

    def __post_init__(self) -> None:
        if self.trials < 1 or self.squares * self.trials < self.total**2:
            raise ValueError("no games have these sums")


@dataclass(frozen=True)
class _Simulation:
    spec: dict[str, Any]
    seed: Whole
    quantity: str
    trials: Whole
    estimate: float | None
    standard_error: float | None
    curves: dict[str, _Tally]


@dataclass(frozen=True)
class StoredCheck:
    name: str
    passed: Any
    keys: list[str]
    figures: dict[str, Any]


@dataclass(frozen=True)
class _Checks:
    passed: Any
    checks: list[StoredCheck]
    simulation: dict[str, Any] | None


@dataclass(frozen=True)
class _Claims:
    claims: list[dict[str, Any]]


@dataclass
class Findings:
    faults: list[str] = field(default_factory=list)
    proved: list[str] = field(default_factory=list)
    # What could not be checked, and why. It fails nothing.
    unchecked: list[str] = field(default_factory=list)
    # Nothing can be proved without running the stored rules.
    needs_rules: bool = False

    @property
    def outcome(self) -> str:
        if self.faults:
            return "FAILED"
        return f"not checked; it needs {FLAG}" if self.needs_rules else "verified"

    @contextmanager
    def noting_faults(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OddsbookError as error:
            self.faults.append(str(error) if str(path.parent) in str(error) else f"{path}: {error}")


def read_sealed(path: Path, findings: Findings) -> Record | None:
    """The record, if it can be read. A broken seal is a fault, but does not stop the mathematical checks."""
    record = None
    with findings.noting_faults(path):
        read_certificate(_Sealed, parsed := artifacts.parse(path))
        record = parsed
        artifacts.check_seal(path)
    return record


def check_sources(path: Path, record: Record, sources: dict[str, Record], findings: Findings) -> None:
    with findings.noting_faults(path):
        for name in record.get("made_from", {}):
            if not (source := path.with_name(f"{name}.json")).is_file():
                raise OddsbookError(f"{path} was made from {source.name}, which is missing.")
        require_source(path, record, sources)


def spec_in(record: Mapping[str, Any]) -> Spec:
    if not isinstance(record.get("spec"), dict) or not isinstance(record["spec"].get("family"), str):
        raise OddsbookError("its spec names no family.")
    try:
        return stored_spec(record["spec"])
    except ValueError as error:
        raise OddsbookError(f"its spec cannot be read: {error}") from None


def difference(stored: Mapping[str, Any], again: Mapping[str, object], names: Sequence[str]) -> str | None:
    """The first of the named figures that is not as it was stored."""
    for name in names:
        old, new = stored.get(name), json.loads(json.dumps(again.get(name), default=to_text))
        if isinstance(old, float) and isinstance(new, float):
            agree = math.isclose(old, new, rel_tol=_FLOAT_TOLERANCE, abs_tol=1e-300)
        else:
            agree = old == new
        if not agree:
            return f"{name} {clipped(str(old), 200)}, not {clipped(str(new), 200)}"
    return None


def verdict_difference(stored: Mapping[str, Any], verdict: Verdict, but: Sequence[str] = ()) -> str | None:
    again = {"verdict": verdict.word, **verdict.figures}
    return difference(stored, again, [name for name in (*again, *FIGURES) if name not in (*PROOFS, *but)])


def _is_point_of(spec: Spec, game: Spec, keys: Sequence[str], point: Record) -> bool:
    """It has the game's rules, and its labels' numbers. Other settings have several spellings."""
    own, whole = spec.record(), game.record()
    settings = (str(own.get("parameters", own).get(key.removeprefix("parameters."))) for key in keys)
    return all(own.get(key) == whole.get(key) for key in ("family", "source")) and all(
        setting == label or not re.fullmatch(r"[-/\d]+", setting + label)
        for setting, label in zip(settings, point["labels"], strict=True)
    )


def _as_bytes(model: Model) -> bytes:
    text, arrays = storage.dumps(model)
    storage.write_arrays(file := io.BytesIO(), arrays)
    return text.encode() + file.getvalue()


def _confirm_model(
    spec: Spec, model: Model, claims: Sequence[Record], point: str | None = None, answer_only: bool = False
) -> None:
    """The model of a sweep's point is bare, and may be for the value alone."""
    from oddsbook.results.models.check import is_value
    from oddsbook.results.models.solve import explored

    again = explored(spec, claims, answer_only and is_value(spec), model.explored or len(model))
    if _as_bytes(again.bare() if point else again) != _as_bytes(model):
        raise OddsbookError(f"{f'{point}: ' if point else ''}the stored rules give another model.")


@dataclass
class Recheck:
    """Each `check_NAME` raises `OddsbookError` at the first thing in NAME.json that is false."""

    folder: Path
    records: dict[str, Record]
    run_rules: bool
    findings: Findings
    _checks: list[Check] = field(default_factory=list)
    _headline: dict[str, Any] | None = None

    def run(self) -> StoredGame | None:
        """Returns the game if all of it holds."""
        passed = set[str]()
        for name in (name for name in ARTIFACTS if name in self.records):
            path, sources = self.folder / f"{name}.json", self.records[name].get("made_from", {})
            needed = {*ARTIFACTS[name], *({"model"} & sources.keys())}
            with self.findings.noting_faults(path):
                for source in (f"{source}.json" for source in sorted(needed)):
                    if not (self.folder / source).is_file():
                        raise OddsbookError(f"{path} cannot be checked: {source} is missing.")
                if passed >= needed:
                    self.records[name] = artifacts.with_arrays(path, self.records[name])
                    check: Callable[[Record], None] = getattr(self, f"check_{name}")
                    check(self.records[name])
                    passed.add(name)
        if passed != self.records.keys():
            return None
        if "exact" in passed:
            self.findings.proved = self.what_is_proved()
        if label := self.records.get("formula", {}).get("label"):
            self.findings.proved.append(f"Evidence, and no proof: the formula is {label}.")
        return self.game if passed >= {"exact", "simulation"} else None

    def what_is_proved(self) -> list[str]:
        if self.game.spec.has_model:
            proved, ruled = "the answers for the stored model", "the stored rules give that model"
        elif self.game.spec.is_estimated:
            proved = "the estimates follow from the stored sums"
            ruled = "the stored code gives the stored first games"
        else:
            return ["Proved: the answers for the stored spec."]
        status = "Confirmed" if self.run_rules else f"Needs {FLAG}"
        return [f"Proved: {proved}.", f"{status}: that {ruled}."]

    @cached_property
    def spec(self) -> Spec:
        return spec_in(self.records["exact"])

    @cached_property
    def solution(self) -> Solution:
        return self.solution_in(self.spec, self.records["exact"], self.records.get("model", {}).get("model"))

    @cached_property
    def game(self) -> StoredGame:
        return StoredGame(self.folder.name, self.folder.name, self.records, self.solution)

    def solution_in(self, spec: Spec, record: Record, model: object, answer_only: bool = False) -> Solution:
        is_estimated = spec.may_be_estimated and "reason" in record["certificate"]
        if (spec.has_model and not is_estimated) != (model is not None):
            raise OddsbookError("it has no model." if spec.has_model else "its family has no models.")
        try:
            return solution_of(record, model)
        except (TypeError, ValueError, ZeroDivisionError) as error:
            raise OddsbookError(f"a quantity is no rational: {error}") from None

    def check_model(self, record: Record) -> None:
        stored, spec = read_certificate(_Explored, record), spec_in(record)
        if not spec.has_model or stored.spec != self.records.get("exact", record).get("spec"):
            raise OddsbookError("it belongs to another game.")
        if self.run_rules and stored.model:
            _confirm_model(spec, read_certificate(Model, stored.model), stored.claims)

    def check_exact(self, record: Record) -> None:
        read_certificate(_Answer, record)
        if record.get("family") != self.spec.family:
            raise OddsbookError(
                f"it names the family {record.get('family')}, and its spec {self.spec.family}."
            )
        audit = self.audit(self.spec, self.solution)
        audit.raise_on_failure(str(self.folder / "exact.json"))
        self._checks += audit.checks

    def audit(self, spec: Spec, solution: Solution, answer_only: bool = False) -> Audit:
        return audit_solution(spec, solution, answer_only)

    def check_simulation(self, record: Record) -> None:
        audit = self._audit_simulation(self.spec, self.solution, record)
        audit.raise_on_failure(str(self.folder / "simulation.json"))
        self._checks += audit.checks

    def _audit_simulation(self, spec: Spec, solution: Solution, record: Record) -> Audit:
        stored = read_certificate(_Simulation, record)
        spec = spec.as_solved(solution)
        spec_in(record)  # Raises unless the simulation's own spec can be read.
        if stored.trials:
            read_certificate(_Tally, record)
        elif (stored.estimate, stored.standard_error) != (None, None):
            raise OddsbookError("it gives an estimate from no games.")
        for address in stored_tallies(record).keys() - {OWN_PLAY, KEPT_GAMES}:
            number = solution.at(address)
            if isinstance(number, list | dict | bool) or (number is None and not spec.is_estimated):
                raise OddsbookError(f"it estimates {address}, which is no number.")
        self._headline = check_simulation(spec, record, audit := Audit(solution))
        if self.run_rules and spec.is_estimated:
            from oddsbook.simulate.experiments import replay

            replay(cast(Any, spec), solution, played := Audit(solution))
            played.raise_on_failure("The stored code")
        return audit

    def check_checks(self, record: Record) -> None:
        stored, solution = read_certificate(_Checks, record), self.game.solution
        if stored.passed is not True or not all(check.passed is True for check in stored.checks):
            raise OddsbookError("it records a failed check.")
        for key in (key for check in stored.checks for key in check.keys):
            if key not in solution.numbers and not key.startswith("formulas"):
                raise OddsbookError(f"it records a check of {key}, which exact.json lacks.")
        for figures in (stored.simulation or {}, *(check.figures for check in stored.checks)):
            if isinstance(address := figures.get("quantity"), str):
                exact = solution.at(address)
                for key in figures.keys() & {"stored", "recomputed", "exact"}:
                    if isinstance(exact, Fraction) and figures[key] != to_text(exact):
                        raise OddsbookError(f"it gives {address} as {figures[key]}, not {to_text(exact)}.")
        self.compare_checks(stored.checks, stored.simulation or {}, self._headline or {})

    def compare_checks(self, checks: Sequence[StoredCheck], headline: Record, again: Record) -> None:
        if fault := difference(headline, again, [*again, *headline]):
            raise OddsbookError(f"it gives the simulation's {fault}.")
        for check in checks:
            twins = [twin for twin in self._checks if (twin.name, twin.keys) == (check.name, check.keys)]
            if not twins:
                raise OddsbookError(f"it lists a check that this game does not get: {check.name}.")
            faults = [difference(check.figures, twin.figures, list(check.figures)) for twin in twins]
            if all(faults):
                raise OddsbookError(f'its check "{check.name}" has {faults[0]}.')

    def check_formula(self, record: Record) -> None:
        if "values" in record:
            self._check_sequence(record)
            return
        check_formula(self.spec, self.solution, record)
        if self.run_rules:
            from oddsbook.results.formulas.derivation import confirm_models

            confirm_models(self.spec, record)

    def _check_sequence(self, record: Record) -> None:
        from oddsbook.results.formulas.sequence import confirm, read_sequence

        stored = read_sequence(record)
        read_certificate(list[_Point], points := record.get("points"))
        for point, n in zip(points or (), stored.values, strict=False):
            setting = point["spec"].get("parameters", point["spec"]).get(stored.parameter)
            if point["labels"] != [str(n)] or (type(setting) in (int, str) and str(setting) != str(n)):
                raise OddsbookError(f"its point for {stored.parameter} = {n} is of another game.")
            self._check_point(point, [stored.parameter], f"{self.folder / 'formula.json'} at {n}")
        if len(stored.values) < 2 or values_of(stored.parameter, stored.of, record["points"]) != stored.terms:
            raise OddsbookError("its values are not those of its solved points.")
        confirm(stored)

    def check_claims(self, record: Record) -> None:
        for number, claim in enumerate(read_certificate(_Claims, record).claims, 1):
            if fault := self.fault_of_claim(claim):
                raise OddsbookError(f"claim {number} has {fault}.")

    def fault_of_claim(self, claim: Record) -> str | None:
        verdict = verdict_on(self.game.spec, self.game.solution, claim, self.records.get("formula"))
        return verdict_difference(claim, verdict)

    def check_sweep(self, record: Record) -> None:
        read_certificate(_Sweep, record)
        path, sweep = self.folder / "sweep.json", SolvedSweep(record["keys"], record["points"])
        if not sweep.points or any(len(point["labels"]) != len(sweep.keys) for point in sweep.points):
            raise OddsbookError(f"{path} must hold points, each with a label for every key.")
        for point in record["points"]:
            self._check_point(point, sweep.keys, f"{path} at {', '.join(point['labels'])}")
        self.compare_sweep(sweep, record["best"])

    def compare_sweep(self, sweep: SolvedSweep, best: list[int]) -> None:
        if best != sweep.best:
            raise OddsbookError(f"it marks the wrong points as the {sweep.extreme}.")
        if (table := self.folder / "sweep.csv").is_file() and self.is_same_table(table, sweep.csv()) is False:
            raise OddsbookError(f"{table} differs from the checked values in sweep.json.")

    def _check_point(self, point: Record, keys: Sequence[str], subject: str) -> None:
        spec = spec_in(point)
        if not _is_point_of(spec, self.spec if "exact" in self.records else spec, keys, point):
            raise OddsbookError(f"{subject} is of another game.")
        solution = self.solution_in(spec, point, point.get("model"), answer_only=True)
        answer_only = not point.get("in_full")
        self.audit(spec, solution, answer_only).raise_on_failure(subject)
        if "simulation" in point:
            self._audit_simulation(spec, solution, point["simulation"]).raise_on_failure(subject)
        if point["limit"] != known_limit(spec):
            raise OddsbookError(f"{subject} has the limit {point['limit']}, not {known_limit(spec)}.")
        if self.run_rules and "model" in point:
            _confirm_model(spec, cast(Solved, solution).model, point.get("claims", ()), subject, answer_only)

    def is_same_table(self, path: Path, remade: bytes) -> bool | None:
        """Whether a file says what was made again from the checked values. None if that cannot be told."""
        content = path.read_bytes()
        # Version control may change the line endings of JSON.
        return (content.replace(b"\r\n", b"\n") if path.suffix == ".json" else content) == remade
