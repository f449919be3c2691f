"""The facts behind the hidden-information part of a section, with its figures and its CSV."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from oddsbook.exact.rational import to_float, to_text
from oddsbook.frontends.rules.features import in_words
from oddsbook.model.solved_game import SolvedGame
from oddsbook.publish.figures.charts import Figure
from oddsbook.publish.figures.game_trees import set_marks, tree_diagram
from oddsbook.publish.figures.mixes import MixGrid
from oddsbook.publish.hidden.grid import Grid, grid_of
from oddsbook.publish.hidden.situations import Situation, sight_words, situations
from oddsbook.support.sheets import csv_bytes

_MOST_TABLE_ROWS = 20
_MOST_CHART_ROWS = 12


@dataclass(frozen=True)
class HiddenStory:
    """`part_names` are for the parts of a sight that is a plain tuple."""

    solved: SolvedGame
    part_names: Sequence[str] = ()

    @cached_property
    def situations(self) -> list[Situation]:
        return situations(self.solved, self.part_names)

    @property
    def players(self) -> tuple[str, ...]:
        return self.solved.graph.players

    @property
    def has_mixes(self) -> bool:
        return any(len(situation.plays) > 1 for situation in self.situations)

    @property
    def marks(self) -> list[tuple[str, str]]:
        """The key to the drawn tree: each information set's mark, and what the player sees there."""
        assert self.solved.tree
        sights = (sight_words(known.seen, self.part_names) for known in self.solved.tree.information_sets)
        return sorted(zip(set_marks(self.solved), sights, strict=True), key=lambda pair: pair[0][0])

    @property
    def set_counts(self) -> list[int]:
        assert self.solved.tree
        return [
            sum(known.player == player for known in self.solved.tree.information_sets) for player in (0, 1)
        ]

    @cached_property
    def tables(self) -> list[Grid]:
        return self._grids(_MOST_TABLE_ROWS)

    @cached_property
    def charts(self) -> list[Grid]:
        return self._grids(_MOST_CHART_ROWS)

    def _grids(self, most_rows: int) -> list[Grid]:
        return [
            grid_of(
                name, [situation for situation in self.situations if situation.player == player], most_rows
            )
            for player, name in enumerate(self.players)
        ]

    def figures(self) -> dict[str, Figure]:
        choices = {
            choice for grid in self.charts for row in grid.rows for cell in row.cells for choice, _ in cell
        }
        figures: dict[str, Figure] = {}
        for number, grid in enumerate(self.charts, 1):
            if grid.rows:
                alt = f"{grid.player}'s strategy: the chance of each choice, by what {grid.player} sees."
                bars = [
                    (row.words, [{choice: to_float(chance) for choice, chance in cell} for cell in row.cells])
                    for row in grid.rows
                ]
                figures[f"strategy_{number}"] = MixGrid(alt, grid.columns, bars, sorted(choices))
        if diagram := tree_diagram(self.solved):
            figures["tree"] = diagram
        return figures

    def sheet(self) -> bytes:
        """A line for each choice that is made. `follows` is the situation of the player's last decision."""
        assert self.solved.tree
        sets = self.solved.tree.information_sets
        shapes = {tuple(part.name for part in situation.parts) for situation in self.situations}
        names = shapes.pop() if len(shapes) == 1 else ()
        titles = [f"sees {name or place}" for place, name in enumerate(names, 1)] if len(names) > 1 else []
        rows = []
        for situation in self.situations:
            seen = ["" if part.is_blank else in_words(part.value) for part in situation.parts]
            last = sets[situation.number].previous
            memory = (last[0] + 1, in_words(sets[last[0]].choices[last[1]])) if last else (None, None)
            where = [self.players[situation.player], situation.number + 1, *memory]
            where += seen if titles else [in_words(sets[situation.number].seen)]
            rows += [[*where, choice, to_text(p), to_text(situation.chance)] for choice, p in situation.plays]
        before = ["player", "situation", "follows", "after choosing", *(titles or ["sees"])]
        return csv_bytes([*before, "choice", "chance", "chance of the situation"], rows)
