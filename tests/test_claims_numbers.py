"""Published numbers, and the citations of quantities in notes."""

from fractions import Fraction
from functools import cache

import pytest

from oddsbook.config import citations
from oddsbook.config.book import load_book
from oddsbook.config.claims import read_claim
from oddsbook.config.families import spec_class
from oddsbook.config.problems import ConfigError
from oddsbook.results.claims import judge
from oddsbook.support.paths import DEFAULT_CONFIG
from solving import as_stored, solved, spec_of


@cache
def game(family, **keys):
    spec = spec_of({"family": family} | keys)
    return spec, solved(spec)


def judged(family, quantity, published, trials=None, **keys):
    spec, solution = game(family, **keys)
    claim = read_claim(spec, {"quantity": quantity, "published": published, "trials": trials})
    return as_stored(judge(spec, solution, as_stored(claim)))


def test_the_default_config_finds_the_write_ups_error():
    verdicts = {
        name: [judge(*game(entry.spec.family), claim)["verdict"] for claim in entry.claims]
        for name, entry in load_book([DEFAULT_CONFIG]).games.items()
    }
    assert {name: " ".join(found) for name, found in verdicts.items()} == {
        "frustration": "rounded rounded consistent",
        "baby-poker": "exact rounded rounded optimal optimal",
        "riddler-solitaire": "exact exact exact rounded rounded optimal consistent exact wrong exact",
    }


def test_a_claim_about_other_rules_is_set_aside():
    edits = ["games={frustration: {chant: 3}, baby-poker: {hands: 4, bets: [1, 2]}}"]
    games = load_book([DEFAULT_CONFIG], edits).games
    verdicts = {
        name: {judge(entry.spec, solved(entry.spec), claim)["verdict"] for claim in entry.claims}
        for name, entry in games.items()
    }
    assert verdicts["frustration"] == verdicts["baby-poker"] == {"unjudged"}
    assert "unjudged" not in verdicts["riddler-solitaire"]
    with pytest.raises(ConfigError, match=r"about\.hand: unknown key"):
        read_claim(games["baby-poker"].spec, {"quantity": "value", "published": 1, "about": {"hand": 3}})


@pytest.mark.parametrize(
    ("published", "trials", "verdict"),
    [
        ("1 in 62", None, "rounded"),
        ("1 in 61", None, "wrong"),
        ("1 in 61.60", None, "rounded"),
        ("1 in 6,160", None, "wrong"),
        ("1 in 60", 500_000, "consistent"),
        ("0", 500_000, "wrong"),
        ("0", 20, "consistent"),
        ("0.02", 500_000, "consistent"),
    ],
)
def test_odds_and_coarse_estimates(published, trials, verdict):
    assert judged("matching", "win_probability", published, trials)["verdict"] == verdict


# The chance of winning is 0.0162327274671946...
@pytest.mark.parametrize(
    ("published", "verdict"),
    [
        *(
            (typed, "rounded")
            for typed in ("0.02", ".016", "0.0162", "0.01623", "0.01623272746719", "≈ 0.0162")
        ),
        *(
            (typed, "rounded")
            for typed in ("1.62%", "1.623 %", "1.62e-2", "1.62 × 10^-2", "1.6×10⁻²", "162e-4")
        ),
        *(
            (typed, "wrong")
            for typed in ("0.01620", "0.020", "0.01", "0.016232", "1.620%", "1.620e-2", "1/62")
        ),
        *((typed, "wrong") for typed in ("1.623", "0.01623%", "-0.0162", "1e99999", "none", "true")),
    ],
)
def test_a_number_is_held_to_the_digits_typed(published, verdict):
    assert judged("matching", "win_probability", published)["verdict"] == verdict


