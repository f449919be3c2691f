"""Solves one game exactly: writes exact.json."""

from pathlib import Path

from oddsbook import family
from oddsbook.config.spec import stored_spec
from oddsbook.pipeline import job
from oddsbook.results import artifacts


def solve(params: job.Params, output: Path) -> None:
    spec = stored_spec(params["spec"])
    solution = family.solver(spec).solve(spec)
    record = {"family": spec.family, "spec": params["spec"], **vars(solution)}
    artifacts.write(output, record | {"provenance": params["provenance"]})


if __name__ == "__main__":
    job.run(solve)
