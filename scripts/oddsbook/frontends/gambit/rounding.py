"""Reads decimals such as 0.333 and 0.30000000000000004 as the numbers that they stand for."""

from dataclasses import replace

import numpy as np
from flint import fmpq

from oddsbook.exact.algebraic import simplest_rational
from oddsbook.frontends.gambit.tokens import Number
from oddsbook.model.model import Model, as_reward

# Three chances of 0.3 are more likely a slip than a rounding.
FEWEST_PLACES = 3
_FLOAT_ERROR = fmpq(1, 2**52)


def _unrounded(chance: Number) -> fmpq:
    error = max(fmpq(1, 2 * 10**chance.places), chance.value * _FLOAT_ERROR)
    if chance.value <= error:
        return chance.value
    return simplest_rational(chance.value - error, chance.value + error)


def meant_chances(written: list[Number]) -> list[fmpq] | None:
    """Simple fractions that sum to 1, each of which rounds to its decimal, or None.

    Shorter decimals are kept as they stand if they can be, as in 0.125 beside three of 0.2916666667.
    """
    lengths = sorted({chance.places for chance in written if chance.places >= FEWEST_PLACES}, reverse=True)
    unrounded = [_unrounded(chance) if chance.places >= FEWEST_PLACES else chance.value for chance in written]
    for places in lengths:
        meant = [
            simple if chance.places >= places else chance.value
            for chance, simple in zip(written, unrounded, strict=True)
        ]
        if sum(meant, fmpq(0)) == 1:
            return meant
    return None


def without_float_noise(model: Model) -> Model:
    """A script that writes `p, 1 - p` means a constant sum, which its floats miss in the last digit."""
    ends = np.unique(model.payoff_of[model.is_over[model.targets]]).tolist()
    payoffs = {code: tuple(map(fmpq, model.payoffs[code])) for code in ends}
    sums = {sum(payoff, fmpq(0)) for payoff in payoffs.values()}
    noise = 4 * _FLOAT_ERROR * max(abs(share) for payoff in payoffs.values() for share in payoff)
    if model.seats != 2 or not 0 < max(sums) - min(sums) <= noise or all(total.q == 1 for total in sums):
        return model
    total = simplest_rational(max(sums) - noise, min(sums) + noise)
    meant = list(model.payoffs)
    for code, (first, _) in payoffs.items():
        meant[code] = as_reward(first), as_reward(total - first)
    remark = (
        f"The payoffs sum to {total} except for noise in a float's last digit, "
        f"so those of {model.players[1]} are read as {total} less those of {model.players[0]}."
    )
    return replace(model, payoffs=meant, remarks=[*model.remarks, remark])
