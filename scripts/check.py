"""Checks one game by independent routes: writes checks.json, or fails with the figures that differ."""

from pathlib import Path

from oddsbook.config.spec import stored_spec
from oddsbook.model.solution import Solution
from oddsbook.pipeline import job
from oddsbook.results import artifacts
from oddsbook.results.artifacts import DamagedArtifact
from oddsbook.results.checks import audit_solution
from oddsbook.results.stored import made_from
from oddsbook.simulate.agreement import check_simulation


def check(params: job.Params, output: Path, *inputs: Path) -> None:
    records = {path.stem: artifacts.read(path) for path in inputs}
    for path in inputs:
        if records[path.stem]["spec"] != params["spec"]:
            raise DamagedArtifact(path, "belongs to another game")
    spec = stored_spec(params["spec"])
    audit = audit_solution(spec, Solution.from_record(records["exact"]))
    audit.raise_on_failure(str(inputs[0]))
    headline = check_simulation(spec, records["simulation"], audit)
    audit.raise_on_failure(str(inputs[1]))
    record = {"passed": audit.passed, "checks": list(map(vars, audit.checks)), "skipped": audit.skipped}
    record |= {"simulation": headline, **made_from(records), "provenance": params["provenance"]}
    artifacts.write(output, record)


if __name__ == "__main__":
    job.run(check)
