"""Proves that a play is best over an interval of a parameter.

Equations are identities. An inequality is tested at one point, and holds as far as its nearest root.
No chance is 0 within the interval, so whether play ends is a question about one fixed graph. Play that
never ends either keeps making worse moves, or stays in an end component of best moves: there nothing
may be paid, and ending must be worth at least 0 to the player who could stall.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from flint import fmpq

from oddsbook.exact.algebraic import Algebraic, roots_between, sign
from oddsbook.exact.columns import Array
from oddsbook.exact.rational_function import ONE, ZERO, RationalFunction, total
from oddsbook.model import graphs
from oddsbook.model.model import Model
from oddsbook.model.parametric import Outcome, SequenceGame, Vector
from oddsbook.model.strategy import Strategy
from oddsbook.support.errors import OddsbookError

MISFIT = "the certificate does not fit the game"


class NotProved(OddsbookError):
    """An identity or an inequality of a formula's proof does not hold."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise NotProved(fault)


@dataclass
class Signs:
    """Gathers the inequalities of a proof."""

    point: fmpq
    _functions: dict[RationalFunction, int] = field(default_factory=dict)

    def of(self, function: RationalFunction) -> int:
        """The function's sign, which the proof may rely on. Only the zero function has the sign 0."""
        if not function:
            return 0
        if function not in self._functions:
            self._functions[function] = sign(function.top(self.point)) * sign(function.bottom(self.point))
            require(self._functions[function], f"an inequality is an equation at {self.point} alone")
        return self._functions[function]

    def finite(self, function: RationalFunction) -> None:
        """Rely on the function having no pole."""
        self.of(RationalFunction(function.bottom))

    def extent(self, low: Algebraic, high: Algebraic) -> tuple[Algebraic, Algebraic]:
        """The widest open interval around the point, within this one, on which every sign stays as it is."""
        point = Algebraic.of(self.point)
        parts = {RationalFunction(part) for own in self._functions for part in (own.top, own.bottom)}
        for part in sorted(parts, key=lambda function: function.degree):
            for root in roots_between(part.top, low, high):
                low, high = (max(low, root), high) if root < point else (low, min(high, root))
        return low, high


def _require_plan(game: SequenceGame, player: int, plan: Vector, signs: Signs) -> None:
    require(len(plan) == 1 + sum(len(own.children) for own in game.sets[player]) and plan[0] == 1, MISFIT)
    require(all(signs.of(chance) >= 0 for chance in plan), "a strategy has a negative chance")
    for parent, children in game.sets[player]:
        require(total(plan[child] for child in children) == plan[parent], "a mix does not sum to 1")


def _best_reply(game: SequenceGame, player: int, plans: Sequence[Vector], signs: Signs) -> RationalFunction:
    worths = [ZERO] * len(plans[player])
    for pair, payoff in game.payoffs.items():
        if chance := plans[1 - player][pair[1 - player]]:
            worths[pair[player]] += chance * (-payoff if player else payoff)
    for parent, children in reversed(game.sets[player]):
        options = [worths[child] for child in children]
        for option in options:
            signs.finite(option)
        best = max(options, key=lambda option: option(signs.point))
        require(all(signs.of(best - option) >= 0 for option in options), "a reply is not the best")
        worths[parent] += best
    return worths[0]


def equilibrium_value(game: SequenceGame, plans: Sequence[Vector], signs: Signs) -> RationalFunction:
    """The first player's value. The best replies to the two plans must sum to the zero function."""
    require(len(plans) == 2, MISFIT)
    for player in (0, 1):
        _require_plan(game, player, plans[player], signs)
    value, opposite = (_best_reply(game, player, plans, signs) for player in (0, 1))
    require(value == -opposite, "a player gains by a best reply")
    return value


def worth(outcomes: Iterable[Outcome], values: Vector) -> RationalFunction:
    return total(chance * (reward + values[target]) for chance, target, reward in outcomes)


def require_strategy(model: Model, strategy: Strategy) -> None:
    """A mix for each decision where players choose at once, and one move elsewhere."""
    policy = strategy.policy
    require(policy.shape == (len(model),) and policy.dtype.kind in "iu", MISFIT)
    require(((policy >= 0) & (policy < np.maximum(model.move_counts, 1))).all(), "a state has no such move")
    require(sorted(strategy.mixes) == model.simultaneous, MISFIT)
    for state, mixes in strategy.mixes.items():
        choices = [range(len(decision.choices)) for decision in model.menu(state).decisions]
        require(len(mixes) == 2, MISFIT)
        require(all(mix.keys() <= set(own) for mix, own in zip(mixes, choices, strict=True)), MISFIT)


def prove_play(
    model: Model, moves: list[list[list[Outcome]]], strategy: Strategy, values: Vector, signs: Signs
) -> None:
    """The values are those of the strategy, which ends, and no player can do better."""
    require(len(values) == len(model), MISFIT)
    is_best = np.ones(len(model.owners), bool)
    for state, own in enumerate(moves):
        menu, worths = model.menu(state), [worth(outcomes, values) for outcomes in own]
        if state in strategy.mixes:
            direction, rows = model.aim(0)[1], menu.matrix()
            game = SequenceGame.of_matrix([[worths[move] * direction for move in row] for row in rows])
            plans = [
                [ONE, *(strategy.own_mix(model, state, player).get(i, ZERO) for i in range(count))]
                for player, count in enumerate((len(rows), len(rows[0])))
            ]
            value = equilibrium_value(game, plans, signs) * direction
        else:
            value = worths[strategy.policy[state]] if own else ZERO
        require(value == values[state], f"the equation of state {state} is no identity")
        if len(menu.choosers) == 1:
            margins = [model.aim(menu.choosers[0])[1] * signs.of(value - other) for other in worths]
            require(min(margins) >= 0, f"another move is better in state {state}")
            is_best[model.first_move[state] : model.first_move[state + 1]] = np.equal(margins, 0)
    is_played = strategy.is_played(model)
    require(graphs.can_reach(graphs.links(model, is_played), model.is_over).all(), "play does not end")
    for player in range(model.seats):
        allowed = is_played | (is_best & model.chooses(player)[model.owners])
        _require_no_stalling(model, allowed, values, player, signs)


def _require_no_stalling(model: Model, allowed: Array, values: Vector, player: int, signs: Signs) -> None:
    endless, fault = graphs.repeatable(model, allowed), "endless play may do better"
    require(not (endless & model.pays(0)).any(), fault)
    for state in np.unique(model.owners[endless]).tolist():
        gain = (
            values[state] - model.remaining_sums[state] if player and model.remaining_sums else values[state]
        )
        require(model.aim(player)[1] * signs.of(gain) >= 0, fault)
