"""A short rule played in every state of a game at once."""

from dataclasses import dataclass, field

import numpy as np

from oddsbook.model.choices import Choices, Column
from oddsbook.model.features import Action, Condition, Line, ShortRule
from oddsbook.model.flows import Flags, Floats, Indices, reached, visits

_MOST_REMEMBERED_TRUTHS = 10_000_000


@dataclass(frozen=True)
class Play:
    """A policy for every state, the rows that it meets, and those among them from which it cannot end."""

    policy: Indices
    is_met: Flags
    is_stuck: Flags
    ends: bool


@dataclass(frozen=True)
class RulePlayer:
    """Remembers where each condition holds, since rules share them."""

    choices: Choices
    _truths: dict[Condition, Flags] = field(default_factory=dict)
    _picks: dict[Action, Indices] = field(default_factory=dict)

    def picks(self, action: Action) -> Indices:
        """For each offer, the index of the action's move, or -1."""
        if action not in self._picks:
            moves = [action.among(offer) for offer in self.choices.offers]
            self._picks[action] = np.array([-1 if move is None else move for move in moves], np.int32)
        return self._picks[action]

    def fits(self, line: Line) -> Flags:
        """The rows in which all the line's conditions hold."""
        fits = np.ones(len(self.choices), bool)
        for condition in line.conditions:
            if condition not in self._truths:
                if len(self._truths) * len(fits) > _MOST_REMEMBERED_TRUTHS:
                    self._truths.clear()
                self._truths[condition] = _holding(condition, self.choices.columns)
            fits &= self._truths[condition]
        return fits

    def decided(self, rule: ShortRule) -> tuple[Indices, Indices]:
        """Each row's move, and the line that gives it, or -1."""
        choices = self.choices
        moves, lines = np.zeros(len(choices), np.int32), np.full(len(choices), -1, np.int8)
        for number, line in reversed(list(enumerate(rule.lines))):
            picked = self.picks(line.action)[choices.offer_of]
            applies = (picked >= 0) & self.fits(line)
            moves[applies], lines[applies] = picked[applies], number
        return moves, lines

    def follow(self, moves: Indices) -> Play:
        flows, states = self.choices.flows, self.choices.states
        policy = self.choices.policy.copy()
        policy[states] = moves
        paths = flows.paths(flows.moves_of(policy))
        is_met = np.zeros(len(policy), bool)
        is_met[reached(paths)] = True
        is_stuck = is_met & (False if flows.is_layered else np.isinf(flows.distances_to_end(paths)))
        return Play(policy, is_met[states], is_stuck[states], not is_stuck.any())

    def mistakes(self, moves: Indices) -> Flags:
        is_best: Flags = self.choices.is_best[self.choices.first_moves + moves]
        return ~is_best

    def corrected(self, moves: Indices) -> Play:
        """The play with the stored move in the place of each mistake."""
        return self.follow(np.where(self.mistakes(moves), self.choices.played, moves))

    def visits(self, play: Play) -> Floats:
        flows = self.choices.flows
        return visits(flows.links(flows.moves_of(play.policy)))[self.choices.states]


def _holding(condition: Condition, columns: list[Column]) -> Flags:
    """Where a condition holds. It is asked once about each combination of its features."""
    named = [column for column in columns if column.name in (condition.feature, condition.other)]
    if len(named) == 2 and all(column.is_whole for column in named):
        # Only the difference matters, which takes far fewer values than the pair.
        keys, other = (np.array([*c.levels, np.nan], float)[c.codes] for c in named)
        keys -= other
    else:
        keys = np.zeros(len(named[0].codes), np.int64)
        for column in named:
            keys = keys * (len(column.levels) + 1) + column.codes + 1
    distinct = np.unique(keys)
    kinds, examples = np.searchsorted(distinct, keys), np.empty(len(distinct), np.intp)
    examples[kinds] = np.arange(len(keys))
    answers = [
        condition.holds({c.name: c.levels[c.codes[row]] for c in named if c.codes[row] >= 0})
        for row in examples
    ]
    return np.array(answers, bool)[kinds]
