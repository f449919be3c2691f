import gc
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

import jinja2
import pytest
from filelock import FileLock

from in_process import build_in_process
from oddsbook.publish.text import article

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
SMALL = FIXTURES / "small" / "config.yaml"

# With Numba, SymPy and Matplotlib loaded, each full collection is slow.
gc.set_threshold(50_000)


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no worker is left with one at the end."""
    slowest = "report_|play_browser|faults|damage|caching|repeatable|run_display|programs|proved_digits|posts"
    slowest += "|sequences|workflow|own_files|tutorial"
    items.sort(key=lambda item: not re.search(slowest, item.path.stem))


@pytest.fixture(scope="session", autouse=True)
def templates_compiled_once(tmp_path_factory):
    """A build compiles them for its one report, but a worker makes a hundred reports."""
    cache = jinja2.FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))
    with patch.object(article, "Sandbox", partial(article.Sandbox, bytecode_cache=cache)):
        yield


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


def oddsbook(*arguments, cwd=None, env=None):
    """Run the real command."""
    return subprocess.run(
        [sys.executable, "-P", "-m", "oddsbook", *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | {"PYTHONPATH": str(ROOT / "scripts")} | (env or {}),
        check=False,
    )


def jobs_of(done):
    """The jobs that a run or a dry run lists, each as `rule` or `rule game`."""
    assert done.returncode == 0, done.stderr[-3000:]
    jobs = []
    for rule, body in re.findall(r"^(?:local)?rule (\w+):\n((?: .*\n)+)", done.stdout + done.stderr, re.M):
        jobs.append(" ".join([rule, *re.findall(r"wildcards: game=([\w-]+)", body)]))
    return sorted(job for job in jobs if job not in ("all", "everything"))


def contents(folder):
    """A digest of every file, by its path."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): sha256(path.read_bytes()).hexdigest() for path in files}


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def copy_of_checkout(folder):
    for name in ("scripts", "workflow", "report", "profiles", "envs", "config"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    return folder


def program(name):
    """A program that the tests can do without, except in CI."""
    if not (path := shutil.which(name)):
        give_up = pytest.fail if os.environ.get("ODDSBOOK_REQUIRE_PROGRAMS") else pytest.skip
        give_up(f"{name} is not installed")
    return path


@pytest.fixture(scope="session")
def built(tmp_path_factory, worker_id):
    """`built(name, *options)` is a results folder that all workers share. Tests must not change it.

    With `in_process`, the options are a config and its overrides, and Snakemake is not started.
    """
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    def build(name, *options, in_process=False):
        folder = base / f"built-{name}"
        with FileLock(base / f"built-{name}.lock"):
            if not (folder / "results/report/report.json").exists():
                if in_process:
                    build_in_process(folder, *options)
                else:
                    done = snakemake(folder, *options)
                    assert done.returncode == 0, done.stderr
        return folder / "results"

    return build


@pytest.fixture
def small(built):
    """The results of the small config."""
    return built("small", "--configfile", SMALL)


@pytest.fixture
def project(small, tmp_path):
    """A finished build of the small config that the test may change, with that config in config/."""
    folder = shutil.copytree(small.parent, tmp_path / "project")
    shutil.copytree(SMALL.parent, folder / "config")
    return folder
