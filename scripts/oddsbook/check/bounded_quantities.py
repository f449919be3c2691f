"""Works out each quantity of a game with proved digits. The stored bounds must contain the result."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from oddsbook.check.audit import Audit
from oddsbook.check.bounds import (
    HIGH,
    LOW,
    FalseBound,
    is_below,
    own_bounds,
    prove_bounds,
    prove_sums,
    readable,
    rounded_up,
    side_of,
)
from oddsbook.check.quantities import largest_rewards, most_moves
from oddsbook.check.wellformed import require, require_game
from oddsbook.exact.addresses import entries_of, resolve
from oddsbook.exact.columns import Array, objects
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.values import Bounds, Spread, central
from oddsbook.model import graphs
from oddsbook.model.model import Question
from oddsbook.model.solved import Intervals, Solved

_SIDES = {LOW: "The lower bound holds at every state", HIGH: "The upper bound holds at every state"}
_ASSUMED = " explored, if the future rewards are as assumed"
_SUMS = "Play ends, and the bounds on what it leads to hold at every state"
_ENDLESS_SUMS = "The bounds on what play leads to hold at every state explored"
_ZERO, _ONE = Fraction(0), Fraction(1)


def check_bounded(solved: Solved, digits: int, audit: Audit, value_only: bool = False) -> None:
    require_game(solved.model)
    model, is_endless = solved.model, solved.model.explored is not None
    keys = ["value", *(["player_values"] if model.seats == 2 and not value_only else [])]
    sides = {side: name + _ASSUMED * is_endless for side, name in _SIDES.items()}
    try:
        prove_bounds(model, solved.certificate.play)
    except FalseBound as false:
        audit.require(sides[false.side], False, keys, state=model.label(false.state))
        return
    for name in sides.values():
        audit.require(name, True, keys, states=model.explored or len(model))
    if model.future_rewards:
        figures = {"state": model.label(int(states[0]))} if len(states := _contradicting(solved)) else {}
        audit.require(
            "No explored state contradicts the assumed future rewards", not figures, keys, **figures
        )
    value = solved.intervals.at(0)
    proved: dict[str, Any] = {"value": value}
    if not value_only:
        name = _ENDLESS_SUMS if is_endless else _SUMS
        try:
            along_play = dict(_along_play(solved))
        except FalseBound as false:
            audit.require(name, False, [], state=model.label(false.state))
            return
        audit.require(name, True, along_play)
        audit.same("The states, counted again", **_counts(solved))
        proved |= along_play
        if model.seats == 2:
            proved["player_values"] = {
                name: own_bounds(model, p, value) for p, name in enumerate(model.players)
            }
    _compare(solved, proved, digits, audit)


def _compare(solved: Solved, proved: dict[str, Any], digits: int, audit: Audit) -> None:
    ours, stored = (
        dict(entries_of({name: tree.get(name) for name in proved})) for tree in (proved, solved.numbers)
    )
    false = [
        ".".join(path)
        for path in ours | stored
        if not isinstance(outer := stored.get(path), Bounds)
        or not (path in ours and outer.low <= ours[path].low and ours[path].high <= outer.high)
    ]
    figures = {"quantity": false[0]} if false else {"entries_compared": len(ours)}
    audit.require("The stored bounds contain those that were proved", not false, proved, **figures)
    if not false:
        are_close = all((b.high - b.low) * 10**digits <= max(1, b.low, -b.high) for b in stored.values())
        are_null = all(solved.quantities.get(name) is None for name in proved)
        name = "The bounds are as close as was asked, and stand for no exact number"
        audit.require(name, are_close and are_null, proved, digits=digits)


def _contradicting(solved: Solved) -> Array:
    """The states in play whose bounds lie wholly outside `future_rewards`."""
    assert solved.model.future_rewards
    values, (least, most) = solved.intervals, solved.model.future_rewards
    least, most = rounded_up([least, -most], values.bits).tolist()
    return np.flatnonzero(((values.high < least) | (values.low > -most)) & ~solved.model.is_over)


def _is_event(solved: Solved) -> bool:
    """Whether the only reward is a 1 for some of the last moves."""
    chain = solved.chain
    is_paid = chain.rewards[0].astype(bool)[chain.payoff_of]
    rewards = set(chain.rewards[0][np.unique(chain.payoff_of[is_paid])])
    return (
        solved.model.explored is None and rewards <= {1} and bool(chain.is_over[chain.targets[is_paid]].all())
    )


def _counts(solved: Solved) -> dict[str, Any]:
    model, values = solved.model, solved.intervals
    undecided, is_played = set(model.simultaneous), solved.strategy.is_played(model)
    for player in range(model.seats):
        side = model.aim(player)[1]
        paid = rounded_up(model.rewards[0] * side, values.bits)
        is_worse = is_below(model, side_of(values, side), -side_of(values, -side), paid)
        is_rival = (model.chooser == player)[model.owners] & ~is_played
        undecided.update(model.owners[is_rival & ~is_worse].tolist())
    counts = {"undecided_states": len(undecided)} | ({"is_probability": True} if _is_event(solved) else {})
    if model.explored is not None:
        return counts | {"explored_states": model.explored}
    reached, choices = int(solved.reached.sum()), int(np.count_nonzero(model.move_counts > 1))
    return counts | {"states": len(model), "reached_states": reached, "choice_states": choices}


def _column(solved: Solved, name: str) -> Intervals:
    return readable(solved.certificate.totals.get(name), solved.model, name)


def _sum(solved: Solved, name: str, least: Array, most: Array, stops: Array | None = None) -> Bounds:
    """Of amounts over the states visited, up to and including the first of `stops`."""
    column, chain = _column(solved, name), solved.chain if stops is None else solved.chain.stopped(stops)
    for side, amounts in ((LOW, least), (HIGH, most)):
        if amounts.dtype == bool:
            prove_sums(chain, column, side, rounded_up([0, side], column.bits)[amounts.astype(np.int8)])
        else:
            prove_sums(chain, column, side, rounded_up(amounts * side, column.bits))
    return column.at(0)


def _meeting(solved: Solved, name: str, event: Array) -> Bounds:
    return _sum(solved, name, event, event, stops=event)


def _along_play(solved: Solved) -> Iterator[tuple[str, Any]]:
    """The bounds on its length prove that play ends or leaves the explored states, as all else needs."""
    length = _sum(solved, "lengths", ~solved.chain.is_over, ~solved.chain.is_over)
    if solved.model.explored is None:
        yield "expected_moves", length
    if not _is_event(solved):
        _prove_variances(solved)
    for name, question in solved.model.questions.items():
        yield name, _answer(solved, name, question)


def _prove_variances(solved: Solved) -> None:
    """A move adds the variance of its reward plus the next value: at most the mean square about any point."""
    chain, values, column = solved.chain, solved.intervals, _column(solved, "variances")
    paid, added = objects(rounded_up(chain.rewards[0], values.bits)), np.zeros(len(chain), object)
    for block in chain.blocks(np.arange(len(chain.owners))):
        points = values.low[np.repeat(block.owners, np.diff(block.starts, append=len(block.targets)))]
        most = paid[block.payoff_of] + values.high[block.targets] - points
        least = paid[block.payoff_of] - 1 + values.low[block.targets] - points
        squares = np.add.reduceat(block.weights * np.maximum(most * most, least * least), block.starts)
        scales = np.add.reduceat(block.weights, block.starts) * 4**values.bits
        added[block.owners] = (squares * 2**column.bits + scales - 1) // scales
    prove_sums(chain, column, HIGH, added)


def _answer(solved: Solved, name: str, question: Question) -> Bounds | dict[str, Bounds]:
    given, is_beyond = solved.condition(question), solved.reached & ~solved.model.is_explored
    condition = Bounds(_ONE, _ONE) if given is None else _meeting(solved, f"{name}: given", given)
    require(condition.low > 0, f"{name}: the chance of its condition may be 0")
    if question.kind == "total":
        require(not is_beyond.any(), f"{name}: nothing bounds a total beyond the explored states")
        return _total(solved, name, solved.marked(question), given, condition)
    # A game that leaves the explored states may yet meet the event, the condition, or both.
    beyond = _meeting(solved, f"{name}: beyond", is_beyond).high if is_beyond.any() else _ZERO

    def chance(key: str, event: Array) -> Bounds:
        met = _meeting(solved, f"{name}: event {key}", event)
        either = condition if given is None else _meeting(solved, f"{name}: either {key}", event | given)
        least, most = met.low + condition.low - either.high, met.high + condition.high - either.low + beyond
        return Bounds(max(_ZERO, least) / min(_ONE, condition.high + beyond), min(_ONE, most / condition.low))

    if question.kind == "chance":
        return chance("", solved.marked(question).astype(bool))
    may_end = (
        solved.reached if given is None else graphs.distances_from(graphs.links(solved.chain), given) < np.inf
    )
    table = {
        key: chance(key, np.bincount(states, minlength=len(may_end)) > 0)
        for key, states in solved.table(question).items()
        if may_end[states].any()
    }
    require(table, f"{name}: no ending was explored")
    return table


def _total(solved: Solved, name: str, amounts: Array, given: Array | None, condition: Bounds) -> Bounds:
    """A state before the condition counts only as far as the condition is still to be met."""
    whole = _sum(solved, f"{name}: sum", amounts, amounts)
    if given is None:
        return whole
    meeting = _column(solved, f"{name}: given")
    counted = np.flatnonzero(amounts.astype(bool) & ~given)
    least, most = np.zeros((2, len(amounts)), object)
    for state in counted.tolist():
        chances = meeting.at(state)
        least[state], most[state] = sorted(
            amounts[state] * to_fmpq(1 - p) for p in (chances.low, chances.high)
        )
    in_vain = _sum(solved, f"{name}: in vain", least, most, stops=given)
    low, high = whole.low - in_vain.high, whole.high - in_vain.low
    return Bounds(
        low / (condition.high if low > 0 else condition.low),
        high / (condition.low if high > 0 else condition.high),
    )


def spread(solved: Solved, address: str) -> Spread:
    """How far one game's result can stray from its mean, which like the variance is only bounded."""
    (name, *_), mean = resolve(solved.numbers, address)
    lengths, question = _column(solved, "lengths"), solved.model.questions.get(name)
    wait, moves = solved.longest_wait, most_moves(solved)
    if name == "expected_moves":
        step, rest, share = _ONE, _ZERO, _ONE
    elif question and question.kind == "total":
        step = rest = to_fraction(max(map(abs, solved.marked(question))))
        share = _column(solved, f"{name}: given").at(0).low if question.given else _ONE
    elif question or (name == "value" and _is_event(solved)):
        return Spread.of_event(min(max(central(mean), _ZERO), _ONE))
    else:
        step, last = largest_rewards(solved.chain)
        variance = Fraction(1, 4) if _is_event(solved) else _column(solved, "variances").at(0).high
        value = solved.intervals.at(0)
        return Spread(variance, moves * step + last + max(value.high, -value.low))
    # After T moves it is within `step` T + `rest`, and T^2 adds up twice the moves to come, less 1.
    length = lengths.at(0).high
    mean_square = (step**2 * max(_ZERO, 2 * wait - 1) * length + 2 * step * rest * length + rest**2) / share
    nearest, furthest = max(_ZERO, mean.low, -mean.high), max(mean.high, -mean.low)
    return Spread(mean_square - nearest**2, moves * step + rest + furthest)
