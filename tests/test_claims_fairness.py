"""No number that some optimal strategy gives is called wrong, and any other still is."""

import dataclasses
import html
import re
import sys
from collections import Counter
from fractions import Fraction as F
from functools import cache
from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from brute_poker import BrutePoker
from conftest import FIXTURES
from oddsbook.config.claims import read_claim
from oddsbook.model.storage import dumps
from oddsbook.results.claims import judge
from oddsbook.support.errors import OddsbookError
from solving import as_stored, seeded, solved, spec_of
from test_stopping import BUST, BruteStopping, games, mean

TRUE = {"exact", "rounded", "consistent"}
HAIR = F(1, 10**9)
PIG = {"family": "stopping", "cards": "2..6", "replace": True}
GAPS = {"family": "stopping", "cards": [5, 10, 20]}
COIN = {"family": "matching", "ranks": 2, "copies": 1}
BABY = {"family": "poker"}
KUHN = BABY | {"hands": 3, "deal": "cards", "bet_after_check": True}


def tabled(table, **keys):
    """A custom game from {state: {move: [(chance, state, reward)]}}. Play starts in 0."""
    source = f"""from fractions import Fraction
TABLE = {table!r}
def start(): return 0
def moves(state): return TABLE.get(state, {{}})
def is_odd(state): return state % 2 == 1
def is_two(state): return state == 2
def itself(state): return state
"""
    return {"family": "custom", "source": source} | keys


TIE = tabled({0: {"gamble": [(F(1, 2), 1, 2), (F(1, 2), 1, 0)], "keep": [(1, 1, 1)]}})
SAFE_FIRST = tabled({0: {"a": [(1, 1, 1)], "b": [(F(1, 2), 1, 2), (F(1, 2), 1, 0)]}})
WAIT = tabled({0: {"go": [(1, 1, 1)], "wait": [(1, 0, 0)]}})
BET = tabled({0: {"bet": [(F(3, 4), 1, 1), (F(1, 4), 1, 0)]}})
_solved = {}


def verdict(game, quantity, published, trials=None):
    if repr(game) not in _solved:
        _solved[repr(game)] = (spec := spec_of(game), solved(spec))
    spec, solution = _solved[repr(game)]
    typed = f"{published.numerator}/{published.denominator}" if isinstance(published, F) else published
    claim = read_claim(spec, {"quantity": quantity, "published": typed, "trials": trials})
    return judge(spec, solution, claim)["verdict"]


@pytest.mark.parametrize(
    ("game", "quantity", "published", "expected"),
    [
        (PIG, "threshold", "21", "exact"),
        (PIG, "best_threshold", "21", "exact"),
        (PIG, "threshold", "22", "wrong"),
        (PIG, "threshold", "19", "wrong"),
        (PIG, "threshold", "1e9999", "wrong"),
        (PIG, "bust_probability", "0.6412", "rounded"),
        (PIG, "bust_probability", "0.63", "consistent"),
        (PIG, "bust_probability", "0.65", "wrong"),
        (GAPS, "threshold", "20", "exact"),
        (GAPS, "threshold", "16", "exact"),
        (GAPS, "threshold", "15", "wrong"),
        (GAPS, "threshold", "21", "wrong"),
        (TIE, "variance", "0", "exact"),
        (TIE, "variance", "2", "wrong"),
        (TIE, "expected_moves", "2", "wrong"),
        (TIE, "is_probability", "true", "unjudged"),
        (TIE, "reward_median", "9", "wrong"),
        (TIE, "states", "3", "wrong"),
        (WAIT, "expected_moves", "7", "unjudged"),
        (WAIT, "expected_moves", "0.5", "wrong"),
        (WAIT, "variance", "1", "wrong"),
        (BABY, "variance", "1.8", "wrong"),
        (BABY, "indifference.a.bold.0", "9", "wrong"),
        (BABY, "indifference.b.bold.0", "9", "unjudged"),
        (BABY | {"hands": 70}, "strategy_b.bet.call.70", "1/2", "wrong"),
        (BABY | {"hands": 70}, "strategy_b.bet.call.35", "1/2", "unjudged"),
        (BABY | {"hands": 70}, "endings.check", "0.99", "wrong"),
        # A bare 0, and a bare 1 for a chance, claim to be exact.
        (BABY, "value", "0", "wrong"),
        (BABY, "strategy_a.start.bet.1", "1", "wrong"),
        (BABY, "exploitability", "0", "exact"),
        (COIN, "win_probability", "0", "wrong"),
        (COIN, "win_probability", "1", "wrong"),
        (BET, "value", "1", "wrong"),
        ({"family": "matching"}, "win_probability", "0.0", "rounded"),
        (COIN | {"ranks": 3, "deal": 2}, "mean_matches", "1", "rounded"),
        # The chance is 0.01623272746719463674...
        ({"family": "matching"}, "win_probability", "0.016232727467194636", "rounded"),
        ({"family": "matching"}, "win_probability", "0.0162327274671947", "rounded"),
        ({"family": "matching"}, "win_probability", "0.016232727467194", "wrong"),
        ({"family": "matching"}, "win_probability", "0.016232727467194936", "wrong"),
    ],
)
def test_known_verdicts(game, quantity, published, expected):
    assert verdict(game, quantity, published) == expected


