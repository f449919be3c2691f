"""The facts that choose the sentences about a Gambit game."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from oddsbook.families.gambit.loading import game_file
from oddsbook.families.gambit.replay import restore
from oddsbook.families.gambit.spec import GambitSpec
from oddsbook.frontends.rules.features import Namer
from oddsbook.frontends.rules.part_names import PartNames
from oddsbook.publish.players.story import PlayersStory, hidden_story, open_story
from oddsbook.results.stored import StoredGame


@dataclass(frozen=True)
class GambitStory:
    # The file's title, and the paragraphs of its comment.
    title: str
    paragraphs: list[str]
    # Each decimal that was taken for a rounded chance, with its fraction.
    rounded: Mapping[str, str]
    # What the file is called among the results.
    source_name: str
    players: PlayersStory


def facts(game: StoredGame) -> GambitStory:
    spec = cast(GambitSpec, game.spec)
    file = game_file(spec)
    solved, is_probability = restore(spec, file, game.solution), game.solution.quantities["is_probability"]
    if solved.tree:
        players = hidden_story(solved, is_probability)
    else:
        players = open_story(solved, is_probability, Namer(PartNames("state")))
    paragraphs = [" ".join(words) for text in re.split(r"\n\s*\n", file.comment) if (words := text.split())]
    return GambitStory(file.title, paragraphs, file.rounded, f"source.{file.suffix}", players)
