"""Published puzzles, whose sections must state their strategies."""

import csv
import io
import re
from fractions import Fraction

import numpy as np
import pytest

import oddsbook
from conftest import ROOT
from oddsbook.config.claims import read_claim
from oddsbook.publish import parts
from oddsbook.publish.figures.drawing import figure_files
from oddsbook.publish.games import tables
from oddsbook.publish.games.story import rule_lines
from oddsbook.results.checks import audit_solution
from oddsbook.results.claims import judge
from solving import simulated, solved, spec_of
from test_report_any_game import article_of, stored_game

RULES = ROOT / "config/examples/rules"
FREE_WAIT = """
def start(): return "door"
def moves(place):
    if place == "door":
        return {"a wait": [(1, "door", 0)], "try": [(Fraction(1, 3), "open", 1), (Fraction(2, 3), "jam", 0)]}
    return {}
def idle(place): return "a wait"
"""
PIG = """
from typing import NamedTuple
class State(NamedTuple):
    turns_left: int
    banked: int
    at_stake: int
def start(): return State(4, 0, 0)
def moves(state):
    if state == "won" or not state.turns_left: return {}
    turns, banked, stake = state
    wins = banked + stake == 11
    heads = Fraction(3, 4), "won" if wins else State(turns, banked, stake + 1), int(wins)
    hold = [(1, State(turns - 1, banked + stake, 0), 0)]
    return {"flip": [heads, (Fraction(1, 4), State(turns - 1, banked, 0), 0)], "hold": hold}
"""


def example(name, **parameters):
    return {"family": "custom", "rules": str(RULES / f"{name}.py"), "parameters": parameters}


def stored(entry, *strategies, trials=0):
    spec = spec_of(entry)
    claims = [read_claim(spec, {"strategy": name}) for name in strategies]
    audit = audit_solution(spec, solution := solved(spec, claims))
    checks = {"simulation": None, "skipped": [], "checks": list(map(vars, audit.checks))}
    verdicts = {"claims": [judge(spec, solution, claim) for claim in claims]}
    return stored_game("game", spec, solution, simulated(spec, solution, trials), checks, claims=verdicts)


def read(game):
    """The section as plain text, and its figures."""
    markdown, figures = article_of(game)
    section = markdown.partition("# Where each result")[0]
    return " ".join(re.sub(r"[\\*>]", "", section).split()), figures


def policy_file(game):
    return list(csv.DictReader(io.StringIO(parts.exporter(game.spec).files(game)["policy.csv"].decode())))


def cells(figure):
    return {(x, y): move for _, x, y, move in figure.rows()}


def test_two_coins():
    """The Riddler, February 2020. Josh Silverman published the value."""
    game = stored(example("two_coins", flips=100), "always_small")
    text, figures = read(game)
    value = Fraction(811698796376000066208208781649, 2**100)
    assert [game.solution.at(key) for key in ("value", "simple_rule_value", "simple_rule_tests")] == [
        value,
        value,
        1,
    ]
    assert "If score is above 0: small coin. Otherwise: large coin." in text
    assert "This rule is optimal" in text
    assert re.search(r"keep to the small one.*0\.460205.*Suboptimal", text)
    assert not re.search(r"\(\d+, [-−]?\d+\)|def moves", text)
    assert (cells(figures["policy"])["2", "1"], cells(figures["policy"])["-1", "1"]) == (
        "small coin",
        "large coin",
    )
    rows = policy_file(game)
    assert len(rows) == 2 * game.solution.at("choice_states")
    assert {int(row["score"]) for row in rows if row["flips_left"] == "1"} >= {-198, 0, 198}


@pytest.mark.parametrize(
    ("entry", "rule"),
    [
        (
            example("secretary", candidates=10),
            "If seen is 4 or more and standing is best so far: hire. Otherwise: pass.",
        ),
        (example("solitaire", cards=10), "If sum of drawn is 28 or more: stop. Otherwise: draw."),
    ],
)
def test_a_classic_rule_is_stated(entry, rule):
    text, figures = read(stored(entry))
    assert rule in text
    assert "This rule is optimal" in text
    assert "states" not in figures


def test_a_rule_with_a_loss_is_given_with_it():
    game = stored(example("no_repeats", highest=8))
    text, _ = read(game)
    assert game.solution.at("value") > game.solution.at("simple_rule_value")
    assert re.search(r"If sum of hand is .* short of the best play. The whole strategy is in", text)


def test_the_race_is_played_from_its_map():
    """Project Euler 232."""
    assert round(oddsbook.solve(example("race", target=100)).value, 8) == Fraction("0.83648556")
    game = stored(example("race", target=30))
    model, shown = game.solution.model, cells(parts.illustrator(game.spec).figures(game)["policy"])
    for state in np.flatnonzero(model.move_counts > 1):
        yours, rivals = model.features_at(state).values()
        assert shown[str(rivals), str(yours)] == model.menu(state).names[game.solution.strategy.policy[state]]


