"""A config as people type it means the same as a clean one."""

import json
import os
import subprocess
import sys
from fractions import Fraction

import pytest

from oddsbook.config.book import load_book
from oddsbook.config.spec import stored_spec
from oddsbook.support.paths import DEFAULT_CONFIG, SCRIPTS

TITLE = r"Ante $1, raise $2 & 50% off_suit #3 <b>x</b> \input{y} {{7*7}}"
CLEAN = """\
title: Café “odds”
trials: 1000
games:
  kuhn:
    family: poker
    hands: 3
    bets: [1/2, 1]
    sweep: {ante: 1..2}
    claims:
      - {quantity: value, published: 0.0560}
    notes: |
      Worth << value >>.
"""


@pytest.fixture
def load(tmp_path):
    def read(content, *overrides):
        (file := tmp_path / "config.yaml").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return load_book([file], overrides)

    return read


@pytest.fixture
def game(load):
    return lambda keys: load(f"games:\n  g: {{family: {keys}}}").games["g"]


@pytest.mark.parametrize(
    "typed",
    ["1e6", "1E+6", "1.0e6", "1_000_000", "1,000,000", "1 000 000", "1\u202f000\u202f000", "1'000'000",
     "'1000000 '", "01000000", "+1000000", "1000000.0", "10^6", "10**6", "10⁶", "1 × 10^6", "\u200b1000000"],
)  # fmt: skip
def test_a_million_trials(load, typed):
    book = load(
        f"trials: {typed}\ngames:\n  a: {{trials: {typed}, family: poker}}\n"
        f"  b: {{family: poker, claims: [{{quantity: value, published: 0.09, trials: {typed}}}]}}"
    )
    assert [book.settings.trials, book.games["a"].trials, book.games["b"].claims[0]["trials"]] == [10**6] * 3
    assert load(CLEAN, f"trials={typed}").settings.trials == 10**6


@pytest.mark.parametrize(
    ("typed", "value"),
    [("0.1", "1/10"), (".1", "1/10"), ("1e-1", "1/10"), ("2/3", "2/3"), ("4 / 6", "2/3"), ("2⁄3", "2/3"),
     ("⅔", "2/3"), ("010", "10"), ("−2", "-2"), ("–2", "-2"), ("-½", "-1/2"), ("1.000", "1"), ("5.", "5"),
     ("'1,500.5'", "3001/2"), ("0.30000000000000000001", "30000000000000000001/100000000000000000000")],
)  # fmt: skip
def test_numbers_are_exact(game, typed, value):
    assert game(f"stopping, cards: [{typed}]").spec.cards == {Fraction(value): 1}


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("matching", "Matching , RANKS: 013, Copies: 4.0, jokers: 0, chant: 1..13, deal: 52"),
        ("matching", "matching, chant: , deal: "),
        ("matching, ranks: 3, copies: 2", "matching, copies: [2,2,2], chant: [1, 2..3]"),
        ("poker", "POKER, weights: [1,1,1, 1,1,1], deal: ' Dice ', may_check: Yes, bet_after_check: off"),
        ("poker, bets: [1/2, 1]", "poker, bets: [ 1 , 0.5,  ½ ]"),
        ("poker, bets: [1, 100]", "poker, bets: [1,100]"),
        ("poker, hands: 12", "ｐｏｋｅｒ, hands: １２"),
        ("poker, bets: [2]", "poker, bets: 2"),
        ("poker, weights: [0, 5, 1]", "poker, weights: [0,5,1]"),
        ("stopping", "stopping, cards: 1 .. 10"),
        ("stopping", "stopping, cards: 1…10"),
        ("stopping", "stopping, cards: [10, 1...9], replace: NO"),
        ("stopping", "stopping, cards: {1..9: 1, 10.0: 1, 11: 0}"),
        ("stopping, cards: [-1, 0, 1]", "stopping, cards: −1..+1"),
        ("stopping, cards: [1, 1, 2, 2]", "stopping, cards: {1: 2,2: 2}"),
        ("stopping, cards: {1: 1000}", "stopping, cards: {1: 1,000}"),
    ],
)
def test_spellings_of_one_game_give_one_record(game, clean, typed):
    record = game(clean).spec.record()
    assert json.dumps(game(typed).spec.record()) == json.dumps(record)
    assert stored_spec(record).record() == record


def test_spellings_of_one_sweep_give_the_same_labels_and_games(game):
    clean = game("poker, sweep: {deal: [dice, cards], may_check: [true, false]}").sweep
    assert game("poker, sweep: {Deal: [DICE, Cards], MAY_CHECK: [yes, No]}").sweep == clean
    assert (
        game("poker, sweep: {bets: [0.50, 01..2]}").sweep == game("poker, sweep: {bets: [1/2, 1, 2]}").sweep
    )


