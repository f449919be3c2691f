import json
from fractions import Fraction

import pytest

from in_process import build_in_process
from oddsbook.cli import main
from oddsbook.config.game import read_game
from oddsbook.publish.text.sweep_table import plain_table, sweep_table
from oddsbook.results.answering import sampling_of, solve_sweep
from oddsbook.results.sweeps import SolvedSweep
from oddsbook.support.errors import OddsbookError
from oddsbook.support.paths import HOME

RUIN = ["custom", f"rules={HOME / 'config/examples/rules/ruin.py'}", "chips=1"]
TOUR = """
def start(): return 0
def moves(state, size): return {"go": [(Fraction(1, 2), (state + 1) % size, 0), (Fraction(1, 2), 0, 0)]}
def square(state): return ["a & b", "c_%", "$d"][state]
"""
TOSS = """
def start(): return "go"
def moves(state, p): return {"flip": [(p, "Won", 1), (1 - p, "Lost", 0)]} if state == "go" else {}
def outcome(state): return state
"""
RULES = """
def start(): return 0
def moves(state, size): return {} if state else {"go": [(Fraction(1, size), n + 1, 0) for n in range(size)]}
def square(state): return ["", "a & b", "c_%", "$d{"][state]
def prize(stake): return stake * (3 - stake)
def play(rng, stake):
    return {"prize": rng.choice(2) * prize(stake), "lucky": rng.random() < 0.0001}
"""
CONFIG = """
trials: 1000
games:
  tour:
    {family: custom, rules: r.py, parameters: {size: 3}, ask: {at: {final: square}}, sweep: {size: 2..3},
     headline: at.a & b, notes: "Shares: << at >> and $<< at >>$."}
  bet:
    family: experiment
    rules: r.py
    parameters: {stake: 1}
    sweep: {stake: 1..3}
    claims: [{quantity: prize, published: 1}, {quantity: prize, published: 3/2}]
    notes: "The prize is << prize >>, or << prize | fraction >>."
"""


def solved(capsys, *arguments):
    assert main(["solve", *arguments]) == 0
    return capsys.readouterr().out


def test_the_command_sets_parameters_and_digits(capsys):
    assert solved(capsys, *RUIN, "target=3", "digits=3") == "value = 1/3 (0.333)\n"
    assert solved(capsys, *RUIN, "parameters.target=2", "heads=1/4") == "value = 1/4 (0.25)\n"
    assert main(["solve", *RUIN, "target=2", "haeds=1/4"]) == 1
    assert "Did you mean heads" in capsys.readouterr().err


def test_the_command_prints_a_sweep_and_names_its_ties(capsys):
    lines = solved(capsys, *RUIN, "sweep.target=2..3", "sweep.goal=[max, min]").splitlines()
    assert lines[1].split() == ["2", "max", "1/2", "=", "0.5"]
    assert lines[-2:] == ["Highest at target = 2, goal = max.", "Tied: target = 2, goal = min."]
    records = json.loads(solved(capsys, *RUIN, "sweep={target: 2..4}", "--json"))
    assert records[2] == {"setting": {"target": "4"}, "value": "1/4"}


def test_bounds_that_overlap_are_not_ranked():
    spec = read_game("game", {"family": "poker"}, HOME).spec.record()
    points = [
        {
            "labels": [str(number)],
            "spec": spec,
            "quantities": {"value": None},
            "certificate": {},
        }
        | {"bounds": {"value": [Fraction(low, 10**4), Fraction(low + 3, 10**4)]}}
        for number, low in enumerate([1110, 2220, 2221])
    ]
    sweep = SolvedSweep(["n"], points)
    assert sweep.best == [2, 1]
    assert sweep.csv().decode().splitlines()[1] == "0,,0.111,proved to 3 digits"
    assert plain_table(sweep, 6).endswith("Too close to tell apart: n = 1.")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweeps")
    (folder / "r.py").write_text(RULES)
    (folder / "config.yaml").write_text(CONFIG)
    build_in_process(folder, folder / "config.yaml")
    return folder / "results"


def test_a_whole_table_is_swept():
    entry = {"family": "custom", "source": TOUR, "parameters": {"size": 3}, "sweep": {"size": "2..3"}}
    game = read_game("tour", entry | {"ask": {"at": {"long_run": "square"}}}, HOME)
    sweep = solve_sweep(game, sampling_of(game))
    rows = sweep.csv().decode().splitlines()
    assert rows[0] == "size,entry,exact,decimal"
    assert {"2,a & b,2/3,0.666666666666667", "3,$d,1/7,0.142857142857143"} < set(rows)
    table = sweep_table(vars(sweep))
    assert sweep.best == []
    assert dict(zip(table.columns, table.rows[0][1], strict=True))["$d"].value is None


def test_a_swept_entry_of_chance_zero_is_zero_and_a_misspelt_one_is_refused(capsys):
    rules = "source=" + json.dumps(TOSS)
    arguments = ["custom", rules, "ask={ending: {final: outcome}}", "sweep.p=[0, 1/2, 1]", "--json"]
    records = json.loads(solved(capsys, *arguments, "headline=ending.Won"))
    assert [list(record.values())[1] for record in records] == ["0", "1/2", "1"]
    assert main(["solve", *arguments, "headline=ending.Wno"]) == 1
    assert "Did you mean Won?" in capsys.readouterr().err


def test_an_entry_is_swept_and_its_key_stays_text(results):
    assert (results / "tour/sweep.csv").read_text().splitlines()[1] == "2,1/2,0.5"
    assert r"\oddsdefine{tour}{at.a -26- b}{0.333333}" in (results / "report/numbers.tex").read_text()
    assert "a &amp; b: 1/3" in (results / "report/index.html").read_text()


def test_an_experiment_is_called_estimated_everywhere(results):
    page = " ".join((results / "report/index.html").read_text().split())
    for text in ("Estimated", "cannot be trusted", "Consistent with the estimate"):
        assert text in page
    claims = json.loads((results / "bet/claims.json").read_text())["claims"]
    assert [claim["verdict"] for claim in claims] == ["consistent", "disagrees"]
    assert "(estimated from 1,000 games)" in (results / "report/report.json").read_text()
    for table in ("sweep.csv", "tables/quantities.csv"):
        assert "estimated" in (results / "bet" / table).read_text().splitlines()[1].split(",")
    assert json.loads((results / "bet/exact.json").read_text())["quantities"] == {
        "prize": None,
        "lucky": None,
    }


@pytest.mark.parametrize("options", [[], ["--run-rules"]])
def test_both_verify(results, options):
    assert main(["verify", str(results), *options]) == 0


def test_a_gambit_game_is_not_swept_over_files_that_it_would_not_read(tmp_path):
    (tmp_path / "a.nfg").write_text('NFG 1 R "" { "A" "B" } { 1 1 } 1 -1')
    with pytest.raises(OddsbookError, match="Give each file a game of its own"):
        read_game("g", {"family": "gambit", "file": "a.nfg", "sweep": {"file": ["a.nfg", "b.nfg"]}}, tmp_path)