def test_a_third_feature_gets_panels_and_a_move_one_colour():
    game = stored({"family": "custom", "source": PIG})
    text, figures = read(game)
    assert list(figures["policy"].panels) == [f"turns left: {turns}" for turns in range(1, 5)]
    assert "State(" not in text
    assert b"turns left: 2" in figure_files(figures)["policy.svg"]
    _, figures = read(stored(example("secretary", candidates=3)))
    colours = {shade.name: shade.colour for shade in figures["policy"].shades}
    arrows = [arrow for arrow in figures["states"].edges if arrow.strong and arrow.label.startswith("pass")]
    assert {arrow.colour for arrow in arrows} == {colours["pass"]}


def test_a_move_that_never_ends_the_game_is_not_called_as_good():
    game = stored({"family": "custom", "source": FREE_WAIT}, "idle")
    text, _ = read(game)
    assert "equally good" not in text
    assert "Always: try" in text
    assert "Suboptimal: it may never end" in text
    assert [(row["move"], row["best"], row["played"]) for row in policy_file(game)] == [
        ("a wait", "False", "False"),
        ("try", "True", "True"),
    ]


@pytest.mark.parametrize(
    ("entry", "meaning"),
    [
        (example("ruin", chips=2, target=5), "The chance of winning"),
        (example("coupons", faces=3), "The expected length in moves"),
        (example("coupons", faces=3) | {"meaning": "Rolls under the best play"}, "Rolls under the best play"),
    ],
)
def test_the_words_fit_a_game_without_choices(entry, meaning):
    game = stored(entry)
    text, _ = read(game)
    assert game.glossary["value"].meaning == meaning
    assert meaning in text
    assert "best play" not in text.replace(meaning, "")


def test_a_game_that_never_ends_has_its_shares():
    source = """
def start(): return "sun"
def moves(day): return {"wait": [(Fraction(1, 3), "rain", 0), (Fraction(2, 3), "sun", 0)]}
def sky(day): return day
"""
    text, figures = read(
        stored({"family": "custom", "source": source, "ask": {"sky": {"long_run": "sky"}}}, trials=50)
    )
    assert "rain: 1/3" in text
    assert set(figures) == {"states", "ask_sky"}


def test_the_checks_of_long_run_shares_list_their_keys_in_an_order_that_verify_finds_again():
    source = "def start(): return 0\ndef moves(n): return {'go': [(1, 1 - n, 0)]}\ndef at(n): return n"
    game = stored({"family": "custom", "source": source, "ask": {"at": {"long_run": "at"}}})
    for check in game.records["checks"]["checks"]:
        assert check["keys"] == [name for name in game.spec.glossary if name in check["keys"]]


def test_a_whole_table_can_be_the_headline():
    source = FREE_WAIT + "def where(place): return place"
    entry = {"family": "custom", "source": source, "ask": {"end": {"final": "where"}}, "headline": "end"}
    assert "jam: 2/3" in read(stored(entry, trials=50))[0]


def test_a_rule_that_settles_ties_its_own_way_is_not_given_the_stored_plays_numbers():
    source = """
def start(): return 2
def moves(steps): return {"creep": [(1, steps - 1, 1)], "leap": [(1, 0, steps)]} if steps else {}
def is_near(steps): return steps == 1
"""
    asked = {"meaning": "The distance", "ask": {"near": {"chance": "is_near"}}, "headline": "near"}
    text, _ = read(stored({"family": "custom", "source": source} | asked))
    assert "Another choice among tied moves could change the answers" in text
    assert "total reward" not in text


def test_the_words_must_fit_a_sweep_too():
    spec = spec_of(example("ruin", chips=2, target=5))
    assert spec.glossary_for(solved(spec), [Fraction(3)])["value"].meaning == "The expected total reward"


def test_the_users_features_make_the_rule_and_the_columns():
    source = (
        RULES / "solitaire.py"
    ).read_text() + "def seen(drawn): return {'points': sum(drawn), 'move': 'x'}"
    game = stored({"family": "custom", "source": source, "parameters": {"cards": 4}, "features": "seen"})
    assert re.fullmatch(r"If points is [56] or more: stop\.", rule_lines(game.solution)[0])
    assert list(policy_file(game)[0])[-2:] == ["points", "feature move"]


def test_a_large_policy_file_keeps_the_move_played_in_every_state(monkeypatch):
    monkeypatch.setattr(tables, "MOST_MOVES", 10)
    rows = policy_file(stored(example("solitaire", cards=4)))
    assert [row["played"] for row in rows] == ["True"] * 2**4


def test_the_strategy_can_be_asked_from_python():
    strategy = oddsbook.solve(example("no_repeats", highest=8)).strategy
    assert strategy[frozenset({6, 7})] == strategy(frozenset({6, 7})) == "stop"
    assert strategy.worths(frozenset({6, 7})) == {"draw": Fraction(209, 17), "stop": 13}
    assert len(strategy) == len(strategy.table()) / 2 == 256
    assert "sum of hand" in strategy.rule
    with pytest.raises(oddsbook.OddsbookError, match="no play reaches"):
        strategy.value(frozenset({9}))
