"""One game's stored results, read for publishing. Only what passed its checks comes through."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from oddsbook.config.spec import Spec, stored_spec
from oddsbook.exact.addresses import name_in
from oddsbook.exact.quantity import Glossary, Quantity
from oddsbook.model.certificates import read_certificate
from oddsbook.model.solution import Solution
from oddsbook.results import artifacts
from oddsbook.results.artifacts import DamagedArtifact, Record
from oddsbook.results.sweeps import require_headline
from oddsbook.simulate.record import simulated_points, with_estimates
from oddsbook.support.errors import OddsbookError


def require_source(path: Path, record: Record, sources: Mapping[str, Record]) -> None:
    """An artifact names the digests of those that it was made from."""
    for name, digest in record.get("made_from", {}).items():
        if name in sources and sources[name].get("digest") != digest:
            raise DamagedArtifact(path, f"was made from another {name}.json")


def solution_of(record: Mapping[str, Any], model: object = None) -> Solution:
    """With a stored model it is a `Solved`."""
    solution = Solution.from_record(record)
    if model is None:
        return solution
    # The built-in families do without SciPy, which is slow to import.
    from oddsbook.model.model import Model
    from oddsbook.model.solved import Solved

    return Solved.of(read_certificate(Model, model), solution)


def read_records(folder: Path, names: Collection[str] = ()) -> dict[str, Record]:
    """exact.json, the model that it was made from, and the other artifacts of these names."""
    exact = artifacts.read(folder / "exact.json")
    names = dict.fromkeys((*exact.get("made_from", ()), "exact", *names))
    records = {name: exact if name == "exact" else artifacts.read(folder / f"{name}.json") for name in names}
    for name, record in records.items():
        require_source(folder / f"{name}.json", record, records)
    return records


def stored_solution(records: Mapping[str, Record]) -> Solution:
    return solution_of(records["exact"], records["model"]["model"] if "model" in records else None)


@dataclass
class StoredGame:
    """`records` holds each artifact by its name without `.json`."""

    name: str
    title: str
    records: dict[str, Record]
    # If the caller has read exact.json's solution already.
    solved: Solution | None = None

    @classmethod
    def read(cls, folder: Path, title: str, extras: Collection[str] = ()) -> Self:
        records = read_records(folder, ("simulation", "checks", *extras))
        if records["checks"]["passed"] is not True:
            raise DamagedArtifact(folder / "checks.json", "records a failed check")
        return cls(folder.name, title, records)

    @cached_property
    def spec(self) -> Spec:
        exact = self.records["exact"]
        spec = stored_spec(exact["spec"])
        return spec if spec.known_glossary else spec.as_solved(self._solved)

    @cached_property
    def _solved(self) -> Solution:
        return self.solved or stored_solution(self.records)

    @cached_property
    def solution(self) -> Solution:
        """With the estimates of what is known only from the simulation."""
        return with_estimates(self.spec, self._solved, self.records["simulation"])

    def require_model(self) -> None:
        if self.spec.has_model and not hasattr(self.solution, "model"):
            raise OddsbookError(
                "these results are from before models were stored. "
                "Read their `tables/` and `figures/`, or build them again."
            )

    @cached_property
    def glossary(self) -> Glossary:
        points = self.records["sweep"]["points"] if "sweep" in self.records else []
        require_headline(self.spec, points)
        swept = [Solution.from_record(point).numbers.get(self.spec.headline) for point in points]
        return self.spec.glossary_for(self.solution, swept)

    @property
    def headline(self) -> str:
        """Where equilibria differ in the game's own, it is their number."""
        is_open = not self.solution.has_best_play and self.solution.at(self.spec.headline) is None
        return "equilibrium_count" if is_open else self.spec.headline

    def quantity(self, address: str) -> Quantity:
        """With the words that the report uses."""
        name = name_in(self.glossary, address)
        return self.glossary[name] if name else self.spec.quantity(address)

    @cached_property
    def simulated(self) -> dict[str, Mapping[str, Any]]:
        return simulated_points(self.records["simulation"])

    @property
    def claims(self) -> list[Record]:
        return list(self.records["claims"]["claims"]) if "claims" in self.records else []


def made_from(records: Mapping[str, Record]) -> dict[str, Any]:
    return {"made_from": {name: record["digest"] for name, record in records.items()}}
