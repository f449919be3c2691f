"""The stopping family against a plain recursion over the cards left."""

import math
from collections import Counter
from fractions import Fraction as F
from functools import cache

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import oddsbook
from solving import assert_simulation_agrees, quantities_of, seeded, solved, spec_of

BUST = "bust"


class BruteStopping:
    def __init__(self, game):
        self.cards, self.jokers, self.replace = (
            tuple(sorted(map(F, game["cards"]))),
            game["jokers"],
            game["replace"],
        )
        # No best play goes on past twice the total, so the recursion may end there.
        self.ceiling = 2 * sum(self.cards) + 1 if self.replace else math.inf
        self.worth_of_drawing = cache(self._worth_of_drawing)

    def draws(self, left):
        """(chance, card, cards then left). A replaced zero changes nothing, so it is left out."""
        kept = [card for card in left if card or not self.replace]
        for place, card in enumerate(kept):
            yield (
                F(1, len(kept) + self.jokers),
                card,
                left if self.replace else left[:place] + left[place + 1 :],
            )

    def _worth_of_drawing(self, left, score):
        if score >= self.ceiling or not (left or self.jokers):
            return -math.inf
        return sum(
            p * max(score + c, self.worth_of_drawing(rest, score + c)) for p, c, rest in self.draws(left)
        )

    def play(self, goes_on):
        """The chance of each ending, and the states met."""

        @cache
        def endings(left, score):
            met.add((left, score))
            if not (left or self.jokers) or not goes_on(left, score):
                return {score: F(1)}
            found = Counter({BUST: F(1)})
            for chance, card, rest in self.draws(left):
                found[BUST] -= chance
                found.update({end: chance * p for end, p in endings(rest, score + card).items()})
            return found

        met = set()
        return Counter(endings(self.cards, F(0))), met

    def threshold_rule(self, threshold):
        return self.play(lambda _, score: score < threshold)[0]


def mean(endings):
    return sum(score * chance for score, chance in endings.items() if score != BUST)


def games(values, replace, most_cards):
    return st.fixed_dictionaries(
        {
            "family": st.just("stopping"),
            "cards": st.lists(st.sampled_from(values), min_size=1, max_size=most_cards),
            "jokers": st.integers(int(replace), 3),
            "replace": st.just(replace),
        }
    )


@seeded(150)
@given(
    games([1, 2, 3, 5, 0, "1/2", "2/3"], False, 6)
    | games([1, 2, 4, -1, -3, 0, "-1/2"], False, 6)
    | games([2, 3, 1, 0, "3/2"], True, 4)
)
@example({"family": "stopping", "cards": [-2, -1], "jokers": 1, "replace": False})
@example({"family": "stopping", "cards": [1, 1, -1, -1], "jokers": 0, "replace": False})
def test_against_brute_force(game):
    spec, brute = spec_of(game), BruteStopping(game)
    solution = solved(spec)
    found = solution.quantities
    endings, met = brute.play(lambda left, score: brute.worth_of_drawing(left, score) > score)
    value = max(0, brute.worth_of_drawing(brute.cards, 0))
    assert found["value"] == value == oddsbook.solve(game).quantities["value"]
    assert found["bust_probability"] == endings[BUST]
    assert found["tie_scores"] == sorted({s for left, s in met if brute.worth_of_drawing(left, s) == s})
    endings[F(0)] += endings.pop(BUST, 0)
    assert found["score_distribution"] == {str(score): chance for score, chance in endings.items() if chance}
    assert found["variance"] == sum(chance * (score - value) ** 2 for score, chance in endings.items())

    limits = [F(points, spec.scale) for points in spec.thresholds]
    for limit in limits[:: len(limits) // 6 + 1]:
        endings = brute.threshold_rule(limit)
        assert found["threshold_curve"][str(limit)] == mean(endings)
        assert found["bust_curve"][str(limit)] == endings[BUST]
    if found["threshold"] is None:
        assert all(mean(brute.threshold_rule(limit)) < value for limit in [0, *limits, math.inf])
    else:
        assert mean(brute.threshold_rule(found["threshold"])) == value
    if not spec.replace:
        rules = (lambda left, _, n=n: len(brute.cards) - len(left) < n for n in range(len(brute.cards) + 1))
        assert found["fixed_count_curve"] == [mean(brute.play(rule)[0]) for rule in rules]
    assert_simulation_agrees(spec, solution, 10_000)


def test_no_threshold_is_optimal_in_red_black():
    found = quantities_of({"family": "stopping", "cards": {1: 5, -1: 5}, "jokers": 0})
    assert found["threshold"] is None
    assert found["threshold_loss"] > 0


def test_a_tie_is_listed_and_stopped_on():
    found = quantities_of({"family": "stopping", "cards": "1..8"})
    assert found["tie_scores"] == [found["threshold"]] == [18]
    assert found["threshold_curve"]["18"] == found["threshold_curve"]["19"]


@pytest.mark.parametrize(
    "rules",
    [
        {"cards": [10**40, 3, -(10**39)]},
        {"cards": {10**40: 45, 10**40 + 1: 45, 7: 40}, "jokers": 20},
        {"cards": [10**40, 2 * 10**40 + 1], "replace": True},
        {"cards": [2**31, 2**33, 5]},
        {"cards": [f"1/{prime}" for prime in (101, 103, 107, 109, 113, 127, 131, 137, 139, 149)]},
    ],
)
def test_scores_of_any_length_are_solved_and_simulated(rules):
    spec = spec_of({"family": "stopping"} | rules)
    assert_simulation_agrees(spec, solved(spec), 20_000)


def test_a_long_game_of_pig_has_the_value_of_a_plain_recursion():
    game = {"family": "stopping", "cards": list(range(2, 16)), "jokers": 1, "replace": True}
    brute = BruteStopping(game)
    assert oddsbook.solve(game).quantities["value"] == brute.worth_of_drawing(brute.cards, 0)


def test_a_distribution_of_too_many_scores_is_cut():
    spec = spec_of({"family": "stopping", "cards": [-(3**16), *(3**power for power in range(16))]})
    solution = solved(spec)
    assert solution.quantities["score_distribution"] is solution.quantities["variance"] is None
    assert_simulation_agrees(spec, solution, 20_000)


@pytest.mark.parametrize(
    "rules",
    [
        {"cards": {1: 1400, 2: 1400}},
        {"cards": {1: 1500, -1: 1500}, "jokers": 0},
        {"cards": {1: 2999}, "replace": True},
        {"cards": [1, 100_000], "replace": True},
    ],
)
def test_a_game_of_few_states_and_long_numbers_is_refused_at_once(rules):
    with pytest.raises(oddsbook.OddsbookError, match="counts as several"):
        spec_of({"family": "stopping"} | rules)
