"""The rules of a poker game, its quantities, and the names of its actions."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any, ClassVar

from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.fields import NUMBERS, Amount, Count, Flag, PositiveCount, parsed, schema_of_words
from oddsbook.config.formula import Parameter
from oddsbook.config.limits import excess
from oddsbook.config.problems import Problem
from oddsbook.config.spec import Spec, Workload
from oddsbook.exact.quantity import Quantity
from oddsbook.support.errors import did_you_mean

# Sizes past which the extras are left out.
MOST_CHOICES_FOR_RANGES = 250
MOST_PURE_STRATEGIES = 128
MOST_HANDS_FOR_THRESHOLD_MATRIX = 7
MOST_EQUATIONS_TRIED = 6
# Past this, neighbouring hands that play alike are solved as one.
MOST_HANDS_SOLVED_WHOLE = 100
# Sizes past which a game is refused. Merging leaves about `_USUAL_RUNS` runs of hands in one linear program.
MOST_RAISES = 200
_MOST_FOR_A_FORMULA = 200
_USUAL_RUNS = 400
_COST_OF_A_CHOICE = 6

_PARAMETERS = {"bets": "the size of the bet", "ante": "the ante"}

QUANTITIES = {
    "value": Quantity("The value to A", is_average=True),
    "strategy_a": Quantity("A's chance of each action", keys=("after", "action", "hand"), is_chance=True),
    "strategy_b": Quantity("B's chance of each action", keys=("after", "action", "hand"), is_chance=True),
    "exploitability": Quantity("What best replies gain against the two strategies"),
    "endings": Quantity("The chance of each way for a game to end", keys=("actions",), is_average=True),
    "variance": Quantity("The variance of A's winnings"),
    "underdog_hands": Quantity("The number of A's hands that lose more showdowns than they win"),
    "no_bluff_value": Quantity("The value to A without bluffs"),
    "bluff_gain": Quantity("What bluffing is worth to A"),
    "unique_a": Quantity("Whether A has only one optimal strategy"),
    "unique_b": Quantity("Whether B has only one optimal strategy"),
    "ranges_a": Quantity(
        "The lowest and highest chance of each action over A's optimal strategies",
        keys=("after", "action", "hand", "end"),
        is_chance=True,
    ),
    "ranges_b": Quantity(
        "The lowest and highest chance of each action over B's optimal strategies",
        keys=("after", "action", "hand", "end"),
        is_chance=True,
    ),
    "normal_form_value": Quantity("The value of the matrix of all pure strategies"),
    "pure_strategies": Quantity("The number of each player's pure strategies", keys=("player",)),
    "payoff_matrix": Quantity(
        "A's payoff for each betting set and calling threshold", keys=("a_bets", "b_calls_from")
    ),
    "payoff_matrix_value": Quantity("The value of the matrix of betting sets and calling thresholds"),
    "indifference": Quantity(
        "The terms of each player's indifference equation", keys=("player", "side", "power")
    ),
}


def _weights(raw: Any) -> list[Fraction]:
    if not any(weights := values.list_of(raw, values.non_negative)):
        raise ValueError("expected at least one weight above 0")
    return weights


def _bets(raw: Any) -> list[Fraction]:
    return sorted(set(values.list_of(raw, values.positive)))


Weights = Annotated[list[Fraction], parsed(_weights), WithJsonSchema(NUMBERS)]
Deal = Annotated[
    str, parsed(lambda raw: values.word(raw, ("dice", "cards"))), schema_of_words("dice", "cards")
]


class PokerSpec(Spec):
    family = "poker"
    rule = "solve_lp"
    strategy_quantities = ("strategy_a", "strategy_b")
    headline: ClassVar[str] = "value"
    family_glossary = QUANTITIES
    sweeps_whole_lists = ("weights", "weights_a", "weights_b")

    hands: PositiveCount = Field(
        6, description="Hand strengths, weakest first. The higher wins, a tie splits. Weights set it too"
    )
    deal: Deal = Field(
        "dice", description="`dice`: independent draws. `cards`: one deck, without replacement"
    )
    weights: Weights | None = Field(
        None, description="Weight of each hand, or one for all; with `cards`, its copies. Default: all 1"
    )
    weights_a: Weights | None = Field(None, description="A's own weights, with `dice` only; 0 is allowed")
    weights_b: Weights | None = Field(None, description="B's own weights, with `dice` only; 0 is allowed")
    ante: Amount = Field(Fraction(1), description="Paid by each player")
    bets: Annotated[list[Fraction], parsed(_bets), WithJsonSchema(NUMBERS)] = Field(
        [Fraction(1)], description="The sizes allowed: the amount added on top of what is needed to call"
    )
    may_check: Flag = Field(True, description="If false, A must bet or fold")
    bet_after_check: Flag = Field(False, description="B may bet when A checks, as in Kuhn poker")
    raises: Count = Field(0, description="Raises allowed after the first bet, each of a size in `bets`")

    def settle(self) -> Iterator[Problem]:
        listed = {key: getattr(self, key) for key in ("weights", "weights_a", "weights_b")}
        given = {key: weights for key, weights in listed.items() if weights}
        if given and "hands" not in self.model_fields_set:
            self.hands = max(map(len, given.values()))
        if problem := self._size_problem():
            yield problem
            return
        for key, weights in given.items():
            if len(weights) == 1:
                setattr(self, key, weights * self.hands)
            elif len(weights) != self.hands:
                yield Problem(
                    (key,), f"expected {self.hands} weights, one for each hand, found {len(weights)}"
                )
            if self.deal == "cards" and key != "weights":
                advice = "Remove it" if self.weights else "Give the deck once, as `weights`"
                yield Problem((key,), f"contradicts `deal: cards`, where both draw from one deck. {advice}")
        if self.deal == "cards" and any(weight.denominator != 1 for weight in self.weights or []):
            yield Problem(("weights",), "expected whole numbers of copies, because of `deal: cards`")
        elif self.deal == "cards" and sum(self.weights_of(0)) < 2:
            key = "weights" if self.weights else "hands"
            yield Problem(("deal",), f"expected a deck of at least two cards. Raise `{key}`")
        if self.bet_after_check and not self.may_check:
            yield Problem(("bet_after_check",), "contradicts `may_check: false`: A never checks")
        if self.weights and set(self.weights) == {1}:
            self.weights = None

    def _size_problem(self) -> Problem | None:
        if message := excess("hands", self.hands, "hands"):
            return Problem(("hands",), message)
        if self.raises > MOST_RAISES:
            return Problem(("raises",), f"expected at most {MOST_RAISES} raises. Lower raises")
        if message := excess("tree", self.decision_points, "raises or the number of bets"):
            return Problem(("raises" if self.raises else "bets",), message)
        if message := excess("choices", self.choices, "hands, raises or the number of bets"):
            return Problem(("hands",), message)
        # An LP takes time quadratic in its size, and only its hands can be merged, not its tree.
        in_one_program = self.choices // self.hands * min(self.hands, _USUAL_RUNS)
        if message := excess("choices", _COST_OF_A_CHOICE * in_one_program, "raises, bets or hands"):
            return Problem(
                ("raises" if self.raises else "bets",),
                f"{message}. A choice in a large tree counts as several",
            )
        return None

    @property
    def decision_points(self) -> int:
        facing_a_bet = sum(int(len(self.bets) ** (raised + 1)) for raised in range(self.raises + 1))
        return (1 + self.bet_after_check) * (1 + facing_a_bet)

    @property
    def choices(self) -> int:
        """Hands times actions, over both players. Beside bets, an opening has one action and a reply two."""
        openings = 1 + self.bet_after_check
        return self.hands * (3 * (self.decision_points - openings) + openings)

    @property
    def has_threshold_matrix(self) -> bool:
        return self.decision_points == 2 and self.hands <= MOST_HANDS_FOR_THRESHOLD_MATRIX

    @property
    def is_uniform(self) -> bool:
        return all(len(set(self.weights_of(player))) == 1 for player in (0, 1))

    def workload(self) -> Workload:
        seconds = 2 + self.choices / 10_000 + (self.choices / self.hands / 500) ** 2
        return Workload(self.choices / 200, seconds, seconds_per_trial=1e-8 * (10 + self.decision_points))

    def known_limit(self) -> Fraction | None:
        """The value of von Neumann's poker, where hands are uniform and A checks or makes the only bet."""
        if not (self.is_uniform and self.may_check and self.decision_points == 2 and self.ante):
            return None
        bet = self.bets[0] / self.ante
        return self.ante * bet / ((bet + 1) * (bet + 4))

    def weights_of(self, player: int) -> list[Fraction]:
        return (self.weights_a, self.weights_b)[player] or self.weights or [Fraction(1)] * self.hands

    def wager_name(self, verb: str, size: Fraction) -> str:
        return verb if len(self.bets) == 1 else f"{verb} {size}"


