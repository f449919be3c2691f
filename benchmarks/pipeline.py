"""Whole Snakemake runs, one job at a time."""

import json
import os
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.measure import Answer, Work
from oddsbook.exact.rational import to_fraction

SNAKEFILE = Path(__file__).resolve().parent.parent / "Snakefile"


def _snakemake(snakefile: Path, folder: Path, *options: str) -> str:
    """The run's log. Numba's cache starts empty in each folder."""
    command = [sys.executable, "-m", "snakemake", "--cores", "1", "--snakefile", str(snakefile)]
    command += ["--directory", str(folder), *options]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}
    run = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=environment
    )
    if run.returncode:
        raise RuntimeError(f"Snakemake failed:\n{run.stdout[-3000:]}")
    return run.stdout


def _built(folder: Path, game: str) -> Answer:
    """Its headline, its states, and the size of the folder to publish."""
    results = folder / "results"
    if not (results / "report" / "report.pdf").is_file():
        raise RuntimeError("the build made no report")
    if not json.loads((results / game / "checks.json").read_bytes())["passed"]:
        raise RuntimeError(f"{game} failed its checks")
    exact = json.loads((results / game / "exact.json").read_bytes())
    quantities, bounds = exact["quantities"], exact.get("bounds")
    ends = bounds["value"] if bounds else [quantities.get("value") or quantities["win_probability"]] * 2
    low, high = map(to_fraction, ends)
    size = sum(path.stat().st_size for path in (results / "report").rglob("*") if path.is_file())
    return Answer(low, float(high - low), int(quantities.get("states") or 1), size)


def cold_build(game: dict[str, Any] | None = None, trials: int | None = None) -> Work:
    """Of one game, or of the default config."""

    def work() -> Answer:
        with TemporaryDirectory() as name:
            folder, options = Path(name), []
            if game:
                config = {"games": {"large": game}} | ({"trials": trials} if trials else {})
                (folder / "large.yaml").write_text(json.dumps(config))
                options = ["--configfile", str(folder / "large.yaml")]
            _snakemake(SNAKEFILE, folder, *options)
            return _built(folder, "large" if game else "frustration")

    return work


def rebuild() -> Work:
    """The default build with no results, on a machine where Numba has compiled the kernels before."""
    scratch = TemporaryDirectory()
    _snakemake(SNAKEFILE, Path(scratch.name))

    def work() -> Answer:
        for leftover in ("results", "logs", ".snakemake"):
            shutil.rmtree(Path(scratch.name) / leftover)
        _snakemake(SNAKEFILE, Path(scratch.name))
        return _built(Path(scratch.name), "frustration")

    return work


def nothing_to_do(empty: bool) -> Work:
    """The answer is 1 if Snakemake found nothing to do."""
    scratch, snakefile = TemporaryDirectory(), SNAKEFILE
    if empty:
        snakefile = Path(scratch.name) / "Snakefile"
        snakefile.write_text("rule all:\n    input: 'Snakefile'\n")
    _snakemake(snakefile, Path(scratch.name))
    return lambda: Answer(Fraction("Nothing to be done" in _snakemake(snakefile, Path(scratch.name))))
