"""Extends the best play at one value of a parameter to the values around it.

The play's linear equations are solved again, over rational functions.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import objects
from oddsbook.exact.rational_function import ONE, ZERO, Operand, RationalFunction, as_function, total
from oddsbook.model import graphs
from oddsbook.model.model import Choice, Mix, Model, firsts_of
from oddsbook.model.parametric import (
    MOST_DEGREE,
    Outcome,
    ParametricPlay,
    ParametricStrategy,
    SequenceGame,
    played,
    require_room,
)
from oddsbook.model.strategy import Strategy
from oddsbook.solve.linear.sparse_lu import SparseLU
from oddsbook.solve.sequence_form import solve_tree
from oddsbook.support.errors import OddsbookError
from oddsbook.support.progress import Progress

Column = dict[int, RationalFunction]


class Equation(NamedTuple):
    """The sum of each unknown times its coefficient is `constant`. An unknown may come more than once."""

    terms: Iterable[tuple[int, RationalFunction]]
    constant: RationalFunction


def _within_degree(function: RationalFunction) -> RationalFunction:
    if function.degree > MOST_DEGREE:
        raise OddsbookError(f"the formula's degree passes the limit of {MOST_DEGREE}. Make the game smaller.")
    return function


class _Entry(RationalFunction):
    """Checks the degree of each sum, so that an elimination stops at the limit, and not hours later."""

    __slots__ = ()

    @classmethod
    def of(cls, function: RationalFunction) -> "_Entry":
        return cls(_within_degree(function).top, function.bottom)

    def __add__(self, other: Operand) -> "_Entry":
        return self.of(super().__add__(other))

    def __mul__(self, other: Operand) -> "_Entry":
        product = super().__mul__(other)
        return _Entry(product.top, product.bottom)

    def __neg__(self) -> "_Entry":
        return _Entry(-self.top, self.bottom)


def solve_equations(equations: Sequence[Equation], unknowns: int) -> list[RationalFunction]:
    """An unknown that the equations leave free is 0. A contradictory equation is passed over."""
    size = max(unknowns, len(equations))
    # The elimination only adds, multiplies and divides, so it takes functions as it takes rationals.
    columns: list[dict[int, Any]] = [{} for _ in range(size)]
    for row, equation in enumerate(equations):
        for unknown, coefficient in equation.terms:
            if entry := columns[unknown].pop(row, ZERO) + coefficient:
                columns[unknown][row] = _Entry.of(entry)
    constants: list[Any] = [equation.constant for equation in equations] + [ZERO] * (size - len(equations))
    solution = map(as_function, SparseLU(columns).solve(constants)[:unknowns])
    return [_within_degree(RationalFunction(entry.top, entry.bottom)) for entry in solution]


def q_value(outcomes: Iterable[Outcome], values: Column) -> RationalFunction:
    return total(chance * (reward + values[target]) for chance, target, reward in outcomes)


def components(successors: Mapping[int, Sequence[int]]) -> list[list[int]]:
    """The strongly connected components, each after all those that it leads to."""
    places = {state: place for place, state in enumerate(successors)}
    targets = np.array([places[target] for own in successors.values() for target in own], np.int32)
    links = graphs.links_of(firsts_of(list(map(len, successors.values()))), targets)
    label = dict(zip(successors, graphs.strong_components(links).tolist(), strict=True))
    members, later = defaultdict(list), defaultdict[int, set[int]](set)
    for state, own in successors.items():
        members[label[state]].append(state)
        later[label[state]] |= {label[target] for target in own} - {label[state]}
    return [members[each] for each in TopologicalSorter(later).static_order()]


def _backwards(order: list[list[int]], outcomes: Callable[[int, Column], Sequence[Outcome]]) -> Column:
    """Solves v(s) = the sum of chance * (reward + v(target)). The outcomes may depend on later values."""
    values: Column = {}
    progress, bits = Progress("states solved for the formula"), 0
    for members in order:
        places, equations = {state: place for place, state in enumerate(members)}, []
        for state in members:
            own = outcomes(state, values)
            inside = [(places[target], -chance) for chance, target, _ in own if target in places]
            known = total(chance * (reward + values.get(target, ZERO)) for chance, target, reward in own)
            equations.append(Equation([(places[state], ONE), *inside], known))
        solution = solve_equations(equations, len(members)) if inside else [_within_degree(known)]
        values.update(zip(members, solution, strict=True))
        require_room(bits := bits + sum(value.size for value in solution))
        progress.reached(len(values))
    return values


def expected_totals(chain: Mapping[int, Sequence[Outcome]]) -> Column:
    """The total reward from each state on, in a chain that ends."""
    order = components({state: [each.target for each in own] for state, own in chain.items()})
    return _backwards(order, lambda state, _: chain[state])


def extended_plan(
    game: SequenceGame, player: int, plan: Sequence[fmpq], point: fmpq
) -> list[RationalFunction]:
    """From an optimal realisation plan at the point.

    A vertex of the player's linear program is fixed by the constraints that are tight there: the unused
    sequences, and the opponent's best replies. The unknowns are the plan's sequences, and then the worth
    of each of the opponent's information sets.
    """
    rows = [[(parent, -ONE), *((child, ONE) for child in children)] for parent, children in game.sets[player]]
    replies: dict[int, list[tuple[int, RationalFunction]]] = defaultdict(list)
    for pair, payoff in game.payoffs.items():
        if plan[pair[player]]:
            replies[pair[1 - player]].append((pair[player], payoff if player else -payoff))
    known = dict(enumerate(plan))
    for unknown, (parent, children) in reversed(list(enumerate(game.sets[1 - player], len(plan)))):
        worths = {
            child: sum((known[other] * amount(point) for other, amount in replies[child]), fmpq(0))
            for child in children
        }
        known[unknown] = max(worths.values())
        rows += [[(unknown, -ONE), *replies[s]] for s, worth in worths.items() if worth == known[unknown]]
        replies[parent].append((unknown, ONE))
    # Solving for the change from the known plan keeps whatever the equations leave free as it was.
    is_fixed = [sequence == 0 or not chance for sequence, chance in enumerate(plan)]
    equations = [
        Equation(
            [(unknown, amount) for unknown, amount in row if unknown >= len(plan) or not is_fixed[unknown]],
            -total(amount * known[unknown] for unknown, amount in row),
        )
        for row in rows
    ]
    changes = solve_equations(equations, len(known))
    return [change + chance for chance, change in zip(plan, changes, strict=False)]


def extended_plans(game: SequenceGame, chances: Sequence[Mapping[Any, fmpq]], point: fmpq) -> ParametricPlay:
    """From both players' optimal realisation plans at the point, by the names of their sequences."""
    first, second = (
        objects(extended_plan(game, player, [fmpq(1), *(own[name] for name in game.names[player])], point))
        for player, own in enumerate(chances)
    )
    value = total(first[own] * second[other] * payoff for (own, other), payoff in game.payoffs.items())
    return ParametricPlay(point, value * game.direction, [first, second])


