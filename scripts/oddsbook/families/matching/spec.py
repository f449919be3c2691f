"""The rules of a matching game, and its quantities."""

import decimal
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Any, ClassVar

from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.fields import NUMBERS, Count, PositiveCount, parsed
from oddsbook.config.limits import excess
from oddsbook.config.problems import Problem
from oddsbook.config.spec import Spec, Workload
from oddsbook.exact.quantity import Quantity

# Sizes past which the tables are cut.
MOST_CARDS_FOR_WHOLE_DISTRIBUTION = 1000
MOST_FIRST_MATCH_CARDS = 520
MOST_KINDS = 6
MOST_TERMS = 7

QUANTITIES = {
    "win_probability": Quantity("The chance of winning", is_average=True),
    "match_distribution": Quantity(
        "The chance of each number of matches", keys=("matches",), is_average=True
    ),
    "games_per_win": Quantity("The mean number of games for one win", null_means_none=True),
    "mean_matches": Quantity("The mean number of matches", is_average=True),
    "variance_matches": Quantity("The variance of the number of matches"),
    "first_match": Quantity(
        "The chance that the first match comes at each card", keys=("card",), is_average=True
    ),
    "mean_first_match": Quantity("The mean place of the first match in a lost game"),
    "independence_estimate": Quantity("The chance of winning if the cards were independent", is_chance=True),
    "independence_error": Quantity("The relative error of the independence estimate"),
    "rank_factors": Quantity(
        "The coefficients of each kind of rank's polynomial", keys=("copies_x_calls", "power")
    ),
    "poisson_limit": Quantity("The Poisson estimate of the chance of winning", is_chance=True),
}


def _one_or_list(least: int) -> Any:
    def parse(raw: Any) -> int | list[int]:
        listed = values.list_of(raw, lambda item: values.whole(item, least))
        return listed if values.is_list(raw) else listed[0]

    return parsed(parse)


class MatchingSpec(Spec):
    family = "matching"
    rule = "derive_exact"
    headline: ClassVar[str] = "win_probability"
    family_glossary = QUANTITIES
    simulation_plays_solution = False

    ranks: PositiveCount = Field(13, description="Ranks, numbered from 1. A list of `copies` sets it too")
    copies: Annotated[int | list[int], _one_or_list(0), WithJsonSchema(NUMBERS)] = Field(
        4, description="Cards of each rank: one number, or one per rank"
    )
    jokers: Count = Field(0, description="Extra cards that match nothing")
    chant: Annotated[int | list[int], _one_or_list(1), WithJsonSchema(NUMBERS)] | None = Field(
        None, description="A number k means 1..k; a list stands as it is; both repeat. Default: all ranks"
    )
    deal: PositiveCount | None = Field(None, description="Cards dealt. Default: the whole deck")

    def settle(self) -> Iterator[Problem]:
        if isinstance(self.copies, list):
            if "ranks" not in self.model_fields_set:
                self.ranks = len(self.copies)
            if len(self.copies) not in (1, self.ranks):
                expected = f"expected one number or {self.ranks}, one for each of the `ranks`"
                yield Problem(("copies",), f"{expected}, found {len(self.copies)}")
            elif len(set(self.copies)) == 1:
                self.copies = self.copies[0]
        if message := excess("deck", max(self.deck, self.ranks), "ranks, copies or jokers"):
            yield Problem(("ranks" if self.ranks > 100 else "copies",), message)
            return
        if not self.deck:
            yield Problem(("copies",), "expected at least one card in the deck")
        self.chant = self.chant or self.ranks
        highest = max(self.chant) if isinstance(self.chant, list) else self.chant
        if highest > self.ranks:
            yield Problem(
                ("chant",), f"expected ranks from 1 to {self.ranks}, as in the deck, found {highest}"
            )
        elif self.chant == list(range(1, highest + 1)):
            self.chant = highest
        self.deal = self.deal or self.deck
        if self.deal > self.deck:
            yield Problem(("deal",), f"expected at most the {self.deck} cards of the deck, found {self.deal}")
        elif message := excess("deck", self.weighted_deal, "ranks, copies or deal"):
            yield Problem(("copies",), f"{message}. A card of a rank with many copies counts as several")

    @property
    def deck(self) -> int:
        return (sum(self.copies) if isinstance(self.copies, list) else self.ranks * self.copies) + self.jokers

    @property
    def dealt(self) -> int:
        return self.deal or self.deck

    @property
    def weighted_deal(self) -> int:
        """Memory grows as the square of the cards dealt, times the logarithm of the copies."""
        most_copies = max(self.copies) if isinstance(self.copies, list) else self.copies
        return math.isqrt(self.dealt**2 * most_copies.bit_length() // 3)

    def workload(self) -> Workload:
        size = (self.weighted_deal / 10_000) ** 2
        return Workload(megabytes=60 * size, seconds=2 + 4 * size, seconds_per_trial=1e-8 * self.dealt)

    def known_limit(self) -> Fraction | None:
        """e^-copies to 40 digits, if all ranks are alike, all are chanted and every card is dealt."""
        if isinstance(self.copies, list) or self.chant != self.ranks or self.dealt != self.deck:
            return None
        return Fraction(decimal.Context(prec=40).exp(-self.copies))

    def copies_of(self, rank: int) -> int:
        return self.copies[rank - 1] if isinstance(self.copies, list) else self.copies

    @property
    def copies_by_rank(self) -> dict[int, int]:
        return dict(
            enumerate(self.copies if isinstance(self.copies, list) else [self.copies] * self.ranks, 1)
        )

    @property
    def verse(self) -> list[int]:
        """The chant, once through."""
        return self.chant if isinstance(self.chant, list) else list(range(1, (self.chant or self.ranks) + 1))

    @property
    def distribution_rows(self) -> int:
        """Each entry has about as many digits as the deck's factorial, so larger decks keep fewer."""
        if self.deck <= MOST_CARDS_FOR_WHOLE_DISTRIBUTION:
            return self.dealt + 1
        return min(self.dealt + 1, max(10, 400_000 // self.deck))

    @property
    def first_match_rows(self) -> int:
        return min(self.dealt, MOST_FIRST_MATCH_CARDS)


SPEC = MatchingSpec
