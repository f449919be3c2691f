"""One player's decisions in a solved game of several."""

from collections.abc import Callable, Hashable
from typing import Any

from oddsbook.model.choices import Choices, choices_of
from oddsbook.model.features import Features
from oddsbook.model.replies import seat
from oddsbook.model.solved_game import SolvedGame


def seat_choices(
    solved: SolvedGame, player: int, describe: Callable[[Any], Features], name_of: Callable[[Hashable], str]
) -> Choices:
    """Unlike for one player, a move that never ends can be best: it may hold a draw."""
    choices = choices_of(seat(solved, player), describe, name_of)
    choices.is_best[choices.first_moves + choices.played] = True
    return choices
