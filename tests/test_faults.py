"""Real builds are interrupted at exact steps. The same command then gives the same bytes."""

import os
import signal
import subprocess
import sys
import time

import pytest

from conftest import FIXTURES, ROOT, contents, jobs_of, snakemake

STEPS = {
    "exact": r"\.exact\.json\.\d+\.partial",
    "shard": r"-1-2\.json\.\d+\.partial",
    "checks": r"\.checks\.json\.\d+\.partial",
    "figures": r"figures/.*\.pdf\.\d+\.partial",
    "report": r"draft/.*index\.html\.\d+\.partial",
    "publish": r"results/report/.*index\.html\.\d+\.partial",
}


def start(project, fault, step, *options):
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "-d", project, "--cores", "1"]
    return subprocess.Popen(
        [*command, *options, "--quiet", "all"],
        env=os.environ
        | {"PYTHONPATH": str(FIXTURES / "hooks"), "TEST_FAULT": fault, "TEST_STEP": STEPS[step]},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        # A test run in the background would pass on an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def interrupted(project, fault, step, *options):
    """The build's output, once its last process has gone."""
    with start(project, fault, step, *options) as build:
        status = build.wait()
        output = build.stdout.read()
    assert status != 0, output
    return output


def first_shard(project):
    [log] = (project / "logs/snap").glob("simulate-*-0-1.log")
    return f"results/snap/pieces/{log.stem.replace('simulate', 'simulation')}.json"


def finished_files(results):
    work_in_progress = (".partial", "pieces/")
    return {
        name: digest
        for name, digest in contents(results).items()
        if not any(m in name for m in work_in_progress)
    }


@pytest.mark.parametrize(
    ("fault", "steps"),
    [
        ("ctrl-c", ["checks", "publish"]),
        ("kill-all", ["figures", "report", "publish"]),
        ("kill-snakemake", ["exact", "figures"]),
        ("full-disk", ["exact", "figures", "report"]),
    ],
)
def test_the_same_command_recovers(project, small, fault, steps):
    results = project / "results"
    (results / "snap/exact.json").unlink()
    for step in steps:
        forced = ["--forcerun", "report"] if step in ("report", "publish") else []
        output = interrupted(project, fault, step, *forced)
        assert "Traceback" not in output
        assert finished_files(results).items() <= contents(small).items()
        if step == "exact":
            assert not (results / "snap/exact.json").exists()
        if step != "publish":
            assert contents(results / "report") == contents(small / "report")
        if fault == "full-disk":
            assert "File too large" in output
            assert "run the build again" in output
    assert snakemake(project).returncode == 0
    assert contents(results) == contents(small)


def test_an_interrupted_simulation_keeps_its_finished_shards(project, small):
    target = "results/snap/simulation.json"
    (project / target).unlink()
    interrupted(project, "kill-all", "shard", target, "--prioritize", first_shard(project))
    finished = sorted(project.glob("results/snap/pieces/*.json"))
    assert len(finished) in (1, 2)

    whole = finished[0].read_bytes()
    finished[0].write_bytes(whole[:-40])
    refused = snakemake(project, target)
    assert refused.returncode != 0
    assert f"rm -r {finished[0].relative_to(project)}" in refused.stderr
    finished[0].write_bytes(whole)

    resumed = jobs_of(snakemake(project, target))
    assert resumed == ["join_shards snap", *["simulate_shard snap"] * (3 - len(finished))]
    assert contents(project / "results") == contents(small)


def test_a_second_build_is_refused_and_the_first_is_not_disturbed(project, small):
    (project / "results/snap/exact.json").unlink()
    with start(project, "hold", "exact", "results/snap/exact.json") as first:
        while not (project / "held").exists():
            assert first.poll() is None
            time.sleep(0.05)
        second = snakemake(project)
        (project / "held").unlink()
        assert first.wait() == 0
    assert second.returncode != 0
    assert "Another build is running" in second.stderr
    assert contents(project / "results") == contents(small)
