"""Finds a short rule that plays best wherever it goes, or else one that loses little.

Floats and samples only propose here. The rule is then valued exactly, like any other strategy.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from oddsbook.exact.columns import Array
from oddsbook.model import graphs
from oddsbook.model.short_rule import Action, Line, ShortRule, numbered
from oddsbook.solve.short_rules.choices import Choices, RulePlayer
from oddsbook.solve.short_rules.conditions import Candidates
from oddsbook.solve.short_rules.search import Draft, Search
from oddsbook.support.arithmetic import ceil_div

MOST_TESTS = 8
MOST_TESTS_WITH_A_LOSS = 4
# In a rule with a loss, each further test must cut the loss by this factor.
WORTH_OF_A_TEST = 1.5
# A comparison with an offset often fits by luck, and is harder to say. It must save so many tests,
# or cut the loss by this factor.
_OFFSET_TESTS = 2
_WORTH_OF_OFFSETS = 3
_MOST_ACTIONS = 8
_MOST_ROUNDS = 16
_SAMPLE = 1500
_ADDED_EACH_ROUND = 150


@dataclass(frozen=True)
class _Finder:
    player: RulePlayer
    actions: list[Action]
    with_offsets: bool = False

    @property
    def choices(self) -> Choices:
        return self.player.choices

    def search(self, rows: Array, costs: Array, weights: Array) -> Search:
        """`costs` has an entry for each move of the model."""
        picked = np.array([self.player.picks(action)[self.choices.offer_of[rows]] for action in self.actions])
        first = self.choices.first_moves[rows]
        by_action, fallback = costs[first + np.maximum(picked, 0)] * weights, costs[first] * weights
        unit = max(by_action.max(), fallback.max(), 1e-290) / 2**30
        # A row to which no line applies costs a little more, so that a rule names its last move.
        rounded = np.ceil(by_action / unit), np.ceil(fallback / unit) + 1
        candidates = Candidates.of(self.choices.columns, rows, self.with_offsets)
        return Search(candidates, rounded[0], picked >= 0, rounded[1])

    def rule_of(self, search: Search, draft: Draft) -> ShortRule:
        listed = search.candidates.conditions
        return ShortRule(
            tuple(
                Line(tuple(listed[c] for c in line.conditions), self.actions[line.action]) for line in draft
            )
        )

    def tidied(self, rule: ShortRule) -> ShortRule:
        """With just the lines that play uses, and with conditions in the order of the features."""
        choices = self.choices
        moves, lines = self.player.decided(rule)
        is_met = self.player.follow(moves).is_met
        used = np.unique(lines[is_met])
        order = {column.name: place for place, column in enumerate(choices.columns)}
        kept = [
            Line(tuple(sorted(line.conditions, key=lambda c: order[c.feature])), line.action)
            for number, line in enumerate(rule.lines)
            if number in used
        ]
        unnamed = {choices.offers[offer][0] for offer in np.unique(choices.offer_of[is_met & (lines < 0)])}
        if len(unnamed) == 1:
            kept.append(Line((), Action(unnamed.pop())))
        return ShortRule(tuple(kept))


def find_rule(choices: Choices) -> ShortRule | None:
    """None if best play meets no choice, or no short rule that was tried ends the game."""
    if not len(choices) or not choices.visits.any():
        return None
    plain = _Finder(RulePlayer(choices), _actions(choices))
    finders = [plain]
    if sum(column.is_whole and column.varies for column in choices.columns) > 1:
        finders.append(replace(plain, with_offsets=True))
    return _shortest_optimal_rule(finders) or _rule_with_least_loss([plain, *finders])


def _shortest_optimal_rule(finders: list[_Finder]) -> ShortRule | None:
    choices = finders[0].choices
    # A choice that only some best strategies meet need not bind the rule.
    met, unavoidable = np.flatnonzero(choices.visits), _unavoidable_rows(choices)
    rule = None
    for finder in finders:
        for rows in [met] if len(unavoidable) == len(met) else [met, unavoidable]:
            most = _length(rule) - 1 if rule else MOST_TESTS
            most -= _OFFSET_TESTS if finder.with_offsets else 0
            if most >= 0 and (shorter := _optimal_rule(finder, rows, most)):
                rule = min(filter(None, [rule, shorter]), key=_length)
    return rule


def _length(rule: ShortRule) -> int:
    return rule.tests + _OFFSET_TESTS * _offsets(rule)


def _offsets(rule: ShortRule) -> int:
    return sum(c.other is not None and c.number != "0" for line in rule.lines for c in line.conditions)


def _actions(choices: Choices) -> list[Action]:
    """The moves that are played most, and the two ends of a run of numbered moves that changes."""
    width = max(map(len, choices.offers))
    keys = choices.offer_of.astype(np.int64) * width + choices.played
    played, kinds = np.unique(keys, return_inverse=True)
    shares: Counter[str] = Counter()
    for key, share in zip(played.tolist(), np.bincount(kinds, choices.visits).tolist(), strict=True):
        shares[choices.offers[key // width][key % width]] += share
    names = dict.fromkeys(name for offer in choices.offers for name in offer)
    ranked = sorted(names, key=lambda name: -shares[name])
    actions = [Action(name) for name in dict.fromkeys([*ranked[:_MOST_ACTIONS], _most_often_best(choices)])]
    for stem in list(dict.fromkeys(split[0] for name in ranked if (split := numbered(name))))[:2]:
        for end in (Action(stem, "highest"), Action(stem, "lowest")):
            if len({offer[move] for offer in choices.offers if (move := end.among(offer)) is not None}) > 1:
                actions.append(end)
    return actions


def _most_often_best(choices: Choices) -> str:
    """It may never be played, if it always ties with a move of an earlier name."""
    counts: Counter[str] = Counter()
    for row in _spread(np.flatnonzero(choices.visits), _SAMPLE):
        offer, first = choices.offers[choices.offer_of[row]], choices.first_moves[row]
        counts.update(compress(offer, choices.is_best[first : first + len(offer)]))
    return counts.most_common(1)[0][0]


def _unavoidable_rows(choices: Choices) -> Array:
    """The choices that play meets before any tie."""
    model, is_best = choices.model, choices.is_best
    is_only = np.bincount(model.owners[is_best], minlength=len(model))[model.owners] == 1
    allowed = np.where(choices.is_own, is_best & is_only, choices.shares > 0)
    return np.flatnonzero(graphs.reached(graphs.links(model, allowed))[choices.states])


def _spread(rows: Array, most: int) -> Array:
    return rows[:: max(1, ceil_div(len(rows), most))]


def _optimal_rule(finder: _Finder, rows: Array, most_tests: int) -> ShortRule | None:
    """Fit a rule to some rows, add the rows where it goes wrong, and fit again."""
    choices, player = finder.choices, finder.player
    is_wrong, rows = (~choices.is_best).astype(float), _spread(rows, _SAMPLE)
    for _ in range(_MOST_ROUNDS):
        search = finder.search(rows, is_wrong, np.ones(len(rows)))
        drafts = _faultless(search, most_tests)
        if not drafts:
            return None
        lessons = []
        for draft in drafts:
            rule = finder.rule_of(search, draft)
            moves, _ = player.decided(rule)
            # What lies beyond a mistake is no concern of a rule that avoids the mistake.
            errs, play = player.mistakes(moves), player.corrected(moves)
            if play.ends and not (errs & play.is_met).any():
                return finder.tidied(rule)
            lessons.append((errs & play.is_met, play.is_stuck & (moves != choices.played) & ~errs, moves))
        mistakes, loops, moves = lessons[0]
        if not mistakes.any():
            is_wrong[(choices.first_moves + moves)[loops]] = 1
            mistakes = loops
        rows = np.union1d(rows, _spread(np.flatnonzero(mistakes), _ADDED_EACH_ROUND))
    return None


def _faultless(search: Search, most_tests: int) -> list[Draft]:
    """The shortest drafts that make no mistake. A mistake costs far more than all the unnamed moves."""
    for beam in search.by_size(most_tests):
        if drafts := [draft for draft in beam if search.cost(draft) < 2**29]:
            return drafts[:3]
    return []


def _rule_with_least_loss(finders: list[_Finder]) -> ShortRule | None:
    """A rule's loss is the sum of its mistakes times its visits. Each round learns more of the visits."""
    player = finders[0].player
    choices, weights = player.choices, player.choices.visits
    best: tuple[float, ShortRule] | None = None
    tried: set[ShortRule] = set()
    for finder in finders:
        for rule in _cheap_rules(finder, weights):
            if rule in tried:
                continue
            tried.add(rule)
            moves, _ = player.decided(rule)
            if (play := player.follow(moves)).ends:
                met = player.visits(play)
                loss = float(met @ choices.losses[choices.first_moves + moves])
                score = loss * WORTH_OF_A_TEST ** max(rule.tests, 1)
                score *= _WORTH_OF_OFFSETS if _offsets(rule) else 1
                if best is None or score < best[0] * (1 - 1e-9):
                    best, weights = (score, rule), (met + choices.visits) / 2
    return finders[0].tidied(best[1]) if best else None


def _cheap_rules(finder: _Finder, weights: Array) -> Iterator[ShortRule]:
    search, is_sampled = _weighted_search(finder, weights)
    for beam in search.by_size(MOST_TESTS_WITH_A_LOSS):
        yield from (finder.rule_of(search, draft) for draft in beam[: 1 if is_sampled else 4])


def _weighted_search(finder: _Finder, weights: Array) -> tuple[Search, bool]:
    """Also whether it sees only a sample of the rows."""
    choices = finder.choices
    costs = np.where(choices.is_best | (choices.losses > 0), choices.losses, max(choices.losses.max(), 1))
    rows = np.flatnonzero(weights)
    stakes = weights * choices.over_moves(np.maximum, costs)
    if len(rows) <= _SAMPLE or not stakes.any():
        return finder.search(rows[:_SAMPLE], costs, weights[rows[:_SAMPLE]]), False
    marks = (np.arange(_SAMPLE) + 0.5) / _SAMPLE * stakes.sum()
    rows, counts = np.unique(np.searchsorted(stakes.cumsum(), marks), return_counts=True)
    return finder.search(rows, costs, counts * weights[rows] / stakes[rows]), True
