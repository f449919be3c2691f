"""Every reference case builds a report."""

import json
from fractions import Fraction

import pytest
import yaml

from conftest import ROOT
from oddsbook.config.document import read_document
from reading import assert_well_set, section

CASES = read_document(ROOT / "tests/cases.yaml").data
POKERS = [name for name, case in CASES.items() if case["game"]["family"] == "poker"]


@pytest.fixture(scope="module")
def results(built, tmp_path_factory):
    config = tmp_path_factory.mktemp("cases") / "config.yaml"
    games = {name: case["game"] for name, case in CASES.items()}
    config.write_text(yaml.safe_dump({"trials": 2_000, "games": games}, sort_keys=False))
    return built("cases", config, in_process=True)


@pytest.mark.parametrize("name", CASES)
def test_the_case_is_stored_checked_and_boxed(results, name):
    quantities = json.loads((results / name / "exact.json").read_text())["quantities"]
    headline, expected = next(iter(CASES[name]["expect"].items()))
    assert quantities[headline] == expected
    assert json.loads((results / name / "checks.json").read_text())["passed"] is True
    assert expected.replace("/", "").replace("-", "−") in section(results / "report", name)


def test_it_is_well_set(results):
    assert_well_set(results / "report")
    assert "No threshold is optimal" in section(results / "report", "red-black")
    assert "At a score of 18, drawing is exactly as good" in section(results / "report", "tie-at-eighteen")


@pytest.mark.parametrize("name", POKERS)
def test_gambit_finds_the_same_value(results, name):
    gambit = pytest.importorskip("pygambit")
    game = gambit.read_efg(str(results / name / "tables/game.efg"))
    # Gambit's rational LP takes up to a minute on the two largest games.
    is_small = int(CASES[name]["game"].get("hands", 3)) < 7 and "raises" not in CASES[name]["game"]
    found = gambit.nash.lp_solve(game, rational=is_small).equilibrium.payoffs["A"]
    assert abs(Fraction(str(found)) - Fraction(CASES[name]["expect"]["value"])) <= (0 if is_small else 1e-9)
