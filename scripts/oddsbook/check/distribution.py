"""Proves the distribution of the total reward of a chain that ends.

Give each state a floor, 0 where play is over, such that no outcome has a negative excess: its
reward plus the change of floor. A game's total is then the first floor plus its excesses, and their
running sum never falls. So the visits at the lowest levels of that sum obey equations of their own.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.model.certificates import Column, Rational, Whole, read_certificate
from oddsbook.model.strategy import Chain

_FLOW = "The chance of each total, carried from state to state"
_NAMES = ("reward_distribution", "reward_remainder", "reward_median")
_ZERO = fmpq(0)


@dataclass(frozen=True)
class Level:
    excess: Rational
    states: list[Whole]
    visits: Column


@dataclass(frozen=True)
class Levels:
    """With a `sign` of -1, all is said of the negated rewards."""

    sign: Literal[1, -1]
    floors: Column
    levels: list[Level]


@dataclass(frozen=True)
class DistributionCertificate:
    distribution: Levels | None


def _floors_hold(chain: Chain, proof: Levels) -> bool:
    graph, floors = chain.graph, proof.floors
    if len(floors) != len(graph) or any(floors[state] for state in range(len(graph)) if graph.is_over(state)):
        return False
    return all(
        proof.sign * reward + floors[target] >= floors[state]
        for state in chain.unfinished
        for _, target, reward in chain.step(state).outcomes()
    )


def _visits_hold(chain: Chain, proof: Levels) -> bool:
    """Up to the last stored level, the visits are exactly what flows in."""
    excesses = [level.excess for level in proof.levels]
    if not excesses or excesses[0] != 0 or excesses != sorted(set(excesses)):
        return False
    arriving: dict[fmpq, dict[int, fmpq]] = {_ZERO: {0: fmpq(1)}}
    for level in proof.levels:
        if len(level.states) != len(level.visits) or not all(0 <= s < len(chain.graph) for s in level.states):
            return False
        for state, times in zip(level.states, level.visits, strict=True):
            for chance, target, reward in () if chain.graph.is_over(state) else chain.step(state).outcomes():
                excess = level.excess + proof.sign * reward + proof.floors[target] - proof.floors[state]
                inflow = arriving.setdefault(excess, {})
                inflow[target] = inflow.get(target, _ZERO) + times * chance
        if list(zip(level.states, level.visits, strict=True)) != sorted(
            arriving.pop(level.excess, {}).items()
        ):
            return False
    return all(excess > excesses[-1] for excess in arriving)


def check_distribution(chain: Chain, raw: Mapping[str, Any], audit: Audit) -> None:
    """That play ends must be proved already."""
    if not audit.expects("reward_distribution"):
        return
    if (proof := read_certificate(DistributionCertificate, raw).distribution) is None:
        audit.same("The distribution of the total reward", **dict.fromkeys(_NAMES))
        return
    if not (_floors_hold(chain, proof) and _visits_hold(chain, proof)):
        audit.require(_FLOW, False, _NAMES)
        return
    chances = {}
    for level in proof.levels[:: proof.sign]:
        pairs = zip(level.states, level.visits, strict=True)
        if chance := sum((times for state, times in pairs if chain.graph.is_over(state)), _ZERO):
            chances[proof.sign * (proof.floors[0] + level.excess)] = chance
    remainder = 1 - sum(chances.values(), _ZERO)
    median, less = None, remainder if proof.sign < 0 else _ZERO
    for total, chance in chances.items():
        if less < fmpq(1, 2) <= less + chance:
            median = total
        less += chance
    table = {str(total): chance for total, chance in chances.items()}
    audit.same(_FLOW, reward_distribution=table, reward_remainder=remainder, reward_median=median)
