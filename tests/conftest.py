import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).resolve().parent.parent


def snakemake(folder, *options, root=ROOT, env=None):
    """Run the real pipeline in a folder."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", root / "Snakefile", "--directory", folder]
    return subprocess.run(
        [*map(str, command), "--cores", "2", *map(str, options)],
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        check=False,
    )


def program(name):
    """A program that the tests can do without, except in CI."""
    if path := shutil.which(name):
        return path
    (pytest.fail if os.environ.get("ODDSBOOK_REQUIRE_PROGRAMS") else pytest.skip)(f"{name} is not installed")


@pytest.fixture(scope="session")
def built(tmp_path_factory, worker_id):
    """`built(name, *options)` is a results folder that all workers share. Tests must not change it."""
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def build(name, *options):
        folder = base / f"built-{name}"
        with FileLock(base / f"built-{name}.lock"):
            if not (folder / "results/report/report.json").exists():
                done = snakemake(folder, *options)
                assert done.returncode == 0, done.stderr
        return folder / "results"

    return build
