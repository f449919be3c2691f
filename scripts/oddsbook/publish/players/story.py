"""The facts that choose the sentences about a game of several players, with its figures and files."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oddsbook.frontends.gambit.efg_writer import write_efg
from oddsbook.frontends.gambit.nfg import write_nfg
from oddsbook.frontends.rules.features import Describe, Namer, in_words
from oddsbook.model.choices import Choices
from oddsbook.model.features import ShortRule
from oddsbook.model.flows import Flows
from oddsbook.model.seat_choices import seat_choices
from oddsbook.model.solved_game import SolvedGame
from oddsbook.publish.figures.charts import Figure
from oddsbook.publish.figures.game_trees import marks, tree_diagram
from oddsbook.publish.hidden.story import HiddenStory
from oddsbook.publish.players.mixes import MixTable, PayoffMatrix, mix_chart, mix_table, payoff_matrix
from oddsbook.publish.players.sheet import strategies_csv
from oddsbook.publish.players.standing import Standing, standing_of
from oddsbook.publish.players.ties import TieConflict, first_conflict
from oddsbook.publish.strategy.play_story import PlayStory, play_story
from oddsbook.publish.strategy.playbook import Playbook

# What a player sees at a decision, and the move that they make.
_Played = tuple[Hashable, str]


@dataclass(frozen=True)
class SeatStory:
    """One player's part. `alike` names the others who play the same moves by the same features."""

    name: str
    figure: str
    play: PlayStory
    alike: list[str]


@dataclass(frozen=True)
class PlayersStory:
    """`books` has an entry for each player of a game in the open, and `hidden` takes its place otherwise."""

    solved: SolvedGame
    standing: Standing
    books: Sequence[Playbook] = ()
    hidden: HiddenStory | None = None

    @property
    def players(self) -> tuple[str, ...]:
        return self.solved.graph.players

    @property
    def are_opponents(self) -> bool:
        return self.solved.player_values is None

    @property
    def minimises(self) -> bool:
        return self.solved.graph.minimises

    @property
    def without_choice(self) -> list[str]:
        return [name for name, book in zip(self.players, self.books, strict=True) if not len(book.choices)]

    @property
    def marks(self) -> list[tuple[str, str]]:
        """The tree's letter for each player whose name is longer."""
        return [pair for pair in zip(marks(self.players), self.players, strict=True) if pair[0] != pair[1]]

    def words(self, state: int) -> str:
        return self._book_at(state).words(state)

    def _book_at(self, state: int) -> Playbook:
        return self.books[self.solved.graph.menus[state].choosers[0]]

    @cached_property
    def mixes(self) -> MixTable | None:
        """Only where the players choose at once in some state."""
        if self.hidden or not self.solved.strategy.mixes:
            return None
        return mix_table(self.solved, lambda state: self._book_at(state).parts(state))

    @cached_property
    def matrix(self) -> PayoffMatrix | None:
        return payoff_matrix(self.solved, self.mixes) if self.mixes else None

    @property
    def is_one_matrix(self) -> bool:
        """Whether the payoff matrix shows the game's only decision."""
        return bool(self.matrix and self.mixes and self.mixes.is_whole and len(self.mixes.rows) == 1)

    @cached_property
    def has_draws(self) -> bool:
        """Whether best play from some state never ends."""
        flows = Flows.of(self.solved.graph)
        links = flows.links(flows.moves_of(np.array(self.solved.strategy.policy)))
        return bool(np.isinf(flows.distances_to_end(links)).any())

    @cached_property
    def conflict(self) -> TieConflict | None:
        return first_conflict(self.solved)

    @cached_property
    def seats(self) -> list[SeatStory]:
        """For players who take turns."""
        moves = [_moves_by_features(book.choices) for book in (() if self.mixes else self.books)]
        choosing = [player for player, own in enumerate(moves) if own]
        alike: dict[int, list[str]] = {}
        for player in sorted(choosing, key=lambda player: -len(moves[player])):
            models = (model for model in alike if _serves(moves[model], moves[player]))
            alike.setdefault(next(models, player), []).append(self.players[player])
        return [
            SeatStory(name, f"policy_{player + 1}", play_story(self.books[player]), others)
            for player, (name, *others) in sorted(alike.items())
        ]

    def figures(self) -> dict[str, Figure]:
        if self.hidden:
            return self.hidden.figures()
        figures: dict[str, Figure] = {}
        for told in self.seats:
            if told.play.map and len(told.play.map.figure.shades) > 1:
                figures[told.figure] = told.play.map.figure
        if self.mixes and self.mixes.has_mixes:
            figures["mixes"] = mix_chart(self.players, self.mixes)
        if not self.is_one_matrix and (diagram := tree_diagram(self.solved)):
            figures["tree"] = diagram
        return figures

    def files(self, title: str) -> dict[str, bytes]:
        graph = self.solved.graph
        texts = {
            "game.efg": write_efg(graph, self.solved.tree, title, in_words),
            "game.nfg": write_nfg(graph, title, in_words),
        }
        files = {name: text.encode() for name, text in texts.items() if text}
        if self.hidden:
            return files | {"strategy.csv": self.hidden.sheet()}
        return files | {"policy.csv": strategies_csv(self.solved, self.books)}


def _moves_by_features(choices: Choices) -> set[_Played]:
    """Each decision's features and move, without the features that are the same in all of them."""
    varying = [column.name for column in choices.columns if column.varies or len(choices) == 1]
    played: set[_Played] = set()
    for row in range(len(choices)):
        features, offer = choices.features(row), choices.offers[choices.offer_of[row]]
        played.add(((offer, *((name, features.get(name)) for name in varying)), offer[choices.played[row]]))
    return played


def _serves(model: set[_Played], other: set[_Played]) -> bool:
    """Whether the features settle one player's moves, and those are the other's too."""
    return other <= model and len(dict(model)) == len(model)


def open_story(
    solved: SolvedGame,
    is_probability: bool,
    namer: Namer,
    own_features: Describe | None = None,
    rules: Mapping[str, ShortRule] | None = None,
) -> PlayersStory:
    """`own_features` is the user's function, and `rules` has the short rules by player."""
    books = [
        Playbook(
            seat_choices(solved, player, own_features or namer.features, in_words),
            namer,
            own_features is not None,
            (rules or {}).get(name),
        )
        for player, name in enumerate(solved.graph.players)
    ]
    return PlayersStory(solved, standing_of(solved, is_probability), books)


def hidden_story(solved: SolvedGame, is_probability: bool, part_names: Sequence[str] = ()) -> PlayersStory:
    return PlayersStory(solved, standing_of(solved, is_probability), hidden=HiddenStory(solved, part_names))
