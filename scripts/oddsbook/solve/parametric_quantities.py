"""Each quantity of a game with a parameter as a function, under the best play around one point."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from flint import fmpq

from oddsbook.exact.addresses import name_in, steps
from oddsbook.exact.columns import objects
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.rational_function import ONE, ZERO, RationalFunction, as_function
from oddsbook.model import graphs
from oddsbook.model.model import Marks, Model, Question, Refusal
from oddsbook.model.parametric import (
    Chain,
    Outcome,
    ParametricPlay,
    ParametricStrategy,
    model_at,
    outcomes_of,
    place_in,
    played,
    reached,
)
from oddsbook.model.strategy import Strategy
from oddsbook.solve.induction import best_play
from oddsbook.solve.parametric import Column, components, expected_totals, extended_play, q_value
from oddsbook.support.errors import OddsbookError

MOST_NODES = 200_000


def _paying(chain: Chain, reward: Callable[[Outcome], RationalFunction]) -> Chain:
    return {state: [each._replace(reward=reward(each)) for each in own] for state, own in chain.items()}


def sums(chain: Chain, amounts: Column, stops: Container[int] = ()) -> Column:
    """From each state, the expected sum of the amounts of the states that play visits, up to a stop."""
    cut = {state: () if state in stops else own for state, own in chain.items()}
    later = expected_totals(_paying(cut, lambda each: amounts.get(each.target, ZERO)))
    return {state: amounts.get(state, ZERO) + rest for state, rest in later.items()}


def chances_to_meet(chain: Chain, goals: set[int]) -> Column:
    return sums(chain, dict.fromkeys(goals, ONE), goals)


def variances(chain: Chain, means: Column) -> Column:
    """A total X is r + X', so X^2 = r (r + 2 X') + X'^2."""
    squares = expected_totals(
        _paying(chain, lambda each: each.reward * (each.reward + 2 * means[each.target]))
    )
    return {state: square - means[state] ** 2 for state, square in squares.items()}


def long_run_shares(chain: Chain, amounts: Column) -> dict[str, Column]:
    """In a closed class, the share is that of one round trip from a state, its home, back to it."""
    classes = map(set, components({state: [each.target for each in own] for state, own in chain.items()}))
    homes = {min(own) for own in classes if all(each.target in own for s in own for each in chain[s])}
    trip = [sums(chain, counted, homes) for counted in (amounts, dict.fromkeys(chain, ONE))]
    at_home = {home: q_value(chain[home], trip[0]) / q_value(chain[home], trip[1]) for home in homes}
    shares = sums(chain, at_home, homes)
    surplus = {state: amounts.get(state, ZERO) - shares[state] for state in chain.keys() - homes}
    return {"shares": shares, "biases": sums(chain, surplus, homes)}


