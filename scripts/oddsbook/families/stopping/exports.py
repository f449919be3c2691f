"""The optimal action at every state, for the games that backward induction solves."""

from fractions import Fraction
from itertools import product
from typing import cast

from oddsbook.families.stopping.spec import Certificate, StoppingSpec
from oddsbook.model.certificates import read_certificate
from oddsbook.results.stored import StoredGame
from oddsbook.support.sheets import csv_bytes

MOST_ROWS = 70_000
_ACTIONS = {"d": "draw", "s": "stop", "t": "either"}


def files(game: StoredGame) -> dict[str, bytes]:
    spec = cast(StoppingSpec, game.spec)
    if not spec.has_induction or spec.subsets > MOST_ROWS:
        return {}
    policy = read_certificate(Certificate, game.solution.certificate).policy
    # The lowest card is the fastest digit of a state's number.
    hands = (held[::-1] for held in product(*(range(count + 1) for count in reversed(spec.cards.values()))))
    rows = (
        [*held, Fraction(sum(map(int.__mul__, held, spec.points)), spec.scale), _ACTIONS[action]]
        for held, action in zip(hands, policy, strict=True)
    )
    return {"policy.csv": csv_bytes([*(f"drawn of {card}" for card in spec.cards), "score", "action"], rows)}
