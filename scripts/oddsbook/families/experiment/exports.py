"""The rules file."""

from typing import cast

from oddsbook.families.experiment.spec import ExperimentSpec
from oddsbook.results.stored import StoredGame


def files(game: StoredGame) -> dict[str, bytes]:
    return {"rules.py": cast(ExperimentSpec, game.spec).source.encode()}
