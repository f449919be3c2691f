"""The section, the figures and the policy file of a one-player game."""

from dataclasses import dataclass
from typing import cast
from weakref import finalize

from oddsbook.config.python_source import docstring_of
from oddsbook.exact.decimals import plain_decimal
from oddsbook.exact.rational import to_text
from oddsbook.families.custom.certificate import policy_table
from oddsbook.families.custom.playbooks import solo_playbook
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.gambit.efg_writer import write_efg
from oddsbook.frontends.rules.features import in_words
from oddsbook.publish.figures.charts import Figure
from oddsbook.publish.strategy.figures import play_figures, value_chart
from oddsbook.publish.strategy.play_story import PlayStory, play_story
from oddsbook.publish.strategy.playbook import Playbook
from oddsbook.publish.strategy.policy_sheet import SheetSize, policy_csv, sheet_size
from oddsbook.results.stored import StoredGame
from oddsbook.support.files import Content
from oddsbook.support.sheets import csv_bytes

# The figures and the files of one job share one walk of the rules, for as long as its game lives.
_playbooks: dict[int, Playbook] = {}


@dataclass(frozen=True)
class SoloStory:
    play: PlayStory
    sheet: SheetSize
    # Without choices: whether the values are drawn against a number.
    has_value_chart: bool
    # What the rules file says of each claimed strategy, by its name.
    claimed: dict[str, str]


def _shared_playbook(game: StoredGame) -> Playbook:
    if id(game) not in _playbooks:
        _playbooks[id(game)] = solo_playbook(cast(CustomSpec, game.spec), game.solution)
        finalize(game, _playbooks.pop, id(game))
    return _playbooks[id(game)]


def facts(game: StoredGame) -> SoloStory:
    spec = cast(CustomSpec, game.spec)
    book = solo_playbook(spec, game.solution)
    has_value_chart = not len(book.choices) and not value_chart(book).x_names and len(book.graph) > 3
    claimed = {c["strategy"]: _summary(spec.source, c["strategy"]) for c in game.claims if "strategy" in c}
    return SoloStory(play_story(book), sheet_size(book), has_value_chart, claimed)


def _summary(source: str, function: str) -> str:
    """The first paragraph of a function's docstring, or an empty text."""
    return " ".join(docstring_of(source, function).split("\n\n")[0].split())


def figures(game: StoredGame) -> dict[str, Figure]:
    return play_figures(_shared_playbook(game))


def files(game: StoredGame) -> dict[str, Content]:
    if game.solution.edition > 1:
        book = _shared_playbook(game)
        tree = write_efg(book.graph, None, cast(CustomSpec, game.spec).rules, in_words)
        return {"policy.csv": policy_csv(book), **({"game.efg": tree.encode()} if tree else {})}
    rows = (
        [row.number, row.label, row.is_reached, m.name, m.is_best, to_text(m.worth), plain_decimal(m.worth)]
        for row in policy_table(game.solution)
        for m in row.moves
    )
    return {"policy.csv": csv_bytes(["number", "state", "reached", "move", "best", "exact", "decimal"], rows)}
