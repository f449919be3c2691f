"""What the section of a game that never ends has beside its questions: the diagram of a small one."""

from typing import cast

from oddsbook.families.custom.replay import solved_game
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.features import Namer
from oddsbook.publish.figures.charts import Figure
from oddsbook.publish.strategy.state_diagram import MOST_STATES, state_diagram
from oddsbook.results.stored import StoredGame


def facts(game: StoredGame) -> None:
    return None


def figures(game: StoredGame) -> dict[str, Figure]:
    if game.solution.quantities["states"] > MOST_STATES:
        return {}
    spec = cast(CustomSpec, game.spec)
    diagram = state_diagram(solved_game(spec, game.solution).graph, Namer.of(spec.source), (), {})
    return {"states": diagram} if diagram else {}


def files(game: StoredGame) -> dict[str, bytes]:
    return {}
