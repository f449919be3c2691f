"""The optimal action at every state, for the games that backward induction solves."""

from fractions import Fraction
from itertools import product
from typing import cast

from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.results.stored import StoredGame
from oddsbook.support.sheets import csv_bytes

MOST_ROWS = 70_000
_ACTIONS = {"d": "draw", "s": "stop", "t": "either"}


def files(game: StoredGame) -> dict[str, bytes]:
    spec, policy = cast(StoppingSpec, game.spec), game.solution.certificate.get("policy", "")
    if not 0 < len(policy) <= MOST_ROWS:
        return {}
    # The lowest card is the fastest digit of a state's number.
    hands = (held[::-1] for held in product(*(range(count + 1) for count in reversed(spec.cards.values()))))
    rows = (
        [*held, Fraction(sum(map(int.__mul__, held, spec.points)), spec.scale), _ACTIONS[action]]
        for held, action in zip(hands, policy, strict=True)
    )
    return {"policy.csv": csv_bytes([*(f"drawn of {card}" for card in spec.cards), "score", "action"], rows)}
