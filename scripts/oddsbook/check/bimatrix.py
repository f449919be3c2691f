"""Proves each listed equilibrium on the stored model, and that no extreme one is missing.

For the second, it plays every pair of pure strategies, and walks the edges of both best-reply polytopes by
lexicographic pivoting. The solver does neither.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat, fmpz_mat

from oddsbook.check.audit import Audit
from oddsbook.check.best_reply import best_reply
from oddsbook.check.equilibrium import Disproved
from oddsbook.check.wellformed import require
from oddsbook.model.certificates import Rational, read_certificate
from oddsbook.model.normal_form import MOST_CELLS, MOST_VERTICES, Matrix, NormalForm, Plan, most_vertices
from oddsbook.model.solved import Solved

EACH = "In each equilibrium, no player's best reply gains anything"
ALL = "No extreme equilibrium is missing, by pivoting through both polytopes"
Mixed = tuple[fmpq, ...]


class _Vertex(NamedTuple):
    mix: Mixed
    played: frozenset[int]
    # The other player's strategies that do best against it.
    replies: frozenset[int]


@dataclass(frozen=True)
class _Equilibrium:
    payoffs: tuple[Rational, Rational]
    strategies: tuple[dict[str, Rational], dict[str, Rational]]
    component: Rational


def played_matrices(form: NormalForm) -> list[Matrix]:
    tree, moves = form.tree, cache(form.tree.moves_in_full)
    assert tree.set_of is not None
    sets = tree.set_of.tolist()

    @cache
    def move_of(node: int) -> dict[tuple[int, ...], int]:
        picks = zip(*(decision.picks for decision in tree.menu(node).decisions), strict=True)
        return {own: index for index, own in enumerate(picks)} or {(): 0}

    def totals(plan: Plan) -> list[fmpq]:
        found, waiting = [fmpq(0), fmpq(0)], {0: fmpq(1)}
        while waiting:
            following: dict[int, fmpq] = defaultdict(fmpq)
            for node, chance in waiting.items():
                outcomes = moves(node)[move_of(node)[tuple(plan[own] for own in sets[node] if own >= 0)]]
                unit = chance / sum(weight for weight, *_ in outcomes)
                for weight, target, payoff in outcomes:
                    found = [total + unit * weight * own for total, own in zip(found, payoff, strict=True)]
                    if moves(target):
                        following[target] += unit * weight
            waiting = following
        return found

    cells = [[totals(row | column) for column in form.plans[1]] for row in form.plans[0]]
    return [[[cell[player] for cell in row] for row in cells] for player in (0, 1)]


def _vertices(payoffs: Matrix) -> list[_Vertex]:
    """Of {y >= 0: Ay <= 1}, with A made positive."""
    whole = fmpq_mat(payoffs).numer_denom()[0].tolist()
    height, width, lift = len(whole), len(whole[0]), 1 - min(map(min, whole))
    slacks, found = range(width, width + height), {}
    start = [
        [*(own + lift for own in row), *(int(i == k) for k in range(height)), 1]
        for i, row in enumerate(whole)
    ]
    waiting, seen = [(tuple(slacks), fmpz_mat(start), 1)], {frozenset(slacks)}
    while waiting:
        basis, tableau, divisor = waiting.pop()
        rows = tableau.tolist()
        levels = {own: row[-1] for own, row in zip(basis, rows, strict=True) if row[-1]}
        if total := sum(level for own, level in levels.items() if own < width):
            mix = tuple(fmpq(levels.get(own, 0), total) for own in range(width))
            replies = frozenset(own - width for own in slacks if own not in levels)
            # Its zeros determine a vertex, and are quicker to hash than its chances.
            found[frozenset(levels)] = _Vertex(mix, frozenset(levels).difference(slacks), replies)
        for entering in set(range(width + height)).difference(basis):
            tied = [place for place, row in enumerate(rows) if row[entering] > 0]
            for column in (-1, *slacks):
                if len(tied) == 1:
                    break
                ratios = [fmpq(rows[place][column], rows[place][entering]) for place in tied]
                least = min(ratios)
                tied = [place for place, ratio in zip(tied, ratios, strict=True) if ratio == least]
            place, pivot = tied[0], rows[tied[0]][entering]
            if (key := frozenset(after := (*basis[:place], entering, *basis[place + 1 :]))) not in seen:
                seen.add(key)
                factors = fmpz_mat([[row[entering] - divisor * (i == place)] for i, row in enumerate(rows)])
                waiting.append(
                    (after, (tableau * pivot - factors * fmpz_mat([rows[place]])) / divisor, pivot)
                )
    return list(found.values())


def all_extreme(first: Matrix, second: Matrix) -> set[tuple[Mixed, Mixed]]:
    views, shape = (first, list(zip(*second, strict=True))), (len(first), len(first[0]))
    alive = [list(range(size)) for size in shape]

    def is_beaten(player: int, own: int) -> bool:
        view = views[player]
        return any(all(view[rival][j] > view[own][j] for j in alive[1 - player]) for rival in alive[player])

    while beaten := [(player, own) for player in (0, 1) for own in alive[player] if is_beaten(player, own)]:
        alive = [[own for own in alive[player] if (player, own) not in beaten] for player in (0, 1)]
    require(most_vertices(*map(len, alive)) <= MOST_VERTICES, "model: it is too large to list its equilibria")
    ys, xs = (_vertices([[views[p][i][j] for j in alive[1 - p]] for i in alive[p]]) for p in (0, 1))
    against: dict[int, set[int]] = defaultdict(set)
    for number, y in enumerate(ys):
        for row in y.replies:
            against[row].add(number)

    def widened(mix: Mixed, player: int) -> Mixed:
        return tuple(
            mix[alive[player].index(i)] if i in alive[player] else fmpq(0) for i in range(shape[player])
        )

    return {
        (widened(x.mix, 0), widened(ys[number].mix, 1))
        for x in xs
        for number in set.intersection(*(against[row] for row in x.played))
        if ys[number].played <= x.replies
    }


def components(profiles: Sequence[tuple[Mixed, Mixed]]) -> list[int]:
    """Two equilibria in which one player's mix is the same are joined by all that lie between them."""
    sharing, numbers = defaultdict(list), dict[int, int]()
    for place, profile in enumerate(profiles):
        for key in enumerate(profile):
            sharing[key].append(place)
    for number, first in enumerate(place for place in range(len(profiles)) if place not in numbers):
        waiting = [first]
        for place in waiting:
            numbers[place] = number
            waiting += (other for key in enumerate(profiles[place]) for other in sharing.pop(key, ()))
    return [numbers[place] for place in range(len(profiles))]