def history_name(actions: Sequence[str]) -> str:
    return ", ".join(actions) or "start"


class PokerParameter(Parameter[PokerSpec]):
    @property
    def words(self) -> str | None:
        return _PARAMETERS.get(self.request.parameter)

    def problems(self) -> Iterator[Problem]:
        spec, request = self.spec, self.request
        if request.parameter not in _PARAMETERS:
            hint = did_you_mean(request.parameter, _PARAMETERS)
            yield Problem(("parameter",), f"expected `bets` or `ante`. {hint}")
        if request.parameter == "bets" and len(spec.bets) > 1:
            yield Problem((), f"`bets` must hold one size, and this game has {len(spec.bets)}")
        if request.low < 0:
            yield Problem(("between",), f"expected amounts of 0 or more, found {request.low}")
        if not request.is_value:
            yield Problem(
                ("of",), "expected `value`: poker's other quantities depend on the strategies chosen"
            )
        if spec.choices > _MOST_FOR_A_FORMULA:
            size = f"{_MOST_FOR_A_FORMULA} choices (hands times actions), and this game has {spec.choices:,}"
            yield Problem((), f"a formula is limited to {size}. Use fewer hands, or remove `formula`")

    @property
    def current(self) -> Fraction:
        return self.spec.bets[0] if self.request.parameter == "bets" else self.spec.ante

    def at(self, value: Any) -> PokerSpec:
        return self.spec.model_copy(
            update={"bets": [value]} if self.request.parameter == "bets" else {"ante": value}
        )


SPEC, PARAMETER = PokerSpec, PokerParameter
