"""Checks what the best play of any solved game amounts to: its length, its variance, and counts of states.

Each moment obeys one linear equation at each state. Play ends, so these have one solution.
"""

import math
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.check.bellman import expectation, q_value
from oddsbook.check.distribution import check_distribution
from oddsbook.check.ending import endless_states, first_to_last, predecessors
from oddsbook.exact.addresses import steps
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Spread
from oddsbook.frontends.rules.labels import label
from oddsbook.model.certificates import Column, Rational, UnreadableCertificate, read_certificate
from oddsbook.model.lottery import Reward
from oddsbook.model.solution import Solution
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import Chain

_MOMENTS = "The length and the variance of the best play"
_ZERO = fmpq(0)
# A game outlasts this many stretches (see `most_moves`) with a chance below e^-70, or 4e-31.
_STRETCHES = 70
_ABOVE_E = Fraction(2719, 1000)


@dataclass(frozen=True)
class Moments:
    """From each state: the mean squared total, the mean length and the mean squared length."""

    squares: Column
    lengths: Column
    squared_lengths: Column


@dataclass(frozen=True)
class SummaryCertificate:
    """`moments` has an entry for each unfinished state that play reaches, or is null without cycles."""

    moments: Moments | None
    longest_wait: Rational
    largest_step_reward: Rational
    largest_last_reward: Rational


class _Entries(NamedTuple):
    square: fmpq
    length: fmpq
    squared_length: fmpq


def check_summary(game: SolvedGame, raw_certificate: Mapping[str, Any], audit: Audit) -> None:
    """The game's values must be proved already."""
    certificate = read_certificate(SummaryCertificate, raw_certificate)
    graph, chain, values = game.graph, game.chain, game.values
    audit.same(
        "The states, counted again",
        states=len(graph),
        reached_states=len(chain.reached),
        choice_states=sum(len(menu.names) > 1 for menu in graph.menus),
        has_cycles=first_to_last(graph) is None,
    )
    audit.same(
        "The worth of each first move", opening_worths=[q_value(*move, values) for move in graph.moves(0)]
    )
    if certificate.moments is None:
        start, longest_wait = _worked_out(chain, values)
    else:
        start, longest_wait = _confirmed(chain, values, certificate.moments, audit)
    audit.same(
        _MOMENTS,
        expected_moves=start.length,
        moves_variance=start.squared_length - start.length**2,
        variance=start.square - values[0] ** 2,
        # A total of 0 or 1 is its own square, which rules out most games at once.
        is_probability=start.square == values[0] and _totals_zero_or_one(chain),
    )
    step, last = _largest_rewards(chain)
    stored = certificate.longest_wait, certificate.largest_step_reward, certificate.largest_last_reward
    figures = {"longest_wait": longest_wait, "largest_step_reward": step, "largest_last_reward": last}
    audit.require(
        "The bounds that the simulation is judged by", stored == (longest_wait, step, last), [], **figures
    )
    check_distribution(chain, raw_certificate, audit)


def _equations(chain: Chain, values: Sequence[fmpq], moments: Moments, state: int) -> _Entries:
    """What each column must hold at a state, from its entries where the move leads."""
    targets, lottery = chain.step(state)
    gain = _ZERO
    for target, weight, paid in zip(targets, lottery.weights, lottery.rewards, strict=True):
        if paid:
            gain += (values[target] * 2 + paid) * (weight * paid)
    length = expectation(targets, lottery, moments.lengths, lottery.scale)
    # One plus twice the mean length after the move.
    squared_length = expectation(targets, lottery, moments.squared_lengths) + (length * 2 - 1)
    return _Entries(expectation(targets, lottery, moments.squares, gain), length, squared_length)


def _zeros(size: int) -> Moments:
    return Moments([_ZERO] * size, [_ZERO] * size, [_ZERO] * size)


def _at(moments: Moments, state: int) -> _Entries:
    return _Entries(moments.squares[state], moments.lengths[state], moments.squared_lengths[state])


def _put(moments: Moments, state: int, entries: tuple[fmpq, fmpq, fmpq]) -> None:
    moments.squares[state], moments.lengths[state], moments.squared_lengths[state] = entries


