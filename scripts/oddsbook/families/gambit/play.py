"""A Gambit game, for the page to play. Its states are words already."""

from typing import cast

from oddsbook.families.gambit.replay import solved_game
from oddsbook.families.gambit.spec import GambitSpec
from oddsbook.publish.play.playable import MOST_STATES, Playable, checked_values
from oddsbook.results.stored import StoredGame


def playable(game: StoredGame) -> Playable | None:
    if game.solution.quantities["states"] > MOST_STATES:
        return None
    solved = solved_game(cast(GambitSpec, game.spec), game.solution)
    return Playable(solved, checked_values(game.solution, solved.graph.players), str)
