"""Bounds on a game's value, and on what the stored play leads to.

Each answer is put together from expected sums along play, which go into the certificate.
"""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from oddsbook.exact.columns import Array, objects
from oddsbook.exact.decimals import outward
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.model import graphs
from oddsbook.model.model import Model, Question, Refusal
from oddsbook.model.solved import Certificate, Intervals, Solved
from oddsbook.model.strategy import Strategy
from oddsbook.solve.bounds.floats import FloatSolver
from oddsbook.solve.bounds.proposals import signs_of
from oddsbook.solve.bounds.refinement import (
    FREE_DIGITS,
    HIGH,
    LOW,
    Unsettled,
    bits_for,
    compact,
    in_units,
    lacking_bits,
    means,
    upper_bounds,
)
from oddsbook.solve.bounds.strategies import NO_STRATEGIES, bounded_play
from oddsbook.support.errors import OddsbookError

_ZERO, _ONE = Fraction(0), Fraction(1)


def solve_bounded(
    model: Model, digits: int, value_only: bool = False, strategy: Strategy | None = None
) -> Solved:
    """Every quantity, or only `value`, with its certificate. A given strategy is kept."""
    if not model.has_one_value:
        raise OddsbookError(
            "`proved_digits` is for one player or two opponents, where what one gains the other loses. Write "
            "each reward as one number" + ("." if model.future_rewards else ", or leave the key out.")
        )
    # Beside a large constant sum, the second player's value may be far the smaller.
    shared = int(abs(model.remaining_sums[0])) if model.remaining_sums else 0
    play = bounded_play(model, digits + len(str(shared)) - 1, strategy)
    solved = Solved(model=model, quantities={}, certificate=Certificate(play))
    _refuse_a_false_range(solved)
    solved = _stating(solved, {"value": solved.intervals.at(0)})
    return solved if value_only else completed(solved, digits)


def completed(solved: Solved, digits: int) -> Solved:
    """With all that follows from its play."""
    model, value, sums = solved.model, solved.intervals.at(0), _Sums(solved, digits)
    found: dict[str, Any] = {"value": value}
    try:
        if is_event := model.explored is None and _pays_only_a_last_1(solved.chain):
            found["is_probability"] = True
        length = sums.length()
        if not is_event:
            sums.bound_variances()
        if model.explored is None:
            found |= {"expected_moves": length, "states": len(model)}
            found["reached_states"] = int(solved.reached.sum())
            found["choice_states"] = int((model.move_counts > 1).sum())
        found |= {name: sums.answer(name, question) for name, question in model.questions.items()}
    except Unsettled:
        raise Refusal(NO_STRATEGIES, 0) from None
    if model.remaining_sums:
        shared = to_fraction(model.remaining_sums[0])
        totals = value, Bounds(shared - value.high, shared - value.low)
        found["player_values"] = dict(zip(model.players, totals, strict=True))
    if model.explored is not None:
        found["explored_states"] = model.explored
    found["undecided_states"] = _undecided_states(solved)
    return _stating(replace(solved, certificate=Certificate(solved.certificate.play, sums.columns)), found)


def _stating(solved: Solved, found: dict[str, Any]) -> Solved:
    """Counts and flags go into its quantities, and all else into its bounds."""

    def pairs(tree: Any) -> Any:
        return [tree.low, tree.high] if isinstance(tree, Bounds) else {key: pairs(tree[key]) for key in tree}

    bounds = {name: pairs(tree) for name, tree in found.items() if not isinstance(tree, int)}
    return replace(solved, quantities=found | dict.fromkeys(bounds), bounds=bounds)


def _refuse_a_false_range(solved: Solved) -> None:
    model, values = solved.model, solved.intervals
    if not model.future_rewards:
        return
    least, most = (to_fraction(end) * (1 << values.bits) for end in model.future_rewards)
    is_outside = (values.low > math.floor(most)) | (values.high < math.ceil(least))
    for state in np.flatnonzero(is_outside & ~model.is_over)[:1].tolist():
        low, high = outward(values.at(state))
        raise OddsbookError(
            "future_rewards: the rules contradict it. If it held beyond the first "
            f"{model.explored or len(model):,} states, the rest of the game from state {model.label(state)} "
            f"would be worth from {low} to {high}. Widen it."
        )


def _pays_only_a_last_1(chain: Model) -> bool:
    is_nothing, is_one = ((chain.rewards[0] == reward)[chain.payoff_of] for reward in (0, 1))
    return bool((is_nothing | is_one & chain.is_over[chain.targets]).all())


def _undecided_states(solved: Solved) -> int:
    """Those with simultaneous moves, or with an unplayed move that the bounds do not prove worse."""
    model, values = solved.model, solved.intervals
    is_open = np.zeros(len(model), bool)
    is_open[model.simultaneous] = True
    sides = (signs_of(model) * (model.chooser >= 0))[model.owners] * ~solved.strategy.is_played(model)
    for side, best_case, worst_case in ((LOW, values.low, values.high), (HIGH, values.high, values.low)):
        if (is_rival := sides == side).any():
            paid = in_units(model.rewards[0] * side, values.bits)
            worths = means(model, (paid, model.payoff_of), (side * best_case, model.targets))
            is_open[model.owners[is_rival & (worths >= (side * worst_case)[model.owners])]] = True
    return int(is_open.sum())


def _ratio(top: Bounds, bottom: Bounds) -> Bounds:
    ends = [above / below for above in (top.low, top.high) for below in (bottom.low, bottom.high)]
    return Bounds(min(ends), max(ends))


