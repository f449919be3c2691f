"""Gambit's files: reading, refusing, solving and writing."""

import html
import json
import random
import re
from contextlib import suppress
from fractions import Fraction as F

import pytest

from brute_trees import random_table, rules_of
from in_process import build_in_process
from oddsbook.config.claims import read_claim
from oddsbook.families.poker.exports import efg
from oddsbook.frontends.gambit import efg_reader
from oddsbook.frontends.gambit.reading import read_game
from oddsbook.frontends.gambit.writer import efg_text, nfg_text
from oddsbook.results.claims import judge
from oddsbook.support.errors import OddsbookError
from oddsbook.support.paths import HOME
from solving import as_stored, assert_simulation_agrees, solved, spec_of

HEAD = 'EFG 2 R "" { "A" "B" }\n'
# It has a comment, an outcome on the way, short forms, commas or none, and an ending without an outcome.
BLUFF = r"""EFG 2 D "A \"bluff\"" { "Ann" "Bob" }
"Two lines,
with a { and a \mathbb"
c "" 1 "" { "high" .5 "low" 1/2 "never" 0 } 1 "entry" { 0.1, -1e-1 }
p "" 1 1 "high" { "raise" "fold" } 0
p "" 2 1 "" { "meet" "pass" } 0
t "" 2 "" { 2 -2 }
t "" 3 "" { 1, -1 }
t "" 4 "" { -1 1 }
p "" 1 2 "low" { "raise" "fold" } 0
p "" 2 1 0
t "" 5 "" { -2 2 }
t "" 3
t "" 4 ""
t "" 0
"""
MATRIX = 'NFG 1 R "" { "A" "B" } { 2 3 }\n3 -3 0 0  1 -1 2 -2  9 -9 9 -9\n'
OUTCOMES = """NFG 1 R "" { "" "" } { { "up" "up" } { "" "right" } } "a comment"
{ { "" 2, 0 } { "win" 0, 2 } { "" 1, 1 } } 1 2 2 3
"""


def gambit(source):
    return spec_of({"family": "gambit", "source": source})


def values(source):
    return solved(gambit(source)).quantities["player_values"]


def lottery(*chances):
    actions = " ".join(f'"" {chance}' for chance in chances)
    endings = "".join(f't "" {n} "" {{ {n} -{n} }}\n' for n in range(1, len(chances) + 1))
    return f'{HEAD}c "" 1 "" {{ {actions} }} 0\n{endings}'


def test_both_formats_in_their_short_and_long_forms():
    assert values(BLUFF) == {"Ann": F(1, 3) + F(1, 10), "Bob": -F(1, 3) - F(1, 10)}
    assert read_game(BLUFF).title == 'A "bluff"'
    assert values(MATRIX) == {"A": F(3, 2), "B": F(-3, 2)}
    assert values(OUTCOMES) == {"Player 1": F(2, 3), "Player 2": F(4, 3)}
    assert values(HEAD + 't "" 1 "" { 4 5 }') == {"A": 4, "B": 5}
    assert values('NFG 1 R "" { "A" "B" } { 1 2 } 1 5 2 4') == {"A": 1, "B": 5}


def test_players_for_themselves_with_nothing_hidden():
    source = """EFG 2 R "" { "A" "a" "C" }
    p "" 1 1 "" { "in" "out" } 0
    p "" 3 1 "" { "" "" } 0
    t "" 1 "" { 0 0 1 }
    t "" 2 "" { 5 7 2 }
    t "" 3 "" { 1 9 9 }"""
    assert values(source) == {"A": 5, "a (2)": 7, "C": 2}


def test_the_simulation_agrees():
    spec = gambit(BLUFF)
    assert_simulation_agrees(spec, solved(spec), 50_000)


