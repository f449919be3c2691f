"""Runs one game's rules: writes model.json and model.npz."""

from pathlib import Path

from oddsbook.config.spec import stored_spec
from oddsbook.pipeline import job
from oddsbook.results import artifacts
from oddsbook.results.models.solve import explored


def explore(params: job.Params, output: Path) -> None:
    model = explored(stored_spec(params["spec"]), params["claims"])
    record = {"spec": params["spec"], "claims": params["claims"], "model": model}
    artifacts.write(output, record | {"provenance": params["provenance"]})


if __name__ == "__main__":
    job.run(explore)
