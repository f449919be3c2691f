"""Solves a game of many hands through a small one, in which each run of hands plays as one.

Against such play, an action's worth is linear in a hand's place within its run. What the hand
could gain by deviating is then convex, and so is largest at an end of the run. Runs with a gain
at an end are split until none is left, and the plans are then an equilibrium of the whole game.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from flint import fmpq

from oddsbook.families.poker.spec import MOST_HANDS_SOLVED_WHOLE
from oddsbook.families.poker.tree import Plan, Tree
from oddsbook.solve.linear.sparse_lu import ZERO
from oddsbook.support.progress import Progress

_FIRST_RUNS = 16
_PIECES = 4
_MOST_MIXED_RUNS_TO_SPLIT = 8

# Takes a game and how many of A's weakest hands may not wager. Returns both realisation plans.
Method = Callable[[Tree, int], list[Plan]]


def equilibrium(tree: Tree, method: Method, underdogs: int = 0, sharpen: bool = False) -> list[Plan]:
    """With `sharpen`, a run that mixes is split too, which finds the hand at each threshold."""
    size = len(tree.hands)
    if size <= MOST_HANDS_SOLVED_WHOLE:
        return method(tree, underdogs)
    game, progress = _Merger(tree), Progress("runs of hands")
    cuts = sorted({underdogs, *_even_cuts(0, size, _FIRST_RUNS)})
    while True:
        plans = method(game.merged(cuts), cuts.index(underdogs))
        unsettled = game.runs_with_a_gain(cuts, plans, underdogs)
        if sharpen and len(mixed := _mixed_runs(cuts, plans)) <= _MOST_MIXED_RUNS_TO_SPLIT:
            unsettled |= mixed
        if not unsettled:
            return _spread(tree, range(size), cuts, plans)
        cuts = sorted({*cuts}.union(*(_even_cuts(cuts[run], cuts[run + 1], _PIECES) for run in unsettled)))
        progress.reached(len(cuts) - 1)


def _even_cuts(start: int, stop: int, pieces: int) -> set[int]:
    return {start + (stop - start) * piece // pieces for piece in range(pieces + 1)}


def _mixed_runs(cuts: list[int], plans: list[Plan]) -> set[int]:
    return {
        run
        for run, (start, stop) in enumerate(pairwise(cuts))
        if stop - start > 1 and any(0 < chances[run] < 1 for plan in plans for chances in plan.values())
    }


def _spread(finer: Tree, starts: Iterable[int], cuts: list[int], plans: list[Plan]) -> list[Plan]:
    """Give each hand of a finer game the plan of its run. A hand of weight 0 has no plan."""
    runs = [bisect_right(cuts, start) - 1 for start in starts]
    return [
        {
            choice: [chances[run] if weight else ZERO for run, weight in zip(runs, weights, strict=True)]
            for choice, chances in plan.items()
        }
        for plan, weights in zip(plans, finer.weights, strict=True)
    ]


@dataclass
class _Merger:
    tree: Tree

    @cached_property
    def _below(self) -> list[list[fmpq]]:
        return [list(accumulate(weights, initial=ZERO)) for weights in self.tree.weights]

    @cached_property
    def _dealt(self) -> list[list[int]]:
        return [[hand for hand in self.tree.hands if weights[hand]] for weights in self.tree.weights]

    def merged(self, cuts: list[int]) -> Tree:
        weights = [[below[stop] - below[start] for start, stop in pairwise(cuts)] for below in self._below]
        return Tree(self.tree.spec, weights)

    def runs_with_a_gain(self, cuts: list[int], plans: list[Plan], underdogs: int) -> set[int]:
        ends = set()
        for dealt in self._dealt:
            for cut in cuts:
                after = bisect_right(dealt, cut - 1)
                ends.update(dealt[max(after - 1, 0) : after + 1])
        finer_cuts = sorted({*cuts, *ends, *(end + 1 for end in ends)})
        finer, starts = self.merged(finer_cuts), finer_cuts[:-1]
        spread, runs = _spread(finer, starts, cuts, plans), set()
        for player, passive in enumerate((finer_cuts.index(underdogs), 0)):
            best = finer.best_winnings(player, spread[1 - player], passive)
            made = finer.plan_winnings(player, spread[player], spread[1 - player])
            for hand, start in enumerate(starts):
                if start in ends and finer.weights[player][hand] and best[hand] > made[hand]:
                    runs.add(bisect_right(cuts, start) - 1)
        return runs
