"""The matching family against a walk through every order of the deck."""

import math
from collections import Counter
from fractions import Fraction as F
from itertools import cycle, permutations
from types import SimpleNamespace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from oddsbook import OddsbookError
from oddsbook.families.matching.article import facts
from solving import assert_simulation_agrees, quantities_of, seeded, solved, spec_of


@st.composite
def games(draw):
    copies = draw(st.lists(st.integers(0, 3), min_size=1, max_size=4))
    jokers, rank = draw(st.integers(0, 2)), st.integers(1, len(copies))
    assume(1 <= sum(copies) + jokers <= 7)
    optional = {
        "chant": rank | st.lists(rank, min_size=1, max_size=9),
        "deal": st.integers(1, sum(copies) + jokers),
    }
    return {"family": "matching", "copies": copies, "jokers": jokers} | draw(
        st.fixed_dictionaries({}, optional=optional)
    )


def matching_places(game):
    """For each distinct order of the deck, the places that match."""
    deck = [rank for rank, count in enumerate([game["jokers"], *game["copies"]]) for _ in range(count)]
    chant = game.get("chant", len(game["copies"]))
    chant = chant if isinstance(chant, list) else range(1, chant + 1)
    return [
        [
            place
            for place, (card, call) in enumerate(zip(order[: game.get("deal")], cycle(chant)), 1)
            if card == call
        ]
        for order in set(permutations(deck))
    ]


@seeded(120)
@given(games())
def test_against_brute_force(game):
    spec, deals = spec_of(game), matching_places(game)
    solution = solved(spec)
    found, totals = solution.quantities, Counter(map(len, deals))
    firsts = [places[0] for places in deals if places]
    mean = F(sum(map(len, deals)), len(deals))
    assert found["win_probability"] == F(totals[0], len(deals))
    assert found["games_per_win"] == (F(len(deals), totals[0]) if totals[0] else None)
    assert found["match_distribution"] == [
        F(totals[matches], len(deals)) for matches in range(spec.dealt + 1)
    ]
    assert found["mean_matches"] == mean
    assert found["variance_matches"] == sum((len(places) - mean) ** 2 for places in deals) / len(deals)
    assert found["first_match"] == {str(n): F(firsts.count(n), len(deals)) for n in range(1, spec.dealt + 1)}
    assert found["mean_first_match"] == (F(sum(firsts), len(firsts)) if firsts else None)
    assert_simulation_agrees(spec, solution, 20_000)


def test_a_large_deck_cuts_its_tables_and_stays_exact():
    found = quantities_of({"family": "matching", "ranks": 2, "copies": 600})
    # With two ranks, the one winning order has every card in the other rank's place.
    assert found["win_probability"] == F(1, math.comb(1200, 600))
    assert found["match_distribution"][2] == F(600**2, math.comb(1200, 600))
    assert (len(found["match_distribution"]), len(found["first_match"])) == (333, 520)
    assert found["mean_first_match"] is None


def test_ranks_past_one_byte_are_simulated_apart():
    spec = spec_of({"family": "matching", "ranks": 300, "copies": 1, "chant": [1, 257], "deal": 40})
    assert_simulation_agrees(spec, solved(spec), 100_000)


@pytest.mark.parametrize("copies", [[127, 126], [127, 127], [1] * 32, [1] * 33])
def test_decks_on_each_side_of_the_switch_between_the_two_dealers(copies):
    spec = spec_of({"family": "matching", "copies": copies, "jokers": 2, "chant": [len(copies), 1, 1]})
    assert_simulation_agrees(spec, solved(spec), 50_000)


def test_many_copies_count_against_the_limit_on_the_deck():
    with pytest.raises(OddsbookError, match="counts as several"):
        spec_of({"family": "matching", "ranks": 2, "copies": 15_000})


def test_the_article_finds_the_likeliest_count_in_one_pass(monkeypatch):
    """Comparing each pair of chances is slow, since each has as many digits as the deck's factorial."""
    spec = spec_of({"family": "matching", "ranks": 10, "copies": 3})
    game, compared = SimpleNamespace(spec=spec, solution=solved(spec)), []
    monkeypatch.setattr(F, "__gt__", lambda one, other: compared.append(one) or F(other) < one)
    assert facts(game)["likeliest"] == [3]
    assert len(compared) < 2 * spec.dealt