@pytest.mark.parametrize("game", [TIE, KUHN])
def test_a_stored_verdict_is_proved_again_without_a_solver(game, monkeypatch):
    solution = solved(spec := spec_of(game))
    stored = as_stored(judge(spec, solution, {"quantity": "variance", "published": "9"}))
    for module in ("solve.induction", "families.poker.ranges"):
        monkeypatch.setitem(sys.modules, f"oddsbook.{module}", None)
    assert dumps(judge(spec, solution, stored))[0] == dumps(stored)[0]
    with pytest.raises(OddsbookError):
        judge(spec, solution, stored | {"witnesses": stored["witnesses"][::-1]})


def test_a_simulation_may_have_played_another_optimal_strategy():
    assert verdict(PIG, "bust_probability", "0.6415", 10**7) == "consistent"
    assert verdict(PIG, "bust_probability", "0.6430", 10**7) == "wrong"
    assert verdict(SAFE_FIRST, "value", "1.02", 10**4) == "consistent"
    assert verdict(SAFE_FIRST, "value", "1.05", 10**4) == "wrong"


def test_a_simulated_length_or_total_may_come_from_a_strategy_that_varies_more():
    table = {
        0: {"a": [(1, 2, 0)], "b": [(F(1, 2), 1, 0), (F(1, 2), 9, 0)]},
        1: {"on": [(1, 2, 0)]},
        2: {"on": [(1, 9, 0)]},
    }
    game = tabled(table, ask={"odd": {"total": "is_odd"}, "rare": {"total": "itself", "given": "is_two"}})
    assert verdict(game, "expected_moves", "2.01", 10**4) == "unjudged"
    assert verdict(game, "expected_moves", "2.10", 10**4) == "wrong"
    assert verdict(game, "odd", "1.503", 10**4) == "unjudged"
    assert verdict(game, "odd", "1.503") == "wrong"
    assert verdict(game, "rare", "12") == "unjudged"


def test_a_simulated_claim_meets_proved_bounds_that_reach_past_certainty():
    certain = tabled({0: {"win": [(1, 1, 1)]}}, proved_digits=8)
    assert verdict(certain, "value", "1.02", 10**4) == "wrong"
    assert verdict(certain, "value", "1.00", 10**4) == "consistent"


def assert_judged_by_range(game, quantity, numbers):
    assert {verdict(game, quantity, F(number)) for number in numbers} <= TRUE
    assert {verdict(game, quantity, past) for past in (min(numbers) - HAIR, max(numbers) + HAIR)} == {"wrong"}


@seeded(60)
@given(games([1, 2, 3, 0], False, 4) | games([1, 2, -1, -2, 0], False, 4) | games([1, 2, 0], True, 2))
@example({"family": "stopping", "cards": [0, 1, 2, 3], "jokers": 1, "replace": False})
@example({"family": "stopping", "cards": [1, 1, -1, -1], "jokers": 0, "replace": False})
def test_stopping_against_every_way_to_settle_its_ties(game):
    brute, spec = BruteStopping(game), spec_of(game)
    quantities = solved(spec).quantities
    value = quantities["value"]
    _, met = brute.play(lambda left, score: brute.worth_of_drawing(left, score) >= score)
    ties = [state for state in met if brute.worth_of_drawing(*state) == state[1]]
    plays = [
        brute.play(lambda *at, draws=draws: brute.worth_of_drawing(*at) > at[1] or draws.get(at))[0]
        for draws in (
            dict(zip(ties, flags, strict=True)) for flags in product((False, True), repeat=len(ties))
        )
    ]
    assert_judged_by_range(game, "bust_probability", {play[BUST] for play in plays})
    for play in plays:
        play[F(0)] += play.pop(BUST, 0)
    variances = {sum(chance * (score - value) ** 2 for score, chance in play.items()) for play in plays}
    assert_judged_by_range(game, "variance", variances)
    for score in quantities["score_distribution"]:
        assert_judged_by_range(game, f"score_distribution.{score}", {play[F(score)] for play in plays})
    for threshold in range(8) if any(game["cards"]) else ():
        is_optimal = mean(brute.threshold_rule(threshold)) == value
        assert (verdict(game, "threshold", threshold) in TRUE) == is_optimal


