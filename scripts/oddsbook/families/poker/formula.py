"""Poker in sequence form, with stakes that are linear in the bet or the ante, and its plans in words."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby, product

from flint import fmpq

from oddsbook.exact.rational_function import VARIABLE, RationalFunction
from oddsbook.families.poker.plain_game import PlainGame, Position
from oddsbook.families.poker.spec import PokerParameter, history_name
from oddsbook.model.parametric import SequenceGame, Sequences, Vector

# The number of each of a player's sequences, by its last history, action and hand.
Numbers = dict[tuple[str, str, int], int]


def _latest(numbers: Numbers, player: int, position: Position, hand: int) -> int:
    turns = range(player, len(position.actions), 2)
    if not turns:
        return 0
    return numbers[history_name(position.actions[: turns[-1]]), position.actions[turns[-1]], hand]


def _deals(plain: PlainGame) -> dict[tuple[int, int], fmpq]:
    """The chance of each pair of hands that can be dealt."""
    weights = {}
    for (first, own), (second, other) in product(*map(enumerate, plain.weights)):
        left = other - 1 if plain.spec.deal == "cards" and first == second else other
        if own and left:
            weights[first, second] = own * left
    deals = sum(weights.values())
    return {pair: weight / deals for pair, weight in weights.items()}


def _won(ending: Position, pot: list[RationalFunction], first: int, second: int) -> RationalFunction:
    if ending.folded:
        return -pot[0] if ending.mover else pot[1]
    return pot[0] * (int(first > second) - int(first < second))


def sequence_form(parameter: PokerParameter) -> SequenceGame:
    plain, doubled = (PlainGame(parameter.at(Fraction(amount))) for amount in (1, 2))
    game, numbers = SequenceGame(([], []), {}), (Numbers(), Numbers())
    for player, own in enumerate(numbers):
        dealt = [hand for hand, weight in enumerate(plain.weights[player]) if weight]
        for position, hand in product(plain.decisions(player), dealt):
            children = range(len(own) + 1, len(own) + 1 + len(position.moves))
            game.sets[player].append(Sequences(_latest(own, player, position, hand), children))
            own.update(
                zip(((position.history, action, hand) for action in position.moves), children, strict=True)
            )
        game.names[player].extend(own)
    deals = _deals(plain)
    for ending, twin in zip(plain.positions, doubled.positions, strict=True):
        if ending.moves:
            continue
        pot = [(VARIABLE - 1) * (two - one) + one for one, two in zip(ending.pot, twin.pot, strict=True)]
        for hands, chance in deals.items():
            first, second = (_latest(numbers[p], p, ending, hands[p]) for p in (0, 1))
            # Before B's first choice, all of B's hands share the empty sequence.
            game.payoffs[first, second] = _won(ending, pot, *hands) * chance + game.payoffs.get(
                (first, second), 0
            )
    return game


def _spans(hands: list[int]) -> Iterator[str]:
    for _, members in groupby(enumerate(hands), lambda pair: pair[1] - pair[0]):
        names = [str(hand + 1) for _, hand in members]
        yield from [f"{names[0]}\N{EN DASH}{names[-1]}"] if len(names) > 2 else names


def _in_words(always: list[int], sometimes: list[int]) -> str:
    parts = [", ".join(_spans(always))] if always else []
    if sometimes:
        parts.append("sometimes " + ", ".join(_spans(sometimes)))
    return "; ".join(parts) or "no hand"


def plans_in_words(game: SequenceGame, plans: list[Vector]) -> dict[str, str]:
    """The hands that take each action but the first, which is to check or fold."""
    hands: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for player, plan in enumerate(plans):
        for parent, children in game.sets[player]:
            for child in children[1:]:
                history, action, hand = game.names[player][child - 1]
                verb, _, size = action.partition(" ")
                after = "" if history in ("start", "bet") else f"After {history}: "
                always, sometimes = hands[" ".join(f"{after}{'AB'[player]} {verb}s {size} with".split())]
                if plan[child]:
                    (always if plan[child] == plan[parent] else sometimes).append(hand)
    return {situation: _in_words(*lists) for situation, lists in hands.items()}
