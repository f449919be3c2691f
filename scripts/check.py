"""Checks one game by independent routes: writes checks.json, or fails with the figures that differ."""

from pathlib import Path

from oddsbook.config.spec import stored_spec
from oddsbook.pipeline import job
from oddsbook.results.artifacts import DamagedArtifact
from oddsbook.results.checks import audit_solution
from oddsbook.results.stored import made_from, read_records, stored_solution
from oddsbook.simulate.agreement import check_simulation


def check(params: job.Params, output: Path, *inputs: Path) -> None:
    records = read_records(output.parent, ["simulation"])
    for path in inputs:
        if records[path.stem]["spec"] != params["spec"]:
            raise DamagedArtifact(path, "belongs to another game")
    spec = stored_spec(params["spec"])
    audit = audit_solution(spec, stored_solution(records))
    audit.raise_on_failure(str(inputs[0]))
    headline = check_simulation(spec, records["simulation"], audit)
    audit.raise_on_failure(str(inputs[1]))
    record = {"passed": audit.passed, "checks": list(map(vars, audit.checks)), "skipped": audit.skipped}
    job.write(params, output, record | {"simulation": headline, **made_from(records)})


if __name__ == "__main__":
    job.run(check)
