"""What a Gambit file says, whichever its format."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from oddsbook.frontends.gambit.tokens import Tokens, distinct
from oddsbook.model.model import Model

MOST_NODES = 1_000_000
MOST_DEPTH = 2_000
MOST_PLAYERS = 100


@dataclass(frozen=True)
class GameFile:
    """The model has a state for each node. Each player's payoff comes with the last move."""

    title: str
    comment: str
    model: Model
    # The name of each decision's information set. Empty if every player always knows the node.
    sights: Mapping[int, str] = field(default_factory=dict)
    # The decimals that were taken for rounded chances, each with its fraction.
    rounded: Mapping[str, str] = field(default_factory=dict)


def read_heading(tokens: Tokens, kind: str, version: str) -> tuple[str, tuple[str, ...]]:
    """The title and the players."""
    tokens.expect(kind, "at the start")
    tokens.expect(version, "as the version of the format")
    if not (tokens.accept("R") or tokens.accept("D")):
        raise tokens.unexpected("R after the version")
    title, players = tokens.text("the title"), tokens.texts("the players' names")
    if len(players) > MOST_PLAYERS:
        raise tokens.broken(f"there are more than {MOST_PLAYERS} players")
    return " ".join(title.split()), distinct(players, "Player")
