"""Runs one game's rules: writes model.json and model.npz."""

import sys
from pathlib import Path

from oddsbook.config.spec import stored_spec
from oddsbook.pipeline import job
from oddsbook.results.models.solve import explored
from oddsbook.support.errors import OnlyAnEstimate


def explore(params: job.Params, output: Path) -> None:
    record = {"spec": params["spec"], "claims": params["claims"], "model": None}
    try:
        record["model"] = explored(stored_spec(params["spec"]), params["claims"])
    except OnlyAnEstimate as obstacle:
        print(f"Warning: {params['game']} is only estimated. {obstacle}", file=sys.stderr)
        record["reason"] = str(obstacle)
    job.write(params, output, record)


if __name__ == "__main__":
    job.run(explore)
