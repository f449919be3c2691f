"""The best play of a custom game, for Python and for the command line."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from oddsbook.exact.rational import to_fraction
from oddsbook.families.custom.playbooks import solo_playbook
from oddsbook.families.custom.replay import solved_game
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.labels import label
from oddsbook.model.solution import Solution
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import worth
from oddsbook.publish.strategy.play_story import rule_story
from oddsbook.publish.strategy.playbook import Playbook
from oddsbook.publish.strategy.policy_sheet import SheetSize, policy_rows
from oddsbook.support.errors import OddsbookError

if TYPE_CHECKING:
    from pandas import DataFrame


class UnknownState(OddsbookError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])


@dataclass(frozen=True, eq=False, repr=False)
class BestStrategy(Mapping[Any, Any]):
    """From each state in play to the move played there, or to {move: chance}. It can also be called.

    States and moves are those of the rules file. The rule and the table are for a game of one player.
    """

    _game: SolvedGame
    _book: Playbook | None

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {state: number for number, state in enumerate(self._game.graph.states)}

    def _number(self, state: Any) -> int:
        if not isinstance(state, Hashable) or state not in self._numbers:
            start = label(self._game.graph.states[0])
            raise UnknownState(f"no play reaches the state {label(state)}. The game starts in {start}.")
        return self._numbers[state]

    def __getitem__(self, state: Any) -> Any:
        number = self._number(state)
        if not (names := self._game.graph.menus[number].names):
            raise UnknownState(f"the game is over in the state {label(state)}.")
        mix = {names[move]: to_fraction(chance) for move, chance in self._game.strategy.at(number).items()}
        return mix if len(mix) > 1 else next(iter(mix))

    __call__ = __getitem__

    def __iter__(self) -> Iterator[Any]:
        graph = self._game.graph
        return (state for state, menu in zip(graph.states, graph.menus, strict=True) if menu.names)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<the best play in {len(self):,} states>"

    def value(self, state: Any) -> Fraction:
        """The expected total of the rewards still to come."""
        return to_fraction(self._game.values[self._number(state)])

    def worths(self, state: Any) -> dict[Any, Fraction]:
        """The same after each move, with best play from then on."""
        graph, number = self._game.graph, self._number(state)
        moves = zip(graph.menus[number].names, graph.moves(number), strict=True)
        return {name: to_fraction(worth(move, self._game.values)) for name, move in moves}

    @property
    def rule(self) -> str | None:
        """The short rule in words."""
        lines = _rule_lines(self._book) if self._book else []
        return "\n".join(lines) or None

    def table(self) -> "DataFrame":
        """What policy.csv holds, at any size."""
        from pandas import DataFrame  # It is slow to import.

        if self._book is None:
            raise OddsbookError("the table is for a game of one player. Ask about each state instead.")
        header, rows = policy_rows(self._book, SheetSize(has_every_move=True, has_fractions=True))
        return DataFrame(list(rows), columns=header).astype({"decimal": float})


def strategy(spec: CustomSpec, solution: Solution) -> BestStrategy | None:
    """None where states do not decide the play."""
    if spec.kind in ("hidden", "long_run"):
        return None
    if spec.kind == "bounded":
        from oddsbook.families.custom.bounded import strategy as bounded  # It builds on this module.

        return bounded.strategy(spec, solution)
    if spec.kind != "solo":
        return BestStrategy(solved_game(spec, solution), None)
    book = solo_playbook(spec, solution)
    return BestStrategy(book.choices.solved, book)


def rule_lines(spec: CustomSpec, solution: Solution) -> list[str]:
    if solution.quantities.get("simple_rule_value") is None or spec.kind != "solo":
        return []
    loss = abs(solution.quantities["value"] - solution.quantities["simple_rule_value"])
    book = solo_playbook(spec, solution)
    return [*_rule_lines(book), f"This rule loses {label(loss)}." if loss else "This rule is optimal."]


def _rule_lines(book: Playbook) -> list[str]:
    if book.rule is None:
        return []
    story = rule_story(book, book.rule)
    lines = list(map(str, story.sentences))
    return (
        [*lines, "Otherwise: the first move in the order of their names."] if story.falls_through else lines
    )
