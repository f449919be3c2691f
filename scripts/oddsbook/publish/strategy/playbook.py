"""One player's solved game, with all that is needed to put it in words."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from oddsbook.exact.rational import to_fraction, to_text
from oddsbook.frontends.rules.features import Namer, in_words, named, spoken
from oddsbook.model.choices import Choices
from oddsbook.model.features import ShortRule
from oddsbook.model.flows import Floats, visits
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import worth

_MOST_DIGITS = 15


@dataclass(frozen=True)
class Option:
    """`stalls` marks a move that loses nothing, but with which the game cannot end."""

    index: int
    name: str
    worth: Fraction
    is_best: bool
    stalls: bool


@dataclass(frozen=True)
class Decision:
    """A state in words, and its moves: the one played, and then the others from the best down."""

    state: int
    words: str
    parts: dict[str, str]
    value: Fraction
    options: list[Option]

    @property
    def played(self) -> Option:
        return self.options[0]

    @property
    def tied(self) -> list[str]:
        """The other best moves."""
        return [option.name for option in self.options[1:] if option.is_best]

    @property
    def stalling(self) -> list[str]:
        return [option.name for option in self.options if option.stalls]

    @property
    def runner_up(self) -> Option | None:
        """The best move that loses something."""
        return next((option for option in self.options if not (option.is_best or option.stalls)), None)

    @property
    def margin(self) -> Fraction | None:
        return abs(self.value - self.runner_up.worth) if self.runner_up else None

    @property
    def digits(self) -> int:
        """Enough to show that the runner-up is worth less, up to a limit."""
        if not self.margin:
            return 1
        return min(len(to_text(int(abs(self.value) / self.margin))) + 1, _MOST_DIGITS)


@dataclass(frozen=True)
class Playbook:
    """With `has_own_features`, the choices' columns come from the user's function."""

    choices: Choices
    namer: Namer
    has_own_features: bool = False
    rule: ShortRule | None = None

    @property
    def graph(self) -> StateGraph:
        return self.choices.solved.graph

    @cached_property
    def state_visits(self) -> Floats:
        flows = self.choices.flows
        return visits(flows.links(flows.moves_of(self.choices.policy)))

    @cached_property
    def _features_name_states(self) -> bool:
        """Whether the user's features tell all the choices apart, and so can stand for them."""
        if not self.has_own_features or not self.choices.columns:
            return False
        codes = np.stack([column.codes for column in self.choices.columns], axis=1)
        return len(np.unique(codes, axis=0)) == len(codes)

    def _own_features(self, state: int) -> dict[str, str] | None:
        if len(self.graph.menus[state].names) < 2 or not self._features_name_states:
            return None
        features = self.choices.features(int(np.searchsorted(self.choices.states, state)))
        return {spoken(name): in_words(feature) for name, feature in features.items()}

    def parts(self, state: int) -> dict[str, str]:
        held = self.namer.parts(self.graph.states[state])
        return self._own_features(state) or {spoken(name): in_words(part) for name, part in held.items()}

    def words(self, state: int) -> str:
        if features := self._own_features(state):
            return ", ".join(named(name, feature) for name, feature in features.items())
        return self.namer.words(self.graph.states[state])

    def decision(self, state: int) -> Decision:
        choices, values = self.choices, self.choices.solved.values
        value, first = to_fraction(values[state]), int(choices.flows.first_move[state])
        options = []
        for index, name in enumerate(self.graph.menus[state].names):
            is_best, is_level = bool(choices.is_best[first + index]), not choices.losses[first + index]
            move_worth = to_fraction(worth(self.graph.move(state, index), values))
            options.append(Option(index, in_words(name), move_worth, is_best, is_level and not is_best))
        played = choices.policy[state]
        options.sort(
            key=lambda option: (option.index != played, not option.is_best, abs(option.worth - value))
        )
        return Decision(state, self.words(state), self.parts(state), value, options)
