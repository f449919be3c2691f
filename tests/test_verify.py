"""`oddsbook verify` trusts no digest: it does the mathematics again."""

import re
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest

from conftest import FIXTURES, ROOT, oddsbook, replace_in
from oddsbook import OddsbookError, load
from oddsbook.cli import main
from oddsbook.publish.documents.glyphs import fallback_fonts
from oddsbook.results import artifacts
from oddsbook.results.migration import opened, recheck_of
from oddsbook.results.verify import Findings

FORMAT_1 = FIXTURES / "format-1"
RELEASED = FIXTURES / "format-1-published" / "data"
SECOND_RELEASE = FIXTURES / "edition-2" / "data"
HAIR = Fraction(1, 10**30)
HEADLINES = {"snap": "1/9", "kuhn": "-1/18", "pile": "2", "walk": "9/4"}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "results")


def rewrite(path, change):
    """Change a record's JSON, and put the digests of its folder right."""
    record = artifacts.parse(path)
    old = record.pop("digest")
    change(record)
    path.write_bytes(artifacts.sealed(record))
    new = artifacts.parse(path)["digest"]
    for other in path.parent.glob("*.json"):
        if artifacts.parse(other).get("made_from", {}).get(path.stem) == old:
            rewrite(other, lambda later: later["made_from"].update({path.stem: new}))


def forge(path, *keys, by=HAIR):
    def change(entry):
        for key in keys[:-1]:
            entry = entry[key]
        entry[keys[-1]] = str(Fraction(entry[keys[-1]]) + by)

    rewrite(path, change)


def verify(folder, *options):
    return main(["verify", str(folder), *options])


@pytest.mark.parametrize(("name", "answer"), HEADLINES.items())
def test_format_1_still_opens_and_verifies(name, answer, capsys):
    game = opened(FORMAT_1 / name)
    assert game.solution.quantities[game.spec.headline] == Fraction(answer)
    assert verify(FORMAT_1 / name, "--run-rules") == 0, capsys.readouterr().err


@pytest.mark.parametrize(("folder", "count"), [(".", 5), ("report", 5), ("report/data", 4), ("kuhn", 1)])
def test_a_fresh_build_verifies(small, folder, count, capsys):
    assert main(["verify", str(small / folder)]) == 0
    assert capsys.readouterr().out.count(": verified") == count


def test_verify_loads_no_solver_and_no_snakemake(small):
    script = "import sys; from oddsbook.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "verify", small / "report/data"]
    words = subprocess.run(
        command, cwd=ROOT / "scripts", capture_output=True, text=True, check=True
    ).stdout.split()
    assert words.count("verified") == 4
    # The policy table is made again, and needs the parts of `solve` that read a strategy.
    forbidden = (
        r"snakemake.*|numba|scipy\.optimize|oddsbook\.(solve\.(?!floats|short_rules$|"
        r"short_rules.choices).*|families\.\w+\.(solve|simulate))"
    )
    assert [word for word in words if re.fullmatch(forbidden, word)] == []


