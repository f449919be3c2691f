"""Proves a stored policy optimal. It takes each action as given, and searches for none.

A hand's premium is what the policy adds to its score: 0 where it stops, and where it draws the
expected gain of that card plus the next hand's premium. If drawing has a premium above 0 just where
the policy draws, then score plus premium is a supermartingale under every policy, and is never below
the score. So no policy beats the premium of the empty hand, and this one earns it.
"""

import math
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from oddsbook.families.stopping.hands import Array, Hands
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.model.certificates import UnreadableCertificate, read_certificate
from oddsbook.model.solution import Solution

DRAW, STOP, TIE = b"d", b"s", b"t"


@dataclass(frozen=True)
class Certificate:
    # One letter for each hand. On a tie the policy stops.
    policy: str


@dataclass(frozen=True)
class FalseAction:
    hand: int
    stored: str
    premium_of_drawing: fmpq | None


def read_policy(spec: StoppingSpec, solution: Solution) -> Array:
    letters = read_certificate(Certificate, solution.certificate).policy
    if len(letters) != spec.subsets or set(letters) - set("dst"):
        raise UnreadableCertificate(f"policy: expected d, s or t for each of {spec.subsets:,} hands")
    return np.frombuffer(letters.encode(), dtype="S1")


def proved_value(hands: Hands, policy: Array) -> fmpq | FalseAction:
    """The value in points, or a hand at which the proof fails."""
    spec = hands.spec
    if not spec.jokers and policy[-1] != STOP:
        return FalseAction(spec.subsets - 1, policy[-1].decode(), None)
    # A layer's premiums are whole multiples of 1/orders.
    premiums, orders = np.zeros(spec.subsets, dtype=object), 1
    for drawn in reversed(range(min(spec.number_cards + 1, spec.deck))):
        layer = hands.by_size[drawn]
        gains = spec.total_points - (spec.jokers + 1) * hands.scores[layer].astype(object)
        premiums[layer] = gains * orders
        for able, following, left in hands.one_more(layer):
            premiums[able] += premiums[following] * left
        orders *= spec.deck - drawn
        drawing, actions = premiums[layer], policy[layer]
        is_false = ((drawing > 0) != (actions == DRAW)) | ((drawing == 0) != (actions == TIE))
        if is_false.any():
            hand = int(layer[is_false][0])
            return FalseAction(hand, policy[hand].decode(), fmpq(premiums[hand], orders * spec.scale))
        premiums[layer[actions != DRAW]] = 0
        if drawn < spec.number_cards:
            premiums[hands.by_size[drawn + 1]] = 0  # Frees their long integers.
    return fmpq(premiums[0], orders)


def optimal_threshold(hands: Hands, policy: Array) -> int | None:
    """The first threshold that takes a best action wherever it leads, from a proved policy.

    A hand at which it stops too early refutes every threshold up to that hand's score, and one at
    which it draws too late refutes every higher threshold.
    """
    spec = hands.spec
    threshold = max(0, math.ceil(fmpq(spec.total_points, spec.jokers + 1)))
    while True:
        draws = hands.scores < threshold
        draws[-1] &= spec.jokers > 0
        met = np.concatenate(hands.reached(draws))
        if (draws[met] & (policy[met] == STOP)).any():
            return None
        too_early = met[~draws[met] & (policy[met] == DRAW)]
        if not len(too_early):
            return threshold
        threshold = int(hands.scores[too_early].max()) + 1
