"""Proves that two realisation plans are an equilibrium, by each player's best reply."""

from collections.abc import Sequence

from oddsbook.check.parametric.signs import Signs, require
from oddsbook.exact.rational_function import RationalFunction, total
from oddsbook.model.parametric import SequenceGame, Vector


def _require_plan(game: SequenceGame, player: int, plan: Vector, signs: Signs) -> None:
    require(len(plan) == game.size(player) and plan[0] == 1, "a strategy does not fit the game")
    require(all(signs.of(chance) >= 0 for chance in plan), "a strategy has a negative chance")
    for decision in game.decisions[player]:
        made = total(plan[sequence] for sequence in decision.sequences)
        require(made == plan[decision.parent], "a strategy's chances do not sum to 1")


def _best_reply(game: SequenceGame, player: int, opposing_plan: Vector, signs: Signs) -> RationalFunction:
    worths = game.winnings(player, opposing_plan)
    for decision in reversed(game.decisions[player]):
        options = [worths[sequence] for sequence in decision.sequences]
        for option in options:
            signs.finite(option)
        best = max(options, key=lambda option: option(signs.point))
        require(all(signs.of(best - option) >= 0 for option in options), "a reply is not the best")
        worths[decision.parent] += best
    return worths[0]


def equilibrium_value(game: SequenceGame, plans: Sequence[Vector], signs: Signs) -> RationalFunction:
    """The first player's value. Raises NotProved unless the two best replies sum to the zero function."""
    for player in (0, 1):
        _require_plan(game, player, plans[player], signs)
    value, opposite = (_best_reply(game, player, plans[1 - player], signs) for player in (0, 1))
    require(value == -opposite, "a player gains by a best reply")
    return value