def _confirmed(chain: Chain, values: Sequence[fmpq], stored: Moments, audit: Audit) -> tuple[_Entries, fmpq]:
    unfinished, moments = chain.unfinished, _zeros(len(chain.graph))
    if not len(unfinished) == len(stored.squares) == len(stored.lengths) == len(stored.squared_lengths):
        raise UnreadableCertificate("moments: expected an entry for each unfinished state that play reaches")
    for index, state in enumerate(unfinished):
        _put(moments, state, _at(stored, index))
    broken = (
        state for state in unfinished if _at(moments, state) != _equations(chain, values, moments, state)
    )
    for state in [*endless_states(chain), *broken][:1]:
        audit.require(_MOMENTS, False, ["value"], state=label(chain.graph.states[state]))
    return _at(moments, 0), max(moments.lengths)


def _worked_out(chain: Chain, values: Sequence[fmpq]) -> tuple[_Entries, fmpq]:
    """Each column can take more memory than the values, so entries go after their last use."""
    graph = chain.graph
    if (order := first_to_last(graph)) is None:
        raise UnreadableCertificate("moments: expected them, since the best play has a cycle")
    order = array("i", (state for state in reversed(order) if not graph.is_over(state)))
    moments, last_user, longest_wait = _zeros(len(graph)), array("i", [0]) * len(graph), _ZERO
    for state in order:
        for target in graph.successors(state):
            last_user[target] = state
    for state in order:
        entries = _equations(chain, values, moments, state)
        _put(moments, state, entries)
        # Whole parts settle most comparisons, which are slow between long fractions.
        if entries.length.floor() >= longest_wait.floor():
            longest_wait = max(longest_wait, entries.length)
        for target in graph.successors(state):
            if last_user[target] == state:
                _put(moments, target, (_ZERO, _ZERO, _ZERO))
    return _at(moments, 0), longest_wait


def _totals_zero_or_one(chain: Chain) -> bool:
    """Carry the totals still to come backwards from the ends, and give up at a third."""
    graph, entered_from = chain.graph, predecessors(chain.graph)
    changed = array("i", filter(graph.is_over, chain.reached))
    to_come: list[tuple[Reward, ...]] = [(0,) if graph.is_over(state) else () for state in range(len(graph))]
    while changed:
        target = changed.pop()
        for state in set(entered_from(target)):
            targets, lottery = chain.step(state)
            rewards = [paid for other, paid in zip(targets, lottery.rewards, strict=True) if other == target]
            known = to_come[state]
            for total in [paid + later for paid in rewards for later in to_come[target]]:
                if total not in known:
                    to_come[state] = known = (*known, total)
                    changed.append(state)
            if len(known) > 2:
                return False
    return all(total in (0, 1) for total in to_come[0])


def _largest_rewards(chain: Chain) -> tuple[fmpq, fmpq]:
    """Of the outcomes after which play goes on, and of those that end it."""
    step = last = _ZERO
    for state in chain.unfinished:
        targets, lottery = chain.step(state)
        for target, reward in zip(targets, lottery.rewards, strict=True):
            if reward and chain.graph.is_over(target):
                last = max(last, abs(reward))
            elif reward:
                step = max(step, abs(reward))
    return fmpq(step), fmpq(last)


def most_moves(solution: Solution) -> Fraction:
    """The moves after which a game may be thought of as cut off, with those that it then still expects.

    No state expects more than H further moves, so by Markov's inequality a game outlasts each
    stretch of e H moves with a chance of at most 1/e. No simulation gets to the cut. Paying the
    value of the state there keeps the mean, cannot raise the variance, and bounds the result.
    """
    wait = to_fraction(solution.certificate["longest_wait"])
    moves = _STRETCHES * math.ceil(_ABOVE_E * wait)
    if solution.quantities.get("has_cycles") is False:
        moves = min(moves, solution.quantities["reached_states"])
    return moves + wait


def play_spread(solution: Solution, address: str) -> Spread:
    """Of `value`, `expected_moves` or an entry of `reward_distribution`."""
    if steps(address)[0] == "reward_distribution":
        return Spread.of_event(solution.at(address))
    quantities, moves = solution.quantities, most_moves(solution)
    if steps(address) == ["expected_moves"]:
        return Spread(quantities["moves_variance"], moves)
    if quantities["is_probability"]:
        return Spread.of_event(quantities["value"])
    step, last = (to_fraction(solution.certificate[f"largest_{kind}_reward"]) for kind in ("step", "last"))
    # The last move, or the value paid at the cut, is worth at most H steps and one last reward.
    return Spread(quantities["variance"], moves * step + last + abs(quantities["value"]))