def test_the_tables_of_a_stopping_game_under_the_rule_that_draws_on_a_tie():
    # With 1, 2 and 3 the tie is at 3. Stopping there ends on the second card with 1+2, 1+3 or 2+3.
    game = {"family": "stopping", "cards": "1..3"}
    assert_judged_by_range(game, "ordered_draws.2.4", {1, 2})
    assert_judged_by_range(game, "ordered_draws.2.3", {0, 2})
    assert_judged_by_range(game, "terms.2", {F(4 + 5, 6), F(2 * 3 + 2 * 4 + 2 * 5, 6)})
    # Stopping at 4 keeps 4, 4, 5, 5 with chance 1/12 each, and 6 with chance 1/12.
    assert verdict(game, "mean_overshoot", F(24, 5) - 4) == "exact"
    assert verdict(game, "mean_overshoot", F(24, 5) - 5) == "wrong"


@pytest.mark.parametrize("bluff", [F(0), F(1, 5), F(1, 3)])
def test_every_equilibrium_of_kuhn_poker(bluff):
    """Kuhn (1950): A bets the lowest card with any chance up to 1/3, and the highest three times as often."""

    def at(passive, active, chances):
        by_hand = {str(hand): F(chance) for hand, chance in enumerate(chances, 1)}
        return {passive: {hand: 1 - chance for hand, chance in by_hand.items()}, active: by_hand}

    first = {
        "start": at("check", "bet", [bluff, 0, 3 * bluff]),
        "check, bet": at("fold", "call", [0, bluff + F(1, 3), 1]),
    }
    second = {"check": at("check", "bet", [F(1, 3), 0, 1]), "bet": at("fold", "call", [0, F(1, 3), 1])}
    results = list(BrutePoker({"weights": [1] * 3} | spec_of(KUHN).record()).results([first, second]))
    endings = Counter()
    for ending, chance, _ in results:
        endings[ending if isinstance(ending, str) else ", ".join(ending)] += chance
    numbers = {f"endings.{ending}": chance for ending, chance in endings.items()}
    numbers["variance"] = sum(chance * (won + F(1, 18)) ** 2 for _, chance, won in results)
    for quantity, number in numbers.items():
        assert verdict(KUHN, quantity, F(number)) in TRUE
        if bluff != F(1, 5):
            assert "wrong" in {verdict(KUHN, quantity, number + step) for step in (HAIR, -HAIR)}


@st.composite
def tables(draw):
    def move(state):
        outcome = st.tuples(st.integers(state + 1, 5), st.integers(0, 1))
        return st.lists(outcome, min_size=1, max_size=2).map(
            lambda ends: [(F(1, len(ends)), *e) for e in ends]
        )

    return {state: {name: draw(move(state)) for name in "ab"} for state in range(4)}


@seeded(20)
@given(tables())
def test_a_custom_game_against_every_optimal_policy(table):
    questions = {"odd": {"chance": "is_odd"}, "sum": {"total": "itself"}, "end": {"final": "itself"}}
    game = tabled(table, ask=questions)

    @cache
    def value(state):
        return max((worth(move) for move in table.get(state, {}).values()), default=0)

    def worth(move):
        return sum(chance * (reward + value(target)) for chance, target, reward in move)

    def every_play(path, total):
        """For each policy, which may depend on the path: each game's chance, path and total."""
        if path[-1] not in table:
            return [[(F(1), path, total)]]
        return [
            [(chance * p, *rest) for (chance, *_), part in zip(move, parts, strict=True) for p, *rest in part]
            for move in table[path[-1]].values()
            if worth(move) == value(path[-1])
            for parts in product(*(every_play((*path, target), total + reward) for _, target, reward in move))
        ]

    plays = every_play((0,), 0)
    stored = solved(spec_of(game)).quantities
    results = {
        "variance": lambda _, total: (total - value(0)) ** 2,
        "expected_moves": lambda path, _: len(path) - 1,
        "odd": lambda path, _: any(state % 2 for state in path),
        "sum": lambda path, _: sum(path),
        **{f"end.{end}": lambda path, _, end=end: path[-1] == int(end) for end in stored["end"]},
        **{f"reward_distribution.{k}": lambda _, t, k=k: t == int(k) for k in stored["reward_distribution"]},
    }
    for quantity, result in results.items():
        assert_judged_by_range(
            game, quantity, {sum(p * result(*rest) for p, *rest in play) for play in plays}
        )


