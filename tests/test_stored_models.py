"""A build runs the rules once, into a model. All that follows reads data, and so does `verify`."""

import shutil
from dataclasses import replace
from fractions import Fraction

import pytest

from conftest import contents, jobs_of, snakemake
from in_process import build_in_process
from oddsbook import solve
from oddsbook.config.book import load_book
from oddsbook.model.certificates import read_certificate
from oddsbook.model.model import Model
from oddsbook.pipeline.plan import Plan
from oddsbook.results import artifacts
from oddsbook.results.stored import StoredGame
from oddsbook.support.errors import OddsbookError
from test_verify import fails, forge, rewrite, verify

RULES = '''
import os
if os.environ.get("RULES_MUST_NOT_RUN"): raise SystemExit("the rules ran")
def start(): return 0
def moves(state, p=Fraction(1, 3)):
    if state == "over": return {}
    return {"quit": [(1, "over", 0)], "wait": [(1, 0, 0)], "toss": [(p, "over", 3), (1 - p, "over", 0)]}
def dawdle(state): return "wait"
def hedge(state, share):
    """Quit or toss."""
    return {"quit": share, "toss": 1 - share}
def play(rng): return rng.integers(1, 7)
'''
CONFIG = """
trials: 500
games:
  toss:
    family: custom
    rules: rules.py
    parameters: {p: 1/3, share: 1/4}
    sweep: {p: [1/4, 1/2]}
    claims: [{strategy: dawdle}, {strategy: hedge, source: Ann}, {quantity: value, published: 1}]
    notes: A note.
  curve: {family: custom, rules: rules.py, parameters: {p: 1/3}, formula: {parameter: p, between: [1/9, 1]}}
  die: {family: experiment, rules: rules.py}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    (folder / "rules.py").write_text(RULES)
    (folder / "config.yaml").write_text(CONFIG)
    build_in_process(folder, folder / "config.yaml")
    return folder


@pytest.fixture
def data(project, tmp_path):
    return shutil.copytree(project / "results/report/data", tmp_path / "data")


def test_claimed_strategies_are_valued_from_the_model(project):
    game = StoredGame.read(project / "results/toss", "toss", ["claims"])
    figures = [
        [claim[key] for key in ("verdict", "value", "loss", "ending_chance")] for claim in game.claims[:2]
    ]
    assert figures == [["suboptimal", "0", "1", "0"], ["suboptimal", "3/4", "1/4", "1"]]
    assert game.claims[1]["description"] == "Quit or toss."


def test_verify_runs_stored_code_only_when_asked(data, monkeypatch, capsys):
    assert verify(data, "--run-rules") == 0
    assert capsys.readouterr().out.count("Confirmed") == 3
    monkeypatch.setenv("RULES_MUST_NOT_RUN", "1")
    assert verify(data) == 0
    out = capsys.readouterr().out
    assert out.count(": verified") == out.count("Needs --run-rules") == 3
    assert fails(data, capsys, "--run-rules").count("the rules ran") >= 3


@pytest.mark.parametrize(
    ("game", "old", "new", "named"),
    [
        ("toss", '"over", 3', '"over", 4', ["model.json", "sweep.json"]),
        ("toss", 'return "wait"', 'return "quit"', ["model.json"]),
        ("curve", "(p, ", "(p if p == Fraction(1, 3) else p * p, ", ["formula.json"]),
        ("die", "(1, 7)", "(1, 8)", ["simulation.json"]),
    ],
)
def test_rules_that_give_other_results_fail_when_they_are_run(data, game, old, new, named, capsys):
    def edit(record):
        for holder in record.get("points", [record]):
            if "spec" in holder:
                holder["spec"]["source"] = holder["spec"]["source"].replace(old, new)

    shutil.rmtree(data / game / "tables")
    for path in (data / game).glob("*.json"):
        rewrite(path, edit)
    assert verify(data / game) == 0
    faults = fails(data / game, capsys, "--run-rules")
    assert all(name in faults for name in named)


@pytest.mark.parametrize(
    ("file", "keys"),
    [
        ("exact.json", ["quantities", "value"]),
        ("claims.json", ["claims", 1, "loss"]),
        ("claims.json", ["claims", 0, "ending_chance"]),
        ("sweep.json", ["points", 0, "quantities", "value"]),
    ],
)
def test_a_false_value_fails_with_every_digest_right(data, file, keys, capsys):
    forge(data / "toss" / file, *keys)
    assert f"toss/{file}" in fails(data / "toss", capsys)


def test_the_answers_are_proved_against_the_stored_arrays(data, capsys):
    record = artifacts.read(path := data / "toss/model.json")
    model = read_certificate(Model, record["model"])
    old = record.pop("digest")
    artifacts.write(path, record | {"model": replace(model, weights=model.weights * 0 + 1)})
    new = artifacts.parse(path)["digest"]
    assert new != old
    for name in ("exact", "checks"):
        rewrite(path.with_stem(name), lambda later: later["made_from"].update(model=new))
    assert "exact.json fails its checks" in fails(data / "toss", capsys)


@pytest.mark.parametrize("name", ["model.npz", "exact.npz", "sweep.npz", "claims.npz"])
@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-99])]
)
def test_lost_or_damaged_arrays_are_named(data, name, damage, capsys):
    damage(data / "toss" / name)
    assert name in fails(data / "toss", capsys)
    with pytest.raises(OddsbookError, match=name):
        StoredGame.read(data / "toss", "toss", ["claims", "sweep"])


def test_only_the_rules_and_the_claimed_functions_decide_the_model(project, tmp_path):
    def digest_after(old, new):
        shutil.copy(project / "rules.py", tmp_path)
        (tmp_path / "config.yaml").write_text(CONFIG.replace(old, new))
        return Plan(load_book([tmp_path / "config.yaml"], ())).params("toss", "model").digest

    edits = [
        ("", ""),
        ("published: 1", "published: 2"),
        ("A note", "More"),
        ("Ann", "Bo"),
        ("trials: 500", "seed: 5"),
    ]
    assert len({digest_after(*edit) for edit in edits}) == 1
    assert digest_after("{strategy: dawdle}, ", "") != digest_after("", "")


def test_deleted_arrays_are_made_again_and_pieces_leave_none(project, tmp_path):
    for name in ("rules.py", "config.yaml"):
        shutil.copy(project / name, tmp_path)
    options = [
        "--configfile",
        tmp_path / "config.yaml",
        "--",
        "results/toss/model.json",
        "results/toss/sweep.json",
    ]
    assert jobs_of(snakemake(tmp_path, *options)) == ["explore toss", "sweep toss", "sweep_part toss"]
    built = contents(tmp_path / "results")
    assert {name for name in built if name.endswith(".npz")} == {"toss/model.npz", "toss/sweep.npz"}
    assert built["toss/model.npz"] == contents(project / "results")["toss/model.npz"]
    (tmp_path / "results/toss/model.npz").unlink()
    assert jobs_of(snakemake(tmp_path, *options)) == ["explore toss"]
    assert contents(tmp_path / "results") == built


def test_python_asks_about_the_users_own_states_and_moves():
    source = """
def start(): return frozenset()
def moves(held):
    toss = lambda size: [(Fraction(1, 2), frozenset({size}), size), (Fraction(1, 2), frozenset({0}), 0)]
    return {} if held else {(size, "coins"): toss(size) for size in (1, 2)}
"""
    strategy = solve({"family": "custom", "source": source}).strategy
    assert dict(strategy) == {frozenset(): (2, "coins")}
    assert strategy.worths(frozenset()) == {(1, "coins"): Fraction(1, 2), (2, "coins"): 1}
    assert (strategy.value(frozenset()), len(strategy.table())) == (1, 2)
    with pytest.raises(KeyError, match="the game is over"):
        strategy[frozenset({1})]
    with pytest.raises(OddsbookError, match="no play reaches"):
        strategy([])
