"""Proves each quantity of a game with a parameter, from the totals that the solver stored.

In a chain that ends, equations of the form x(s) = a(s) + the mean of x(next state) have one solution.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flint import fmpq

from oddsbook.check.best_reply import best_reply, proved_behaviour
from oddsbook.check.parametric import MISFIT, NotProved, Signs, prove_play, require, require_strategy, worth
from oddsbook.check.wellformed import require_game
from oddsbook.exact.addresses import name_in, steps
from oddsbook.exact.columns import Column
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.rational_function import ONE, ZERO, RationalFunction, as_function, total
from oddsbook.model import graphs
from oddsbook.model.model import Marks, Model, Question
from oddsbook.model.parametric import (
    Chain,
    Outcome,
    ParametricPlay,
    Vector,
    outcomes_of,
    place_in,
    played,
    reached,
)
from oddsbook.model.solved import Play
from oddsbook.model.strategy import Strategy

Term = Callable[[int], RationalFunction]


@dataclass(frozen=True)
class _Proof:
    model: Model
    play: ParametricPlay
    strategy: Strategy
    # The part that play can meet.
    chain: Chain

    def stored(self, name: str, size: int | None = None) -> Vector:
        require(len(self.play.totals.get(name, ())) == (size or len(self.model)), MISFIT)
        return self.play.totals[name]

    def mean(self, state: int, column: Vector) -> RationalFunction:
        return total(chance * column[target] for chance, target, _ in self.chain[state])

    def summed(self, name: str, term: Term, stops: Container[int] = ()) -> Vector:
        """The stored total, once it is proved to be the sum of the term along play, up to a stop."""
        column = self.stored(name)
        for state in self.chain:
            expected = term(state) + (ZERO if state in stops else self.mean(state, column))
            require(column[state] == expected, f"the equation for `{name}` in state {state} is no identity")
        return column

    def variance(self, means: Vector, gain: Callable[[Outcome], RationalFunction]) -> RationalFunction:
        """By the law of total variance: each move adds the mean square of its change to the mean."""

        def spread(state: int) -> RationalFunction:
            return total(
                o.chance * (gain(o) + means[o.target] - means[state]) ** 2 for o in self.chain[state]
            )

        return as_function(self.summed("variances", spread)[0])

    def of_play(self, address: str, first_moves: list[list[Outcome]]) -> Any:
        model, values = self.model, self.stored("values")
        match name := steps(address)[0]:
            case "value":
                return values[0]
            case "player_values":
                is_second, sums = place_in(model.players, address), model.remaining_sums
                return sums[0] - values[0] if is_second and sums else values[0]
            case "opening_worths":
                return worth(first_moves[place_in(range(len(first_moves)), address)], values)
            case "variance":
                return self.variance(values, lambda outcome: outcome.reward)
            case "expected_moves" | "moves_variance":
                lengths = self.summed("lengths", lambda state: ONE if self.chain[state] else ZERO)
                return lengths[0] if name == "expected_moves" else self.variance(lengths, lambda _: ONE)
            case "reward_distribution":
                require(self.play.nodes[:1] == [(0, to_fmpq(steps(address)[1]))], MISFIT)
                return self.chances_of_totals()[0]
            case "states":
                return len(model)
            case "reached_states":
                return len(self.chain)
            case "choice_states":
                return int((model.move_counts > 1).sum())
        raise NotProved(f"{address} has no formula")

    def chances_of_totals(self) -> Vector:
        """Each node's chance that play from its state pays its total. Other nodes must have none."""
        model, chances = self.model, self.stored("chances", len(self.play.nodes))
        listed = dict(zip(self.play.nodes, chances, strict=True))
        links = graphs.links(model, self.strategy.is_played(model))
        rises, falls = np.zeros((2, len(model)), bool)
        for state, outcomes in self.chain.items():
            rewards = [outcome.reward.constant for outcome in outcomes]
            require(None not in rewards, "the rewards depend on the parameter")
            rises[state], falls[state] = any(r and r > 0 for r in rewards), any(r and r < 0 for r in rewards)
        rises, falls = graphs.can_reach(links, rises), graphs.can_reach(links, falls)
        for (state, due), stored in zip(self.play.nodes, chances, strict=True):
            require(state in self.chain, MISFIT)
            expected = ZERO if due or self.chain[state] else ONE
            for chance, target, reward in self.chain[state]:
                if (target, left := due - reward.constant) in listed:
                    expected += chance * listed[target, left]
                else:
                    is_out_of_reach = left and not (rises if left > 0 else falls)[target]
                    require(is_out_of_reach, "a way to the total is left out")
            require(stored == expected, f"the equation for `chances` in state {state} is no identity")
        return chances

    def marked(self, marks: Marks, state: int) -> Any:
        require((mark := marks.at(state)) is not None, f"a question has no answer in state {state}")
        return mark

    def answer(self, asked: Question, address: str) -> RationalFunction:
        def amount(state: int) -> RationalFunction:
            if asked.kind == "final" and self.chain[state]:
                return ZERO
            mark = self.marked(asked.marks, state)
            return as_function(
                mark if asked.kind in ("chance", "total") else steps(str(mark)) == steps(address)[1:]
            )

        if asked.kind == "long_run":
            # The gain and bias equations of an average reward (Puterman, theorem 8.2.6) fix the gain.
            shares = self.summed("shares", lambda _: ZERO)
            self.summed("biases", lambda state: amount(state) - shares[state])
            return as_function(shares[0])
        events = {state for state in self.chain if asked.kind == "chance" and amount(state)}
        plain = self.summed("sums", amount, events)
        if not asked.given_marks:
            return as_function(plain[0])
        given = {state for state in self.chain if self.marked(asked.given_marks, state)}
        met = self.summed("condition", lambda state: ONE if state in given else ZERO, given)
        require(met[0], "the condition has the chance 0")
        # Once the condition has held, all the rest counts. Before, an amount counts if it is still to hold.
        joint = self.summed("joint", lambda s: plain[s] if s in given else amount(s) * met[s], given | events)
        return as_function(joint[0] / met[0])


