"""The best play at one value of the parameter, with its values as functions of the parameter."""

from collections.abc import Callable

from flint import fmpq

from oddsbook.check.parametric.signs import require
from oddsbook.config.formula import Request
from oddsbook.exact.rational import to_fraction
from oddsbook.families.custom.parametric import keys
from oddsbook.families.custom.parametric.model import custom_model
from oddsbook.families.custom.solve import best_play
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.model.parametric import ParametricGraph, Steps, Vector, Witness
from oddsbook.solve.parametric.equations import expected_totals
from oddsbook.solve.parametric.graphs import extended_play

_UNLIKE = "the rules give another game for a number than for a symbol"


def _best(graph: ParametricGraph, spec: CustomSpec, point: fmpq) -> tuple[Witness, Steps]:
    if spec.kind == "long_run":
        return Witness([], []), graph.only_moves
    with spec.running() as rules:
        solved = best_play(spec, rules).game
    require([len(menu.names) for menu in solved.graph.menus] == list(map(len, graph.moves)), _UNLIKE)
    witness, steps = extended_play(graph, solved, point)
    value = witness.vectors[0][0]
    require(value.top(point) == solved.values[0] * value.bottom(point), _UNLIKE)
    return witness, steps


def witnesses(spec: CustomSpec, request: Request) -> Callable[[fmpq], Witness]:
    model = custom_model(spec, request)

    def around(point: fmpq) -> Witness:
        witness, steps = _best(model.graph, keys.at(spec, request, to_fraction(point)), point)

        def totals(chain: Steps) -> Vector:
            witness.vectors.append(expected_totals(chain))
            return witness.vectors[-1]

        model.measure(steps, witness.vectors[0] if witness.vectors else [], totals)
        return witness

    return around
