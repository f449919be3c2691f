"""Extends an optimal realisation plan from one value of the parameter to the values around it.

A vertex of the player's linear program is fixed by the constraints that are tight there: the unused
sequences, and the opponent's best replies. Those equations are solved again with the parameter free.
"""

from collections import defaultdict
from collections.abc import Sequence

from flint import fmpq

from oddsbook.exact.rational_function import ONE, RationalFunction, as_function, total
from oddsbook.model.parametric import SequenceGame, Vector
from oddsbook.solve.parametric.equations import Equation, solve_equations


def extended_plan(game: SequenceGame, player: int, plan: Sequence[fmpq], point: fmpq) -> Vector:
    """The unknowns are the plan's sequences, and then the worth of each of the opponent's decisions."""
    rows = [
        [(decision.parent, -ONE), *((sequence, ONE) for sequence in decision.sequences)]
        for decision in game.decisions[player]
    ]
    replies: dict[int, list[tuple[int, RationalFunction]]] = defaultdict(list)
    for pair, payoff in game.payoffs.items():
        if plan[pair[player]]:
            replies[pair[1 - player]].append((pair[player], payoff if player else -payoff))
    known = dict(enumerate(plan))
    for unknown, decision in reversed(list(enumerate(game.decisions[1 - player], len(plan)))):
        worths = {
            sequence: sum((known[other] * amount(point) for other, amount in replies[sequence]), fmpq(0))
            for sequence in decision.sequences
        }
        known[unknown] = max(worths.values())
        rows += [[(unknown, -ONE), *replies[s]] for s, worth in worths.items() if worth == known[unknown]]
        replies[decision.parent].append((unknown, ONE))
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
    return [as_function(chance) + change for chance, change in zip(plan, changes, strict=False)]
