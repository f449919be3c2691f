"""Each edit reruns the jobs that depend on it, and no other."""

import json
import shutil

import pytest

from conftest import ROOT, contents, copy_of_checkout, jobs_of, replace_in, snakemake
from oddsbook.pipeline import templates

GAMES = ("snap", "kuhn", "pile", "walk")
REPORT = ["report", "publish"]
PLOTS = [f"plot {game}" for game in GAMES]
SWEEP = ["sweep_part snap", "sweep snap"]
CHECKED = {
    "snap": ["check snap", "judge snap", "plot snap"],
    "kuhn": ["check kuhn", "plot kuhn"],
    "pile": ["check pile", "judge pile", "plot pile"],
    "walk": ["check walk", "plot walk"],
}
PLAYED = {game: [f"simulate {game}", *CHECKED[game]] for game in GAMES} | {
    "snap": [*["simulate_shard snap"] * 3, "join_shards snap", *CHECKED["snap"]]
}
KUHN = ["solve_lp kuhn", *PLAYED["kuhn"]]
WALK = ["explore walk", "solve_dp walk", *PLAYED["walk"]]

CONFIG_EDITS = {
    "the same, typed differently": ("trials: 1000", "# A comment\ntrials: 1e3", None),
    "one game's rules": ("hands: 3", "hands: 4", KUHN),
    "two values swapped": (
        "ranks: 3\n    copies: 2",
        "ranks: 2\n    copies: 3",
        ["derive_exact snap", *PLAYED["snap"], *SWEEP],
    ),
    "a parameter": ("target: 3", "target: 4", WALK),
    "the seed": ("trials: 1000", "trials: 1000\nseed: 1", [job for game in GAMES for job in PLAYED[game]]),
    "trials": ("trials: 1000", "trials: 2000", [*PLAYED["kuhn"], *PLAYED["pile"], *PLAYED["walk"]]),
    "a claim": ("threshold: 2", "threshold: 3", ["judge pile"]),
    "a sweep": ("ranks: 2..4", "ranks: 2..5", [*SWEEP, "plot snap"]),
    "notes": ("hands: 3", "hands: 3\n    notes: It is worth << value >>.", []),
    "a game's title": ("hands: 3", "hands: 3\n    title: Kuhn poker", []),
    "a new game": (
        "games:",
        "games:\n  new: {family: poker}",
        ["solve_lp new", "simulate new", "check new", "plot new"],
    ),
}
CODE_EDITS = {
    # The matching simulation plays no strategy, so it does not wait for its solver.
    "scripts/oddsbook/families/matching/solve.py": ["derive_exact snap", *CHECKED["snap"], *SWEEP],
    "scripts/oddsbook/families/poker/sequence_form.py": KUHN,
    "scripts/oddsbook/families/stopping/simulate.py": PLAYED["pile"],
    "scripts/oddsbook/publish/figures/style.py": PLOTS,
    "report/sections/poker.md.j2": [],
    "scripts/oddsbook/cli.py": None,
}


def and_the_report(jobs):
    return [] if jobs is None else sorted([*jobs, *REPORT])


def planned(project, **where):
    return jobs_of(snakemake(project, "--dry-run", **where))


@pytest.mark.parametrize(("old", "new", "jobs"), CONFIG_EDITS.values(), ids=CONFIG_EDITS)
def test_an_edit_of_the_config(project, old, new, jobs):
    replace_in(project / "config/config.yaml", old, new)
    assert planned(project) == and_the_report(jobs)


@pytest.mark.parametrize(("file", "jobs"), CODE_EDITS.items(), ids=CODE_EDITS)
def test_an_edit_of_the_code(project, tmp_path, file, jobs):
    root = copy_of_checkout(tmp_path / "checkout")
    with (root / file).open("a") as source:
        source.write("\n# An edit.\n")
    assert planned(project, root=root) == and_the_report(jobs)


def test_an_edit_of_a_rules_file(project):
    replace_in(project / "config/walk.py", "(1, 2)", "(1, 3)")
    assert planned(project) == and_the_report(WALK)


def test_a_second_run_does_nothing_and_prints_the_answers(project, small):
    done = snakemake(project)
    assert jobs_of(done) == []
    assert "kuhn: value = -1/18" in done.stdout
    assert f"Report: {project / 'results/report/index.html'}" in done.stdout
    assert contents(project / "results") == contents(small)


def test_a_template_of_ones_own_reruns_the_report_alone(project):
    (project / "config/mine").mkdir()
    (style := project / "config/mine/style.css").write_text("body { color: teal }")
    replace_in(project / "config/config.yaml", "games:", "templates: mine\ngames:")
    assert jobs_of(snakemake(project)) == and_the_report([])
    assert "color: teal" in (project / "results/report/index.html").read_text(encoding="utf-8")
    style.write_text("body { color: navy }")
    assert planned(project) == and_the_report([])


def test_every_file_of_the_templates_is_tracked():
    assert templates.tracked(None).keys() == contents(ROOT / "report").keys()


def test_caching_survives_the_loss_of_snakemakes_records(project):
    shutil.rmtree(project / ".snakemake")
    idle = snakemake(project, "--dry-run")
    assert jobs_of(idle) == []
    assert "Report:" not in idle.stdout
    replace_in(project / "config/config.yaml", "hands: 3", "hands: 4")
    assert planned(project) == and_the_report(KUHN)


def test_going_back_to_an_earlier_config_gives_the_earlier_results(project, small):
    target = "results/pile/claims.json"
    replace_in(project / "config/config.yaml", "threshold: 2", "threshold: 6")
    changed = snakemake(project, target)
    assert jobs_of(changed) == ["judge pile"]
    assert json.loads((project / target).read_bytes())["claims"][0]["verdict"] == "suboptimal"
    assert "Report:" not in changed.stdout, "the report is not that of this config"
    replace_in(project / "config/config.yaml", "threshold: 6", "threshold: 2")
    assert jobs_of(snakemake(project, target)) == ["judge pile"]
    assert contents(project / "results") == contents(small)