@pytest.mark.parametrize(
    ("keys", "labels"),
    [
        ("poker, sweep: {hands: 2..3, bets: [1/2, 1]}", ["2 1/2", "2 1", "3 1/2", "3 1"]),
        ("poker, sweep: {bets: [[1], [1, 2]]}", ["[1]", "[1, 2]"]),
        ("stopping, sweep: {cards: [1..5, 1..10]}", ["1..5", "1..10"]),
    ],
)
def test_a_sweep_keeps_its_order(game, keys, labels):
    assert [" ".join(point.labels) for point in game(keys).sweep.points] == labels


AS_JSON = {
    "$schema": "schema.json",
    "title": "Café “odds”",
    "trials": 1000,
    "games": {
        "kuhn": {"family": "poker", "hands": 3, "bets": [0.5, 1], "sweep": {"ante": [1, 2]}}
        | {"claims": {"quantity": "value", "published": "0.0560"}, "notes": "Worth << value >>.\n"}
    },
}
SAVED = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16")},
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "two boms": ("\ufeff" + CLEAN).encode("utf-8-sig"),
    "no-break spaces": CLEAN.replace("  ", "\xa0\xa0").replace(": ", ":\xa0"),
    "stray spaces": CLEAN.replace(": ", " :   ").replace("\n", "  \n", 9),
    "comments": "# Mine\n---\n" + CLEAN.replace("\n", " # why\n", 9) + "...\n",
    "decomposed": CLEAN.replace("é", "e\u0301"),
    "anchors": "x-base: &base {family: poker, hands: 9}\n" + CLEAN.replace("family: poker", "<<: *base"),
    "json": json.dumps(AS_JSON, separators=(",", ":")),
    "json with tabs": json.dumps(AS_JSON, indent="\t"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_may_be_saved_in_any_way(load, way):
    assert load(SAVED[way]) == load(CLEAN)


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        (TITLE, TITLE),
        (f"'{TITLE}'", TITLE),
        ("Ωμέγα и 🎲 #3 # a comment", "Ωμέγα и 🎲 #3"),
        ("#1 puzzle", "#1 puzzle"),
        ("Puzzle # draft", "Puzzle"),
        ("Puzzle   #draft", "Puzzle"),
        ("'Puzzle' #3", "Puzzle"),
        ("C# odds", "C# odds"),
        *((word, word) for word in ("no", "010", "1:30", "2016-12-30", "1.50")),
    ],
)
def test_text_stays_text(load, typed, title):
    book = load(f"title: {typed}\ngames:\n  g:\n    family: poker\n    title: {typed}\n    hands: 3 #4\n")
    assert (book.settings.title, book.games["g"].title, book.games["g"].spec.hands) == (title, title, 3)


def test_optional_keys_may_be_left_empty(load):
    empty = "authors:\ndate:\nlimits:\ngames:\n  g:\n    family: poker\n"
    empty += "".join(f"    {key}:\n" for key in ("title", "trials", "sweep", "claims", "notes", "weights"))
    assert load(empty) == load("games: {g: {family: poker}}")


def test_overrides_merge_into_the_file(load):
    book = load(CLEAN, "SEED=010", f"title={TITLE}", "games={Kuhn: {Hands: 4}, new: {family: stopping}}")
    assert (book.settings.seed, book.settings.title, book.settings.trials) == (10, TITLE, 1000)
    assert list(book.games) == ["kuhn", "new"]
    assert (book.games["kuhn"].spec.hands, book.games["kuhn"].spec.bets) == (4, [Fraction(1, 2), 1])


def test_a_later_file_replaces_top_level_keys(tmp_path):
    (first := tmp_path / "first.yaml").write_text(CLEAN, encoding="utf-8")
    (second := tmp_path / "second.yaml").write_text("Games: {pig: {family: stopping}}")
    book = load_book([first, second])
    assert (list(book.games), book.settings.trials) == (["pig"], 1000)


def test_reading_the_default_config_loads_no_slow_library():
    script = (
        "import sys, pathlib, oddsbook.config.book as book\n"
        "book.load_book([pathlib.Path(sys.argv[1])])\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, DEFAULT_CONFIG],
        env=os.environ | {"PYTHONPATH": str(SCRIPTS)},
        text=True,
    ).split()
    assert "oddsbook.families.stopping.claims" in loaded
    assert not {"numpy", "scipy", "sympy", "pandas", "numba", "matplotlib"} & set(loaded)
