"""Both players' optimal plans around one value of the bet or the ante."""

from collections.abc import Callable

from flint import fmpq

from oddsbook.config.formula import Request
from oddsbook.exact.rational import to_fraction
from oddsbook.families.poker.parametric import keys
from oddsbook.families.poker.parametric.model import poker_model
from oddsbook.families.poker.sequence_form import chosen_plans
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.families.poker.tree import Tree
from oddsbook.model.parametric import Witness
from oddsbook.solve.parametric.plans import extended_plan


def witnesses(spec: PokerSpec, request: Request) -> Callable[[fmpq], Witness]:
    model = poker_model(spec, request)

    def around(point: fmpq) -> Witness:
        vectors = []
        for player, plan in enumerate(chosen_plans(Tree(keys.at(spec, request, to_fraction(point))))):
            chances = [plan[history, action][hand] for history, action, hand in model.sequences[player]]
            vectors.append(extended_plan(model.game, player, [fmpq(1), *chances], point))
        return Witness([], vectors)

    return around
