"""Games whose chances and rewards are rational functions of one parameter, and their best play.

Such a game is a `Model` that has functions for weights and payoffs. A move's weights sum to 1.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, Self, TypeAlias

import numpy as np
from flint import fmpq
from pydantic import PlainValidator

from oddsbook.exact.addresses import steps
from oddsbook.exact.columns import objects
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.rational_function import RationalFunction, as_function
from oddsbook.model.builder import narrowed
from oddsbook.model.certificates import Rational, Whole, instance_of
from oddsbook.model.model import Choice, Marks, Model, as_reward
from oddsbook.model.strategy import Strategy
from oddsbook.support.errors import OddsbookError, did_you_mean

MOST_DEGREE = 500
MOST_MEGABYTES = 100
# The quantities that every optimal strategy gives the same value.
VALUES = ("value", "player_values", "opening_worths")


def _vector(raw: Any) -> Any:
    if not isinstance(raw, list | np.ndarray) or not all(isinstance(f, RationalFunction) for f in raw):
        raise ValueError("expected rational functions")
    return objects(raw)


Function: TypeAlias = Annotated[RationalFunction, instance_of(RationalFunction)]
# A list, or an array of objects, which is smaller to store.
Vector: TypeAlias = Annotated[Any, PlainValidator(_vector)]


class Outcome(NamedTuple):
    """The chance is not the zero function. The reward is the first player's."""

    chance: RationalFunction
    target: int
    reward: RationalFunction


# The outcomes of each state under one strategy. A state where play is over has none.
Chain: TypeAlias = Mapping[int, Sequence[Outcome]]


@dataclass(frozen=True, eq=False)
class ParametricStrategy(Strategy):
    mixes: dict[int, tuple[dict[int, Function], ...]] = field(default_factory=dict)  # type: ignore[assignment]


@dataclass(frozen=True)
class ParametricPlay:
    """The best play around `point`, and the `function` that it gives a quantity there.

    A game in sequence form has a realisation plan for each player. Any other has a strategy, and
    `totals` by name, each with an entry for each state, or for each of `nodes`: a state and a total.
    """

    point: Rational
    function: Function
    plans: list[Vector] = field(default_factory=list)
    strategy: ParametricStrategy | None = None
    totals: dict[str, Vector] = field(default_factory=dict)
    nodes: list[tuple[Whole, Rational]] = field(default_factory=list)


class Sequences(NamedTuple):
    """An information set: the player's sequence that leads to it, and one more for each choice."""

    parent: int
    children: range


@dataclass(frozen=True)
class SequenceGame:
    """Two opponents in sequence form. Sequence 0 is the empty one, and earlier sets are listed first.

    A realisation plan holds, for each of a player's sequences, the chance of making all its choices.
    `payoffs` holds what a pair of sequences wins the first player, weighted by chance.
    `names` tells the last choice of each sequence after the empty one.
    """

    sets: tuple[list[Sequences], list[Sequences]]
    payoffs: dict[tuple[int, int], RationalFunction]
    names: tuple[list[Any], list[Any]] = field(default_factory=lambda: ([], []))
    # -1 if the payoffs are the opposite of the rewards, since the first player seeks the lowest total.
    direction: int = 1

    @classmethod
    def of_matrix(cls, rows: Sequence[Sequence[RationalFunction]]) -> Self:
        payoffs = {(i, j): entry for i, row in enumerate(rows, 1) for j, entry in enumerate(row, 1)}
        first, second = ([Sequences(0, range(1, len(side) + 1))] for side in (rows, rows[0]))
        return cls((first, second), payoffs)

    @classmethod
    def of_tree(cls, tree: Model) -> Self:
        """Of a game with secrets. Its names are choices, by the number of the set and the index there."""
        assert tree.set_of is not None
        game, numbers = cls(([], []), {}, direction=tree.aim(0)[1]), dict[Choice | None, int]({None: 0})
        for number, known in enumerate(tree.information_sets):
            names, first = game.names[known.player], len(game.names[known.player]) + 1
            names += ((number, index) for index in range(len(known.choices)))
            numbers.update(zip(names[first - 1 :], children := range(first, len(names) + 1), strict=True))
            game.sets[known.player].append(Sequences(numbers[known.previous], children))
        moves = outcomes_of(tree)
        later = {node: {each.target for move in own for each in move} for node, own in enumerate(moves)}
        reach, latest = {0: as_function(game.direction)}, {0: [0, 0]}
        for node in reversed(list(TopologicalSorter(later).static_order())):
            for index, outcomes in enumerate(moves[node]):
                pair = latest[node].copy()
                for (player, _, picks), number in zip(
                    tree.menu(node).decisions, tree.set_of[node], strict=False
                ):
                    pair[player] = numbers[number, picks[index]]
                key = pair[0], pair[1]
                for chance, target, reward in outcomes:
                    game.payoffs[key] = game.payoffs.get(key, 0) + reach[node] * chance * reward
                    reach[target], latest[target] = reach.get(target, 0) + reach[node] * chance, pair
        return game


def require_room(bits: int) -> None:
    if bits > MOST_MEGABYTES * 8 * 10**6:
        raise OddsbookError(
            f"the formula's proof passes the limit of {MOST_MEGABYTES} MB. Make the game smaller."
        )


def outcomes_of(model: Model) -> list[list[list[Outcome]]]:
    """For each move of each state."""
    rewards = model.rewards[0][model.payoff_of]
    listed = list(map(Outcome, model.weights, model.targets.tolist(), rewards))
    moves = [listed[first:stop] for first, stop in pairwise(model.first_outcome.tolist())]
    return [moves[first:stop] for first, stop in pairwise(model.first_move.tolist())]


def played(model: Model, strategy: Strategy, state: int, moves: list[list[Outcome]]) -> list[Outcome]:
    """The outcomes of a state with these moves."""
    if state not in strategy.mixes:
        return moves[strategy.policy[state]] if moves else []
    shares = strategy.moves_at(model, state).items()
    return [each._replace(chance=each.chance * share) for move, share in shares for each in moves[move]]


def reached(chain: Chain, start: int = 0) -> Chain:
    """The part that play can meet, nearest first."""
    states, met = [start], {start: chain[start]}
    for state in states:
        for _, target, _ in chain[state]:
            if target not in met:
                met[target] = chain[target]
                states.append(target)
    return met


def place_in(names: Iterable[object], address: str) -> int:
    """Which of a table's keys an address names."""
    (table, *entry), keys = steps(address), list(map(str, names))
    if entry not in map(steps, keys):
        name = ".".join(entry)
        raise OddsbookError(f"{table} has no entry {name}. {did_you_mean(name, keys)}")
    return list(map(steps, keys)).index(entry)


def model_at(model: Model, point: fmpq) -> Model:
    """The game at a value of the parameter where no chance is 0."""
    value = cache(lambda function: as_function(function)(point))

    def whole_weights() -> Iterator[int]:
        for first, stop in pairwise(model.first_outcome.tolist()):
            chances = list(map(value, model.weights[first:stop]))
            scale = math.lcm(*(int(chance.q) for chance in chances))
            yield from (int(chance * scale) for chance in chances)

    questions = {
        name: replace(
            asked, marks=Marks([to_fraction(value(f)) for f in asked.marks.levels], asked.marks.codes)
        )
        for name, asked in model.questions.items()
        if asked.kind == "total"
    }
    return replace(
        model,
        weights=narrowed(list(whole_weights())),
        payoffs=[tuple(as_reward(value(share)) for share in payoff) for payoff in model.payoffs],
        questions=model.questions | questions,
    )
