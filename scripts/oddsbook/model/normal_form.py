"""The pure strategies of a two-player game, as its reduced normal form lists them."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from flint import fmpq

from oddsbook.model.model import Choice, InformationSet, Mix, Model

# For each information set that the player's own choices can lead to, the index of a choice.
Plan = dict[int, int]
Matrix = Sequence[Sequence[fmpq]]

# The work of finding every equilibrium grows with the vertices of two polytopes.
MOST_VERTICES = 60_000
MOST_CELLS = 4_096
# Opponents have their value without that work.
_MOST_VERTICES_OF_OPPONENTS = 2_000


def most_vertices(rows: int, columns: int) -> int:
    """Of either player's polytope, by McMullen's upper bound theorem."""
    facets = rows + columns
    return max(
        math.comb(facets - (size + 1) // 2, size // 2) + math.comb(facets - size // 2 - 1, (size - 1) // 2)
        for size in (rows, columns)
    )


def is_matrix(model: Model) -> bool:
    """Whether the game is one move that two players make at once."""
    return model.seats == 2 and model.simultaneous == [0] and bool(model.is_over[1:].all())


def needs_normal_form(model: Model) -> bool:
    """Whether backward induction and linear programming both fail it."""
    return model.seats == 2 and not model.has_one_value and (model.has_secrets or is_matrix(model))


def lists_equilibria(model: Model) -> bool:
    """Those games do, and so do the small matrix games of two opponents."""
    if model.seats != 2 or not model.has_one_value:
        return needs_normal_form(model)
    is_one_round = is_matrix(model) or sorted(known.player for known in model.information_sets) == [0, 1]
    return is_one_round and most_vertices(*NormalForm.of(model).shape) <= _MOST_VERTICES_OF_OPPONENTS


@dataclass(frozen=True)
class NormalForm:
    tree: Model

    @classmethod
    def of(cls, model: Model) -> "NormalForm":
        if model.has_secrets:
            return cls(model)
        sets = [
            InformationSet(player, choices, None, "", {}) for player, choices, _ in model.menu(0).decisions
        ]
        set_of = np.full((len(model), 2), -1)
        set_of[0] = 0, 1
        return cls(replace(model, information_sets=sets, set_of=set_of))

    @cached_property
    def _following(self) -> Mapping[tuple[int, Choice | None], list[int]]:
        """A player's sets, by their last choice before them."""
        following = defaultdict(list)
        for number, known in enumerate(self.tree.information_sets):
            following[known.player, known.previous].append(number)
        return following

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Counted without listing the strategies."""
        counts: dict[tuple[int, Choice | None], int] = defaultdict(lambda: 1)
        for number, known in reversed(list(enumerate(self.tree.information_sets))):
            ways = sum(counts[known.player, (number, index)] for index in range(len(known.choices)))
            counts[known.player, known.previous] *= ways
        return counts[0, None], counts[1, None]

    def _plans(self, player: int, after: Choice | None) -> list[Plan]:
        by_set = [
            [
                {number: index} | rest
                for index in range(len(self.tree.information_sets[number].choices))
                for rest in self._plans(player, (number, index))
            ]
            for number in self._following[player, after]
        ]
        return [dict(sorted(pair for part in parts for pair in part.items())) for parts in product(*by_set)]

    @cached_property
    def plans(self) -> list[list[Plan]]:
        return [self._plans(player, None) for player in (0, 1)]

    @cached_property
    def names(self) -> list[list[str]]:
        """A plan's choices in the order of its sets. Where two would read alike, they are numbered."""
        sets, names = self.tree.information_sets, []
        for plans in self.plans:
            own = [
                "/".join(sets[number].choices[index] for number, index in plan.items()) or "no choice"
                for plan in plans
            ]
            uses = Counter(name.lower() for name in own)
            names.append(
                [name if uses[name.lower()] == 1 else f"{name} ({n})" for n, name in enumerate(own, 1)]
            )
        return names

    def sought(self, matrices: Sequence[Matrix]) -> Sequence[Matrix]:
        """Of which each player seeks the most: the payoffs, or with `goal: min` their negatives."""
        return (
            [[[-cell for cell in row] for row in own] for own in matrices]
            if self.tree.minimises
            else matrices
        )

    def table(self, matrices: Sequence[Matrix]) -> dict[str, dict[str, list[fmpq]]]:
        """Both players' payoffs, by the names of the row and the column."""
        return {
            row: {column: [matrix[i][j] for matrix in matrices] for j, column in enumerate(self.names[1])}
            for i, row in enumerate(self.names[0])
        }

    def behaviour(self, mixes: Sequence[Sequence[fmpq]]) -> list[Mix]:
        """For each information set, from each player's chance of each plan. This is Kuhn's theorem."""
        shares: list[dict[int, fmpq]] = [defaultdict(fmpq) for _ in self.tree.information_sets]
        for plans, mix in zip(self.plans, mixes, strict=True):
            for plan, chance in zip(plans, mix, strict=True):
                for number, index in plan.items() if chance else ():
                    shares[number][index] += chance
        return [
            {index: own[index] / sum(own.values()) for index in sorted(own)} or {0: fmpq(1)} for own in shares
        ]