def test_a_condition_is_bounded_by_its_parts():
    table = {0: {"a": [(1, 2, 0)], "b": [(F(1, 2), 2, 0), (F(1, 2), 1, 0)]}, 1: {"on": [(1, 2, 0)]}}
    game = tabled(table, ask={"odd": {"chance": "is_odd", "given": "is_two"}})
    assert_judged_by_range(game, "odd", {0, F(1, 2)})


def test_the_value_of_another_equilibrium_is_not_wrong():
    """B may pass and C end the game, or C may pass and B take. Only A minds."""
    source = """
def start(): return "b"
def player(state): return state.upper()
def moves(state):
    if state == "b": return {"pass": [(1, "c", (0, 0, 0))], "take": [(1, "end", (2, 2, 3))]}
    if state == "c": return {"end": [(1, "end", (1, 3, 3))], "pass": [(1, "b", (0, 0, 0))]}
    return {}
"""
    game = {"family": "custom", "players": ["A", "B", "C"], "source": source}
    assert [verdict(game, "value", number) for number in ("1", "2")] == ["exact", "unjudged"]
    assert verdict(game, "states", "4") == "wrong"


def simultaneous(payoffs):
    moves = {(a, b): [(1, "over", won)] for a, row in enumerate(payoffs) for b, won in enumerate(row)}
    return tabled({0: moves}, players=["A", "B"]) | {
        "source": tabled({0: moves})["source"] + 'def player(state): return "A", "B"\n'
    }


def test_mixed_equilibria():
    assert verdict(simultaneous([[2, -1], [-1, 1]]), "variance", "1.0") == "wrong"
    # A may toss a coin between the first two rows, or take the sure 0.
    with_a_way_out = simultaneous([[1, -1], [-1, 1], [0, 0]])
    assert "wrong" not in {verdict(with_a_way_out, "variance", number) for number in ("0", "1", "1/2")}
    assert verdict(with_a_way_out, "variance", "2") == verdict(with_a_way_out, "value", "1") == "wrong"


@pytest.mark.parametrize(
    ("published", "expected"),
    [("0.0926", "consistent"), ("5/54", "consistent"), ("0.092591", "consistent"), ("0.09258", "wrong")],
)
def test_bounds_are_never_met_exactly(published, expected):
    solution = solved(spec := spec_of(BABY))
    bounded = dataclasses.replace(
        solution,
        quantities=solution.quantities | {"value": None},
        bounds={"value": [F("0.09259"), F("0.0926")]},
    )
    claim = judge(spec, bounded, {"quantity": "value", "published": published})
    assert claim["verdict"] == expected
    assert "exact" not in claim


def test_the_table_shows_the_difference_that_it_reports(built):
    page = (built("verdicts", FIXTURES / "verdicts.yaml", in_process=True) / "report/index.html").read_text()
    rows = [
        [
            " ".join(html.unescape(re.sub("<.*?>", "", cell)).split())
            for cell in re.findall("<td.*?</td>", row, re.S)
        ]
        for row in re.findall("<tr.*?</tr>", page, re.S)
    ]
    shown = {row[1]: row[2:] for row in rows if len(row) == 4}
    assert shown["5/54"] == ["5/54", "Exact"]
    assert shown["21"] == ["21", "Exact, for a strategy that is just as good"]
    assert shown["8.14179489380"][0] == "≈ 8.141794893727"
    assert shown["0.09259259259259263"] == ["≈ 0.092592592592592593", "Right to a float’s precision"]
    assert shown["9.27%"][0] == "≈ 9.259%"
    assert shown["1 in 10.9"][0] == "1 in 10.8"
    assert shown["57/7 ≈ 8.14286"][0] == "≈ 8.14179"
    assert shown["1/10 = 0.1"][0] == "5/54 ≈ 0.0925926"
