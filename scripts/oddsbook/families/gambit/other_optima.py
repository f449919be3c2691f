"""What the other optimal strategies of a Gambit game give."""

from oddsbook.exact.addresses import resolve
from oddsbook.families.gambit.replay import solved_game
from oddsbook.families.gambit.spec import GambitSpec
from oddsbook.model.solution import Solution
from oddsbook.model.state_graph import StateGraph
from oddsbook.results.tied_quantities import depends_on_play, optima_of
from oddsbook.results.verdicts import Optima, Published, Witness, Witnesses


def _solve(graph: StateGraph) -> Witness:
    # `verify` reads the stored witness, and loads no solver.
    from oddsbook.solve.graphs.certified import value_certificate

    return value_certificate(graph)


def optima(
    spec: GambitSpec, solution: Solution, address: str, near: Published, witnesses: Witnesses
) -> Optima | None:
    name = resolve(solution.numbers, address)[0][0]
    if not depends_on_play(solution, name):
        return None

    def solve(graph: StateGraph) -> Witness:
        return witnesses.next(lambda: _solve(graph))

    return optima_of(solved_game(spec, solution), solution, address, spec.glossary[name], near, solve)