@pytest.mark.parametrize(
    ("chances", "meant"),
    [
        (["0.3333333333333333"] * 3, ["1/3"] * 3),
        (["0.1666666666666667"] * 6, ["1/6"] * 6),
        ([repr(1 / 30)] * 30, ["1/30"] * 30),
        (["0.333"] * 3, ["1/3"] * 3),
        (["0.125", *["0.2916666667"] * 3], ["1/8", *["7/24"] * 3]),
        (["1/2", "0.25", *["0.08333"] * 3], ["1/2", "1/4", *["1/12"] * 3]),
        (["0.333", "0.667"], ["333/1000", "667/1000"]),
    ],
)
def test_rounded_chances_are_read_as_simple_fractions(chances, meant):
    file = read_game(lottery(*chances))
    assert [str(chance) for chance, _, _ in file.model.moves(0)[0].outcomes()] == meant
    assert file.rounded == {
        text: exact for text, exact in zip(chances, meant, strict=True) if F(text) != F(exact)
    }


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "line 1: expected EFG or NFG at the start, found the end"),
        (lottery(0.3, 0.3, 0.3), "line 2: the chances sum to 9/10"),
        (lottery("0.500", "0.499"), "line 2: the chances sum to 999/1000"),
        (lottery("0.333", "0.666"), "line 2: the chances sum to 999/1000"),
        (lottery("0,5", "0,5"), "line 2: .*decimal comma"),
        (BLUFF.replace("{ 2 -2 }", "{ 2,000 -2,000 }"), "line 7: .*thousands separator"),
        (BLUFF.replace("{ 2 -2 }", "{ 2’000 -2’000 }"), "line 7: .*thousands separator"),
        (MATRIX.replace("3 -3", "3,5 -3,5"), "line 2: .*decimal comma"),
        (MATRIX.replace('"A"', "“A”"), "line 1: .*not curly"),
        (lottery(0.5001, 0.4), "line 2: the chances sum to"),
        (lottery(1.5, -0.5), "line 2: the chance -0.5 is negative"),
        (lottery("1/0"), "line 2: expected the action's chance, found 1/0"),
        (lottery("1e999999999"), "line 2: expected the action's chance"),
        (lottery("1" * 5000), "line 2: .* more than 4,000 digits"),
        (BLUFF.replace('t "" 0\n', ""), "line 14: expected a node.*the end of the file"),
        (BLUFF + 't "" 0', "line 16: expected the end of the file"),
        (BLUFF.replace('t "" 3\n', 't "" 9\n'), "line 13: outcome 9 is new"),
        (BLUFF.replace('t "" 5', 't "" 2'), "line 12: outcome 2 had other payoffs"),
        (BLUFF.replace("{ -2 2 }", "{ -2 }"), "line 12: expected a payoff for each player"),
        (BLUFF.replace('p "" 2 1 0', 'p "" 3 1 0'), "line 11: there is no player 3"),
        (BLUFF.replace('p "" 2 1 0', 'p "" 2 2 0'), "line 11: information set 2 is new"),
        (BLUFF.replace('p "" 2 1 0', 'p "" 2 1 "" { "meet" } 0'), "line 11: .* had other actions"),
        (BLUFF.replace('t "" 0', 't " 0'), "line 15: .* a quote that is never closed"),
        (
            HEAD + 'p "" 1 1 "" { "l" "r" } 0\nt "" 0\np "" 1 1 0\nt "" 0 t "" 0',
            "line 4: .*A forgets.*perfect recall",
        ),
        (
            HEAD + 'p "" 1 1 "" { "l" "r" } 0\nt "" 1 "" { 1,0 }\np "" 1 1 0\nt "" 0 t "" 0',
            "line 4: .*did before. Oddsbook solves only games of perfect recall.$",
        ),
        (MATRIX[:-3], "line 2: expected a payoff, found the end"),
        (MATRIX.replace("{ 2 3 }", "{ 2 0 }"), "line 1: a player has no strategy"),
        (MATRIX.replace("{ 2 3 }", "{ 99999999999 2 }"), "line 1: .* combinations of strategies"),
        (OUTCOMES.replace("2 2 3", "2 2 4"), "line 2: there is no outcome 4"),
    ],
    ids=lambda text: text[-30:],
)
def test_refusals(source, message):
    with pytest.raises(OddsbookError, match=f"^game.efg.*{message}"):
        values(source)


def test_a_typeset_minus_is_read():
    assert values(MATRIX.replace("-", "−")) == values(MATRIX)