def require_symbolic_game(model: Model) -> None:
    """Once for all its plays."""
    shape = replace(
        model, weights=np.ones_like(model.weights, int), payoffs=[(0,) * len(own) for own in model.payoffs]
    )
    require_game(shape)
    numbers = [*model.weights, *(share for payoff in model.payoffs for share in payoff)]
    require(all(isinstance(number, RationalFunction) for number in numbers), "the model has no parameter")
    require(
        (np.add.reduceat(model.weights, model.first_outcome[:-1]) == ONE).all(), "chances do not sum to 1"
    )
    require(len(model.words) == len(model), "the model lacks the words for its states")
    require(model.has_one_value, "the players are not opponents")
    if model.has_secrets:
        # Replies to a play that tries everything meet every node, and so show that nobody forgets.
        proved_behaviour(shape, Play(Strategy.first_moves(shape), [Column.zeros(len(shape))]))
        everything = [dict.fromkeys(range(len(known.choices)), fmpq(1)) for known in model.information_sets]
        for player in range(model.seats):
            best_reply(shape, everything, player)


def prove_quantity(model: Model, address: str, play: ParametricPlay, signs: Signs) -> Chain:
    """Checks the identities, and leaves the inequalities in `signs`. Returns the chain that play can meet."""
    moves, strategy = outcomes_of(model), play.strategy
    if strategy is None:
        raise NotProved(MISFIT)
    require_strategy(model, strategy)
    chain = reached({state: played(model, strategy, state, own) for state, own in enumerate(moves)})
    proof = _Proof(model, play, strategy, chain)
    if model.never_ends:
        require((model.move_counts == 1).all(), "`long_run` needs exactly one move in every state")
    else:
        prove_play(model, moves, strategy, proof.stored("values"), signs)
    name = name_in(model.questions, address)
    function = proof.answer(model.questions[name], address) if name else proof.of_play(address, moves[0])
    require(play.function == function, "the formula does not follow from the totals")
    return chain
