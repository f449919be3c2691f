"""The strategies, the user's own file, and the game as it was read."""

from typing import cast

from oddsbook.families.gambit.spec import GambitSpec
from oddsbook.families.gambit.story import facts
from oddsbook.results.stored import StoredGame


def files(game: StoredGame) -> dict[str, bytes]:
    spec, story = cast(GambitSpec, game.spec), facts(game)
    return story.players.files(story.title or spec.file) | {story.source_name: spec.source.encode()}
