"""The workflow as a Snakemake user meets it."""

import json
import re
import shutil

from conftest import ROOT, SMALL, contents, jobs_of, snakemake


def test_the_default_config_applies_in_any_folder(tmp_path):
    jobs = jobs_of(snakemake(tmp_path / "new folder", "--dry-run"))
    assert {"derive_exact frustration", "solve_lp baby-poker", "solve_dp riddler-solitaire"} < set(jobs)


def test_a_config_file_replaces_the_default_and_any_artifact_is_a_target(tmp_path):
    wanted = ["snap/sweep.csv", "pile/claims.json", "kuhn/figures", "walk/simulation.json"]
    jobs = jobs_of(snakemake(tmp_path, *(f"results/{name}" for name in wanted), "-n", "--configfile", SMALL))
    assert [job for job in jobs if "snap" in job] == ["sweep snap", "sweep_part snap"]
    assert [job for job in jobs if "walk" in job] == ["explore walk", "simulate walk", "solve_dp walk"]
    assert {"judge pile", "plot kuhn"} < set(jobs)
    assert "report" not in jobs
    assert snakemake(tmp_path, "results/frustration/exact.json", "-n", "--configfile", SMALL).returncode != 0


def test_the_command_line_sets_trials_and_seed(tmp_path):
    target = "results/frustration/simulation.json"
    assert jobs_of(snakemake(tmp_path, target, "--config", "trials=1e4", "seed=03")) == [
        "simulate frustration"
    ]
    simulation = json.loads((tmp_path / target).read_bytes())
    assert (simulation["trials"], simulation["seed"]) == (10_000, 3)


def test_a_sweep_of_200_points_takes_three_jobs(tmp_path):
    (config := tmp_path / "config.yaml").write_text(
        "games:\n  snap: {family: matching, sweep: {ranks: 1..50, copies: 1..4}}"
    )
    jobs = jobs_of(snakemake(tmp_path, "results/snap/sweep.csv", "--configfile", config))
    assert jobs == ["sweep snap", "sweep_part snap", "sweep_part snap"]
    rows = (tmp_path / "results/snap/sweep.csv").read_text().splitlines()
    assert [row.split(",")[:2] for row in rows[1:]] == [
        [f"{r}", f"{c}"] for r in range(1, 51) for c in range(1, 5)
    ]
    assert rows[0] == "ranks,copies,exact,decimal"
    assert "4,1,3/8,0.375" in rows


def test_every_job_writes_a_log(small):
    logs = [path.read_text(encoding="utf-8") for path in (small.parent / "logs").rglob("*.log")]
    written = {re.search(r"wrote (?:results/)?(\S+)", log)[1] for log in logs}
    assert {name for name in contents(small) if re.fullmatch(r"\w+/\w+\.json", name)} < written


def test_lint_finds_nothing(tmp_path):
    done = snakemake(tmp_path, "--lint")
    assert done.returncode == 0, done.stderr


def test_the_rule_graph_has_every_rule(tmp_path):
    formula = "games={kuhn: {formula: {parameter: bets, between: [1, 2]}}}"
    graph = snakemake(tmp_path, "--rulegraph", "--configfile", SMALL, "--config", formula).stdout
    sources = "".join(path.read_text() for path in (ROOT / "workflow/rules").glob("*.smk"))
    assert graph.startswith("digraph")
    rules = {"all", *re.findall(r"(?m)^(?:rule|use rule \w+ as) (\w+)", sources)} - {"plot_file", "draw"}
    assert set(re.findall(r'label = "(\w+)"', graph)) == rules


def test_snakemakes_own_report_has_captions_and_categories(project):
    done = snakemake(project, "--report", project / "workflow.html")
    assert done.returncode == 0, done.stderr
    page = (project / "workflow.html").read_text(encoding="utf-8")
    for text in ("Article", "Figures", "sweep.csv", "report.pdf", "with the certificate that proves them"):
        assert text in page


def test_one_figure_or_table_is_a_target(project):
    before, figure = contents(project / "results/kuhn"), "results/kuhn/figures/tree.svg"
    assert jobs_of(snakemake(project, figure, "results/kuhn/tables/game.efg")) == []
    shutil.rmtree(project / "results/kuhn/figures")
    assert jobs_of(snakemake(project, figure)) == ["plot_file kuhn"]
    assert "Did you mean tree.svg" in snakemake(project, "results/kuhn/figures/tree-2.svg").stderr
    assert snakemake(project).returncode == 0
    assert contents(project / "results/kuhn").items() <= before.items()
    assert (project / figure).is_file()
