"""Every extreme Nash equilibrium of a two-player game, degenerate or not.

Each player's mixes, with the most that the other can get against them, form a cone. An extreme equilibrium
is an extreme ray of each, such that every strategy is unplayed or a best reply. Motzkin's double description
method finds the rays.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpq, fmpq_mat
from scipy.cluster.hierarchy import DisjointSet

from oddsbook.model.model import Choice, Model, Refusal
from oddsbook.model.normal_form import MOST_CELLS, MOST_VERTICES, Matrix, NormalForm, most_vertices

Profile = tuple[tuple[fmpq, ...], tuple[fmpq, ...]]
# Whole coordinates, and a bit for each inequality that holds with equality.
_Ray = tuple[list[int], int]


def payoff_matrices(form: NormalForm) -> list[list[list[fmpq]]]:
    """Through the sequence form: a reward counts for the plans that make both players' last choices."""
    tree, paid = form.tree, defaultdict[tuple[Choice | None, ...], list[fmpq]](lambda: [fmpq(0)] * 2)
    assert tree.set_of is not None
    waiting: dict[tuple[int, tuple[Choice | None, ...]], fmpq] = {(0, (None, None)): fmpq(1)}
    while waiting:
        arrived, waiting = waiting, defaultdict(fmpq)
        for (node, (*latest,)), chance in arrived.items():
            turns = list(zip(tree.menu(node).decisions, tree.set_of[node].tolist(), strict=False))
            for index, outcomes in enumerate(tree.moves_in_full(node)):
                for (player, _, picks), number in turns:
                    latest[player] = number, picks[index]
                unit = chance / sum(weight for weight, *_ in outcomes)
                for weight, target, payoff in outcomes:
                    if not tree.is_over[target]:
                        waiting[target, tuple(latest)] += unit * weight
                    for player in (0, 1):
                        paid[tuple(latest)][player] += unit * weight * payoff[player]
    makers = [defaultdict[Choice | None, list[int]](list) for _ in (0, 1)]
    for own, plans in zip(makers, form.plans, strict=True):
        for number, plan in enumerate(plans):
            for choice in (None, *plan.items()):
                own[choice].append(number)
    matrices = [[[fmpq(0)] * form.shape[1] for _ in form.plans[0]] for _ in (0, 1)]
    for (first, second), amounts in paid.items():
        for matrix, amount in zip(matrices, amounts, strict=True):
            for row in makers[0][first] if amount else ():
                for column in makers[1][second]:
                    matrix[row][column] += amount
    return matrices


def _edges(rays: Sequence[_Ray], room: Sequence[int]) -> Iterator[tuple[int, int]]:
    """From a ray with room to one that is cut off. No third meets all the inequalities that both do."""
    holders, least = defaultdict[int, int](int), len(rays[0][0]) - 2
    for number, (_, tight) in enumerate(rays):
        for bit in _bits(tight):
            holders[bit] |= 1 << number
    inside = sum(1 << number for number, own in enumerate(room) if own > 0)
    for second in (number for number, own in enumerate(room) if own < 0):
        # Entry k has the rays that miss at most k of its inequalities.
        near = [inside] * ((tight := rays[second][1]).bit_count() - least + 1)
        for bit in _bits(tight):
            near = [own & holders[bit] | fewer for own, fewer in zip(near, [0, *near], strict=False)]
        for first in (bit.bit_length() - 1 for bit in _bits(near[-1])):
            sharing = (1 << len(rays)) - 1
            for bit in _bits(tight & rays[first][1]):
                sharing &= holders[bit]
            if sharing.bit_count() == 2:
                yield first, second


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (lowest := mask & -mask)
        mask ^= lowest