def test_payoffs_that_a_script_wrote_as_floats_have_their_constant_sum(capsys):
    source = 'NFG 1 R "" { "A" "B" } { 2 2 } ' + " ".join(f"{p} {1 - p}" for p in (0.7, 0.4, 0.2, 0.6))
    assert values(source) == {"A": F(17, 35), "B": F(18, 35)}
    assert "those of B are read as 1 less those of A" in capsys.readouterr().err


def test_one_player_may_have_secrets():
    """Monty Hall. The player has picked door 1."""
    choice = 'p "" 1 {door} "" {{ "stay" "switch" }} 0 t "" {stay} t "" {switch}\n'
    won, lost = '1 "" { 1 }', "0"
    source = 'EFG 2 R "" { "You" } c "" 1 "" { "" 1/6 "" 1/6 "" 1/3 "" 1/3 } 0\n' + "".join(
        choice.format(door=door, stay=stay, switch=switch)
        for stay, switch in ((won, lost), (lost, won))
        for door in (2, 3)
    )
    assert values(source) == {"You": F(2, 3)}


def test_limits_on_depth_and_size(monkeypatch):
    def chain(depth):
        return HEAD + "".join(f'p "" 1 {n} "" {{ "go" }} 0\n' for n in range(depth)) + 't "" 1 "" { 1 -1 }'

    assert values(chain(2000))["A"] == 1
    with pytest.raises(OddsbookError, match=r"line 2003: .* 2,000 moves deep"):
        read_game(chain(2001))
    monkeypatch.setattr(efg_reader, "MOST_NODES", 10)
    with pytest.raises(OddsbookError, match="line 12: the tree has more than 10 nodes"):
        read_game(chain(10))


def test_a_damaged_file_is_solved_or_refused_and_never_crashes():
    chance, solved_count = random.Random(0), 0
    spare = ["{", "}", '"', '""', "0", "1", "2", "-1", "1/2", "p", "c", "t", "\\", "\n", "x", ".", "1e5", "٣"]
    for _ in range(1000):
        words = re.split(r"(\s+)", chance.choice([BLUFF, MATRIX, OUTCOMES, lottery(*["0.333"] * 3)]))
        for _ in range(chance.randint(1, 2)):
            words[chance.randrange(len(words))] = chance.choice([*spare, "", chance.choice(words)])
        with suppress(OddsbookError):
            solved_count += bool(read_game("".join(words)))
            assert "fails its checks" not in outcome_of("".join(words))
    assert solved_count > 30


def outcome_of(source):
    try:
        return str(values(source))
    except OddsbookError as error:
        return str(error)


def exported(game, writer=efg_text):
    solution = solved(spec_of({"family": "custom"} | game, HOME))
    return solution.quantities, writer(solution.model, 'a "title" \\')


@pytest.mark.parametrize("seed", range(24))
def test_a_written_game_reads_back_with_its_value(seed):
    source = rules_of(random_table(seed))
    if seed % 2:
        source = source.replace("def sees", "def unused")
    sign, goal = (-1, "min") if seed % 3 == 0 else (1, "max")
    quantities, text = exported({"source": source, "players": ["A", "B"], "goal": goal})
    assert read_game(text).title == 'a "title" \\'
    assert values(text)["A"] == sign * quantities["value"]


def test_no_exported_player_is_named_chance():
    source = rules_of(random_table(0)).replace("'A'", "'Chance'")
    assert '{ "Chance (2)" "B" }' in exported({"source": source, "players": ["Chance", "B"]})[1]


def test_one_player_games_export_unless_they_have_cycles():
    quantities, text = exported(
        {"rules": "config/examples/rules/secretary.py", "parameters": {"candidates": 5}}
    )
    assert values(text) == {"Player": quantities["value"]}
    assert exported({"rules": "config/examples/rules/coupons.py", "parameters": {"faces": 3}})[1] is None


