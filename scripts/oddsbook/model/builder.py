"""Puts a model together, state by state."""

import math
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Array, objects
from oddsbook.model.model import MOST_NAMED, OVER, Marks, Menu, Model, as_reward, firsts_of, spans

Exact: TypeAlias = int | Fraction | fmpq
# A chance above 0, the next state's number, and a reward: a tuple for the players, or the first one's gain.
Outcome: TypeAlias = tuple[Exact, int, Any]

_OUTCOMES_IN_LISTS = 100_000


class Named(NamedTuple):
    """Stands in for the reward of an outcome that has words."""

    reward: Any
    words: str


def narrowed(numbers: Sequence[Any]) -> Array:
    """Whole numbers in the narrowest of NumPy's types that holds them. Long ones stay Python's."""
    with suppress(OverflowError, TypeError):
        whole = np.frombuffer(array("i", numbers), np.intc)
        return whole.astype(np.min_scalar_type(min(whole.min(initial=0), -1 - whole.max(initial=0))))
    return objects(numbers)


class _Numbering(dict[Any, int]):
    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return self[key]


class Builder:
    """States are numbered in the order in which they are added."""

    def __init__(self, players: tuple[str, ...] = (), minimises: bool = False) -> None:
        self._players, self._minimises = players, minimises
        self._menus, self._rewards = _Numbering(), _Numbering()
        # Lists are quick to fill, and arrays are small to keep.
        self._lists: tuple[list[Any], ...] = [], [], [], [], []
        self._arrays: list[list[Array]] = [[] for _ in self._lists]

    def add(
        self,
        menus: Iterable[Menu],
        counts: Iterable[int],
        weights: Iterable[Any],
        targets: Iterable[int],
        rewards: Iterable[Any],
    ) -> None:
        """Many states at once: their menus, each move's count of outcomes, and those with whole weights."""
        menu_of, reward_of = map(self._menus.__getitem__, menus), map(self._rewards.__getitem__, rewards)
        for listed, more in zip(self._lists, (menu_of, counts, targets, weights, reward_of), strict=True):
            listed += more
        if len(self._lists[2]) > _OUTCOMES_IN_LISTS:
            self._store_lists()

    def add_move(self, weights: Sequence[Any], targets: Iterable[int], rewards: Iterable[Any]) -> None:
        """One move of the next state, which `end_state` then gives its menu."""
        self.add((), [len(weights)], weights, targets, rewards)

    def end_state(self, menu: Menu) -> None:
        self.add([menu], (), (), (), ())

    def add_state(self, menu: Menu, moves: Iterable[Iterable[Outcome]] = ()) -> None:
        for outcomes in moves:
            chances, targets, rewards = zip(*outcomes, strict=True)
            scale = math.lcm(*[int(chance.denominator) for chance in chances])
            weights = [int(chance.numerator) * (scale // int(chance.denominator)) for chance in chances]
            self.add_move(weights, targets, rewards)
        self.end_state(menu)

    def _store_lists(self) -> None:
        for listed, arrays in zip(self._lists, self._arrays, strict=True):
            arrays += [narrowed(listed)] if listed or not arrays else []
            listed.clear()

    def payoff(self, reward: Any) -> tuple[Any, ...]:
        """One number is what the first player gains and the second loses."""
        reward = reward.reward if type(reward) is Named else reward
        shares = reward if type(reward) is tuple else (reward, *[-reward] * (len(self._players) - 1))
        return tuple(as_reward(share) if type(share) in (Fraction, fmpq) else share for share in shares)

    def _outcome_words(self, reward_of: Array) -> Marks | None:
        said = [reward.words if type(reward) is Named else "" for reward in self._rewards]
        if len(reward_of) > MOST_NAMED or not any(said):
            return None
        codes = {words: code for code, words in enumerate(sorted(filter(None, set(said))))}
        return Marks(list(codes), narrowed([codes.get(words, -1) for words in said])[reward_of])

    def model(self, **more: Any) -> Model:
        """Of the states so far. `more` are further fields of the model."""
        self._store_lists()
        for arrays in self._arrays:
            arrays[:] = [np.concatenate(arrays)] if len(arrays) > 1 else arrays
        menu_of, counts, targets, weights, payoff_of = (arrays[0] for arrays in self._arrays)
        return Model(
            self._players,
            self._minimises,
            list(self._menus),
            menu_of.astype(np.int32),
            firsts_of(counts),
            targets.astype(np.int32, copy=False),
            weights,
            list(map(self.payoff, self._rewards)),
            payoff_of,
            outcome_words=self._outcome_words(payoff_of),
            **more,
        )


def with_unexplored(model: Model, size: int) -> Model:
    """With further states, up to `size`, that have been found but have no moves yet."""
    if size == len(model):
        return model
    menu_of = np.append(model.menu_of, np.full(size - len(model), len(model.menus), np.int32))
    return replace(model, menus=[*model.menus, OVER], menu_of=menu_of, explored=len(model))


def _unsorted_moves(model: Model) -> Array:
    falls = np.append(model.targets[1:] <= model.targets[:-1], False)[: len(model.targets)]
    falls[model.first_outcome[1:] - 1] = False
    return np.flatnonzero(model.any_outcome(falls))


def in_canonical_order(model: Model) -> Model:
    """With the same arrays, in whatever order the outcomes of each move were listed."""
    texts = [
        [str(fmpq(share) if type(share) is int else share) for share in payoff] for payoff in model.payoffs
    ]
    payoffs = list(
        dict.fromkeys(model.payoffs[code] for code in sorted(range(len(texts)), key=texts.__getitem__))
    )
    ranks = {payoff: rank for rank, payoff in enumerate(payoffs)}
    payoff_of = narrowed([ranks[payoff] for payoff in model.payoffs])[model.payoff_of]
    named = model.outcome_words and replace(model.outcome_words, codes=model.outcome_words.codes.copy())
    words = [named.codes] if named else []
    unsorted = _unsorted_moves(model)
    targets, weights = model.targets.copy(), model.weights.copy()
    for moves in np.array_split(unsorted, len(unsorted) // _OUTCOMES_IN_LISTS + 1):
        own = spans(model.first_outcome, moves)
        move_of = np.repeat(moves, model.first_outcome[moves + 1] - model.first_outcome[moves])
        by_weight = [] if weights.dtype == object else [weights[own]]
        order = own[
            np.lexsort([*(codes[own] for codes in words), *by_weight, payoff_of[own], targets[own], move_of])
        ]
        for column in (targets, weights, payoff_of, *words):
            column[own] = column[order]
    return replace(
        model, targets=targets, weights=weights, payoffs=payoffs, payoff_of=payoff_of, outcome_words=named
    )