def sequence_chances(tree: Model) -> dict[Choice | None, fmpq]:
    """Optimal realisation plans in a game with secrets."""
    chances: dict[Choice | None, fmpq] = {None: fmpq(1)}
    for number, (known, mix) in enumerate(zip(tree.information_sets, solve_tree(tree), strict=True)):
        chances |= {(number, i): chances[known.previous] * mix.get(i, 0) for i in range(len(known.choices))}
    return chances


def _extended_mix(game: SequenceGame, player: int, mix: Mix, point: fmpq) -> dict[int, RationalFunction]:
    chances = [fmpq(mix.get(child - 1, 0)) for child in game.sets[player][0].children]
    plan = extended_plan(game, player, [fmpq(1), *chances], point)
    return {choice: chance for choice, chance in enumerate(plan[1:]) if chance}


def extended_play(
    model: Model, moves: list[list[list[Outcome]]], best: Strategy, point: fmpq
) -> tuple[ParametricStrategy, Column]:
    """From the best strategy at the point: its mixes and its values as functions."""
    strategy, at_once = ParametricStrategy(best.policy), set(model.simultaneous)

    def outcomes(state: int, values: Column) -> list[Outcome]:
        if state in at_once:
            menu, sign = model.menu(state), model.aim(0)[1]
            worths = [q_value(move, values) * sign for move in moves[state]]
            game = SequenceGame.of_matrix([[worths[move] for move in row] for row in menu.matrix()])
            mixes = zip(menu.choosers, best.at(model, state), strict=True)
            strategy.mixes[state] = tuple(_extended_mix(game, player, mix, point) for player, mix in mixes)
        return played(model, strategy, state, moves[state])

    # A mix needs the values after every move, and any other state only those after its own.
    needs = (own if state in at_once else own[best.policy[state] :][:1] for state, own in enumerate(moves))
    order = components({s: [each.target for move in own for each in move] for s, own in enumerate(needs)})
    return strategy, _backwards(order, outcomes)
