"""A job behaves alike whether it is forked from its stage's preloaded process or starts by itself."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from oddsbook.config.book import load_book
from oddsbook.pipeline.fork_client import SOCKETS_VARIABLE
from oddsbook.pipeline.fork_server import preloaded
from oddsbook.pipeline.plan import Plan
from oddsbook.support.paths import SCRIPTS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked only on Linux")

RULES = """
import builtins, os, time

def start():
    builtins.runs = getattr(builtins, "runs", set()) | {os.getpid()}
    if "HOME_OF_TEST" in os.environ:
        print("process", os.getpid(), "of", len(builtins.runs), flush=True)
        time.sleep(int(os.environ.get("NAP", 0)))
        assert "FAIL" not in os.environ
    return 0

def moves(state):
    return {} if state else {"go": [(1, 1, 7)]}
"""


@pytest.fixture
def job(tmp_path, monkeypatch):
    """Starts a job, and returns it with the process in which its rules run."""
    monkeypatch.setenv(SOCKETS_VARIABLE, "")
    monkeypatch.setenv("PYTHONPATH", str(SCRIPTS))
    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "config.yaml").write_text("games: {g: {family: custom, rules: rules.py}}")
    (tmp_path / "params").write_bytes(
        Plan(load_book([tmp_path / "config.yaml"])).params("g", "exact").content
    )

    def start(**variables):
        command = [sys.executable, SCRIPTS / "start.py", "solve", "params", "log", "exact.json"]
        environment = os.environ | variables | {"HOME_OF_TEST": ""}
        starter = subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True)
        _, process, _, sharers = starter.stderr.readline().split()
        assert sharers == "1", "an earlier job left something behind"
        return starter, int(process)

    return start


@contextmanager
def solving(*modules):
    with TemporaryDirectory() as folder, preloaded({"solve": set(modules)}, Path(folder), cores=1):
        yield


def status(starter):
    starter.communicate()
    return starter.returncode


def test_each_job_is_a_fresh_fork_with_its_own_folder_environment_and_status(job, tmp_path):
    with solving("oddsbook.results.models.solve"):
        for variables, expected in [({"FAIL": ""}, 1), ({}, 0), ({}, 0)]:
            starter, process = job(**variables)
            assert process != starter.pid
            assert status(starter) == expected
    assert json.loads((tmp_path / "exact.json").read_text())["quantities"]["value"] == "7"


def test_a_job_runs_by_itself_if_preloading_fails(job):
    with solving("no_such_package.part"):
        starter, process = job()
        assert (process, status(starter)) == (starter.pid, 0)


def test_a_killed_job_fails_and_a_killed_starter_takes_its_job_along(job):
    with solving():
        starter, process = job(NAP="600")
        os.kill(process, signal.SIGKILL)
        assert status(starter) == 1
        starter, process = job(NAP="600")
        starter.kill()
        assert status(starter) == -signal.SIGKILL
        while Path(f"/proc/{process}").exists():
            time.sleep(0.01)


def test_a_build_that_stops_does_not_wait_for_imports(tmp_path, monkeypatch):
    monkeypatch.setenv(SOCKETS_VARIABLE, "")
    monkeypatch.setenv("PYTHONPATH", f"{SCRIPTS}:{tmp_path}")
    (tmp_path / "slow.py").write_text("import time; time.sleep(30); open(__file__ + '.done', 'w')")
    with solving("slow"):
        pass
    assert not (tmp_path / "slow.py.done").exists()


def test_ctrl_c_during_a_jobs_imports_prints_nothing(tmp_path):
    (tmp_path / "flint.py").write_text("raise KeyboardInterrupt")
    command = [sys.executable, SCRIPTS / "start.py", "solve"]
    done = subprocess.run(command, env={"PYTHONPATH": str(tmp_path)}, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (1, b"")


def test_every_module_that_a_stage_preloads_can_be_imported(tmp_path):
    """A failed import ends the stage's process, and each of its jobs then starts slowly."""
    (tmp_path / "game.py").write_text("def play(): return 1")
    (tmp_path / "config.yaml").write_text(
        "games: {g: {rules: game.py, claims: {quantity: value, published: 1}}}"
    )
    plan = Plan(load_book([tmp_path / "config.yaml"]))
    for module in {module for pair in plan.every_job() for module in plan.stage(*pair).modules}:
        assert find_spec(module)
