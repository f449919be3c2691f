"""Who is favoured, and the fee that makes a game fair."""

from dataclasses import dataclass
from fractions import Fraction

from oddsbook.exact.rational import to_fraction
from oddsbook.model.equilibrium import player_values
from oddsbook.model.solved_game import SolvedGame


@dataclass(frozen=True)
class Standing:
    """`fees` holds what each player would pay into a pool, or take out, for all to expect the same."""

    values: dict[str, Fraction]
    fees: dict[str, Fraction]
    # Where one opponent wins and the other loses: each one's chance.
    chances: dict[str, Fraction] | None

    @property
    def favoured(self) -> list[str]:
        """Empty in a fair game."""
        highest = max(self.fees.values())
        return [name for name, fee in self.fees.items() if fee == highest and fee > 0]


def standing_of(solved: SolvedGame, is_probability: bool) -> Standing:
    graph = solved.graph
    values = {name: to_fraction(value) for name, value in player_values(solved).items()}
    rewards = {reward for lottery in graph.lotteries for reward in lottery.rewards}
    gains, chances = values, None
    if solved.player_values is None and is_probability and rewards == {0, 1}:
        first = to_fraction(1 - solved.values[0] if graph.minimises else solved.values[0])
        gains = chances = dict(zip(graph.players, (first, 1 - first), strict=True))
    elif graph.minimises:
        gains = {name: -value for name, value in values.items()}
    mean = sum(gains.values(), Fraction(0)) / len(gains)
    return Standing(values, {name: gain - mean for name, gain in gains.items()}, chances)