@pytest.mark.parametrize(
    ("quantity", "published", "verdict"),
    [
        ("value", "10709/693", "exact"),
        ("value", "21418 / 1386", "exact"),
        ("value", "$15.45", "rounded"),
        ("value", "10708/693", "wrong"),
        ("bust_probability", "50%", "exact"),
        ("relaxed_value", "15.1250", "exact"),
        # At a tie, either way of rounding is correct.
        ("relaxed_value", "15.12", "rounded"),
        ("relaxed_value", "15.13", "rounded"),
        ("relaxed_value", "15.14", "wrong"),
        ("threshold", "27", "wrong"),
        ("Ordered_Draws[6][29]", "8040", "exact"),
        ("orderings.5", "30 240", "exact"),
        ("orderings.5", "30200", "wrong"),
        ("orderings.5", "3.02e4", "rounded"),
        ("terms.5", "1429/126", "exact"),
        ("best_fixed_counts.1", "6", "exact"),
        ("orderings.11", "1", "unjudged"),
        ("best_fixed_counts", "5", "unjudged"),
        ("value.3", "1", "unjudged"),
    ],
)
def test_any_quantity_or_entry_can_be_claimed(quantity, published, verdict):
    assert judged("stopping", quantity, published)["verdict"] == verdict


def test_a_wrong_number_says_by_how_much():
    claim = judged("stopping", "orderings.5", "30204")
    assert [claim[key] for key in ("verdict", "exact", "difference", "relative_error")] == [
        "wrong",
        "30240",
        "-36",
        "-1/840",
    ]
    assert judged("poker", "exploitability", "0.1")["relative_error"] is None


def test_a_quantity_that_is_no_number():
    assert judged("poker", "unique_a", "True")["verdict"] == "exact"
    assert judged("poker", "unique_b", True)["reason"] == "it is false."
    assert judged("poker", "unique_a", "1")["verdict"] == "wrong"
    assert judged("matching", "games_per_win", "none", ranks=1)["verdict"] == "exact"
    assert judged("matching", "games_per_win", "5", ranks=1)["reason"] == "this game has no such number."


def test_an_irrational_number_is_never_exact_and_not_wrong_for_digits_that_are_not_stored():
    stored = game("matching")[1].at("poisson_limit")
    for published in (str(stored), "0.018315638888734180293718021273241242211912067553476"):
        assert judged("matching", "poisson_limit", published)["verdict"] == "rounded"
    assert judged("matching", "poisson_limit", "0.018315638888744180293718021273")["verdict"] == "wrong"


def test_a_chance_of_another_optimal_strategy_is_not_called_wrong():
    claim = judged("poker", "strategy_b.bet.call.4", "5/9")
    assert claim["verdict"] == "unjudged"
    assert "from 1/3 to 1" in claim["reason"]
    assert judged("poker", "strategy_b.bet.call.4", "1/4")["verdict"] == "wrong"
    assert judged("poker", "strategy_a.start.bet.1", "1/2")["verdict"] == "wrong"


def test_the_published_simulation_is_consistent_at_two_standard_errors():
    claim = judged("matching", "win_probability", "0.0166", "500,000")
    assert (claim["verdict"], round(claim["standard_errors"], 2)) == ("consistent", 2.06)


@pytest.mark.parametrize(
    ("family", "quantity", "published", "trials", "verdict"),
    [
        ("matching", "win_probability", "83/5000", "5e5", "consistent"),
        ("matching", "win_probability", "0.016", "1e15", "consistent"),
        ("matching", "win_probability", "0.000", "100", "consistent"),
        ("matching", "win_probability", "0.0000", "1e4", "wrong"),
        ("matching", "win_probability", "0.0166", "1e7", "wrong"),
        ("matching", "win_probability", "0.0166", "1e15", "wrong"),
        ("matching", "win_probability", "1.66", "5e5", "wrong"),
        ("matching", "win_probability", "0.0166%", "5e5", "wrong"),
        ("matching", "win_probability", "-0.01", "10", "wrong"),
        ("matching", "match_distribution.52", "0.001", "1000", "wrong"),
        ("matching", "mean_matches", "4.01", "1e5", "consistent"),
        ("poker", "value", "0.10", "1e4", "consistent"),
        ("poker", "value", "-0.093", "1e4", "wrong"),
        ("poker", "value", "1e9999", "1e4", "wrong"),
        ("poker", "endings.bet, fold", "0.9", "100", "wrong"),
        ("stopping", "value", "15.46", "1e7", "consistent"),
        ("stopping", "value", "15.50", "1e7", "wrong"),
        ("stopping", "value", "1545", "1", "wrong"),
        ("stopping", "value", "0.1545", "1000", "wrong"),
        ("stopping", "fixed_count_curve.0", "0.1", "1000", "wrong"),
        ("stopping", "fixed_count_curve.5", "15.01", "1e6", "consistent"),
        ("stopping", "threshold_curve.28", "16.0", "1e6", "wrong"),
        ("stopping", "bust_curve.28", "0.501", "1e6", "consistent"),
    ],
)
def test_an_estimate_is_held_to_its_trials(family, quantity, published, trials, verdict):
    assert judged(family, quantity, published, trials)["verdict"] == verdict


