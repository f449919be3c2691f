"""What a formula may vary in poker."""

from collections.abc import Iterator
from fractions import Fraction

from oddsbook.config.formula import Request
from oddsbook.config.problems import Problem
from oddsbook.exact.addresses import steps
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.support.errors import did_you_mean

WORDS = {"bets": "the size of the bet", "ante": "the ante"}
MOST_CHOICES = 200


def problems(spec: PokerSpec, request: Request) -> Iterator[Problem]:
    if request.parameter not in WORDS:
        hint = did_you_mean(request.parameter, WORDS)
        yield Problem(("parameter",), f"expected `bets` or `ante`. {hint}")
    if request.parameter == "bets" and len(spec.bets) > 1:
        yield Problem((), f"`bets` must hold one size, and this game has {len(spec.bets)}")
    if request.low < 0:
        yield Problem(("between",), f"expected amounts of 0 or more, found {request.low}")
    if steps(request.of) != ["value"]:
        yield Problem(("of",), "expected `value`: poker's other quantities depend on the strategies chosen")
    if spec.choices > MOST_CHOICES:
        size = f"{MOST_CHOICES} choices (hands times actions), and this game has {spec.choices:,}"
        yield Problem((), f"a formula is limited to {size}. Use fewer hands, or remove `formula`")


def current(spec: PokerSpec, request: Request) -> Fraction:
    return spec.bets[0] if request.parameter == "bets" else spec.ante


def at(spec: PokerSpec, request: Request, value: Fraction) -> PokerSpec:
    return spec.model_copy(update={"bets": [value]} if request.parameter == "bets" else {"ante": value})
