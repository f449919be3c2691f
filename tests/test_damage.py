"""Nothing damaged, false or withdrawn is published."""

import json
import re
import shlex
import shutil
import subprocess

import pytest

from conftest import contents, copy_of_checkout, jobs_of, replace_in, snakemake
from oddsbook.results import artifacts


def refusal(done):
    assert done.returncode != 0
    assert "Traceback" not in done.stdout + done.stderr
    return done.stderr


def test_every_damaged_file_is_named_with_a_command_that_mends_it(project, small):
    results = project / "results"
    truncated = [results / "snap/simulation.json", next(results.glob("snap/figures/*.svg"))]
    edited = [
        *(results / name for name in ("snap/sweep.csv", "pile/claims.json", "report/index.html")),
        next(results.glob("walk/tables/*.csv")),
    ]
    for path in truncated:
        path.write_bytes(path.read_bytes()[:200])
    for path in edited:
        replace_in(path, "1", "7")
    before = contents(results)

    message = refusal(snakemake(project))
    assert contents(results) == before
    for path in [*truncated, *edited]:
        assert str(path.relative_to(project)) in message

    for command in re.findall(r"\((rm -r .*)\)", message):
        subprocess.run(shlex.split(command), cwd=project, check=True)
    assert "publish" in jobs_of(snakemake(project))
    assert contents(results) == contents(small)


def test_a_sound_artifact_of_another_config_is_not_published(project, small):
    path = project / "results/pile/claims.json"
    record = artifacts.read(path)
    del record["digest"]
    record["provenance"]["params"] = "0" * 64
    artifacts.write(path, record)
    assert "judge pile" in jobs_of(snakemake(project))
    assert contents(project / "results") == contents(small)


def test_a_solver_that_is_wrong_fails_the_build_with_both_figures(project, small, tmp_path):
    root = copy_of_checkout(tmp_path / "checkout")
    with (root / "scripts/oddsbook/families/matching/solve.py").open("a") as solver:
        solver.write(
            "\n\ndef solve(spec, honest=solve):\n"
            "    solution = honest(spec)\n"
            "    solution.quantities['win_probability'] *= 2\n"
            "    return solution\n"
        )
    assert "stored = 2/9, recomputed = 1/9" in refusal(snakemake(project, root=root))
    assert not (project / "results/snap/checks.json").exists()
    assert contents(project / "results/report") == contents(small / "report")


def test_a_failing_report_leaves_the_last_one(project, small):
    replace_in(
        project / "config/config.yaml", "copies: 2", "copies: 2\n    notes: << match_distribution.999 >>"
    )
    message = refusal(snakemake(project))
    assert "match_distribution has no entry '999'" in message.rpartition("Exiting because")[2]
    assert contents(project / "results") == contents(small)


def test_a_removed_game_sweep_or_claim_leaves_nothing_in_the_report(project):
    (project / "config/config.yaml").write_text(
        "games:\n  snap: {family: matching, ranks: 3, copies: 2, trials: 3e6}\nshard_trials: 1e6"
    )
    report = project / "results/report"
    (report / "CNAME").write_text("mine")
    assert jobs_of(snakemake(project)) == ["plot snap", "publish", "report"]
    names = [*contents(report), *(f"snap/{name}" for name in contents(project / "results/snap"))]
    assert [name for name in names if re.search("kuhn|pile|walk|sweep|claims", name)] == []
    for name in ("report.tex", "numbers.tex"):
        assert not re.search(r"(?i)\b(kuhn|walk)\b", (report / name).read_text(encoding="utf-8"))
    assert len(json.loads((report / "report.json").read_bytes())["summary"]) == 1
    assert (report / "CNAME").read_text() == "mine"
    assert (project / "results/kuhn/exact.json").is_file(), "a removed game stays as a cache"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("games:\n  kuhn: {family: poker, handz: 3}\n", "bad.yaml:2: games.kuhn.handz"),
        ("games: [\n", "YAML"),
        ("", "keys at top level"),
    ],
)
def test_a_bad_config_is_refused_before_any_job(project, small, text, cause):
    shutil.rmtree(project / "logs")
    (project / "bad.yaml").write_text(text)
    assert cause in refusal(snakemake(project, "--configfile", project / "bad.yaml"))
    assert not (project / "logs").exists()
    assert contents(project / "results") == contents(small)