@pytest.mark.parametrize(
    ("file", "keys"),
    [
        ("snap/exact.json", ["quantities", "win_probability"]),
        ("snap/exact.json", ["quantities", "match_distribution", 2]),
        ("kuhn/exact.json", ["quantities", "value"]),
        ("pile/exact.json", ["quantities", "value"]),
        ("walk/exact.json", ["quantities", "value"]),
        ("snap/sweep.json", ["points", 1, "quantities", "win_probability"]),
        ("snap/claims.json", ["claims", 0, "relative_error"]),
        ("pile/claims.json", ["claims", 0, "loss"]),
        ("kuhn/checks.json", ["simulation", "exact"]),
    ],
)
def test_a_value_altered_by_a_hair_fails_with_every_digest_right(stored, file, keys, capsys):
    forge(stored / file, *keys)
    assert verify(stored, "--run-rules") == 1
    out, err = capsys.readouterr()
    assert file in err
    assert "was changed after" not in err
    assert (out.count("FAILED"), out.count("verified")) == (1, 3)


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b'{"format": 1, "fam', "is truncated"),
        (b'{"format": 3}', "has format 3"),
        (b"[]", "no format version"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(stored, content, fault, capsys):
    (stored / "kuhn/exact.json").write_bytes(content)
    assert main(["verify", str(stored)]) == 1
    assert re.search(f"kuhn/exact.json .*{fault}", capsys.readouterr().err)


def test_windows_line_endings_alter_no_artifact(stored):
    for path in stored.glob("*/*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert verify(stored, "--run-rules") == 0


def test_a_folder_without_results_does_not_pass(tmp_path):
    done = oddsbook("verify", tmp_path)
    assert done.returncode == 1
    assert "holds no results" in done.stderr


def test_a_sweep_without_its_proofs_fails(stored, capsys):
    (stored / "snap/sweep.json").unlink()
    assert main(["verify", str(stored)]) == 1
    assert "sweep.csv cannot be checked" in capsys.readouterr().err


@pytest.fixture
def published(built, tmp_path):
    return shutil.copytree(
        built("verdicts", FIXTURES / "verdicts.yaml", in_process=True), tmp_path / "results"
    )


def fails(folder, capsys, *options):
    assert verify(folder, *options) == 1
    return capsys.readouterr().err


def test_every_kind_of_game_that_an_earlier_version_stored_verifies(capsys):
    assert verify(SECOND_RELEASE, "--run-rules") == 0, capsys.readouterr().err
    assert capsys.readouterr().out.count(": verified") == len(list(SECOND_RELEASE.iterdir()))


@pytest.mark.parametrize(
    "change",
    [
        lambda point: point.update(labels=["99"]),
        lambda point: point["spec"].update(source=point["spec"]["source"] + "\nprint('unread')"),
    ],
)
def test_a_point_of_another_game_fails_before_its_rules_run(tmp_path, change, capsys):
    game = shutil.copytree(SECOND_RELEASE / "claimed", tmp_path / "claimed")
    (game / "sweep.csv").unlink()
    rewrite(game / "sweep.json", lambda record: (record.pop("files"), change(record["points"][0])))
    assert "is of another game" in (error := fails(game, capsys, "--run-rules"))
    assert "unread" not in error


def test_results_without_a_model_open_and_say_what_needs_one():
    result = load(SECOND_RELEASE)["claimed"]
    assert (len(result.sweep), len(result.claims)) == (2, 2)
    for ask in (lambda: result.strategy, lambda: result.table("policy"), lambda: result.figure("policy")):
        with pytest.raises(OddsbookError, match="before models were stored"):
            ask()


def test_one_file_of_format_1_among_newer_ones_does_not_run_the_rules(tmp_path):
    spec = {"family": "custom", "source": "raise SystemExit"}
    records = {"exact": {"format": 2, "spec": spec, "points": [{}]}, "formula": {"format": 1}}
    recheck_of(tmp_path, records, False, findings := Findings()).run()
    assert (findings.needs_rules, findings.faults) == (True, [])


def test_results_without_a_model_are_not_verified_without_the_flag(capsys):
    assert verify(SECOND_RELEASE) == 1
    out = capsys.readouterr().out
    assert out.count("needs --run-rules") == len(list(SECOND_RELEASE.iterdir()))
    assert "verified" not in out


@pytest.mark.parametrize(
    ("file", "keys", "by"),
    [
        ("ruin/exact.json", ["quantities", "tosses"], HAIR),
        ("ruin/exact.json", ["certificate", "values", 2], HAIR),
        ("ruin/formula.json", ["maximum", "value"], HAIR),
        ("race/exact.json", ["quantities", "player_rule_values", "B"], HAIR),
        ("race/exact.json", ["quantities", "moves_variance"], HAIR),
        ("guess/exact.json", ["quantities", "variance"], HAIR),
        ("board/exact.json", ["quantities", "squares", "1"], HAIR),
        ("bounded/exact.json", ["bounds", "value", 0], Fraction(2, 10**14)),
        ("endless/exact.json", ["bounds", "value", 1], Fraction(-9, 10**14)),
        ("claimed/claims.json", ["claims", 0, "loss"], HAIR),
        ("stones/sweep.json", ["points", 1, "quantities", "player_values", "B"], HAIR),
        ("claimed/sweep.json", ["points", 1, "quantities", "value"], HAIR),
        ("pennies/claims.json", ["claims", 0, "value"], HAIR),
    ],
)
def test_a_false_value_of_the_second_release_fails_with_every_digest_right(tmp_path, file, keys, by, capsys):
    game = shutil.copytree((SECOND_RELEASE / file).parent, (tmp_path / file).parent)
    forge(tmp_path / file, *keys, by=by)
    assert file in fails(game, capsys, "--run-rules")


def test_the_releases_data_verifies_with_its_verdicts_and_names_its_latex(capsys):
    verdicts = [claim["verdict"] for claim in artifacts.read(RELEASED / "pig/claims.json")["claims"]]
    assert verdicts == ["optimal", "wrong", "consistent"]
    assert verify(RELEASED, "--run-rules") == 0
    out = capsys.readouterr().out
    assert out.count(": verified") == 4
    assert re.search(r"Not checked: the formulas in .*pig/exact.json \(survival", out)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("coin/tables/quantities.csv", "1/2", "1/3"),
        ("fair/tables/game.efg", "1/4", "1/5"),
        ("tie/tables/policy.csv", "keep,True", "keep,False"),
        ("pig/tables/bust_curve.csv", "0.333", "0.343"),
    ],
)
def test_an_edited_table_of_the_release_fails_without_any_digest(tmp_path, file, old, new, capsys):
    data = shutil.copytree(RELEASED, tmp_path / "data")
    replace_in(data / file, old, new)
    assert f"{file} differs" in fails(data / file.partition("/")[0], capsys, "--run-rules")


