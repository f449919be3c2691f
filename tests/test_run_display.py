"""What a user sees of a build: progress, then the answers or the cause of a failure."""

import ctypes
import os
import signal
import subprocess
import sys

import pytest

from conftest import ROOT, oddsbook
from oddsbook.config.book import load_book
from oddsbook.pipeline import watched
from oddsbook.support.errors import OddsbookError
from oddsbook.support.paths import WATCH_VARIABLE
from oddsbook.support.progress import Progress, never_silent

CONFIG = "games:\n  coin: {family: custom, rules: game.py}\n"
RULES = "def start():\n    return 0\n\ndef moves(state):\n    {}\n    return {{}}\n"
TARGET = "results/coin/exact.json"


def write_game(folder, statement):
    (folder / "config.yaml").write_text(CONFIG)
    (folder / "game.py").write_text(RULES.format(statement))


def test_a_call_that_holds_the_global_lock_is_not_silent(monkeypatch, capfd):
    monkeypatch.setenv("ODDSBOOK_PROGRESS_SECONDS", "0")
    said = ""
    with never_silent():
        Progress("steps").reached(1)
        for _ in range(100):
            ctypes.PyDLL(None).usleep(200_000)
            if "oddsbook: still working after" in (said := said + capfd.readouterr().err):
                break
    assert said.startswith("oddsbook: 1 steps\noddsbook: still working after")


def test_a_finished_build_prints_only_the_answers(project):
    done = oddsbook("run", cwd=project)
    assert done.stderr == ""
    assert "kuhn: value = -1/18" in done.stdout
    assert done.stdout.splitlines()[-2] == f"Report: {project / 'results/report/index.html'}"


def test_an_option_that_only_prints_still_prints(project):
    assert oddsbook("run", "--dag", cwd=project).stdout.startswith("digraph")


@pytest.mark.parametrize("options", [[], ["--verbose"]])
def test_a_killed_job_says_so_last(tmp_path, options):
    write_game(tmp_path, "import os; os.kill(os.getpid(), 9)")
    done = oddsbook("run", TARGET, *options, cwd=tmp_path)
    assert done.returncode == 1
    assert ("Error in rule solve_dp" in done.stderr) == bool(options)
    for text in (done.stderr, (tmp_path / "logs/coin/solve_dp.log").read_text()):
        assert text.splitlines()[-1].startswith("solve_dp coin was killed, most likely for lack of memory")
        assert "solve_dp:mem_mb=" in text


def test_a_terminated_build_says_that_it_was_interrupted(tmp_path):
    write_game(tmp_path, "pass")
    with (tmp_path / "game.py").open("a") as rules:
        rules.write("import os; os.kill(int(os.environ['ODDSBOOK_BUILD']), 15)")
    done = oddsbook("run", "results/coin/checks.json", "--config", "trials=0", cwd=tmp_path)
    assert (done.returncode, done.stderr.split("\n")[-2]) == (
        1,
        "Interrupted. The next build goes on from here.",
    )


def test_watch_does_not_follow_the_folder_after_a_syntax_error(tmp_path, monkeypatch):
    write_game(tmp_path, "not Python at all")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(WATCH_VARIABLE, "read.json")
    with pytest.raises(OddsbookError), watched.listing_what_is_read():
        load_book([tmp_path / "config.yaml"])
    listed = watched.read_list(tmp_path / "read.json")
    assert str(tmp_path / "game.py") in listed and str(tmp_path) not in listed


def test_watch_survives_broken_saves_and_ends_a_build_that_hangs(tmp_path):
    def wait_for(text):
        assert any(text in line for line in watcher.stdout), f"ended without {text!r}"

    write_game(tmp_path, "not Python at all")
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "oddsbook", "run", TARGET, "--watch"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "scripts"), "ODDSBOOK_PROGRESS_SECONDS": "0.3"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as watcher:
        try:
            wait_for("game.py, line 5")
            wait_for("Watching")
            (tmp_path / "game.py").write_text(RULES.format("import helper"))
            wait_for("No module named 'helper'")
            wait_for("Watching")
            (helper := tmp_path / "helper.py").write_text("while True: pass")
            wait_for("Changed: helper.py")
            wait_for("] solve_dp coin: ")
            helper.write_text("print('from the helper')")
            wait_for("Changed: helper.py")
            wait_for("from the helper")
            wait_for("Watching")
        finally:
            watcher.send_signal(signal.SIGTERM)
    assert watcher.returncode == 130
    assert (tmp_path / TARGET).is_file()
