"""One player's turns in a solved game: which moves are best, what the others cost, and how a rule fares."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from oddsbook.exact.columns import Array, Column
from oddsbook.exact.rational import to_float
from oddsbook.model import graphs
from oddsbook.model.model import Feature, Model, firsts_of
from oddsbook.model.short_rule import Action, Condition, Line, ShortRule, is_number
from oddsbook.model.solved import Solved
from oddsbook.solve import floats

# A float this close to the best, relative to the terms of its sum, is compared exactly.
_NEAR = 1e-9
# Other players slip now and then, so that play meets all that a strategy must answer.
_SLIP = 0.01
_MOVES_AT_A_TIME = 100_000
_MOST_REMEMBERED_TRUTHS = 10_000_000


@dataclass(frozen=True)
class FeatureColumn:
    """Row r has `levels[codes[r]]`, or none if the code is -1. Numbers come first, rising."""

    name: str
    levels: list[Feature]
    codes: Array

    @cached_property
    def numeric_levels(self) -> int:
        return sum(map(is_number, self.levels))

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds only whole numbers whose differences are exact in floats."""
        return all(type(level) is int and abs(level) < 2**50 for level in self.levels)

    @property
    def varies(self) -> bool:
        return bool(self.codes.min() < self.codes.max())


class Choices:
    """Row r is the state `states[r]`, where the player picks among the moves named `offers[offer_of[r]]`."""

    def __init__(self, solved: Solved, player: int = 0) -> None:
        self.solved, self.model, self.player = solved, solved.model, player
        self.states = np.flatnonzero(self.model.chooser == player).astype(np.int32)
        menus, self.offer_of = np.unique(self.model.menu_of[self.states], return_inverse=True)
        self.offers = [self.model.menus[menu].names for menu in menus]
        # For each row: the index of the stored move, and the model's number for the first.
        self.played = solved.strategy.policy[self.states]
        self.first_moves = self.model.first_move[self.states]
        # For each move of the model.
        self.is_own = (self.model.chooser == player)[self.model.owners]

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def columns(self) -> list[FeatureColumn]:
        columns = []
        for name, marks in self.model.features.items():
            codes = marks.codes[self.states]
            if len(used := np.unique(codes[codes >= 0])):
                own = np.where(codes < 0, -1, np.searchsorted(used, codes)).astype(np.int32)
                columns.append(FeatureColumn(name, [marks.levels[code] for code in used], own))
        return columns

    @cached_property
    def shares(self) -> Array:
        """The chance of each move of the model that is not the player's."""
        model, strategy = self.model, self.solved.strategy
        shares = strategy.is_played(model).astype(np.float32)
        for state in strategy.mixes:
            for move, share in strategy.moves_at(model, state).items():
                shares[model.first_move[state] + move] = max(to_float(share), 1e-30)
        may_slip = (model.chooser >= 0)[model.owners] & ~self.is_own
        shares[may_slip] = (1 - _SLIP) * shares[may_slip] + _SLIP / model.move_counts[model.owners[may_slip]]
        shares[self.is_own] = 0
        return shares

    def shares_with(self, moves: Array) -> Array:
        """The chance of every move, if the player makes one of `moves` in each row."""
        shares = self.shares.copy()
        shares[self.first_moves + moves] = 1
        return shares

    @cached_property
    def visits(self) -> Array:
        """How often the stored play meets each row."""
        return floats.visits(self.model, self.shares_with(self.played))[self.states]

    @cached_property
    def has_cycles(self) -> bool:
        known = self.solved.quantities.get("has_cycles")
        return bool(graphs.on_cycles(graphs.links(self.model)).any() if known is None else known)

    @cached_property
    def values(self) -> Array:
        """For each state, the total that the player cares for, roughly."""
        return self.solved.certificate.play.values[self.model.aim(self.player)[0]].floats()

    @cached_property
    def losses(self) -> Array:
        """For each move of the model, what the player loses by it. It is 0 only where the exact loss is."""
        model, (column, _) = self.model, self.model.aim(self.player)
        is_rival = self.is_own & ~self.solved.strategy.is_played(model)
        losses = np.zeros(len(is_rival))
        sizes = np.abs(self.values)
        exact = self.solved.certificate.play.values[column]
        largest_reward = to_float(np.abs(model.rewards[column]).max(initial=0))
        for moves in np.array_split(np.flatnonzero(is_rival), len(is_rival) // _MOVES_AT_A_TIME + 1):
            (steps, rewards), owners = floats.steps(model, moves, column), model.owners[moves]
            losses[moves] = np.abs(rewards + steps @ self.values - self.values[owners])
            # Rewards that cancel can leave a rounding error far above their mean.
            paid = largest_reward if isinstance(exact, Column) else np.abs(rewards)
            near = moves[losses[moves] <= _NEAR * (paid + steps @ sizes + sizes[owners]) + floats.TINY]
            losses[near] = 0
            if isinstance(exact, Column):
                for block in model.blocks(near):
                    worths = block.mean(
                        exact.take(block.targets), model.reward_ratios[column][block.payoff_of]
                    )
                    gaps = worths - exact.take(block.owners)
                    losses[block.moves] = np.maximum(np.abs(gaps.floats()), floats.TINY) * (gaps.signs() != 0)
        return losses

    @cached_property
    def is_best(self) -> Array:
        """For each move of the model.

        One that loses nothing is not best if keeping to it never ends the game.
        """
        is_best = self.is_own & (self.losses == 0)
        if self.has_cycles and is_best.sum() > len(self):
            is_best[_stalling_moves(self.model, is_best, is_best | (self.shares > 0))] = False
        # Against an opponent it may hold a draw.
        is_best[self.first_moves + self.played] = True
        return np.asarray(is_best)

    def over_moves(self, reduce: np.ufunc, by_move: Array) -> Any:
        """For each row, a reduction over its moves."""
        return reduce.reduceat(by_move[self.is_own], firsts_of(self.model.move_counts[self.states])[:-1])


def _stalling_moves(model: Model, is_doubted: Array, allowed: Array) -> list[int]:
    """The doubted moves after which every way to end by allowed ones comes back through their state."""
    links = graphs.links(model, allowed)
    distances, component_of = graphs.distances_to(links, model.is_over), graphs.strong_components(links)
    nearest = np.minimum.reduceat(distances[model.targets], model.first_outcome[:-1])
    stalling = []
    for move in np.flatnonzero(is_doubted & (nearest >= distances[model.owners])).tolist():
        state = model.owners[move]
        waiting = list(model.targets[model.first_outcome[move] : model.first_outcome[move + 1]])
        seen = {state}
        for target in waiting:
            if target not in seen:
                if distances[target] <= distances[state] or component_of[target] != component_of[state]:
                    break
                seen.add(target)
                waiting += list(links.indices[links.indptr[target] : links.indptr[target + 1]])
        else:
            stalling.append(move)
    return stalling


@dataclass(frozen=True)
class Course:
    """A move for each row, the rows that play then meets, and those among them from which it cannot end."""

    moves: Array
    is_met: Array
    is_stuck: Array
    ends: bool


@dataclass(frozen=True)
class RulePlayer:
    """Plays a rule in every row at once. It remembers where each condition holds, since rules share them."""

    choices: Choices
    _truths: dict[Condition, Array] = field(default_factory=dict)
    _picks: dict[Action, Array] = field(default_factory=dict)

    def picks(self, action: Action) -> Array:
        """For each offer, the index of the action's move, or -1."""
        if action not in self._picks:
            moves = [action.among(offer) for offer in self.choices.offers]
            self._picks[action] = np.array([-1 if move is None else move for move in moves], np.int32)
        return self._picks[action]

    def fits(self, line: Line) -> Array:
        """The rows in which all the line's conditions hold."""
        fits = np.ones(len(self.choices), bool)
        for condition in line.conditions:
            if condition not in self._truths:
                if len(self._truths) * len(fits) > _MOST_REMEMBERED_TRUTHS:
                    self._truths.clear()
                self._truths[condition] = _holding(condition, self.choices.columns)
            fits &= self._truths[condition]
        return fits

    def decided(self, rule: ShortRule) -> tuple[Array, Array]:
        """Each row's move, and the line that gives it, or -1."""
        choices = self.choices
        moves, lines = np.zeros(len(choices), np.int32), np.full(len(choices), -1, np.int8)
        for number, line in reversed(list(enumerate(rule.lines))):
            picked = self.picks(line.action)[choices.offer_of]
            applies = (picked >= 0) & self.fits(line)
            moves[applies], lines[applies] = picked[applies], number
        return moves, lines

    def follow(self, moves: Array) -> Course:
        model, states = self.choices.model, self.choices.states
        is_met = graphs.reached(links := graphs.links(model, self.choices.shares_with(moves) > 0))
        is_stuck = is_met & (self.choices.has_cycles and ~graphs.can_reach(links, model.is_over))
        return Course(moves, is_met[states], is_stuck[states], not is_stuck.any())

    def mistakes(self, moves: Array) -> Array:
        return np.asarray(~self.choices.is_best[self.choices.first_moves + moves])

    def corrected(self, moves: Array) -> Course:
        """The play with the stored move in the place of each mistake."""
        return self.follow(np.where(self.mistakes(moves), self.choices.played, moves))

    def visits(self, course: Course) -> Array:
        return floats.visits(self.choices.model, self.choices.shares_with(course.moves))[self.choices.states]


def _holding(condition: Condition, columns: list[FeatureColumn]) -> Array:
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
