"""Verdicts in a game that lists its equilibria: on a profile of strategies, and on a payoff."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import fmpq_mat

from oddsbook.check.bimatrix import all_extreme, components, played_matrices
from oddsbook.exact.addresses import resolve
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.frontends.trees import unfold
from oddsbook.model.model import Refusal
from oddsbook.model.normal_form import MOST_CELLS, NormalForm, is_matrix
from oddsbook.model.solution import Solution, exact_tree
from oddsbook.model.solved import Solved
from oddsbook.results.verdicts import Verdict
from oddsbook.support.errors import OddsbookError, did_you_mean

_MOST_CELLS_IN_THE_OPEN = 100


def _listing(solved: Solved) -> Mapping[str, Any]:
    """The payoff matrix and the equilibria, if the game lists them or is a small one in turns.

    Backward induction finds only those that are subgame-perfect, so for a claim the checker finds the rest.
    """
    model = solved.model
    if "equilibria" in solved.quantities or model.seats != 2 or model.has_one_value:
        return solved.quantities
    try:
        bare = replace(model, labels=(), words=())  # At a formula's point, both are empty lists.
        tree = unfold(bare, lambda state, _: state, lambda _: ("", {}), 10 * _MOST_CELLS_IN_THE_OPEN).model
    except Refusal:
        return {}
    if math.prod((form := NormalForm(tree)).shape) > _MOST_CELLS_IN_THE_OPEN:
        return {}
    profiles = list(all_extreme(*(matrices := played_matrices(form))))
    equilibria = [
        {
            "component": number,
            "payoffs": [
                (fmpq_mat([x]) * fmpq_mat(own) * fmpq_mat([y]).transpose())[0, 0] for own in matrices
            ],
        }
        for number, (x, y) in zip(components(profiles), profiles, strict=True)
    ]
    return dict(exact_tree({"equilibria": equilibria, "payoff_matrix": form.table(matrices)}))


def _matrix(solved: Solved) -> Mapping[str, Any] | None:
    """Opponents may have a matrix that is too large for a list of equilibria."""
    model, listed = solved.model, _listing(solved).get("payoff_matrix")
    if listed or model.seats != 2 or not (is_matrix(model) or model.has_secrets):
        return listed
    form = NormalForm.of(model)
    return exact_tree(form.table(played_matrices(form))) if math.prod(form.shape) <= MOST_CELLS else None


def _spelt(name: str, known: list[str], kind: str) -> str:
    for own in known:
        if own.lower() == name.lower():
            return own
    raise OddsbookError(f"a claimed profile: {name!r} is no {kind}. {did_you_mean(name, known)}")


def judge_profile(solution: Solution, profile: Mapping[str, Mapping[str, Any]]) -> Verdict:
    """`gains` has what each player would gain by their best reply, which `replies` names."""
    if not isinstance(solution, Solved) or not (matrix := _matrix(solution)):
        return Verdict("unjudged", reason="this game has no small matrix. Claim each player's strategy.")
    players, names = list(solution.model.players), [list(matrix), list(next(iter(matrix.values())))]
    is_listed = list(profile) == ["1", "2"]
    given = {
        player if is_listed else _spelt(key, players, "player"): profile[key]
        for key, player in zip(profile, players, strict=True)
    }
    mixes = [
        {
            _spelt(name, own, f"strategy of {player}"): to_fraction(chance)
            for name, chance in given[player].items()
        }
        for player, own in zip(players, names, strict=True)
    ]
    payoffs, gains, replies = [], [], []
    for player in (0, 1):
        worths = {
            own: sum(
                chance * (matrix[other][own] if player else matrix[own][other])[player]
                for other, chance in mixes[1 - player].items()
            )
            for own in names[player]
        }
        payoffs.append(sum(chance * worths[own] for own, chance in mixes[player].items()))
        replies.append((min if solution.model.minimises else max)(worths, key=worths.__getitem__))
        gains.append(abs(worths[replies[-1]] - payoffs[-1]))
    figures = {"payoffs": payoffs, "gains": gains, "replies": replies}
    return Verdict("suboptimal" if any(gains) else "optimal", figures)


def payoffs_at(solved: Solved, address: str) -> list[Fraction | Bounds] | None:
    """What a player gets in each extreme equilibrium, and along each continuum. None if it is no payoff."""
    name, *entry = resolve(solved.quantities, address)[0]
    if name not in ("value", "player_values"):
        return None
    player, by_component = solved.model.players.index(entry[0]) if entry else 0, dict[Any, list[Fraction]]()
    for equilibrium in _listing(solved).get("equilibria", ()):
        by_component.setdefault(equilibrium["component"], []).append(equilibrium["payoffs"][player])
    spans = [Bounds(min(own), max(own)) for own in by_component.values() if min(own) < max(own)]
    return [
        *sorted({payoff for own in by_component.values() for payoff in own}),
        *sorted(spans, key=lambda span: (span.low, span.high)),
    ]
