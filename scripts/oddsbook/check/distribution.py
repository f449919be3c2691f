"""Proves the distribution of the total reward of a chain that ends.

Give each state a floor, 0 where play is over, such that no outcome has a negative excess: its
reward plus the change of floor. A game's total is then the first floor plus its excesses, and their
running sum never falls. So the visits at the lowest levels of that sum obey equations of their own.
With a `sign` of -1, all this is said of the negated rewards.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpq

from oddsbook.check.equilibrium import Disproved
from oddsbook.check.wellformed import require
from oddsbook.model.model import Model
from oddsbook.model.solved import Distribution

FLOW = "The chance of each total, carried from state to state"
_ZERO = fmpq(0)


def _floors_hold(chain: Model, proof: Distribution) -> bool:
    if len(proof.floors) != len(chain) or proof.floors.take(np.flatnonzero(chain.is_over)).signs().any():
        return False
    for block in chain.blocks(np.arange(len(chain.owners))):
        sources = np.repeat(block.owners, np.diff(block.starts, append=len(block.targets)))
        paid = chain.reward_ratios[0][block.payoff_of] * proof.sign
        if ((paid + proof.floors.take(block.targets) - proof.floors.take(sources)).signs() < 0).any():
            return False
    return True


def _visits_hold(chain: Model, proof: Distribution, levels: dict[fmpq, list[tuple[int, fmpq]]]) -> bool:
    """Up to the last stored level, the visits are exactly what flows in."""
    moves = chain.moves_by_state(np.unique(proof.states))
    floors = proof.floors.by_state(
        [*moves, *(target for own in moves.values() for move in own for target in move.targets)]
    )
    arriving: dict[fmpq, dict[int, fmpq]] = {_ZERO: {0: fmpq(1)}}
    for level, visits in levels.items():
        for state, times in visits:
            for chance, target, reward in moves[state][0].outcomes() if moves[state] else ():
                inflow = arriving.setdefault(level + proof.sign * reward + floors[target] - floors[state], {})
                inflow[target] = inflow.get(target, _ZERO) + times * chance
        if visits != sorted(arriving.pop(level, {}).items()):
            return False
    return all(level > proof.excesses[-1] for level in arriving)


def proved_chances(chain: Model, proof: Distribution) -> dict[fmpq, fmpq]:
    """Of the totals, rising. That play ends must be proved already."""
    excesses, states = proof.excesses, proof.states.tolist()
    require(excesses[:1] == [0] and excesses == sorted(set(excesses)), "distribution: expected rising levels")
    is_whole = len(proof.firsts) == len(excesses) + 1 and len(states) == len(proof.visits)
    require(
        is_whole and all(state in range(len(chain)) for state in states),
        "distribution: it does not fit the game",
    )
    pairs = list(zip(states, proof.visits, strict=True))
    levels = {
        level: pairs[first:stop]
        for level, (first, stop) in zip(excesses, pairwise(proof.firsts), strict=True)
    }
    if not (_floors_hold(chain, proof) and _visits_hold(chain, proof, levels)):
        raise Disproved(FLOW)
    ended = {
        level: sum((times for state, times in levels[level] if chain.is_over[state]), _ZERO)
        for level in levels
    }
    return {
        proof.sign * (proof.floors[0] + level): ended[level]
        for level in excesses[:: proof.sign]
        if ended[level]
    }


def described(chances: dict[fmpq, fmpq], sign: int = 1) -> dict[str, Any]:
    """The quantities. With a `sign` of -1, the totals that are not listed are the lowest."""
    remainder = 1 - sum(chances.values(), _ZERO)
    median, less = None, remainder if sign < 0 else _ZERO
    for total, chance in chances.items():
        if less < fmpq(1, 2) <= less + chance:
            median = total
        less += chance
    table = {str(total): chance for total, chance in chances.items() if chance}
    return {"reward_distribution": table, "reward_remainder": remainder, "reward_median": median}