def _extreme_mixes(payoffs: Matrix) -> list[tuple[tuple[fmpq, ...], int, int]]:
    """Of the rows, given the other's payoffs. Each has its unplayed rows and its best replies as bits."""
    columns = [list(map(int, row)) for row in fmpq_mat(payoffs).numer_denom()[0].transpose().tolist()]
    size, floor = len(payoffs), min(map(min, columns))
    # The last coordinate is at least each column's payoff, counted from the floor.
    rays = [([int(i == j) for j in range(size + 1)], (2 << size) - 1 - (1 << i)) for i in range(size + 1)]
    for number, column in enumerate(columns):
        factors, bit = [floor - 1 - payoff for payoff in column] + [1], 2 << size + number
        room = [sum(map(int.__mul__, factors, point)) for point, _ in rays]
        kept = [(ray[0], ray[1] | bit * (not own)) for ray, own in zip(rays, room, strict=True) if own >= 0]
        for first, second in _edges(rays, room):
            pairs = zip(rays[first][0], rays[second][0], strict=True)
            common = math.gcd(*(point := [room[first] * b - room[second] * a for a, b in pairs]))
            kept.append(([own // common for own in point], rays[first][1] & rays[second][1] | bit))
        rays = kept
    return [
        (tuple(fmpq(own, total) for own in point[:-1]), tight & (1 << size) - 1, tight >> size + 1)
        for point, tight in rays
        if (total := sum(point[:-1]))
    ]


def extreme_equilibria(first: Matrix, second: Matrix) -> list[Profile]:
    """Each matrix holds one player's payoffs. Pure equilibria come first."""
    rows, columns = _extreme_mixes(second), _extreme_mixes(list(zip(*first, strict=True)))
    # For each strategy, the column player's mixes that leave it unplayed, or make it a best reply.
    excusing = [defaultdict[int, int](int), defaultdict[int, int](int)]
    for number, (_, *labels) in enumerate(columns):
        for own, mask in zip(excusing, labels, strict=True):
            for bit in _bits(mask):
                own[bit] |= 1 << number
    found = []
    for mix, unplayed, replies in rows:
        partners = (1 << len(columns)) - 1
        for own, lacking in zip(
            excusing, (~replies & (1 << len(first[0])) - 1, ~unplayed & (1 << len(mix)) - 1), strict=True
        ):
            for bit in _bits(lacking):
                partners &= own[bit]
        found += [(mix, columns[bit.bit_length() - 1][0]) for bit in _bits(partners)]
    return sorted(
        found, key=lambda pair: (sum(map(bool, pair[0] + pair[1])), [-own for own in pair[0] + pair[1]])
    )


def _undominated(first: Matrix, second: Matrix) -> tuple[list[int], list[int]]:
    """No equilibrium plays a strategy that another always beats."""
    kept = list(range(len(first))), list(range(len(first[0])))
    views = first, list(zip(*second, strict=True))
    while True:
        before = len(kept[0]) + len(kept[1])
        for own, others, view in zip(kept, kept[::-1], views, strict=True):
            own[:] = [i for i in own if not any(all(view[k][j] > view[i][j] for j in others) for k in own)]
        if len(kept[0]) + len(kept[1]) == before:
            return kept


def _too_large(shape: tuple[int, int], left: str = "") -> Refusal:
    size = " by ".join(
        f"{count:,}" if count < 10**12 else f"over 10^{count.bit_length() * 3 // 10 - 1}" for count in shape
    )
    return Refusal(
        f"the players' totals have no constant sum, and their strategies make a matrix of "
        f"{size}{left}. "
        "Every equilibrium is found only up to about 13 by 13, 8 by 19 or 4 by 50. Make the game smaller.",
        0,
    )


def solve_normal_form(model: Model) -> tuple[list[Profile], dict[str, Any]]:
    """The equilibria, and the quantities that list them."""
    form = NormalForm.of(model)
    if math.prod(form.shape) > MOST_CELLS:
        raise _too_large(form.shape)
    rows, columns = kept = _undominated(*(sought := form.sought(matrices := payoff_matrices(form))))
    if most_vertices(len(rows), len(columns)) > MOST_VERTICES:
        is_less = form.shape != (len(rows), len(columns))
        raise _too_large(
            form.shape, f", or {len(rows)} by {len(columns)} without the dominated ones" * is_less
        )

    def widened(mix: Sequence[fmpq], player: int) -> tuple[fmpq, ...]:
        chances = dict(zip(kept[player], mix, strict=True))
        return tuple(chances.get(number, fmpq(0)) for number in range(form.shape[player]))

    smaller = ([[matrix[row][column] for column in columns] for row in rows] for matrix in sought)
    profiles = [(widened(x, 0), widened(y, 1)) for x, y in extreme_equilibria(*smaller)]
    joined = DisjointSet(pair for profile in profiles for pair in enumerate(profile))
    for profile in profiles:
        joined.merge(*enumerate(profile))
    components, exact = dict[Any, int](), list(map(fmpq_mat, matrices))
    equilibria = [
        {
            "payoffs": [(fmpq_mat([x]) * matrix * fmpq_mat([y]).transpose())[0, 0] for matrix in exact],
            "strategies": [dict(zip(*pair, strict=True)) for pair in zip(form.names, (x, y), strict=True)],
            "component": components.setdefault(joined[0, x], len(components)),
        }
        for x, y in profiles
    ]
    return profiles, {
        "equilibria": equilibria,
        "equilibrium_count": len(equilibria),
        "payoff_matrix": form.table(matrices),
    }
