"""How far one player's total can stray from its mean."""

from oddsbook.check.summary import most_moves, play_spread
from oddsbook.exact.addresses import resolve
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Spread
from oddsbook.model.solution import Solution


def player_spread(solution: Solution, address: str) -> Spread:
    """Of an entry of `player_values`. An opponent's total is a constant less the first player's."""
    quantities = solution.quantities
    (_, name), mean = resolve(quantities, address)
    if not (largest := solution.certificate.get("largest_rewards")):
        first = play_spread(solution, "value")
        return Spread(first.variance, first.reach)
    step, last = map(to_fraction, largest[name])
    length = quantities["expected_moves"]
    # In T moves, a total is at most `step` T + `last` in size.
    mean_square = (step * length + last) ** 2 + step**2 * quantities["moves_variance"]
    return Spread(mean_square - mean**2, most_moves(solution) * step + last + abs(mean))