class _Sums:
    """Bounds the sums of amounts over the states that play visits. `bits` grows as an answer needs."""

    def __init__(self, solved: Solved, digits: int) -> None:
        self._solved, self._chain, self._digits = solved, solved.chain, digits
        self._solver, self._bits = FloatSolver(solved.chain), bits_for(max(digits, FREE_DIGITS))
        self.columns: dict[str, Any] = {}

    def _sum(self, name: str, least: Array, most: Array, stops: Array | None = None) -> Intervals:
        """Of amounts in units, up to and including the first of `stops`."""
        chain = self._chain if stops is None else self._chain.stopped(stops)
        solver = self._solver if chain is self._chain else FloatSolver(chain)
        high = upper_bounds(solver, most[chain.owners], most)
        low = -upper_bounds(solver, -least[chain.owners], np.where(chain.is_over, -least, -high))
        self.columns[name] = column = Intervals(self._bits, low, high)
        return column

    def _flags(self, flags: Array) -> Array:
        return in_units([0, 1], self._bits)[flags.astype(np.int8)]

    def _meeting(self, name: str, event: Array) -> Intervals:
        """The chance to visit a marked state."""
        return self._sum(name, self._flags(event), self._flags(event), event)

    def _is_close(self, bounds: Bounds, spare_digits: int) -> bool:
        """If not, later sums get the bits that were lacking."""
        if lacking := lacking_bits(bounds, self._digits + spare_digits):
            self._bits += lacking + 4
        return not lacking

    def length(self) -> Bounds:
        while True:
            moves = self._flags(~self._chain.is_over)
            if self._is_close(length := self._sum("lengths", moves, moves).at(0), spare_digits=1):
                return length

    def bound_variances(self) -> None:
        """The total so far plus the value of the rest is a martingale, so the squares of its steps add up."""
        chain, values = self._chain, self._solved.intervals
        paid, squares = objects(in_units(chain.rewards[0], values.bits)), np.zeros(len(chain), object)
        for block in chain.blocks(np.arange(len(chain.owners))):
            origins = np.repeat(values.low[block.owners], np.diff(block.starts, append=len(block.targets)))
            steps = paid[block.payoff_of] - origins
            steps = np.maximum(steps + values.high[block.targets], 1 - steps - values.low[block.targets])
            total, scale = (
                np.add.reduceat(block.weights * each, block.starts) for each in (steps * steps, 1)
            )
            squares[block.owners] = -((-total << self._bits) // (scale << 2 * values.bits))
        most = compact(squares)
        high = upper_bounds(self._solver, most[chain.owners], most)
        self.columns["variances"] = Intervals(self._bits, np.zeros(len(chain), np.int8), high)

    def answer(self, name: str, question: Question) -> Bounds | dict[str, Bounds]:
        """Dividing by the chance of a rare condition costs digits, so it may take several tries."""
        given = self._solved.condition(question)
        while True:
            condition = Bounds(_ONE, _ONE) if given is None else self._meeting(f"{name}: given", given).at(0)
            if condition.low <= 0:
                self._bits *= 2
                continue
            tops = self._where_given(name, question, given, condition)
            if all(self._is_close(_ratio(top, condition), spare_digits=2) for top in tops.values()):
                break
        if question.kind == "total":
            return _ratio(tops[""], condition)
        # Beyond the explored states anything may happen.
        is_beyond = self._solved.reached & ~self._solved.model.is_explored
        beyond = self._meeting(f"{name}: beyond", is_beyond).at(0).high if is_beyond.any() else _ZERO
        below, table = Bounds(condition.low, min(_ONE, condition.high + beyond)), {}
        for key, top in tops.items():
            chance = _ratio(Bounds(top.low, top.high + beyond), below)
            table[key] = Bounds(max(_ZERO, chance.low), min(_ONE, chance.high))
        return table if question.kind == "final" else table[""]

    def _where_given(
        self, name: str, question: Question, given: Array | None, condition: Bounds
    ) -> dict[str, Bounds]:
        """The mean of what is asked, with 0 for a game that misses the condition. Only a table has keys."""
        solved, size = self._solved, len(self._chain)
        if question.kind == "total":
            return {"": self._total(name, solved.marked(question), given)}
        if question.kind == "chance":
            events = {"": np.flatnonzero(solved.marked(question))}
        else:
            may_end = solved.reached
            if given is not None:
                may_end = graphs.distances_from(graphs.links(self._chain), given) < np.inf
            events = {key: states for key, states in solved.table(question).items() if may_end[states].any()}
        tops = {}
        for key, states in events.items():
            event = np.isin(np.arange(size), states)
            tops[key] = top = self._meeting(f"{name}: event {key}", event).at(0)
            if given is not None:
                either = self._meeting(f"{name}: either {key}", event | given).at(0)
                tops[key] = Bounds(
                    top.low + condition.low - either.high, top.high + condition.high - either.low
                )
        return tops

    def _total(self, name: str, amounts: Array, given: Array | None) -> Bounds:
        """With a condition, take away what comes before it is met, times the chance that it never is."""
        bits = self._bits
        whole = self._sum(f"{name}: sum", -in_units(-amounts, bits), in_units(amounts, bits)).at(0)
        if given is None:
            return whole
        meeting = self.columns[f"{name}: given"]
        ends = [amounts * ((1 << bits) - objects(chances)) for chances in (meeting.low, meeting.high)]
        least, most = -in_units(-np.minimum(*ends), 0), in_units(np.maximum(*ends), 0)
        lost = self._sum(f"{name}: in vain", least, most, given).at(0)
        return Bounds(whole.low - lost.high, whole.high - lost.low)
