"""The rules of a stopping game, its quantities, and the sizes that decide how many are worked out."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.fields import NUMBER, NUMBERS, Count, Flag, parsed
from oddsbook.config.limits import excess
from oddsbook.config.problems import Problem
from oddsbook.config.spec import Spec, Workload
from oddsbook.exact.quantity import Quantity
from oddsbook.support.arithmetic import ceil_div

# Sizes past which extras are left out.
MOST_STATES_FOR_INDUCTION = 70_000
MOST_STEPS_FOR_TABLES = 20_000_000
MOST_THRESHOLDS = 400
MOST_DIGITS_IN_DISTRIBUTION = 2_000_000
MOST_CARDS_FOR_ORDERED_DRAWS = 20
MOST_DENOMINATOR_DIGITS = 1_000

QUANTITIES = {
    "value": Quantity("The optimal expected score", is_average=True),
    "threshold": Quantity("The lowest score at which to stop", null_means_none=True),
    "bust_probability": Quantity("The chance of a joker under optimal play", is_average=True),
    "tie_scores": Quantity("The scores at which stopping and drawing can be equally good"),
    "card_total": Quantity("The sum of all cards"),
    "boundary": Quantity(
        "By cards drawn, the highest score that draws and the lowest that stops", keys=("cards_drawn", "side")
    ),
    "mean_overshoot": Quantity("The mean excess of a kept score over the threshold"),
    "score_distribution": Quantity("The chance of each final score", keys=("score",), is_average=True),
    "variance": Quantity("The variance of the final score"),
    "mean_card": Quantity("The mean value of a number card"),
    "unit_curve": Quantity(
        "The expected score of a fixed count, if every card is worth 1", keys=("draws",), is_average=True
    ),
    "best_unit_value": Quantity("The best expected score of a fixed count, if every card is worth 1"),
    "best_unit_counts": Quantity("The best fixed counts, if every card is worth 1"),
    "fixed_count_curve": Quantity("The expected score of a fixed count", keys=("draws",), is_average=True),
    "best_fixed_value": Quantity("The best expected score of a fixed count"),
    "best_fixed_counts": Quantity("The best fixed counts"),
    "fixed_count_loss": Quantity("What the best fixed count gives up"),
    "break_even_count": Quantity("The count at which one more card neither gains nor loses"),
    "relaxed_count": Quantity("The best fixed count, relaxed to a real number"),
    "relaxed_value": Quantity("The peak of the fixed-count curve over real counts"),
    "threshold_curve": Quantity("The expected score of each threshold", keys=("threshold",), is_average=True),
    "bust_curve": Quantity("The chance of a joker with each threshold", keys=("threshold",), is_average=True),
    "best_threshold": Quantity("The best threshold"),
    "best_threshold_value": Quantity("The expected score of the best threshold"),
    "threshold_loss": Quantity("What the best threshold gives up"),
    "line_slope": Quantity("The slope of the least-squares line through the bust probabilities"),
    "line_intercept": Quantity("The intercept of the least-squares line through the bust probabilities"),
    "line_largest_gap": Quantity("The largest distance of a bust probability from its line"),
    "ordered_draws": Quantity(
        "The ordered draws that stop on each card with each score", keys=("cards", "score")
    ),
    "orderings": Quantity("The ordered draws of each length without a joker", keys=("cards",)),
    "terms": Quantity("Each length's term of the expected score", keys=("cards",)),
    "term_weights": Quantity(
        "The chance of no joker in a draw of each length", keys=("cards",), is_chance=True
    ),
}


def _cards(raw: Any) -> dict[Fraction, int]:
    counts: Counter[Fraction] = Counter()
    if not isinstance(raw, Mapping):
        counts.update(values.list_of(raw, values.number))
    else:
        for typed, count in raw.items():
            for value in values.list_of(typed, values.number):
                if value in counts:
                    raise ValueError(f"duplicate key: the value {value} is given twice. Keep one")
                counts[value] = values.whole(count)
    if not counts.total():
        raise ValueError("expected at least one card")
    return {value: count for value, count in sorted(counts.items()) if count}


_CARDS_SCHEMA = {"anyOf": [NUMBERS, {"type": "object", "additionalProperties": NUMBER}]}


class StoppingSpec(Spec):
    family = "stopping"
    rule = "solve_dp"
    strategy_quantities = ("threshold", "boundary")
    headline: ClassVar[str] = "value"
    family_glossary = QUANTITIES
    sweeps_whole_lists = ("cards",)

    cards: Annotated[dict[Fraction, int], parsed(_cards), WithJsonSchema(_CARDS_SCHEMA)] = Field(
        "1..10",
        validate_default=True,
        description="A list, a range, or a mapping from value to count. "
        "Values may be 0, negative or fractions",
    )
    jokers: Count = Field(1, description="Cards that end the game with 0")
    replace: Flag = Field(
        False, description="Each card goes back, as with the die in Pig. Needs a joker and no negative card"
    )

    def settle(self) -> Iterator[Problem]:
        if self.replace and not self.jokers:
            yield Problem(("replace",), "contradicts `jokers: 0`: play would never end. Expected a joker")
        elif self.replace and self.has_negative:
            yield Problem(("replace",), "contradicts the negative `cards`. Expected none below 0")
        elif message := excess("stopping_deck", self.deck, "cards or jokers"):
            yield Problem(("cards",), message)
        elif self.scale >= 10**MOST_DENOMINATOR_DIGITS:
            expected = f"expected a common denominator of at most {MOST_DENOMINATOR_DIGITS:,} digits"
            yield Problem(("cards",), f"{expected}. Use fewer or simpler fractions")
        elif message := excess("states", self.weighted_states, "the number of cards, or their values"):
            note = ". A state that takes long numbers or many steps counts as several"
            yield Problem(("cards",), message + (note if self.weighted_states > self.states else ""))

    @cached_property
    def scale(self) -> int:
        """Scores are whole multiples of 1/scale. Solvers and checks count in those points."""
        return math.lcm(*(value.denominator for value in self.cards))

    @cached_property
    def points(self) -> dict[int, int]:
        """Each card's points, with its count."""
        return {v.numerator * (self.scale // v.denominator): count for v, count in self.cards.items()}

    @cached_property
    def number_cards(self) -> int:
        return sum(self.cards.values())

    @property
    def deck(self) -> int:
        return self.number_cards + self.jokers

    @cached_property
    def total_points(self) -> int:
        return sum(points * count for points, count in self.points.items())

    @property
    def has_negative(self) -> bool:
        return min(self.points) < 0

    @cached_property
    def subsets(self) -> int:
        """The number of different hands that can have been drawn."""
        return math.prod(count + 1 for count in self.cards.values())

    @cached_property
    def step(self) -> int:
        """Every score is a multiple of this many points."""
        return math.gcd(*self.points) or 1

    @cached_property
    def longest_run(self) -> int:
        """The most scoring cards that the best play can draw."""
        if not self.replace:
            return self.number_cards
        return self.total_points // (self.jokers * min(filter(None, self.points), default=1)) + 1

    @cached_property
    def pairs(self) -> int:
        """An upper bound on the pairs of a number of cards and their sum."""
        lowest = min(self.points)
        gap = math.gcd(*(points - lowest for points in self.points)) or 1
        cards = [(points - lowest) // gap for points, count in self.points.items() for _ in range(count)]
        # Of k cards, the sum lies between that of the k lowest and that of the k highest.
        return sum(card * (2 * index + 1 - len(cards)) for index, card in enumerate(cards)) + len(cards) + 1

    @cached_property
    def states(self) -> int:
        """An upper bound on the states that the solver keeps apart."""
        if self.has_negative:
            return self.subsets
        if not self.replace:
            return min(self.subsets, self.pairs)
        kinds = len(self.points)
        mixes = math.comb(self.longest_run + kinds, kinds) if kinds < 64 else math.inf
        return int(min(self.total_points // (self.jokers * self.step) + 1, mixes))

    @cached_property
    def weighted_states(self) -> int:
        """The states, weighted so that the limit on them bounds time and memory too."""
        cards, kinds = self.number_cards, len(self.points)
        if self.replace:
            # A chance has about as many digits as the longest run has draws.
            length = self.longest_run * self.deck.bit_length()
            work = self.states * max(kinds * (1 + length // 20_000), length // 200)
            return max(work, 4 * self.most_draws**2)
        long_scores = 1 + max(map(abs, self.points)).bit_length() // 100
        if self.has_negative:
            return self.states * long_scores * max(1, kinds // 8, kinds * cards // 400)
        if self.subsets < self.pairs:
            return self.states * long_scores * (2 + cards // 100)
        return self.states * long_scores * max(1, cards**2 // 100_000, kinds // 125)

    @cached_property
    def highest_points(self) -> int:
        """The highest threshold worth comparing."""
        if self.replace:
            return 3 * ceil_div(self.total_points, self.jokers)
        return sum(points * count for points, count in self.points.items() if points > 0)

    @cached_property
    def thresholds(self) -> range:
        """The thresholds on the curve, in points: all of them, an even sample, or none."""
        every = range(1, self.highest_points + 1)
        if self.has_negative:
            # Each threshold is played out, and a layer of states costs as much as 200 of them.
            steps = (self.states + 200 * self.number_cards) * len(self.points) * self.highest_points
        else:
            steps = 100 * self.weighted_states if self.replace else 0
        if steps > MOST_STEPS_FOR_TABLES:
            return range(0)
        if self.highest_points <= MOST_THRESHOLDS or self.has_negative:
            return every if self.highest_points <= 10 * MOST_THRESHOLDS else range(0)
        stride = ceil_div(self.highest_points, 100)
        return range(stride, self.highest_points + 1, stride)

    def workload(self) -> Workload:
        size, draws = self.weighted_states, self.longest_run
        return Workload(megabytes=size / 2_500, seconds=10 + size / 50_000, seconds_per_trial=1e-8 * draws)

    @property
    def has_distribution(self) -> bool:
        kinds, largest = len(self.points), max(self.points)
        if self.has_negative:
            span = sum(abs(points) * count for points, count in self.points.items())
            scores = min(span // self.step + 1, self.states)
        elif self.replace or self.states * kinds <= MOST_STEPS_FOR_TABLES:
            scores = min(largest // self.step + 1, self.states * (kinds if self.replace else 1))
        else:
            return False
        chance_bits = self.longest_run * (self.deck if self.replace else kinds + 1).bit_length()
        return scores * (chance_bits + largest.bit_length() + 30) <= 3 * MOST_DIGITS_IN_DISTRIBUTION

    @property
    def has_induction(self) -> bool:
        return self.has_negative or (not self.replace and self.subsets <= MOST_STATES_FOR_INDUCTION)

    @property
    def has_ordered_draws(self) -> bool:
        is_short = self.number_cards <= MOST_CARDS_FOR_ORDERED_DRAWS
        return is_short and self.has_distribution and not (self.replace or self.has_negative)

    @property
    def most_draws(self) -> int:
        """The end of the fixed-count curves."""
        if not self.replace:
            return self.number_cards
        return min(4 * ceil_div(self.number_cards, self.jokers), 2 * self.deck + 8)


class Certificate(BaseModel, defer_build=True):
    """What backward induction found: d to draw, s to stop or t for a tie, for each hand of drawn cards.

    Hands are numbered in mixed radix, with the lowest card as the lowest digit.
    """

    policy: str


SPEC = StoppingSpec
