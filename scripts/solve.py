"""Solves one game exactly: writes exact.json."""

from pathlib import Path

from oddsbook.config.families import load_part
from oddsbook.config.spec import stored_spec
from oddsbook.pipeline import job
from oddsbook.results import artifacts
from oddsbook.results.answering import solver, with_headline
from oddsbook.results.artifacts import DamagedArtifact
from oddsbook.results.stored import made_from


def solve(params: job.Params, output: Path, model: Path | None = None) -> None:
    spec = stored_spec(params["spec"])
    if model:
        explored = artifacts.read(model)
        if explored["spec"] != params["spec"]:
            raise DamagedArtifact(model, "belongs to another game")
        part, reason = load_part(spec.family, "solve"), explored.get("reason")
        solution = part.estimated(spec, reason) if reason else part.solve_explored(spec, explored["model"])
    else:
        solution = solver(spec).solve(spec)
    record = {"family": spec.family, "spec": params["spec"], **with_headline(spec, solution).record()}
    record |= made_from({"model": explored}) if model else {}
    job.write(params, output, record)


if __name__ == "__main__":
    job.run(solve)
