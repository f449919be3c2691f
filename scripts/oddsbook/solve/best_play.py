"""What solving a model gives."""

from dataclasses import dataclass
from typing import Any

from oddsbook.model.solved_game import SolvedGame


@dataclass(frozen=True)
class BestPlay:
    """`quantities` holds `value` and any that are particular to the kind of game."""

    game: SolvedGame
    quantities: dict[str, Any]
    certificate: dict[str, Any]
