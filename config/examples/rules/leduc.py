"""The deck has two jacks, two queens and two kings. Each player antes 1 and gets one secret card.

There are two rounds of betting, with one card turned up between them, and A speaks first in each.
A bet or raise is 2 in the first round and 4 in the second, and a round allows one of each. At a
showdown a card that pairs the board wins, and otherwise the higher card.
"""

from enum import IntEnum
from fractions import Fraction
from typing import NamedTuple

Card = IntEnum("Card", ["jack", "queen", "king"])


class View(NamedTuple):
    card: Card
    first_round: str
    board: Card | None
    second_round: str


def start():
    return (), ((),)  # the cards dealt (A's, B's, the board), and the moves of each round


def player(state):
    _, rounds = state
    return "AB"[len(rounds[-1]) % 2]


def sees(state, player):
    cards, rounds = state
    own = cards["AB".index(player)]
    if len(rounds) == 1:
        return View(own, "-".join(rounds[0]), None, "")
    return View(own, "-".join(rounds[0]), cards[2], "-".join(rounds[1]))


def stake(rounds):
    """What each player has put in, apart from a bet that is not yet called."""
    matched = [said.count("raise") + said.count("call") for said in rounds]
    return 1 + sum(size * times for size, times in zip((2, 4), matched, strict=False))


def after(cards, rounds, move):
    said = (*rounds[-1], move)
    rounds = (*rounds[:-1], said)
    if move == "fold":
        return "over", -stake(rounds) if len(said) % 2 else stake(rounds)
    if move != "call" and said != ("check", "check"):
        return (cards, rounds), 0
    if len(rounds) == 1:
        return (cards, (said, ())), 0
    a, b = ((card == cards[2], card) for card in cards[:2])
    shown = "A shows a {.name} and B a {.name}, with a {.name} on the board".format(*cards)
    return "over", stake(rounds) * ((a > b) - (a < b)), shown


def moves(state):
    if state == "over":
        return {}
    cards, rounds = state
    if len(cards) <= len(rounds):
        chances = {card: Fraction(2 - cards.count(card), 6 - len(cards)) for card in Card}
        place = ("A", "B", "the board")[len(cards)]
        dealt = [
            (chance, ((*cards, card), rounds), 0, f"a {card.name} for {place}")
            for card, chance in chances.items()
        ]
        return {"deal": dealt}
    if "raise" in rounds[-1]:
        allowed = "fold", "call"
    elif "bet" in rounds[-1]:
        allowed = "fold", "call", "raise"
    else:
        allowed = "check", "bet"
    return {move: [(1, *after(cards, rounds, move))] for move in allowed}


def always_call(view):
    return (
        "call"
        if (view.second_round if view.board else view.first_round).endswith(("bet", "raise"))
        else "check"
    )
