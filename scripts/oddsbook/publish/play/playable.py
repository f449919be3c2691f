"""What a family hands over for its game to be played in the page."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oddsbook.exact.values import Bounds
from oddsbook.frontends.rules.features import in_words
from oddsbook.model.deal import Deal
from oddsbook.model.solution import Solution
from oddsbook.model.solved_game import SolvedGame

# Past either size, the page leaves the game out.
MOST_STATES = 30_000
MOST_OUTCOMES = 200_000


@dataclass(frozen=True)
class Playable:
    model: SolvedGame | Deal
    # Each player's checked value, in the order of the model's. None where play never ends.
    values: Sequence[Fraction | Bounds | None]
    # The words for one of the graph's `states`.
    state_words: Callable[[Any], str]
    # With hidden information, the words for what a player sees.
    seen_words: Callable[[Hashable], str] = in_words
    # For each move of the graph, the words for its outcomes. Without them, the next state says what happened.
    outcome_words: Sequence[Sequence[str]] = ()


def checked_values(solution: Solution, players: Sequence[str]) -> list[Fraction | Bounds | None]:
    """Each player's value, from the stored quantities."""
    numbers = solution.numbers
    if by_name := numbers.get("player_values"):
        return [by_name[name] for name in players]
    value = numbers["value"]
    if len(players) < 2 or value is None:
        return [value] * max(1, len(players))
    return [value, Bounds(-value.high, -value.low) if isinstance(value, Bounds) else -value]
