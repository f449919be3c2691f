"""Puts the finished draft in the report folder, and leaves the user's files there alone."""

from pathlib import Path

from oddsbook.pipeline import job, ledger
from oddsbook.results import artifacts
from oddsbook.support.files import write_file


def publish(_params: job.Params, output: Path, draft: Path) -> None:
    names = artifacts.read(draft / output.name)["files"]
    for name in names:
        write_file(output.parent / name, draft / name)
    ledger.remove_all_but([output.parent / name for name in names], output.parent)
    # The record goes last: a report without it is unfinished, and the next build replaces it.
    write_file(output, draft / output.name)


if __name__ == "__main__":
    job.run(publish)
