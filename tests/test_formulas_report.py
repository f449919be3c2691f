"""What the report says of a formula, and that `verify` proves it again."""

import json
import shutil

import pytest

from formula_games import one_move
from in_process import build_in_process
from oddsbook.cli import main
from oddsbook.config.book import load_book
from oddsbook.config.problems import ConfigError
from oddsbook.results import artifacts
from reading import assert_well_set, section

GAMES = {
    "jump": one_move(
        '{"safe": [(1, 1, Fraction(1, 2))], "try": [(p * p, 1, 1), (1 - p * p, 2, 0)]}',
        {"of": "bust", "equals": 2},
        hooks="def is_bust(state):\n    return state == 2\n",
        ask={"bust": {"chance": "is_bust"}},
        claims=[{"formula": "1 - p^2", "source": "A *reader*"}],
        notes="It turns at << formula.maximum.at | percent >>, and has << formula.pieces | length >> parts."
        "\n\n<< formula.pieces.1.expression | box >>",
    ),
    "steps": one_move(
        '{"a": [(1, 1, p)], "b": [(1, 2, Fraction(1, 2))]}',
        {"of": "bust", "equals": 0},
        hooks="def is_bust(state):\n    return state == 2\n",
        ask={"bust": {"chance": "is_bust"}},
    ),
    "long": one_move('{"flip": [(p, 1, (1 + p) ** 30 + p * p / 7), (1 - p, 0, 1)]}'),
}


def config_of(folder, games):
    path = folder / "config.yaml"
    path.write_text(json.dumps({"trials": 0, "games": games}), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formulas")
    build_in_process(folder, config_of(folder, GAMES))
    return folder / "results"


def test_the_page_tells_of_jumps_poles_claims_and_citations(results):
    assert_well_set(results / "report")
    jump, long = (section(results / "report", name) for name in ("jump", "long"))
    for words in ("in two pieces", "It has no highest value", "Nowhere in the range", "It jumps at"):
        assert words in jump
    for words in (
        "safe try",
        "A *reader* gives",
        "That is wrong",
        "It does hold for",
        "It turns at 70.7107%, and has 2 parts",
    ):
        assert words in jump
    for words in ("too long to print", "grows without bound", "It is lowest at", "gives no value"):
        assert words in long


def test_a_breakpoint_is_printed_with_the_piece_that_holds_there(results):
    tex = "".join((results / "report" / "report.tex").read_text(encoding="utf-8").split())
    assert r"0&\lep<\frac{1}{2}" in tex
    assert r"\frac{1}{2}&\lep\le1" in tex
    assert r"with\(0\lep<\frac{1}{2}\)" in tex


def test_verify_fails_a_changed_coefficient_under_a_fresh_seal(results, tmp_path, capsys):
    assert main(["verify", str(results)]) == 0, capsys.readouterr().err
    path = shutil.copytree(results / "jump", tmp_path / "jump") / "formula.json"
    record = artifacts.read(path)
    record["pieces"][1]["expression"] = "1 - 2*p**2"
    artifacts.write(path, {key: entry for key, entry in record.items() if key != "digest"})
    assert main(["verify", str(path.parent)]) != 0
    assert "pieces.1.expression is not the function" in capsys.readouterr().err


def test_a_bad_citation_is_found_with_the_config(tmp_path):
    games = {"game": GAMES["long"] | {"notes": "<< formula.best >>"}}
    with pytest.raises(ConfigError, match=r"formula\.maximum\.at"):
        load_book([config_of(tmp_path, games)], [])


def test_the_solve_command_prints_a_formula(capsys):
    assert main(["solve", "poker", "hands=2", "formula={parameter: bets, between: [0, 2]}"]) == 0
    assert "maximum = 1/16 (0.0625) at bets = 1/2 (0.5)" in capsys.readouterr().out
