"""Derives an equation that pins down one of a player's mixed probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from flint import fmpq

from oddsbook.exact.rational_function import VARIABLE
from oddsbook.exact.tidy import function_text
from oddsbook.families.poker.spec import MOST_EQUATIONS_TRIED
from oddsbook.families.poker.tree import Plan, Tree


@dataclass(frozen=True)
class Mix:
    """A hand that takes two actions at one decision."""

    history: str
    hand: int
    bold: str
    meek: str


@dataclass(frozen=True)
class Equation:
    """What the opponent's two actions are worth, as [constant, slope] in the chance of `own.bold`."""

    own: Mix
    opposing: Mix
    bold: list[fmpq]
    meek: list[fmpq]
    probability: fmpq
    formula: str


def _mixes(tree: Tree, player: int, strategy: Plan) -> Iterator[Mix]:
    plan = tree.realisation(player, strategy)
    for node in tree.decisions[player]:
        for hand in tree.hands:
            used = [action for action in node.children if plan[node.name, action][hand]]
            if len(used) > 1 and tree.weights[player][hand]:
                yield Mix(node.name, hand + 1, used[-1], used[0])


def _action_worths(tree: Tree, player: int, own: Plan, opponent: Plan) -> Plan:
    worths = tree.direct_winnings(player, tree.realisation(1 - player, opponent))
    for node in reversed(tree.decisions[player]):
        if earlier := node.latest[player]:
            for action in node.children:
                for hand in tree.hands:
                    worths[earlier][hand] += own[node.name, action][hand] * worths[node.name, action][hand]
    return worths


def _with_chance(strategy: Plan, mix: Mix, chance: int) -> Plan:
    bold, meek = list(strategy[mix.history, mix.bold]), list(strategy[mix.history, mix.meek])
    meek[mix.hand - 1] += bold[mix.hand - 1] - chance
    bold[mix.hand - 1] = fmpq(chance)
    return strategy | {(mix.history, mix.bold): bold, (mix.history, mix.meek): meek}


def find_equation(tree: Tree, player: int, strategies: list[Plan]) -> Equation | None:
    opponent = 1 - player
    others = sum(tree.weights[player]) - int(tree.one_deck)
    for own in islice(_mixes(tree, player, strategies[player]), MOST_EQUATIONS_TRIED):
        never, always = (
            _action_worths(
                tree, opponent, strategies[opponent], _with_chance(strategies[player], own, chance)
            )
            for chance in (0, 1)
        )
        for opposing in _mixes(tree, opponent, strategies[opponent]):
            choices, hand = [(opposing.history, a) for a in (opposing.bold, opposing.meek)], opposing.hand - 1
            bold, meek = (
                [never[c][hand] / others, (always[c][hand] - never[c][hand]) / others] for c in choices
            )
            if bold[1] != meek[1]:
                return Equation(own, opposing, bold, meek, *_solved("qc"[player], bold, meek))
    return None


def _solved(letter: str, bold: list[fmpq], meek: list[fmpq]) -> tuple[fmpq, str]:
    root = (meek[0] - bold[0]) / (bold[1] - meek[1])
    left, right = (
        function_text(VARIABLE * slope + constant, letter, root) for constant, slope in (bold, meek)
    )
    return root, f"Eq({left}, {right})"
