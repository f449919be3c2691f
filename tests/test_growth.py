"""Stored results outlive new keys and quantities, and only what changes play tells games apart."""

import shutil
import subprocess
import sys

import pytest

from conftest import FIXTURES, ROOT, replace_in
from oddsbook.config.claims import read_claim
from solving import simulated, solved, spec_of

RULES = """from fractions import Fraction
def start(): return 0
def moves(state, sides=6):
    return {} if state else {"roll": [(Fraction(1, sides), face, face) for face in range(1, sides + 1)]}
def is_high(state): return state > 3
"""
GAME = {"family": "custom", "source": RULES}


def test_the_releases_results_verify_after_a_new_key_and_a_new_quantity(tmp_path):
    shutil.copytree(ROOT / "scripts/oddsbook", tmp_path / "oddsbook")
    matching = tmp_path / "oddsbook/families/matching"
    replace_in(
        matching / "spec.py", "    jokers:", '    cuts: Count = Field(0, description="New")\n    jokers:'
    )
    replace_in(matching / "spec.py", "QUANTITIES = {", 'QUANTITIES = {"loss": Quantity("New"),')
    replace_in(matching / "solve.py", '"win_probability": win,', '"win_probability": win, "loss": 1 - win,')
    replace_in(matching / "check.py", "win_probability=win,", "win_probability=win, loss=1 - win,")
    script = """import sys
from oddsbook.results.answering import solver
from oddsbook.cli import main
from oddsbook.families.matching.spec import MatchingSpec
from oddsbook.results.checks import audit_solution
solution = solver(spec := MatchingSpec.read({"ranks": 2})).solve(spec)
assert spec.record()["cuts"] == 0 and audit_solution(spec, solution).passed
del solution.quantities["loss"]
assert not audit_solution(spec, solution).passed, "a fresh solution must have the new quantity"
sys.exit(max(main(["verify", folder]) for folder in sys.argv[1:]))"""
    folders = [FIXTURES / "format-1/snap", FIXTURES / "format-1-published/data/coin"]
    done = subprocess.run(
        [sys.executable, "-c", script, *folders], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(": verified") == 2


def tally_and_about(game):
    spec = spec_of(game)
    record = simulated(spec, solved(spec), 1000)
    claim = read_claim(spec, {"quantity": "value", "published": "3.5", "about": {"source": RULES}})
    return (record["total"], record["squares"]), "about" in claim


@pytest.mark.parametrize(
    "change",
    [
        {"max_states": 100, "max_megabytes": 3000},
        {"meaning": "The mean face", "title": "A die", "notes": "Roll it."},
        {"ask": {"high": {"chance": "is_high"}}, "headline": "high"},
        {"source": f'"""One roll."""\n\n# A comment.\n{RULES}'},
        {"source": RULES.replace("state > 3", "state > 4")},
    ],
)
def test_limits_wording_questions_and_comments_change_neither_a_seed_nor_about(change):
    spec = spec_of(GAME | change)
    assert spec.play_record() == spec_of(GAME).play_record()
    if "headline" not in change:
        assert tally_and_about(GAME | change) == (tally_and_about(GAME)[0], False)


@pytest.mark.parametrize(
    "change", [{"parameters": {"sides": 8}}, {"source": RULES.replace("sides=6", "sides=8")}]
)
def test_a_change_of_play_changes_both(change):
    tally, is_about_another_game = tally_and_about(GAME | change)
    assert tally != tally_and_about(GAME)[0]
    assert is_about_another_game
