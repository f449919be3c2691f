"""A beam search for decision lists that cost little on a sample of states.

What a condition gains is a sum over the rows where it holds, so the best one for any place in a rule
takes one pass. The search adds a line or a condition in that way, and then refits each condition in turn.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from oddsbook.exact.columns import Array
from oddsbook.solve.short_rules.conditions import Candidates

_BEAM = 4
_REFITTED = 8
_OPENERS = 8
_MOST_CONDITIONS_IN_A_LINE = 4


class DraftLine(NamedTuple):
    """Numbers of candidates, and of an action."""

    conditions: tuple[int, ...]
    action: int


Draft: TypeAlias = tuple[DraftLine, ...]


def size(draft: Draft) -> int:
    """The conditions, and one for each line without any, except the last."""
    return sum(max(1, len(line.conditions)) for line in draft) - 1


def _with(draft: Draft, place: int, line: DraftLine) -> Draft:
    return (*draft[:place], line, *draft[place + 1 :])


@dataclass(frozen=True)
class Search:
    """`costs[a, r]` is what action a costs in row r, if it is `offered`. Costs are whole, so sums are exact.

    `fallback` is the cost of a row to which no line applies.
    """

    candidates: Candidates
    costs: Array
    offered: Array
    fallback: Array

    @cached_property
    def _truths(self) -> dict[int, Array]:
        return {}

    def _truth(self, condition: int) -> Array:
        if condition not in self._truths:
            self._truths[condition] = self.candidates.truth(condition)
        return self._truths[condition]

    def _applies(self, line: DraftLine) -> Array:
        applies: Array = self.offered[line.action]
        for condition in line.conditions:
            applies = applies & self._truth(condition)
        return applies

    def _row_costs(self, draft: Draft) -> Array:
        costs = self.fallback
        for line in reversed(draft):
            costs = np.where(self._applies(line), self.costs[line.action], costs)
        return costs

    def cost(self, draft: Draft) -> float:
        return float(self._row_costs(draft).sum())

    def _rank(self, draft: Draft) -> tuple[float, float, Draft]:
        said = sum(self.candidates.awkwardness[c] for line in draft for c in line.conditions)
        return self.cost(draft), said + len(draft), draft

    def _gains(self, before: Draft, line: DraftLine, after: Draft) -> Array:
        """What each row gains from the line, between the others."""
        decides = self._applies(line)
        for earlier in before:
            decides = decides & ~self._applies(earlier)
        return np.where(decides, self._row_costs(after) - self.costs[line.action], 0)

    def _narrowed(self, line: DraftLine, gains: Array) -> DraftLine:
        """The line with the one more condition that gains most."""
        best = int(self.candidates.totals(gains).argmax())
        return DraftLine(tuple(sorted({*line.conditions, best})), line.action)

    def _openers(self, gains: Array) -> list[int]:
        """First conditions for a pair: for some axes, the one that best parts gains from losses."""
        won, lost = np.maximum(gains, 0), np.maximum(-gains, 0)
        if not won.any() or not lost.any():
            return []
        parting = self.candidates.totals(won / won.sum() - lost / lost.sum()).round(9)
        ranked = np.argsort(-parting, kind="stable")
        _, leaders = np.unique(self.candidates.axis[ranked], return_index=True)
        return list(dict.fromkeys([*ranked[np.sort(leaders)][:_OPENERS].tolist(), *ranked[:3].tolist()]))

    def _harmless(self, line: DraftLine, gains: Array) -> DraftLine:
        """The line narrowed until no row loses by it, as a rare exception needs."""
        while len(line.conditions) < _MOST_CONDITIONS_IN_A_LINE and (openers := self._openers(gains)):
            line = DraftLine(tuple(sorted({*line.conditions, openers[0]})), line.action)
            narrower = gains * self._truth(openers[0])
            if (narrower == gains).all():
                break
            gains = narrower
        return line

    def _longer(self, draft: Draft) -> Iterator[Draft]:
        """With one more line, or one more condition in a line."""
        for action in range(len(self.costs)):
            bare = DraftLine((), action)
            yield (*draft, bare)
            for place in sorted({0, len(draft) - 1}):
                before, after = draft[:place], draft[place:]
                gains = self._gains(before, bare, after)
                if not (gains > 0).any():
                    continue
                yield (*before, bare, *after)
                if self.candidates.conditions:
                    yield (*before, self._narrowed(bare, gains), *after)
                    if not place and len((line := self._harmless(bare, gains)).conditions) > 2:
                        yield (line, *draft)
                    for opener in self._openers(gains):
                        line = self._narrowed(DraftLine((opener,), action), gains * self._truth(opener))
                        yield (*before, line, *after)
        for place, line in enumerate(draft):
            if 0 < len(line.conditions) < _MOST_CONDITIONS_IN_A_LINE:
                gains = self._gains(draft[:place], line, draft[place + 1 :])
                yield _with(draft, place, self._narrowed(line, gains))

    def _refitted(self, draft: Draft) -> Draft:
        while True:
            best = draft
            for place, line in enumerate(draft):
                for dropped in line.conditions:
                    rest = DraftLine(tuple(c for c in best[place].conditions if c != dropped), line.action)
                    if rest != best[place]:
                        gains = self._gains(best[:place], rest, best[place + 1 :])
                        best = min(best, _with(best, place, self._narrowed(rest, gains)), key=self._rank)
            if best == draft:
                return draft
            draft = best

    def by_size(self, most: int) -> Iterator[list[Draft]]:
        """The best drafts of each size from 0, the cheapest first."""
        waiting: list[set[Draft]] = [set() for _ in range(most + _MOST_CONDITIONS_IN_A_LINE + 1)]
        waiting[0] = {(DraftLine((), action),) for action in range(len(self.costs))}
        for level in range(most + 1):
            promising = sorted(waiting[level], key=self._rank)[:_REFITTED]
            beam = sorted(set(map(self._refitted, promising)), key=self._rank)
            yield beam
            if level == most:
                return
            # Every default move stays at first: the best rule may list the common case and not the rare one.
            for draft in self._varied(beam) if level else beam:
                for longer in self._longer(draft):
                    waiting[size(longer)].add(longer)

    def _varied(self, beam: list[Draft]) -> list[Draft]:
        """Drafts that say the same in other words would fill the beam."""
        kinds: dict[tuple[int, bytes], Draft] = {}
        for draft in beam:
            kinds.setdefault((draft[-1].action, self._row_costs(draft).tobytes()), draft)
        return list(kinds.values())[:_BEAM]
