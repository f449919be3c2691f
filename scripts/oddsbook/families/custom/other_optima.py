"""What the other optimal strategies of a custom game give."""

from oddsbook.exact.addresses import resolve
from oddsbook.families.custom.replay import restore
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.questions import marked
from oddsbook.model.questions import Asked
from oddsbook.model.solution import Solution
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Chain
from oddsbook.results.tied_quantities import depends_on_play, optima_of
from oddsbook.results.verdicts import Optima, Published, Witness, Witnesses


def _solve(graph: StateGraph) -> Witness:
    # `verify` reads the stored witness, and loads no solver.
    from oddsbook.solve.graphs.certified import value_certificate

    return value_certificate(graph)


def _always_totals_0_or_1(graph: StateGraph) -> bool:
    """Whether the only reward of any move is a 1 at the end."""
    return all(
        reward == 0 or (reward == 1 and graph.is_over(target))
        for state in range(len(graph))
        for move in graph.moves(state)
        for target, reward in zip(move.targets, move.lottery.rewards, strict=True)
    )


def optima(
    spec: CustomSpec, solution: Solution, address: str, near: Published, witnesses: Witnesses
) -> Optima | None:
    if spec.kind == "bounded" and address == "variance":
        # It is not stored, but follows from the value if every play totals 0 or 1.
        with spec.running() as rules:
            is_settled = _always_totals_0_or_1(restore(spec, rules, solution).graph)
        return None if is_settled else Optima(possible=None)
    name = resolve(solution.numbers, address)[0][0]
    if spec.kind == "long_run" or not depends_on_play(solution, name):
        return None
    if spec.kind == "solo" and solution.quantities.get("tie_states") == 0:
        return None
    if spec.kind == "bounded" and solution.quantities["undecided_states"] == 0:
        return None
    with spec.running() as rules:

        def ask(chain: Chain) -> Asked:
            question = spec.questions[name]
            return marked(rules, chain, question.kind, question.function, question.given)

        def solve(graph: StateGraph) -> Witness:
            return witnesses.next(lambda: _solve(graph))

        game, quantity = restore(spec, rules, solution), spec.glossary[name]
        return optima_of(
            game, solution, address, quantity, near, solve, ask if name in spec.questions else None
        )