def test_one_simultaneous_move_exports_as_a_matrix():
    source = """
def start(): return 0
def player(state): return "B", "A"
def moves(state):
    return {} if state else {(b, a): [(1, 1, (a - 2 * b) ** 2)] for b in (0, 1) for a in (0, 1, 3)}
"""
    quantities, text = exported({"source": source, "players": ["A", "B"]}, nfg_text)
    assert values(text) == quantities["player_values"]
    assert '{ { "0" "1" "3" } { "0" "1" } }' in text


@pytest.mark.parametrize(
    "game",
    [
        {"hands": 6},
        {"hands": 3, "deal": "cards", "bet_after_check": True},
        {"hands": 7, "bets": [1, 3], "raises": 1, "bet_after_check": True},
        {"weights": [1, 0, 2, 5], "bets": ["1/2"], "raises": 2},
    ],
)
def test_the_poker_family_agrees_through_its_own_file(game):
    spec = spec_of({"family": "poker"} | game)
    assert values(efg(spec))["A"] == solved(spec).quantities["value"]


def test_the_report_keeps_names_as_text_and_says_what_was_rounded(tmp_path):
    odd = BLUFF.replace('"Ann"', '"=<b>$A$|"').replace('"meet"', '"<script>*x*"')
    odd = odd.replace('.5 "low" 1/2 "never" 0', '.333 "low" .333 "rest" .333')
    alone = 'EFG 2 R "" { "Sol" } p "" 1 1 "" { "left" "right" } 0 t "" 1 "" { 3 } t "" 2 "" { 41 }'
    games = {
        name: {"family": "gambit", "source": text} for name, text in {"odd": odd, "alone": alone}.items()
    }
    (config := tmp_path / "config.yaml").write_text(json.dumps({"trials": 1000, "games": games}))
    build_in_process(tmp_path, config)
    page = (tmp_path / "results/report/index.html").read_text(encoding="utf-8")
    words = " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())
    assert "<script>*x*" not in page
    for said in ("=<b>$A$|", "<script>*x*", ".333 is read as 1/3", "right"):
        assert said in words
    sheet = (tmp_path / "results/odd/tables/strategy.csv").read_text(encoding="utf-8")
    assert sheet.splitlines()[1].startswith("'=<b>")
    assert (tmp_path / "results/odd/tables/source.efg").read_text(encoding="utf-8") == odd


TURNS = (
    HEAD + 'p "" 1 1 "" { "l" "r" } 0 p "" 2 1 "" { "x" "y" } 0 t "" 1 "" { 3 1 } t "" 0 t "" 2 "" { 1 1 }'
)


def verdict_on(source, player, strategy):
    spec = gambit(source)
    claim, solution = read_claim(spec, {"player": player, "strategy": strategy}), solved(spec)
    verdict = as_stored(judge(spec, solution, claim))
    assert as_stored(judge(spec, solution, verdict))["loss"] == verdict["loss"]
    return verdict


@pytest.mark.parametrize(
    ("source", "player", "strategy", "loss"),
    [
        (BLUFF, "Ann", {"high": "raise", "low": "fold"}, "1/3"),
        (BLUFF, "Ann", {"high": "raise", "low": {"raise": "1/3", "fold": "2/3"}}, "0"),
        (MATRIX, "A", {"the start": 1}, "1/2"),
        (MATRIX, "B", {"the start": {1: 0.5, 2: 0.5, 3: 0}}, "1/2"),
        (TURNS, "A", {"the start": "r"}, "2"),
    ],
)
def test_a_claimed_strategy_gets_its_loss(source, player, strategy, loss):
    assert verdict_on(source, player, strategy)["loss"] == loss


@pytest.mark.parametrize(
    ("player", "strategy", "message"),
    [
        ("Anne", {}, "'Anne' is no player"),
        ("Ann", {"high": "raise"}, "can lead to 'low'"),
        ("Ann", {"hihg": "raise"}, "no decision of theirs.*high"),
        ("Ann", {"high": "meet", "low": "fold"}, "'meet' is no action at 'high'"),
        ("Ann", {"high": {"raise": 0.5}}, "sum to 1/2"),
    ],
)
def test_a_mistake_in_a_claimed_strategy_is_named(player, strategy, message):
    with pytest.raises(OddsbookError, match=message):
        verdict_on(BLUFF, player, strategy)
