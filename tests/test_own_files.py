"""A build deletes and overwrites only what Oddsbook made."""

import shutil

import pytest

from conftest import SMALL, contents, jobs_of, replace_in, snakemake
from oddsbook.config.book import load_book
from oddsbook.pipeline import guard, ledger
from oddsbook.pipeline.plan import Plan
from oddsbook.support.errors import OddsbookError

IN_THE_WAY = {
    "results": "results",
    "logs": "logs",
    "results/report": "results/report",
    "results/snap": "results/snap",
    "results/report/index.html": "results/report/index.html",
    "results/report/report.json": "results/report/report.json",
    "results/report/data/survey.csv": "results/report/data",
    "results/report/figures/logo.png": "results/report/figures",
    "results/snap/exact.json": "results/snap/exact.json",
    "results/snap/checks.json/notes.txt": "results/snap/checks.json",
    "results/snap/sweep.csv": "results/snap/sweep.csv",
    "results/kuhn/figures/tree.svg": "results/kuhn/figures",
    "logs/report.log": "logs/report.log",
    "logs/snap/check.log": "logs/snap/check.log",
}
ADDED = [
    *("README", ".draft/post.md", ".notes.partial", "report/CNAME", "report/data/survey.csv"),
    *("report/data/kuhn/notes.txt", "report/figures/snap/photo.svg", "snap/figures/sketch.svg"),
    *("snap/tables/scores.csv", "snap/pieces/mine.json", "snap/.exact.json.1.partial", "snap/formula.json"),
    *("kuhn/sweep.csv", "kuhn/figures/old/tree.svg"),
]


def add(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("my own words")


def refusal(folder, monkeypatch):
    monkeypatch.chdir(folder)
    with pytest.raises(OddsbookError) as error:
        guard.inspect(Plan(load_book([SMALL])))
    return str(error.value)


@pytest.mark.parametrize(("file", "named"), IN_THE_WAY.items())
def test_a_file_in_the_way_is_named(tmp_path, monkeypatch, file, named):
    add(tmp_path / file)
    assert refusal(tmp_path, monkeypatch).startswith(f"{named} is in the way")


@pytest.mark.parametrize("name", ["snap/exact.json", "kuhn/figures/tree.svg", "kuhn/tables", "report/data"])
def test_a_link_in_the_place_of_a_result_is_named(project, monkeypatch, name):
    path = project / "results" / name
    path.symlink_to(path.rename(project / "elsewhere"))
    assert f"results/{name} is in the way" in refusal(project, monkeypatch)


def test_a_site_stops_the_build_before_any_job(tmp_path):
    add(tmp_path / "results/report/index.html")
    done = snakemake(tmp_path, "--configfile", SMALL, "--forceall")
    assert done.returncode != 0
    assert "results/report/index.html is in the way" in done.stderr
    assert list(contents(tmp_path / "results")) == ["report/index.html"]
    assert not (tmp_path / "logs").exists()


def test_added_files_survive_and_are_not_published(project):
    results, config = project / "results", project / "config/config.yaml"
    for name in ADDED:
        add(results / name)
    shutil.rmtree(project / ".snakemake")
    (results / "snap/plots.json").unlink()
    config.write_text("games:\n  snap: {family: matching, ranks: 3, trials: 100, notes: << nothing >>}")
    assert "nothing" in snakemake(project).stderr.rpartition("Exiting because")[2]
    replace_in(config, "<< nothing >>", "Words.")
    assert "publish" in jobs_of(snakemake(project, "--forceall"))
    target = snakemake(project, "results/snap/figures/sketch.svg", "--force")
    assert "sketch.svg is in the way" in target.stderr
    assert snakemake(project, "--report", project / "workflow.html").returncode == 0
    page = (project / "workflow.html").read_text(encoding="utf-8")
    assert ("first_match.svg" in page, "sketch.svg" in page) == (True, False)
    found = contents(results)
    assert sorted(name for name in found if found[name] == found["README"]) == sorted(ADDED)
    assert [name for name in found if "sweep" in name and "snap" in name] == []
    assert [name for name in found if name.startswith("report/") and "kuhn" in name] == [ADDED[5]]


def test_a_job_does_not_overwrite_a_file_whose_name_it_newly_needs(project, monkeypatch):
    add(mine := project / "results/kuhn/figures/sweep.svg")
    replace_in(project / "config/config.yaml", "hands: 3", "hands: 3\n    sweep: {hands: 3..4}")
    assert "results/kuhn/figures/sweep.svg is in the way" in snakemake(project).stderr
    assert mine.read_text() == "my own words"
    monkeypatch.chdir(project)
    assert not ledger.is_ours(mine.relative_to(project))
    mine.unlink()
    assert jobs_of(snakemake(project, "results/kuhn/figures/")) == ["plot kuhn"]