def check_equilibria(solved: Solved, audit: Audit) -> list[Any]:
    """Returns each player's payoff, or None for one whose equilibria differ in it."""
    form = NormalForm.of(solved.model)
    listed = read_certificate(list[_Equilibrium], solved.quantities.get("equilibria"))
    require(form.shape[0] * form.shape[1] <= MOST_CELLS, "model: it is too large to list its equilibria")
    matrices, profiles = played_matrices(form), list[tuple[Mixed, Mixed]]()

    @cache
    def most_against(player: int, mix: Mixed) -> fmpq:
        """On the tree itself, so that it does not rest on the list of plans."""
        mixes = [mix, [fmpq(0)] * form.shape[player]][:: 1 if player else -1]
        return solved.own_total(player, best_reply(form.tree, form.behaviour(mixes), player).value)

    exact = list(map(fmpq_mat, matrices))
    for number, equilibrium in enumerate(listed):
        x, y = mixes = tuple(tuple(own.values()) for own in equilibrium.strategies)
        are_mixes = all(sum(mix) == 1 and min(mix) >= 0 for mix in mixes)
        require(
            are_mixes and list(map(list, equilibrium.strategies)) == form.names,
            "equilibria: expected two mixes",
        )
        for player, payoff in enumerate(equilibrium.payoffs):
            played = (fmpq_mat([x]) * exact[player] * fmpq_mat([y]).transpose())[0, 0]
            if not played == payoff == most_against(player, mixes[1 - player]):
                raise Disproved(EACH, equilibrium=number, player=player + 1, payoff=played)
        profiles.append((x, y))
    audit.require(EACH, True, ["equilibria"], equilibria=len(listed))
    extreme = all_extreme(*form.sought(matrices))
    is_all = set(profiles) == extreme and len(profiles) == len(extreme) == solved.quantities.get(
        "equilibrium_count"
    )
    audit.require(ALL, is_all, ["equilibria", "equilibrium_count"], listed=len(listed), found=len(extreme))
    is_joined = [own.component for own in listed] == components(profiles)
    audit.require("The equilibria that join, found again", is_joined, ["equilibria"])
    audit.same("Each pair of pure strategies, played out", payoff_matrix=form.table(matrices))
    payoffs = [{own.payoffs[player] for own in listed} for player in (0, 1)]
    return [own.pop() if len(own) == 1 else None for own in payoffs]
