"""Extends a solved game of states from one value of the parameter to the values around it."""

from collections.abc import Sequence

from flint import fmpq

from oddsbook.exact.rational_function import ZERO
from oddsbook.model.parametric import Outcome, ParametricGraph, Steps, Vector, Witness, q_value, require_room
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import Mix
from oddsbook.solve.graphs.components import components_last_first
from oddsbook.solve.parametric.equations import expected_totals, within_degree
from oddsbook.solve.parametric.plans import extended_plan
from oddsbook.support.progress import Progress


def _plans(graph: ParametricGraph, state: int, values: Vector, mix: Mix, point: fmpq) -> list[Vector]:
    game, rows = graph.matrix_game(state, values), graph.grid(state)
    plans = []
    for player, lines in enumerate((rows, list(map(list, zip(*rows, strict=True))))):
        chances = [sum((mix.get(move, 0) for move in line), fmpq(0)) for line in lines]
        plans.append(extended_plan(game, player, [fmpq(1), *chances], point))
    return plans


def _solve_cycle(members: Sequence[int], steps: Steps, values: Vector) -> None:
    """An outcome that leaves the component ends play there, and pays the value of the state outside."""
    places = {state: place for place, state in enumerate(members)}
    inner = [
        [
            Outcome(chance, places[target], reward)
            if target in places
            else Outcome(chance, len(places), reward + values[target])
            for chance, target, reward in steps[state]
        ]
        for state in members
    ]
    for state, value in zip(members, expected_totals([*inner, []]), strict=False):
        values[state] = value


def extended_play(graph: ParametricGraph, solved: SolvedGame, point: fmpq) -> tuple[Witness, Steps]:
    """The vectors are the values, and then both plans of each state where the players choose at once."""
    policy, values = list(solved.strategy.policy), [ZERO] * len(graph.states)
    steps = [moves[move] if moves else [] for moves, move in zip(graph.moves, policy, strict=True)]
    plans: dict[int, list[Vector]] = {}
    progress, bits = Progress("components solved for the formula"), 0
    for done, component in enumerate(components_last_first(solved.graph)):
        if not isinstance(component, int):
            _solve_cycle(list(map(int, component)), steps, values)
            continue
        if len(graph.menus[component].choosers) > 1:
            plans[component] = _plans(graph, component, values, solved.strategy.at(component), point)
            steps[component] = graph.mixed(component, plans[component])
        values[component] = within_degree(q_value(steps[component], values))
        require_room(bits := bits + values[component].size)
        progress.reached(done)
    return Witness(policy, [values, *(plan for state in sorted(plans) for plan in plans[state])]), steps
