"""Poker in sequence form, with stakes that are linear in the parameter."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from flint import fmpq

from oddsbook.config.formula import Request
from oddsbook.exact.rational_function import VARIABLE, RationalFunction
from oddsbook.families.poker.parametric import keys
from oddsbook.families.poker.plain_game import PlainGame, Position
from oddsbook.families.poker.spec import PokerSpec, history_name
from oddsbook.model.parametric import Decision, SequenceGame


class Choice(NamedTuple):
    history: str
    action: str
    hand: int


@dataclass(frozen=True)
class PokerModel:
    """`sequences` numbers each player's sequences by their last choice."""

    game: SequenceGame
    sequences: tuple[dict[Choice, int], dict[Choice, int]]


def _latest(sequences: dict[Choice, int], player: int, position: Position, hand: int) -> int:
    turns = range(player, len(position.actions), 2)
    if not turns:
        return 0
    return sequences[Choice(history_name(position.actions[: turns[-1]]), position.actions[turns[-1]], hand)]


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


def poker_model(spec: PokerSpec, request: Request) -> PokerModel:
    plain, doubled = (PlainGame(keys.at(spec, request, Fraction(amount))) for amount in (1, 2))
    model = PokerModel(SequenceGame(([], []), {}), ({}, {}))
    for player, sequences in enumerate(model.sequences):
        dealt = [hand for hand, weight in enumerate(plain.weights[player]) if weight]
        for position, hand in product(plain.decisions(player), dealt):
            numbers = range(len(sequences) + 1, len(sequences) + 1 + len(position.moves))
            model.game.decisions[player].append(Decision(_latest(sequences, player, position, hand), numbers))
            choices = (Choice(position.history, action, hand) for action in position.moves)
            sequences.update(zip(choices, numbers, strict=True))
    deals = _deals(plain)
    for ending, twin in zip(plain.positions, doubled.positions, strict=True):
        if ending.moves:
            continue
        pot = [(VARIABLE - 1) * (two - one) + one for one, two in zip(ending.pot, twin.pot, strict=True)]
        for hands, chance in deals.items():
            first, second = (_latest(model.sequences[p], p, ending, hands[p]) for p in (0, 1))
            # Before B's first choice, all of B's hands share the empty sequence.
            earlier = model.game.payoffs.get((first, second), 0)
            model.game.payoffs[first, second] = _won(ending, pot, *hands) * chance + earlier
    return model
