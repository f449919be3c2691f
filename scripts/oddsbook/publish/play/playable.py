"""What a family hands over for its game to be played in the page, and the advice at each decision."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from oddsbook.check.best_reply import best_reply
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.model.model import Mix, Model
from oddsbook.model.solution import Solution
from oddsbook.model.solved import Intervals, Play, Solved
from oddsbook.model.strategy import left_to

if TYPE_CHECKING:
    from oddsbook.results.stored import StoredGame

# Past either size, the page leaves the game out.
MOST_STATES = 30_000
MOST_OUTCOMES = 200_000
TOO_LARGE = (
    f"This game is too large to play in the page, which holds {MOST_STATES:,} states "
    f"and {MOST_OUTCOMES:,} outcomes."
)
_ENDLESS = "This game cannot be played in the page: its states have no end, and only the first were explored."
_FIRST_EQUILIBRIUM = "The game has several equilibria. The other player keeps to the first."
_MEANS = "Where a result is continuous, the total here is its average, given the draws that are shown."
_ZERO = fmpq(0)
# A loss is printed to three digits, so it counts only if it is this many times the values' error.
_LEAST_LOSS = 10**4


@dataclass(frozen=True)
class Playable:
    model: Model
    # None if nobody chooses. With secrets, it needs no values.
    play: Play | None
    # Each player's checked value. None where play never ends.
    values: Sequence[Fraction | Bounds | None]
    # The copies of each kind of card, if outcome i of every move deals one of kind i, which does not go back.
    # The cards that are left then take the place of the weights, so the states need not hold them.
    deck: Sequence[int] | None = None
    note: str = ""

    @property
    def is_exact(self) -> bool:
        return not (self.play and any(isinstance(values, Intervals) for values in self.play.values))


def playable(game: "StoredGame") -> Playable | str:
    """Or why the game cannot be played."""
    solved = game.solution
    assert isinstance(solved, Solved)
    if solved.model.frontier is not None and len(solved.model.frontier):
        return _ENDLESS
    model, play = solved.model, solved.certificate.play
    if solved.has_best_play:
        return Playable(model, play, checked_values(solved, model.players), note=_MEANS * model.pays_means)
    return Playable(model, play, solved.quantities["equilibria"][0]["payoffs"], note=_FIRST_EQUILIBRIUM)


def won_and_lost(model: Model, player: int) -> tuple[Fraction, Fraction] | None:
    """The player's total after a win and after a loss, if the game has no other result."""
    if model.has_one_value and model.is_won_or_lost:
        win, loss = (Fraction(0), Fraction(1)) if model.minimises else (Fraction(1), Fraction(0))
        # The second player gets what the first leaves of their constant sum, and wins when the first loses.
        shared = to_fraction(model.remaining_sums[0]) if model.remaining_sums else 0
        return (shared - loss, shared - win) if player else (win, loss)
    is_paid = model.rewards[player].astype(bool)[model.payoff_of]
    has_one_prize = all(set(payoff) <= {0, 1} and sum(payoff) <= 1 for payoff in model.payoffs)
    is_race = model.seats > 2 and has_one_prize and model.is_over[model.targets[is_paid]].all()
    return (Fraction(1), Fraction(0)) if is_race else None


def checked_values(solution: Solution, players: Sequence[str]) -> list[Fraction | Bounds | None]:
    """Each player's value, from the stored quantities."""
    numbers = solution.numbers
    if by_name := numbers.get("player_values"):
        return [by_name[name] for name in players]
    value = numbers["value"]
    if len(players) < 2 or value is None:
        return [value] * max(1, len(players))
    return [value, Bounds(-value.high, -value.low) if isinstance(value, Bounds) else -value]


@dataclass(frozen=True)
class Advice:
    """A choice's loss is the player's own, on average, if the others keep to their strategies."""

    best: Mix
    losses: list[fmpq]


def _advice(worths: Sequence[fmpq], mix: Mix, sign: int, noise: fmpq = _ZERO) -> Advice:
    target = max(worths) if sign > 0 else min(worths)
    losses = [loss if (loss := abs(target - own)) > noise else _ZERO for own in worths]
    if noise:
        # A mix that guarantees bounds leaves its own choices a little apart in worth.
        losses = [_ZERO if index in mix else loss for index, loss in enumerate(losses)]
    elif any(losses[index] for index in mix):
        # An optimal strategy may do anything after a mistake of its own, which it never makes.
        mix = {worths.index(target): fmpq(1)}
    return Advice(mix, losses)


def _open_advice(model: Model, play: Play, player: int) -> Iterator[tuple[int, Advice]]:
    column, sign = model.aim(player)
    stored, noise = play.values[column], _ZERO
    if isinstance(stored, Intervals):
        noise = fmpq(int((stored.high - stored.low).max()) * _LEAST_LOSS, 1 << stored.bits)
    values, states = list(stored), np.flatnonzero(model.chooses(player))
    for state, moves in left_to(model, play.strategy, player).moves_by_state(states, column).items():
        worths = [
            sum((w * (r + values[t]) for t, w, r in zip(targets, weights, rewards, strict=True)), _ZERO)
            / scale
            for targets, weights, scale, rewards in moves
        ]
        yield state, _advice(worths, play.strategy.own_mix(model, state, player), sign, noise)


def _hidden_advice(model: Model, play: Play, player: int) -> Iterator[tuple[int, Advice]]:
    """A choice is judged by what the player knows, and not by the hidden state."""
    assert model.set_of is not None
    behaviour = play.strategy.behaviour(model)
    reply, by_set = best_reply(model, behaviour, player), {}
    for number, reach in reply.reach.items():
        choices = model.information_sets[number].choices
        worths = [reply.gains[number, index] / reach for index in range(len(choices))]
        by_set[number] = _advice(worths, behaviour[number], model.aim(player)[1])
    for node, sets in enumerate(model.set_of.tolist()):
        yield from ((node, by_set[number]) for number in sets if number in by_set)


def advice_for(model: Model, play: Play | None, player: int) -> dict[int, Advice]:
    """By state. It may leave out states to which the others' strategies never lead."""
    if play is None or not model.chooses(player).any():
        return {}
    return dict((_hidden_advice if model.has_secrets else _open_advice)(model, play, player))
