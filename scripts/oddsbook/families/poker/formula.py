"""Poker in sequence form, with stakes that are linear in the bet or the ante, and its plans in words."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby, product

from oddsbook.exact.rational_function import VARIABLE
from oddsbook.families.poker.plain_game import PlainGame, Position
from oddsbook.families.poker.spec import PokerParameter
from oddsbook.model.parametric import SequenceGame, Sequences, Vector

# The number of each of a player's sequences, by its last history, action and hand.
Numbers = dict[tuple[str, str, int], int]


def _latest(numbers: Numbers, player: int, position: Position, hand: int) -> int:
    choice = position.last_choice(player)
    return numbers[*choice, hand] if choice else 0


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
    for ending, twin in zip(plain.endings, doubled.endings, strict=True):
        # The line through the stakes at the parameters 1 and 2. One who folds loses the smaller stake.
        one, two = min(ending.pot), min(twin.pot)
        stake = (VARIABLE - 1) * (two - one) + one
        for hands, chance in plain.deals.items():
            first, second = (_latest(numbers[p], p, ending, hands[p]) for p in (0, 1))
            # Before B's first choice, all of B's hands share the empty sequence.
            earlier = game.payoffs.get((first, second), 0)
            game.payoffs[first, second] = stake * (ending.result(hands) * chance) + earlier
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
