"""Whole Snakemake runs. Their memory is that of a run's largest job."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from benchmarks.work import Answer, Work
from oddsbook.exact.rational import to_fraction

SNAKEFILE = Path(__file__).resolve().parent.parent / "Snakefile"


def _snakemake(snakefile: Path, folder: Path, *options: str) -> tuple[str, int]:
    """The run's log and the peak memory of its largest job. Numba's cache starts empty in each folder."""
    command = [sys.executable, "-m", "snakemake", "--cores", "8", "--snakefile", str(snakefile)]
    command += ["--directory", str(folder), *options]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}
    with TemporaryFile("w+") as log:
        run = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        _, run.returncode, usage = os.wait4(run.pid, 0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        log.seek(0)
        if run.returncode:
            raise RuntimeError(f"Snakemake failed:\n{log.read()[-3000:]}")
        return log.read(), peak


def _headline(folder: Path, game: str) -> Answer:
    results = folder / "results"
    if not (results / "report" / "report.pdf").is_file():
        raise RuntimeError("the build made no report")
    if not json.loads((results / game / "checks.json").read_bytes())["passed"]:
        raise RuntimeError(f"{game} failed its checks")
    exact = json.loads((results / game / "exact.json").read_bytes())
    if bounds := exact.get("bounds"):
        low, high = map(to_fraction, bounds["value"])
        return Answer(low, float(high - low))
    return Answer(to_fraction(exact["quantities"].get("value") or exact["quantities"]["win_probability"]))


def cold_build(game: dict[str, Any] | None = None) -> Work:
    """Of one game, or of the default config."""

    def work() -> Answer:
        with TemporaryDirectory() as name:
            folder, options = Path(name), []
            if game:
                (folder / "large.yaml").write_text(json.dumps({"games": {"large": game}}))
                options = ["--configfile", str(folder / "large.yaml")]
            _, peak = _snakemake(SNAKEFILE, folder, *options)
            return replace(_headline(folder, "large" if game else "frustration"), peak_bytes=peak)

    return work


def rebuild() -> Work:
    """The default build with no results, on a machine where Numba has compiled the kernels before."""
    scratch = TemporaryDirectory()
    _snakemake(SNAKEFILE, Path(scratch.name))

    def work() -> Answer:
        for leftover in ("results", "logs", ".snakemake"):
            shutil.rmtree(Path(scratch.name) / leftover)
        _, peak = _snakemake(SNAKEFILE, Path(scratch.name))
        return replace(_headline(Path(scratch.name), "frustration"), peak_bytes=peak)

    return work


def nothing_to_do(empty: bool) -> Work:
    """The answer is 1 if Snakemake found nothing to do."""
    scratch, snakefile = TemporaryDirectory(), SNAKEFILE
    if empty:
        snakefile = Path(scratch.name) / "Snakefile"
        snakefile.write_text("rule all:\n    input: 'Snakefile'\n")
    _snakemake(snakefile, Path(scratch.name))

    def work() -> Answer:
        log, peak = _snakemake(snakefile, Path(scratch.name))
        return Answer(Fraction("Nothing to be done" in log), peak_bytes=peak)

    return work
