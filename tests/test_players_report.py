"""What the article says about games of several players."""

import csv
from fractions import Fraction

import pytest
import yaml

from in_process import build_in_process
from oddsbook.cli import main
from reading import assert_well_set, section
from test_players import example, passing, tabled

_COSTS = tabled(passing(5, 1), ["*Ann*", "<Bo>"], goal="min")
_CROWN = {
    "enter": ("A", {"run": ("crown", 0), "stay out": ("over", (1, 1, 1))}),
    "crown": ("C", {"for A": ("over", (5, 0, 0)), "for B": ("over", (0, 5, 0))}),
}
GAMES = {
    "piglet": example("pig", target=4, sides=2),
    "morra": example("morra", ["Odd", "Even"], fingers=2)
    | {"claims": [{"player": "odd", "strategy": "toss_a_coin"}]},
    "bids": example("goofspiel", cards=4),
    "crown": tabled(_CROWN, "ABC"),
    "costs": _COSTS | {"source": _COSTS["source"].replace("'A'", "'*Ann*'").replace("'B'", "'<Bo>'")},
    "idle": tabled({"only": ("A", {"go": ("over", (2, 1))})}),
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("players")
    (folder / "config.yaml").write_text(yaml.safe_dump({"trials": 1000, "games": GAMES}))
    build_in_process(folder, folder / "config.yaml")
    return folder / "results/report"


def test_the_sections_say_what_is_true_of_their_games(report):
    expected = {
        "piglet": ["The chance that A wins", "For A and B:"],
        "morra": ["1 (7/12), 2 (5/12)", "loses 7/12"],
        "crown": ["This is a subgame-perfect equilibrium", "There may be others"],
        "costs": ["For *Ann*:", "For <Bo>:", "Always: pass", "Always: stop"],
        "bids": ["in the commonest cases", "The whole strategy is in"],
        "idle": ["The answer"],
    }
    for game, phrases in expected.items():
        text = section(report, game)
        assert [phrase for phrase in phrases if phrase not in text] == []
        assert ("There may be others" in text) == (game == "crown")
    assert_well_set(report)
    assert main(["verify", str(report / "data")]) == 0
    with (report / "data/morra/tables/policy.csv").open(encoding="utf-8-sig") as file:
        rows = {(row["player"], row["move"]): Fraction(row["chance"]) for row in csv.DictReader(file)}
    assert rows == {
        (name, move): Fraction(share, 12)
        for name in GAMES["morra"]["players"]
        for move, share in [("1", 7), ("2", 5)]
    }
