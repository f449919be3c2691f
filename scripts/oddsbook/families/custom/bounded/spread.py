"""How far one game's result can stray from its mean, where neither that nor the variance is known exactly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from oddsbook.check.summary import most_moves
from oddsbook.exact.addresses import resolve
from oddsbook.exact.rational import to_fraction, to_text
from oddsbook.exact.values import Bounds, Spread, central
from oddsbook.model.bounds.enclosure import Enclosure
from oddsbook.model.bounds.flat_game import FlatGame
from oddsbook.model.bounds.totals import Totals
from oddsbook.model.questions import Asked, Total
from oddsbook.model.solution import Solution

_NUMBERS = "longest_wait", "mean_length", "most_variance", "largest_step_reward", "largest_last_reward"


@dataclass(frozen=True)
class Extremes:
    """Upper bounds under the stored play. The wait is the most moves that any state still expects."""

    longest_wait: Fraction
    mean_length: Fraction
    most_variance: Fraction
    largest_step_reward: Fraction
    largest_last_reward: Fraction
    # Whether the only reward is a 1 for some of the last moves.
    is_event: bool
    # For each `total`, the most that one state adds, and the least that the chance of its condition can be.
    amounts: dict[str, list[Fraction]]

    def record(self) -> dict[str, Any]:
        numbers = {name: to_text(getattr(self, name)) for name in _NUMBERS}
        amounts = {name: list(map(to_text, pair)) for name, pair in self.amounts.items()}
        return numbers | {"is_event": self.is_event, "amounts": amounts}

    @classmethod
    def read(cls, certificate: Mapping[str, Any]) -> Self:
        numbers = {name: to_fraction(certificate[name]) for name in _NUMBERS}
        amounts = {name: list(map(to_fraction, pair)) for name, pair in certificate["amounts"].items()}
        return cls(**numbers, is_event=certificate["is_event"], amounts=amounts)


def _rewards(game: FlatGame) -> tuple[set[Fraction], set[Fraction]]:
    """Those paid while play goes on, and those paid at its end."""
    is_step, is_last = np.zeros((2, len(game.odds.rewards)), bool)
    for block in game.blocks():
        ends = game.counts[block.targets] == 0
        is_step[block.places[~ends]] = is_last[block.places[ends]] = True
    steps, lasts = (set(map(to_fraction, {0, *game.odds.rewards[paid]})) for paid in (is_step, is_last))
    return steps, lasts


def extremes_of(
    totals: Totals, values: Enclosure, asked: Mapping[str, Asked], future_rewards: Sequence[Fraction]
) -> Extremes:
    steps, lasts = _rewards(totals.played)
    is_event = not future_rewards and steps == {0} and lasts <= {0, 1}
    amounts = {
        name: [
            to_fraction(max(map(abs, total.amounts.values()), default=0)),
            totals.visit(total.given.states).at(0).low if total.given else Fraction(1),
        ]
        for name, total in asked.items()
        if isinstance(total, Total)
    }
    return Extremes(
        totals.lengths.at(int(totals.lengths.high.argmax())).high,
        totals.lengths.at(0).high,
        Fraction(1, 4) if is_event else totals.most_variance(values),
        max(map(abs, steps)),
        max(map(abs, (*lasts, *future_rewards))),
        is_event,
        amounts,
    )


def _of_sum(solution: Solution, mean: Bounds, step: Fraction, rest: Fraction, share: Fraction) -> Spread:
    """Of a result within `step` T + `rest` after T moves, given an event of at least the chance `share`."""
    extremes = Extremes.read(solution.certificate)
    length = extremes.mean_length
    # T^2 is the sum over the moves of twice the moves still to come, less 1.
    squared_length = max(Fraction(0), 2 * extremes.longest_wait - 1) * length
    mean_square = (step**2 * squared_length + 2 * step * rest * length + rest**2) / share
    reach = most_moves(solution) * step + rest + max(mean.high, -mean.low)
    return Spread(mean_square - max(Fraction(0), mean.low, -mean.high) ** 2, reach)


def bounded_spread(solution: Solution, address: str) -> Spread:
    (name, *_), mean = resolve(solution.numbers, address)
    extremes = Extremes.read(solution.certificate)
    if name == "expected_moves":
        return _of_sum(solution, mean, Fraction(1), Fraction(0), Fraction(1))
    if name in extremes.amounts:
        largest, share = extremes.amounts[name]
        return _of_sum(solution, mean, largest, largest, share)
    if name not in ("value", "player_values") or (name == "value" and extremes.is_event):
        return Spread.of_event(min(max(central(mean), Fraction(0)), Fraction(1)))
    value = solution.numbers["value"]
    reach = most_moves(solution) * extremes.largest_step_reward + extremes.largest_last_reward
    return Spread(extremes.most_variance, reach + max(value.high, -value.low))