def test_a_verdict_that_neither_rules_give_fails(tmp_path, capsys):
    game = shutil.copytree(RELEASED / "pig", tmp_path / "pig")
    rewrite(game / "claims.json", lambda record: record["claims"][1].update(verdict="rounded"))
    assert "claim 2 has verdict rounded" in fails(game, capsys)


def test_a_font_of_the_reports_data_is_compared_with_its_original(published, tmp_path, capsys):
    data = shutil.copytree(published / "report/data", tmp_path / "copy")
    font = data / fallback_fonts()[0].name
    shutil.copy(fallback_fonts()[0], font)
    assert main(["verify", str(data)]) == 0
    assert ".ttf" not in capsys.readouterr().out
    font.write_text("another")
    assert main(["verify", str(data)]) == 0
    assert f"Not checked: {font}" in capsys.readouterr().out


def test_a_users_own_files_are_named_and_fail_nothing(published, capsys):
    own = [
        "notes.txt",
        "report/CNAME",
        "report/data/mine.csv",
        "pig/tables/mine.csv",
        "pig/figures/mine.svg",
        "drafts/a.html",
    ]
    for name in own:
        (published / name).parent.mkdir(exist_ok=True)
        (published / name).write_text("mine")
    assert main(["verify", str(published)]) == 0
    named = re.findall("Not checked: (.*) \\(", capsys.readouterr().out)
    assert sorted(named) == sorted(str(published / name) for name in own)


@pytest.mark.parametrize(
    ("asked", "edited", "deleted"),
    [
        ("report/data", "report/data/baby/tables/quantities.csv", None),
        ("report/data", "report/data/baby/tables/quantities.csv", "report/report.json"),
        ("report/data/baby", "report/data/baby/tables/game.efg", "report/report.json"),
        (".", "report/index.html", "report/report.json"),
        ("report", "report/figures/baby/strategy.svg", "report/report.json"),
        (".", "baby/tables/endings.csv", "baby/plots.json"),
        ("baby", "baby/figures/tree.svg", "baby/plots.json"),
        (".", "baby/tables/endings.csv", "baby/exact.json"),
    ],
)
def test_an_edited_output_fails_whether_or_not_its_digest_is_there(published, asked, edited, deleted, capsys):
    replace_in(published / edited, "1", "2")
    if deleted:
        (published / deleted).unlink()
    assert edited in fails(published / asked, capsys)


@pytest.mark.parametrize("name", ["tables/endings.csv", "figures/strategy.csv", "figures/play.json"])
def test_a_false_table_fails_with_its_digest_right(published, name, capsys):
    replace_in(path := published / "baby" / name, "1", "2")
    rewrite(
        published / "baby/plots.json",
        lambda r: r["files"].update(artifacts.digests({name: path.read_bytes()})),
    )
    assert f"{name} differs" in fails(published / "baby", capsys)


def test_a_false_value_in_the_reports_data_fails_with_every_digest_right(published, capsys):
    report = published / "report"
    rewrite(report / "data/baby/exact.json", lambda record: record["quantities"].update(variance="1"))
    files = {
        path.relative_to(report).as_posix(): path.read_bytes() for path in report.glob("data/baby/*.json")
    }
    rewrite(report / "report.json", lambda record: record["files"].update(artifacts.digests(files)))
    assert "data/baby/exact.json fails its checks" in fails(published, capsys)


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("checks.json", lambda record: record["simulation"].update(p_value=0.123)),
        ("checks.json", lambda record: record["simulation"].update(trials=10**9)),
        ("checks.json", lambda record: record["checks"][-1]["figures"].update(standard_errors=0.123)),
        ("checks.json", lambda record: record["checks"][0].update(name="A check that never ran")),
        ("checks.json", lambda record: record.update(checks=3)),
        ("claims.json", lambda record: record["claims"][6].update(p_value=0.123)),
        ("claims.json", lambda record: record["claims"][1].update(verdict="wrong")),
        ("claims.json", lambda record: record["claims"][1].update(published="many")),
        ("claims.json", lambda record: record["claims"][0].update(threshold=[])),
        ("simulation.json", lambda record: record.update(standard_error=0.001)),
        ("simulation.json", lambda record: record.update(squares="0")),
        ("exact.json", lambda record: record["quantities"].update(value="1/0")),
        ("exact.json", lambda record: record.update(spec={})),
    ],
)
def test_a_false_statistic_or_a_wrong_shape_is_named(published, file, change, capsys):
    rewrite(published / "pig" / file, change)
    assert f"pig/{file}" in fails(published / "pig", capsys)
