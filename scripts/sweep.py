"""Solves and checks a part of a sweep's points, or joins the parts into sweep.json and sweep.csv."""

from pathlib import Path

from oddsbook.pipeline import job, ledger
from oddsbook.results import artifacts
from oddsbook.results.answering import solved_points
from oddsbook.results.sweeps import SolvedSweep
from oddsbook.simulate.blocks import Sampling
from oddsbook.support.files import write_file


def sweep(params: job.Params, output: Path, *parts: Path) -> None:
    if not parts:
        sampling = None
        if "seed" in params:  # Only a sweep that may be estimated depends on it.
            sampling = Sampling(params["seed"], params["trials"], params["trials_are_default"])
        points = solved_points(params["keys"], params["points"], job.span_of(output), sampling)
        job.write_piece(params, output, {"points": points})
        return
    points = [point for part in parts for point in job.read_piece(params, part)["points"]]
    solved = SolvedSweep(params["keys"], points)
    table = solved.csv()
    write_file(output.with_suffix(".csv"), table)
    record = {"keys": params["keys"], "best": solved.best, "points": points}
    job.write(params, output, record | {"files": artifacts.digests({"sweep.csv": table})})
    for part in parts:
        # Snakemake removes the part itself.
        ledger.remove(artifacts.arrays_of(part))


if __name__ == "__main__":
    job.run(sweep)
