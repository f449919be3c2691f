"""Proves the values of a one-player game.

The Bellman equations alone can have false solutions where there are cycles. Two more facts make
the stored numbers the values. Best moves can end the game, so the numbers are attained. And play
that never ends either keeps making worse moves, and loses without bound, or settles where nothing
is paid and ending would have been worth at least 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from oddsbook.check.audit import Audit
from oddsbook.exact.ratio_column import RatioColumn
from oddsbook.frontends.rules.labels import label
from oddsbook.model.certificates import Column, Wholes
from oddsbook.model.lottery import Lottery
from oddsbook.model.move_arrays import move_arrays, objects
from oddsbook.model.state_graph import StateGraph
from oddsbook.support.progress import Progress

BELLMAN = "The Bellman equations at every state"
ENDS = "Best play ends"
NO_BETTER = "Endless play does no better"

_STATES_AT_ONCE = 2_000
# Below this, Python's own integers are quicker than FLINT's.
_SHORT_BITS = 400
_MOST_SHARED_BITS = 4096


@dataclass(frozen=True)
class ValueCertificate:
    """Some best move can lead to a lower rank. Every best move can lead to a lower level, or is idle."""

    values: Column
    ranks: Wholes
    levels: Wholes | None


class Fault(NamedTuple):
    state: int
    figures: dict[str, Any]


@dataclass
class Findings:
    """The first fault of each kind, and what was counted on the way."""

    faults: dict[str, Fault] = field(default_factory=dict)
    tie_states: int = 0
    idle_moves: int = 0
    # The first state where the policy's move is no best one, or cannot lead to a lower rank.
    misplayed: int | None = None


def expectation(
    targets: Sequence[int], lottery: Lottery, column: Sequence[fmpq], extra: int | fmpq = 0
) -> fmpq:
    """The mean of the targets' entries in `column`, plus `extra / lottery.scale`."""
    if lottery.scale == 1:
        return column[targets[0]] + extra if extra else column[targets[0]]
    terms = map(column.__getitem__, targets)
    if lottery.scale != len(targets):
        terms = map(mul, terms, lottery.weights)
    total = sum(terms, next(terms))
    return (total + extra if extra else total) / lottery.scale


def q_value(targets: Sequence[int], lottery: Lottery, values: Sequence[fmpq]) -> fmpq:
    """The worth of a move, if the values hold after it."""
    return expectation(targets, lottery, values, sum(map(mul, lottery.weights, lottery.rewards)))


def can_fall(heights: Sequence[int], state: int, targets: Sequence[int]) -> bool:
    return min(map(heights.__getitem__, targets)) < heights[state]


class _Block(NamedTuple):
    """The moves of a run of states. Each `gap` has the sign of the move's worth less its state's value."""

    states: NDArray[Any]
    gaps: NDArray[Any]
    # Where each move's outcomes start in `targets`.
    starts: NDArray[Any]
    targets: NDArray[Any]


