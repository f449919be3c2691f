"""The `oddsbook` command and the Python interface."""

import json
import pickle
import shutil
from fractions import Fraction

import pytest

import oddsbook as package
from conftest import ROOT, SMALL, jobs_of, oddsbook
from oddsbook.cli import main

SNAP = "games:\n  café: {family: matching, ranks: 3, copies: 2}\n"


@pytest.mark.parametrize(
    ("arguments", "first_line"),
    [
        (["poker"], "value = 5/54 (0.09259259259)"),
        (["Poker", "hands=3", "deal=cards", "bet_after_check=true"], "value = -1/18 (-0.05555555556)"),
        (["matching", "ranks=4", "--all", "copies=1"], "win_probability = 3/8 (0.375)"),
        (["stopping", "cards=[1, 2, 3]"], "value = 2"),
        (["custom", f"rules={SMALL.with_name('walk.py')}", "parameters={target: 3}"], "value = 9/4 (2.25)"),
    ],
)
def test_solve(arguments, first_line, capsys):
    assert main(["solve", *arguments]) == 0
    assert capsys.readouterr().out.splitlines()[0] == first_line


def test_solve_prints_every_quantity_as_json(capsys):
    assert main(["solve", "stopping", "--all", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["value"], printed["threshold"]) == ("10709/693", "28")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pocker"], "Did you mean poker?"),
        (["poker", "hand=3"], "Did you mean hands"),
        (["poker", "hands"], "key=value"),
        (["poker", "hands=3", "hands=4"], "each key once"),
        (["poker", "hands=[3"], "not valid YAML"),
        (["custom", "rules=nowhere.py"], "cannot read nowhere.py"),
    ],
)
def test_solve_refuses_with_the_cause(arguments, message, capsys):
    assert main(["solve", *arguments]) == 1
    assert message in capsys.readouterr().err


def test_help_and_version():
    assert oddsbook("--version").stdout == f"oddsbook {package.__version__}\n"
    text = oddsbook("--help").stdout
    assert all(command in text for command in ("init", "run", "solve", "verify"))


def test_init_writes_the_default_config_and_never_overwrites(tmp_path, capsys):
    config = tmp_path / "new folder/config.yaml"
    assert main(["init", str(config.parent)]) == 0
    assert config.read_bytes() == (ROOT / "config/config.yaml").read_bytes()
    assert "properties" in json.loads(config.with_name("schema.json").read_bytes())
    config.write_text("mine")
    assert main(["init", str(config.parent)]) == 1
    assert config.read_text() == "mine"
    assert "exists already" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_run_reads_other_encodings_and_passes_options_on(tmp_path, encoding):
    (tmp_path / "my games.txt").write_text(SNAP, encoding=encoding)
    options = ["--directory", "out put", "results/café/simulation.json", "--config", "trials=0", "seed=3"]
    assert jobs_of(oddsbook("run", "my games.txt", "--verbose", *options, cwd=tmp_path)) == ["simulate café"]
    assert json.loads((tmp_path / "out put/results/café/simulation.json").read_bytes())["seed"] == 3


def test_run_finds_the_config_beside_a_file_named_like_a_library(tmp_path):
    (tmp_path / "config.yaml").write_text(SNAP, encoding="utf-8")
    (tmp_path / "yaml.py").write_text("raise SystemExit('the wrong yaml')")
    assert jobs_of(oddsbook("run", "results/café/exact.json", "-n", cwd=tmp_path)) == ["derive_exact café"]


def test_run_takes_a_configfile_in_place_of_the_one_here(tmp_path):
    (tmp_path / "config.yaml").write_text("not a key: 1")
    assert "solve_lp kuhn" in jobs_of(oddsbook("run", "-n", "--configfile", SMALL, cwd=tmp_path))


@pytest.mark.parametrize(("arguments", "message"), [([], "oddsbook init"), (["typo.yaml"], "cannot read")])
def test_run_without_a_config_says_so(tmp_path, arguments, message):
    done = oddsbook("run", *arguments, cwd=tmp_path)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_the_python_interface():
    result = package.solve({"family": "poker", "hands": 6})
    assert result.quantities["value"] == Fraction(5, 54)
    assert (result.family, result.headline) == ("poker", "value")
    assert "strategy_a" in dict(result.quantities)
    assert package.solve(result.spec).spec == result.spec
    assert package.solve({"family": "poker", "ante": 0.1, "bets": Fraction(1, 10)}).quantities[
        "value"
    ] == Fraction(5, 540)
    with pytest.raises(package.OddsbookError, match="hands"):
        package.solve({"family": "poker", "hands": -1})


PRIZE = """
def start(): return True
def moves(is_on): return {"take": [(1, False, %s)], "leave": [(1, False, 0)]} if is_on else {}
"""


@pytest.mark.parametrize("more", [{}, {"sweep": {"goal": ["min", "max"]}}])
def test_a_result_can_be_sent_to_another_process(more):
    result = package.solve({"source": PRIZE % 3, "family": "custom"} | more)
    assert result.strategy[True] == "take"
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, copy.strategy[True]) == (result, "take")


def test_a_result_outlives_the_folder_of_its_rules(tmp_path):
    (tmp_path / "prize.py").write_text(PRIZE % 3)
    result = package.solve({"rules": str(tmp_path / "prize.py")})
    shutil.rmtree(tmp_path)
    assert result.quantities["opening_worths"] == [0, 3]


def test_a_result_does_not_mix_the_answers_for_old_and_new_data(tmp_path):
    (tmp_path / "prize.py").write_text(
        PRIZE % "int(Path('prize.txt').read_text())" + "from pathlib import Path"
    )
    (tmp_path / "prize.txt").write_text("3")
    result = package.solve({"rules": str(tmp_path / "prize.py")})
    (tmp_path / "prize.txt").write_text("4")
    with pytest.raises(package.OddsbookError, match="has changed"):
        result.quantities["opening_worths"]
