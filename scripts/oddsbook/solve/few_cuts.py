"""Evaluates a policy whose cycles all pass through a few states, as when a lost turn comes back to its start.

With the values of those cut states as unknowns, backward induction gives every other value as an affine
function of them. That leaves a tiny linear system, and is several times quicker than sparse elimination.
"""

from collections.abc import Mapping

from flint import fmpq, fmpq_mat

from oddsbook.model.model import Move
from oddsbook.solve.chains import worth
from oddsbook.solve.linear.sparse_lu import ZERO

_MOST_CUTS = 3


def evaluate_by_cuts(played: Mapping[int, Move], values: dict[int, fmpq]) -> bool:
    """Fill in the values. False, with none changed, if there are too many cuts or play may not end."""
    last_first, cuts = _depth_first(played)
    if len(cuts) > _MOST_CUTS or not _ends(played, last_first):
        return False
    rest = [state for state in last_first if state not in cuts]
    for cut in cuts:
        values[cut] = ZERO
    for state in rest:
        values[state] = worth(played[state], values)
    if not cuts:
        return True
    arrivals = [_arrivals(played, rest, cut) for cut in cuts]
    system = fmpq_mat(
        [
            [
                int(cut == other) - _mean(played[cut], chances)
                for other, chances in zip(cuts, arrivals, strict=True)
            ]
            for cut in cuts
        ]
    )
    solved = system.solve(fmpq_mat([[worth(played[cut], values)] for cut in cuts]))
    for chances, value in zip(arrivals, solved.entries(), strict=True):
        for state, chance in chances.items():
            values[state] += chance * value
    return True


def _depth_first(played: Mapping[int, Move]) -> tuple[list[int], list[int]]:
    """The states in postorder, and those to which an edge leads back."""
    last_first: list[int] = []
    cuts: set[int] = set()
    unseen, on_path = set(played), set()
    path = [(-1, iter(played))]
    while path:
        for target in path[-1][1]:
            if target in unseen:
                unseen.remove(target)
                on_path.add(target)
                path.append((target, iter(played[target].targets)))
                break
            if target in on_path:
                cuts.add(target)
        else:
            last_first.append(path.pop()[0])
            on_path.discard(last_first[-1])
    return last_first[:-1], sorted(cuts)


def _ends(played: Mapping[int, Move], last_first: list[int]) -> bool:
    left = set(played)
    while left:
        before = len(left)
        for state in last_first:
            if not left.issuperset(played[state].targets):
                left.discard(state)
        if len(left) == before:
            return False
    return True


def _arrivals(played: Mapping[int, Move], rest: list[int], cut: int) -> dict[int, fmpq]:
    """From each state, the chance that this is the first cut that play meets, where that is above 0."""
    chances = {cut: fmpq(1)}
    for state in rest:
        if not chances.keys().isdisjoint(played[state].targets):
            chances[state] = _mean(played[state], chances)
    return chances


def _mean(move: Move, chances: Mapping[int, fmpq]) -> fmpq:
    total = ZERO
    for target, weight in zip(move.targets, move.weights, strict=True):
        if target in chances:
            total += chances[target] if weight == 1 else chances[target] * weight
    return total / move.scale