def _on_one_denominator(values: Sequence[fmpq], states: NDArray[Any]) -> tuple[NDArray[Any], Any]:
    """The numerators, and the denominator: 1 where a common one would be far longer than their own."""
    if isinstance(values, RatioColumn) and (ratios := values.on_one_denominator(states, _MOST_SHARED_BITS)):
        return ratios
    column = [values[state] for state in states.tolist()]
    denominators = [value.q for value in column]
    common = max(denominators)
    most_bits = 4 * common.bit_length() + 256
    for denominator in denominators:
        if common % denominator:
            common = common.lcm(denominator)
            if common.bit_length() > most_bits:
                return objects(column), 1
    numerators = [value.p * (common // own) for value, own in zip(column, denominators, strict=True)]
    if common.bit_length() < _SHORT_BITS:
        return objects(map(int, numerators)), int(common)
    return objects(numerators), common


def _block(graph: StateGraph, values: Sequence[fmpq], states: range) -> _Block:
    """Over one denominator the equations are in whole numbers, and no fraction has to be reduced."""
    owners, scales, starts, targets, weights, rewards = move_arrays(graph, states)
    needed, places = np.unique(np.concatenate([owners, targets]), return_inverse=True)
    numerators, denominator = _on_one_denominator(values, needed)
    ahead = np.add.reduceat(numerators[places[len(owners) :]] * weights, starts)
    worths = ahead + np.add.reduceat(weights * rewards, starts) * denominator
    stored = numerators[places[: len(owners)]] * scales
    gaps = np.zeros(len(owners), np.int8)
    unequal = np.flatnonzero(worths != stored)
    gaps[unequal] = np.where(worths[unequal] > stored[unequal], 1, -1)
    return _Block(owners, gaps, starts, targets)


def _falls(block: _Block, heights: NDArray[Any]) -> NDArray[Any]:
    """Whether each move can lead to a lower state."""
    falls: NDArray[Any] = np.minimum.reduceat(heights[block.targets], block.starts) < heights[block.states]
    return falls


def examine(
    graph: StateGraph, certificate: ValueCertificate, policy: Sequence[int] | None = None
) -> Findings:
    """The certificate must have an entry for each state."""
    values, first_move = certificate.values, np.asarray(graph.first_move)
    ranks, levels = np.array(certificate.ranks), np.array(certificate.levels or certificate.ranks)
    gaps = np.zeros(len(graph.lotteries), np.int8)
    rank_falls, level_falls = np.zeros(len(gaps), bool), np.zeros(len(gaps), bool)
    progress = Progress("states proved", len(graph))
    for first in range(0, len(graph), _STATES_AT_ONCE):
        states = range(first, min(first + _STATES_AT_ONCE, len(graph)))
        moves = slice(first_move[states.start], first_move[states.stop])
        if moves.start < moves.stop:
            block = _block(graph, values, states)
            gaps[moves], rank_falls[moves], level_falls[moves] = (
                block.gaps,
                _falls(block, ranks),
                _falls(block, levels),
            )
        progress.reached(first)

    counts = np.diff(first_move)
    owners, is_best, is_over = np.repeat(np.arange(len(graph)), counts), gaps == 0, counts == 0

    def by_state(marked: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(owners[marked], minlength=len(graph))

    findings = Findings(tie_states=int(np.count_nonzero(by_state(is_best) > 1)))
    is_false = (by_state(gaps == (-1 if graph.minimises else 1)) > 0) | ((by_state(is_best) == 0) & ~is_over)
    is_false[[state for state in np.flatnonzero(is_over).tolist() if values[state]]] = True
    if is_false.any():
        findings.faults[BELLMAN] = _false_value(graph, values, int(is_false.argmax()))
    elif (is_stuck := (by_state(is_best & rank_falls) == 0) & ~is_over).any():
        findings.faults[ENDS] = Fault(int(is_stuck.argmax()), {})
    else:
        for move in np.flatnonzero(is_best & ~level_falls).tolist():
            state = int(owners[move])
            _examine_idle(graph, certificate, state, move - graph.first_move[state], findings)
    if policy:
        is_played = np.arange(len(gaps)) - first_move[owners] == np.array(policy)[owners]
        is_sound = np.where(is_over, np.array(policy) == 0, by_state(is_played & is_best & rank_falls) > 0)
        findings.misplayed = None if is_sound.all() else int(is_sound.argmin())
    return findings


def _false_value(graph: StateGraph, values: Sequence[fmpq], state: int) -> Fault:
    worths = [q_value(*move, values) for move in graph.moves(state)]
    right = (min if graph.minimises else max)(worths, default=fmpq(0))
    return Fault(state, {"stored": values[state], "recomputed": right, "difference": values[state] - right})


def _examine_idle(
    graph: StateGraph, certificate: ValueCertificate, state: int, move: int, findings: Findings
) -> None:
    """A best move that cannot lead to a lower level must stay on its own, and do no harm."""
    levels, (targets, lottery) = certificate.levels or certificate.ranks, graph.move(state, move)
    gain = -certificate.values[state] if graph.minimises else certificate.values[state]
    if any(levels[target] != levels[state] for target in targets) or any(lottery.rewards) or gain < 0:
        findings.faults.setdefault(NO_BETTER, Fault(state, {"move": label(graph.menus[state].names[move])}))
    findings.idle_moves += 1


def prove_values(
    graph: StateGraph, certificate: ValueCertificate, audit: Audit, policy: Sequence[int] | None = None
) -> Findings | None:
    """Adds the checks of `value` to the audit. None if one fails."""
    size = len(certificate.values)
    is_whole = (
        size == len(graph.states) == len(certificate.ranks) == len(certificate.levels or certificate.ranks)
    )
    audit.require(
        "The certificate has every state of the rules", is_whole, [], stored=size, found=len(graph.states)
    )
    if not is_whole:
        return None
    findings = examine(graph, certificate, policy)
    if BELLMAN not in findings.faults:
        audit.require(BELLMAN, True, ["value"], states=size)
    for name in (BELLMAN, ENDS, NO_BETTER):
        if fault := findings.faults.get(name):
            audit.require(name, False, ["value"], state=label(graph.states[fault.state]), **fault.figures)
            return None
    audit.require(ENDS, True, ["value"], states=size)
    audit.require(NO_BETTER, True, ["value"], idle_moves=findings.idle_moves)
    audit.same("The value is that of the start state", value=certificate.values[0])
    return findings