@dataclass
class _Quantities:
    """Works out one quantity, and keeps the totals by which a checker can confirm it."""

    model: Model
    strategy: Strategy
    # The part that play can meet.
    chain: Chain
    totals: dict[str, Column]
    nodes: list[tuple[int, fmpq]] = field(default_factory=list)

    def of_play(self, name: str, address: str, first_moves: list[list[Outcome]]) -> RationalFunction:
        model, chain, totals, values = self.model, self.chain, self.totals, self.totals["values"]
        match name:
            case "player_values" if place_in(model.players, address):
                return -values[0] + (model.remaining_sums or [0])[0]
            case "opening_worths":
                return q_value(first_moves[place_in(range(len(first_moves)), address)], values)
            case "variance":
                totals["variances"] = variances(chain, values)
                return totals["variances"][0]
            case "expected_moves" | "moves_variance":
                totals["lengths"] = expected_totals(counting := _paying(chain, lambda _: ONE))
                if name == "expected_moves":
                    return totals["lengths"][0]
                totals["variances"] = variances(counting, totals["lengths"])
                return totals["variances"][0]
            case "reward_distribution":
                return self.chance_of_total(to_fmpq(steps(address)[1]))
        counts = {
            "states": len(model),
            "reached_states": len(chain),
            "choice_states": sum(model.move_counts > 1),
        }
        return as_function(int(counts[name])) if name in counts else values[0]

    def chance_of_total(self, wanted: fmpq) -> RationalFunction:
        """On a chain whose nodes are a state and what the rest of the game must still pay."""
        model, chain, nodes = self.model, self.chain, self.nodes
        paid = [(state, each.reward.constant) for state, own in chain.items() for each in own]
        if any(reward is None for _, reward in paid):
            raise OddsbookError("the rewards depend on the parameter, so a total has no chance as a formula.")
        links = graphs.links(model, self.strategy.is_played(model))
        gaining = [state for state, reward in paid if reward and reward > 0]
        losing = [state for state, reward in paid if reward and reward < 0]
        can_rise, can_fall = (
            graphs.can_reach(links, np.isin(np.arange(len(model)), own)) for own in (gaining, losing)
        )
        nodes.append((0, wanted))
        numbers, unfolded = {nodes[0]: 0}, {}
        for number, (state, due) in enumerate(nodes):
            unfolded[number] = outcomes = list[Outcome]()
            for chance, target, reward in chain[state]:
                node = (target, left := due - reward.constant)
                if not left or (can_rise if left > 0 else can_fall)[target]:
                    if numbers.setdefault(node, len(nodes)) == len(nodes):
                        nodes.append(node)
                    outcomes.append(Outcome(chance, numbers[node], ZERO))
            if len(nodes) > MOST_NODES:
                raise OddsbookError(f"the formula needs a chain of more than {MOST_NODES:,} states.")
        hits = {number: ONE for number, (state, due) in enumerate(nodes) if not due and not chain[state]}
        self.totals["chances"] = sums(unfolded, hits)
        return self.totals["chances"][0]

    def _marked(self, marks: Marks, function: str, at_ends: bool = False) -> dict[int, Any]:
        given = {state: marks.at(state) for state, own in self.chain.items() if not (at_ends and own)}
        for state in (state for state, mark in given.items() if mark is None):
            raise Refusal(f"`{function}` gives no answer.", state, function=function)
        return given

    def answer(self, asked: Question, address: str) -> RationalFunction:
        chain, totals = self.chain, self.totals
        marks = self._marked(asked.marks, asked.function, asked.kind == "final")
        if asked.kind in ("final", "long_run"):
            place_in(asked.marks.levels, address)
            marks = {state: steps(str(key)) == steps(address)[1:] for state, key in marks.items()}
        amounts = {state: as_function(amount) for state, amount in marks.items() if amount}
        if asked.kind == "long_run":
            totals |= long_run_shares(_paying(chain, lambda _: ZERO), amounts)
            return totals["shares"][0]
        totals["sums"] = plain = sums(chain, amounts, amounts if asked.kind == "chance" else ())
        if not (asked.given and asked.given_marks):
            return plain[0]
        given = {state for state, holds in self._marked(asked.given_marks, asked.given).items() if holds}
        totals["condition"] = met = chances_to_meet(chain, given)
        if not met[0]:
            raise OddsbookError(
                f"`{asked.given}` is false in every state that play can reach. Change `given`."
            )
        # What comes of the plays that meet the condition is the whole, less what comes of the others.
        if asked.kind == "chance":
            either = chances_to_meet(chain, given | amounts.keys())
            others = {state: either[state] - met[state] for state in chain}
        else:
            others = sums(chain, {state: own * (1 - met[state]) for state, own in amounts.items()}, given)
        totals["joint"] = {state: plain[state] - others[state] for state in chain}
        return totals["joint"][0] / met[0]


def play_around(model: Model, address: str, point: fmpq) -> ParametricPlay:
    """The quantity at the address, under the play that is best at the point."""
    moves = outcomes_of(model)
    if model.never_ends:
        strategy, totals = ParametricStrategy(Strategy.first_moves(model).policy), {}
    else:
        strategy, values = extended_play(model, moves, best_play(model_at(model, point)).strategy, point)
        totals = {"values": values}
    chain = reached({state: played(model, strategy, state, own) for state, own in enumerate(moves)})
    found = _Quantities(model, strategy, chain, totals)
    if name := name_in(model.questions, address):
        function = found.answer(model.questions[name], address)
    else:
        function = found.of_play(steps(address)[0], address, moves[0])
    vectors = {
        name: objects(column.get(at, ZERO) for at in range(len(found.nodes if name == "chances" else model)))
        for name, column in totals.items()
    }
    return ParametricPlay(point, function, strategy=strategy, totals=vectors, nodes=found.nodes)
