"""The game in Gambit's extensive-form format."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import cast

from oddsbook.families.poker.plain_game import PlainGame, Position
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.results.stored import StoredGame

# The format lists the whole tree once for every pair of hands.
MOST_NODES = 100_000


def deals(spec: PokerSpec) -> dict[tuple[int, int], Fraction]:
    first, second = spec.weights_of(0), spec.weights_of(1)
    weights = {
        (a, b): first[a] * (second[b] - (spec.deal == "cards" and a == b))
        for a, b in product(range(spec.hands), repeat=2)
    }
    total = sum(weights.values())
    return {hands: weight / total for hands, weight in weights.items() if weight}


def winnings(ending: Position, hands: tuple[int, int]) -> Fraction:
    """A's net gain."""
    if ending.folded:
        return -min(ending.pot) if ending.mover else min(ending.pot)
    return ((hands[0] > hands[1]) - (hands[0] < hands[1])) * min(ending.pot)


def efg(spec: PokerSpec) -> str:
    start, dealt = PlainGame(spec).start, deals(spec)
    information_sets: list[dict[str, int]] = [{}, {}]
    outcomes: dict[Fraction, int] = {}

    def lines(position: Position, hands: tuple[int, int]) -> Iterator[str]:
        mover = position.mover
        if position.moves:
            known, name = information_sets[mover], f"hand {hands[mover] + 1}: {position.history}"
            actions = " ".join(f'"{action}"' for action in position.moves)
            yield f'p "" {mover + 1} {known.setdefault(name, len(known) + 1)} "{name}" {{ {actions} }} 0'
            for after in position.moves.values():
                yield from lines(after, hands)
            return
        won = winnings(position, hands)
        yield f't "" {outcomes.setdefault(won, len(outcomes) + 1)} "A nets {won}" {{ {won}, {-won} }}'

    chances = " ".join(f'"{a + 1} v {b + 1}" {chance}' for (a, b), chance in dealt.items())
    head = ['EFG 2 R "Poker" { "A" "B" }', '""', "", f'c "" 1 "deal" {{ {chances} }} 0']
    return "\n".join([*head, *(line for hands in dealt for line in lines(start, hands)), ""])


def files(game: StoredGame) -> dict[str, bytes]:
    spec = cast(PokerSpec, game.spec)
    return {"game.efg": efg(spec).encode()} if spec.hands * spec.choices <= MOST_NODES else {}
