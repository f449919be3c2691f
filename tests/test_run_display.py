"""What a user sees of a build: progress, then the answers or the cause of a failure."""

import ctypes
import os
import queue
import signal
import subprocess
import sys
import threading

import pytest

from conftest import ROOT, oddsbook
from oddsbook.config.book import load_book
from oddsbook.pipeline import watch
from oddsbook.pipeline.launch import Build
from oddsbook.support.errors import OddsbookError
from oddsbook.support.memory import require_room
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
    assert f"Report: {project / 'results/report/index.html'}" in done.stdout.splitlines()


def test_an_option_that_only_prints_still_prints(project):
    assert oddsbook("run", "--dag", cwd=project).stdout.startswith("digraph")


@pytest.mark.parametrize("options", [[], ["--verbose"]])
def test_a_killed_job_says_so_last(tmp_path, options):
    write_game(tmp_path, "import os; os.kill(os.getpid(), 9)")
    done = oddsbook("run", TARGET, *options, cwd=tmp_path)
    assert done.returncode == 1
    assert ("Error in rule explore" in done.stderr) == bool(options)
    for text in (done.stderr, (tmp_path / "logs/coin/explore.log").read_text()):
        assert text.splitlines()[-1].startswith("explore coin was killed, most likely for lack of memory")
        assert "explore:mem_mb=" in text


@pytest.mark.parametrize(
    ("send", "number"),
    [
        ("kill", signal.SIGTERM),
        *(("killpg", each) for each in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)),
    ],
)
def test_an_interrupted_build_is_not_blamed_on_memory_and_leaves_no_folders(tmp_path, send, number):
    (temporary := tmp_path / "tmp" / "snakemake_mine123").mkdir(parents=True)
    statement = (
        f"tempfile.mkdtemp(); os.{send}(int(os.environ['ODDSBOOK_BUILD']), {number:d}); time.sleep(0.5)"
    )
    write_game(tmp_path, f"import os, tempfile, time; {statement}")
    variables = {"TMPDIR": str(temporary.parent), "PYTHONPATH": str(ROOT / "scripts")}
    done = subprocess.run(
        [sys.executable, "-P", "-m", "oddsbook", "run", "results/coin/checks.json"],
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        check=False,
    )
    if number != signal.SIGKILL:
        assert (done.returncode, done.stderr.splitlines()[-1]) == (
            1,
            "Interrupted. The next build goes on from here.",
        )
    assert "memory" not in done.stderr + "".join(log.read_text() for log in tmp_path.glob("logs/*/*"))
    assert oddsbook("run", "--dry-run", cwd=tmp_path, env=variables).returncode == 0
    assert list(temporary.parent.iterdir()) == [temporary]


def test_sigterm_does_not_hang_a_scheduler_that_holds_its_lock():
    """Snakemake's handler takes the scheduler's lock, in the thread that may hold it already."""
    lock, taken = threading.Lock(), queue.Queue()
    on_interrupt = signal.getsignal(signal.SIGINT)
    on_termination = signal.signal(signal.SIGTERM, lambda *_: taken.put(lock.acquire(timeout=5)))
    try:
        Build(None, None, uses_conda=False).note_signals()
        with lock:
            signal.raise_signal(signal.SIGTERM)
        assert taken.get()
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
        signal.signal(signal.SIGTERM, on_termination)


def test_a_target_that_no_rule_makes_is_named(project):
    done = oddsbook("run", "results/nothing.json", cwd=project)
    assert done.returncode == 1
    assert "No rule to produce results/nothing.json" in done.stderr


def test_work_that_nears_a_memory_cap_is_refused_before_gmp_aborts():
    program = (
        "import resource, flint, psutil\n"
        "from oddsbook.support.memory import require_room\n"
        "resource.setrlimit(resource.RLIMIT_AS, [2 * psutil.Process().memory_info().vms + 10**8] * 2)\n"
        "numbers = []\n"
        "while True:\n"
        "    numbers.append(flint.fmpz(3) ** 100_000)\n"
        "    require_room(None, 'solving it')\n"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT / "scripts", capture_output=True, text=True, check=False
    )
    assert "too large: solving it comes too near" in done.stderr.splitlines()[-1]
    with pytest.raises(OddsbookError, match="raise max_megabytes"):
        require_room(1000, "solving it", more_bytes=10**9)


def test_watch_does_not_follow_the_folder_after_a_syntax_error(tmp_path, monkeypatch):
    write_game(tmp_path, "not Python at all")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(WATCH_VARIABLE, "read.json")
    with pytest.raises(OddsbookError), watch.listing_what_is_read():
        load_book([tmp_path / "config.yaml"])
    listed = watch.with_list({}, tmp_path / "read.json")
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
            wait_for("] explore coin: ")
            helper.write_text("print('from the helper')")
            wait_for("Changed: helper.py")
            wait_for("from the helper")
            wait_for("Watching")
        finally:
            watcher.send_signal(signal.SIGTERM)
    assert watcher.returncode == 130
    assert (tmp_path / TARGET).is_file()