def test_an_honest_run_is_called_wrong_at_most_once_in_a_thousand():
    # With two ranks of one card the game is a coin toss, so each count's chance is known.
    ways, rejected = 1, 0
    for wins in range(101):
        claim = judged("matching", "win_probability", f"{wins}/100", 100, ranks=2, copies=1)
        rejected += ways * (claim["verdict"] == "wrong")
        ways = ways * (100 - wins) // (wins + 1)
    assert Fraction(1, 2000) < Fraction(rejected, 2**100) <= Fraction(1, 1000)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ({"quantity": "valeu", "published": "1"}, "Did you mean value"),
        ({"quantity": "value"}, "published: is required"),
        ({"quantity": "value", "published": "15,45"}, "ambiguous"),
        ({"quantity": "value", "published": "$"}, "expected a number"),
        ({"quantity": "value", "published": "1", "trials": "0"}, "at least 1"),
        ({"quantity": "value", "published": "1", "trials": "1e30"}, r"at most 10\^15"),
        ({"quantity": "value", "published": "none", "trials": "5"}, "a number beside `trials`"),
        ({"quantity": "threshold", "published": "1", "trials": "5"}, "only to an average"),
        ({"quantity": "ordered_draws.5", "published": "1"}, "as ordered_draws.CARDS.SCORE"),
        ({"quantity": "threshold_curve.2.5", "published": "1"}, "as a fraction"),
        ("15.45", "expected keys and values"),
    ],
)
def test_a_claim_that_cannot_be_judged_is_refused(claim, message):
    with pytest.raises(ConfigError, match=message):
        read_claim(game("stopping")[0], claim)


FAMILIES = {"Kuhn": "poker", "solitaire": "stopping", "terms": "matching"}
GLOSSARIES = {game: spec_class(name).family_glossary for game, name in FAMILIES.items()}


@pytest.mark.parametrize(
    ("typed", "citation"),
    [
        ("<<value>>", ("solitaire", "value", "auto")),
        ("<< kuhn.value | Box >>", ("Kuhn", "value", "box")),
        ("<< Kuhn.endings.bet, call|odds >>", ("Kuhn", "endings.bet, call", "odds")),
        ("<< ordered_draws[5][28] >>", ("solitaire", "ordered_draws[5][28]", "auto")),
        ("<< terms.5 >>", ("solitaire", "terms.5", "auto")),
        ("<< terms.mean_matches >>", ("terms", "mean_matches", "auto")),
    ],
)
def test_a_citation_names_a_game_an_address_and_a_style(typed, citation):
    assert citations.resolve(citations.PATTERN.search(typed), GLOSSARIES, "solitaire") == citations.Citation(
        *citation
    )


@pytest.mark.parametrize(
    ("typed", "own_game", "message"),
    [
        ("<< treshold >>", "solitaire", "Did you mean threshold or"),
        ("<< Kuhn.varience >>", None, "Did you mean variance?"),
        ("<< khun.value >>", "solitaire", "Did you mean Kuhn?"),
        ("<< value >>", None, "expected game.quantity"),
        ("<< value | fractoin >>", "Kuhn", "Did you mean fraction?"),
        ("<< endings.bet.1 >>", "Kuhn", "as endings.ACTIONS"),
    ],
)
def test_a_misspelt_citation_lists_the_near_names(typed, own_game, message):
    ((_, fault),) = citations.faults(f"It is {typed}, yes {typed}.", GLOSSARIES, own_game)
    assert fault.startswith(typed)
    assert message in fault


def test_code_and_maths_make_no_citation():
    text = "`<< a >>` and\n```\n<< b >>\n```\n$p << 1$ while $n >> 1$, but << c >>"
    assert [fault[:7] for _, fault in citations.faults(text, GLOSSARIES, "Kuhn")] == ["<< c >>"]
