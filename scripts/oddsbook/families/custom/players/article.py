"""The section, the figures and the files of a custom game of several players, in the open or not."""

from typing import cast

from oddsbook.check.player_rules import PlayerRules
from oddsbook.families.custom.hidden.sight import part_names
from oddsbook.families.custom.replay import restore
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.answers import describer
from oddsbook.frontends.rules.features import Namer
from oddsbook.model.certificates import read_certificate
from oddsbook.publish.figures.charts import Figure
from oddsbook.publish.players.story import PlayersStory, hidden_story, open_story
from oddsbook.results.stored import StoredGame


def facts(game: StoredGame) -> PlayersStory:
    spec, solution = cast(CustomSpec, game.spec), game.solution
    is_probability = solution.quantities["is_probability"]
    with spec.running() as rules:
        solved = restore(spec, rules, solution)
        if solved.tree:
            return hidden_story(solved, is_probability, part_names(spec.source))
        stated = read_certificate(PlayerRules, solution.certificate).player_rules
        features = describer(rules, spec.features) if spec.features else None
        short_rules = {name: entry.rule for name, entry in stated.items()}
        return open_story(solved, is_probability, Namer.of(spec.source), features, short_rules)


def figures(game: StoredGame) -> dict[str, Figure]:
    return facts(game).figures()


def files(game: StoredGame) -> dict[str, bytes]:
    # `verify` makes these again from the stored results, which hold no title.
    return facts(game).files(cast(CustomSpec, game.spec).rules.removesuffix(".py"))
