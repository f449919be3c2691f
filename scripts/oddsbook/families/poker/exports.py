"""The game in Gambit's extensive-form format."""

from collections.abc import Iterator
from fractions import Fraction
from typing import cast

from oddsbook.families.poker.plain_game import PlainGame, Position
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.results.stored import StoredGame

# The format lists the whole tree once for every pair of hands.
MOST_NODES = 100_000


def efg(spec: PokerSpec) -> str:
    plain = PlainGame(spec)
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
        won = position.winnings(hands)
        yield f't "" {outcomes.setdefault(won, len(outcomes) + 1)} "A nets {won}" {{ {won}, {-won} }}'

    chances = " ".join(f'"{a + 1} v {b + 1}" {chance}' for (a, b), chance in plain.deals.items())
    head = ['EFG 2 R "Poker" { "A" "B" }', '""', "", f'c "" 1 "deal" {{ {chances} }} 0']
    return "\n".join([*head, *(line for hands in plain.deals for line in lines(plain.start, hands)), ""])


def files(game: StoredGame) -> dict[str, bytes]:
    spec = cast(PokerSpec, game.spec)
    return {"game.efg": efg(spec).encode()} if spec.hands * spec.choices <= MOST_NODES else {}
