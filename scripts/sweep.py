"""Solves and checks a part of a sweep's points, or joins the parts into sweep.json and sweep.csv."""

from pathlib import Path

from oddsbook.pipeline import job
from oddsbook.results import artifacts
from oddsbook.results.answering import solved_points
from oddsbook.results.sweeps import SolvedSweep
from oddsbook.simulate.blocks import Sampling
from oddsbook.support.files import write_file


def sweep(order: job.Order, output: Path, *parts: Path) -> None:
    if not parts:
        # Only a sweep of estimates depends on the seed.
        is_sampled = "seed" in order
        sampling = (
            Sampling(order["seed"], order["trials"], order["trials_are_default"]) if is_sampled else None
        )
        points = solved_points(order["keys"], order["points"], job.span_of(output), sampling)
        job.write_piece(order, output, {"points": points})
        return
    points = [point for part in parts for point in job.read_piece(order, part)["points"]]
    solved = SolvedSweep(order["keys"], points)
    table = solved.csv()
    write_file(output.with_suffix(".csv"), table)
    record = {"keys": order["keys"], "best": solved.best, "points": points}
    files = artifacts.digests({"sweep.csv": table})
    artifacts.write(output, record | {"files": files, "provenance": order["provenance"]})


if __name__ == "__main__":
    job.run(sweep)
