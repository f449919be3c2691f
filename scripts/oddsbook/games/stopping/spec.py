"""The rules of a stopping game, and the sizes that decide how much of it is worked out."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.fields import NUMBER, NUMBERS, Count, Flag, parsed
from oddsbook.config.limits import excess
from oddsbook.config.problems import Problem
from oddsbook.config.spec import Spec

# Sizes past which extras are left out.
MOST_STATES_FOR_INDUCTION = 70_000
MOST_STEPS_FOR_TABLES = 20_000_000
MOST_THRESHOLDS = 400
MOST_CARDS_FOR_ORDERED_DRAWS = 20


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
    return {value: counts[value] for value in sorted(counts) if counts[value]}


_CARDS_SCHEMA = {"anyOf": [NUMBERS, {"type": "object", "additionalProperties": NUMBER}]}


class StoppingSpec(Spec):
    family = "stopping"
    rule = "solve_dp"
    sweeps_whole_lists = ("cards",)

    cards: Annotated[dict[Fraction, int], parsed(_cards), WithJsonSchema(_CARDS_SCHEMA)] = Field(
        "1..10",  # type: ignore[assignment]
        validate_default=True,
        description="A list, a range, or a mapping from value to count. Values may be 0, negative or fractions",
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
        elif message := excess("stopping_deck", self.deck, "cards or jokers") or excess(
            "states", self.states, "the number of different cards, or their values"
        ):
            yield Problem(("cards",), message)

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
    def states(self) -> int:
        """An upper bound on the states that the solver keeps apart."""
        lowest, step = min(self.points), math.gcd(*self.points) or 1
        if self.has_negative:
            return self.subsets
        if self.replace:
            scores = self.total_points // (self.jokers * step) + 1
            longest = self.total_points // (self.jokers * min(filter(None, self.points), default=1)) + 1
            # A score's value has about as many digits as the longest run has draws.
            return min(scores, (longest + 1) ** min(len(self.points), 64)) * max(
                len(self.points), longest // 50
            )
        gap = math.gcd(*(points - lowest for points in self.points)) or 1
        cards = [(points - lowest) // gap for points, count in self.points.items() for _ in range(count)]
        # Of k cards, the sum lies between that of the k lowest and that of the k highest.
        pairs = sum(card * (2 * index + 1 - len(cards)) for index, card in enumerate(cards)) + len(cards) + 1
        return min(self.subsets, pairs)

    @cached_property
    def highest_points(self) -> int:
        """The highest threshold worth comparing."""
        if self.replace:
            return 3 * -(-self.total_points // self.jokers)
        return sum(points * count for points, count in self.points.items() if points > 0)

    @cached_property
    def thresholds(self) -> range:
        """The thresholds on the curve, in points: all of them, an even sample, or none."""
        every = range(1, self.highest_points + 1)
        steps = self.states * len(self.points) * (self.highest_points if self.has_negative else 3)
        if steps > MOST_STEPS_FOR_TABLES and (self.has_negative or self.replace):
            return range(0)
        if self.highest_points <= MOST_THRESHOLDS or self.has_negative:
            return every if self.highest_points <= 10 * MOST_THRESHOLDS else range(0)
        stride = -(-self.highest_points // 100)
        return range(stride, self.highest_points + 1, stride)

    @property
    def has_distribution(self) -> bool:
        return self.has_negative or self.replace or self.states * len(self.points) <= MOST_STEPS_FOR_TABLES

    @property
    def has_induction(self) -> bool:
        return self.has_negative or (not self.replace and self.subsets <= MOST_STATES_FOR_INDUCTION)

    @property
    def has_ordered_draws(self) -> bool:
        return not (self.replace or self.has_negative) and self.number_cards <= MOST_CARDS_FOR_ORDERED_DRAWS

    @property
    def most_draws(self) -> int:
        """The end of the fixed-count curves."""
        return (
            min(4 * -(-self.number_cards // self.jokers), 2 * self.deck + 8)
            if self.replace
            else self.number_cards
        )


SPEC = StoppingSpec
