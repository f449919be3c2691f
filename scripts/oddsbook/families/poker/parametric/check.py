"""Proves poker's value over a stretch of bets or antes, by both players' best replies."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from oddsbook.check.parametric.equilibrium import equilibrium_value
from oddsbook.check.parametric.signs import Proved, Signs, require
from oddsbook.config.formula import Request
from oddsbook.exact.algebraic import Algebraic
from oddsbook.families.poker.parametric.model import PokerModel, poker_model
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.model.parametric import Vector, Witness


def _spans(hands: list[int]) -> Iterator[str]:
    for _, members in groupby(enumerate(hands), lambda pair: pair[1] - pair[0]):
        names = [str(hand + 1) for _, hand in members]
        yield from [f"{names[0]}\N{EN DASH}{names[-1]}"] if len(names) > 2 else names


def _in_words(always: list[int], sometimes: list[int]) -> str:
    parts = [", ".join(_spans(always))] if always else []
    if sometimes:
        parts.append("sometimes " + ", ".join(_spans(sometimes)))
    return "; ".join(parts) or "no hand"


def _play(model: PokerModel, player: int, plan: Vector) -> dict[str, str]:
    """The hands that take each action but the first, which is to check or fold."""
    choices = list(model.sequences[player])
    hands: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for decision in model.game.decisions[player]:
        for sequence in decision.sequences[1:]:
            history, action, hand = choices[sequence - 1]
            verb, _, size = action.partition(" ")
            after = "" if history in ("start", "bet") else f"After {history}: "
            always, sometimes = hands[" ".join(f"{after}{'AB'[player]} {verb}s {size} with".split())]
            if plan[sequence]:
                (always if plan[sequence] == plan[decision.parent] else sometimes).append(hand)
    return {situation: _in_words(*lists) for situation, lists in hands.items()}


@dataclass(frozen=True)
class PokerProver:
    model: PokerModel
    depends_on_strategy = False

    def is_singular(self, point: Algebraic) -> bool:
        return False

    def prove(self, witness: Witness, signs: Signs) -> Proved:
        plans = witness.vectors
        require(len(plans) == 2, "expected a strategy for each player")
        value = equilibrium_value(self.model.game, plans, signs)
        return Proved(value, _play(self.model, 0, plans[0]) | _play(self.model, 1, plans[1]))


def prover(spec: PokerSpec, request: Request) -> PokerProver:
    return PokerProver(poker_model(spec, request))
