"""A game by turns in NumPy's arrays, so that millions of moves are handled at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import mul
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from oddsbook.model.equilibrium import direction
from oddsbook.model.lottery import Lottery
from oddsbook.model.state_graph import StateGraph

Array: TypeAlias = NDArray[Any]
T = TypeVar("T")

SURE = Lottery((1,), 1, (0,))
_MOVES_AT_ONCE = 50_000


def spans(firsts: Array, rows: Array) -> Array:
    """The numbers from `firsts[row]` up to `firsts[row + 1]`, for each row in turn."""
    counts = firsts[rows + 1] - firsts[rows]
    ends = np.cumsum(counts, dtype=np.int32)
    numbers: Array = np.repeat((firsts[rows] - ends + counts).astype(np.int32), counts)
    numbers += np.arange(len(numbers), dtype=np.int32)
    return numbers


def firsts_of(counts: Array | Sequence[int]) -> Array:
    return np.concatenate([np.zeros(1, np.int32), np.cumsum(counts, dtype=np.int32)])


def _by_identity(items: list[T]) -> tuple[list[T], Array]:
    """The distinct objects of a list, and each item's place among them."""
    # An array of objects holds their addresses. `id` is ten times slower, as it calls every audit hook.
    addresses = np.frombuffer(np.fromiter(items, object, len(items)).tobytes(), np.intp)
    distinct = np.unique(addresses)
    places, examples = (
        np.searchsorted(distinct, addresses).astype(np.int32),
        np.empty(len(distinct), np.int32),
    )
    examples[places] = np.arange(len(items), dtype=np.int32)
    return [items[example] for example in examples.tolist()], places


class Odds(NamedTuple):
    """Lottery k has the weights and rewards from `firsts[k]` up to `firsts[k + 1]`. The last is `SURE`."""

    firsts: Array
    weights: Array
    scales: Array
    rewards: Array

    def chances(self) -> Array:
        """In floats."""
        return np.asarray(self.weights / np.repeat(self.scales, np.diff(self.firsts)), float)


class Block(NamedTuple):
    """Some moves in a row. `starts` says where each one's outcomes begin in `targets` and in `places`."""

    moves: slice
    starts: Array
    targets: Array
    # Where the outcomes' weights are in the game's `odds`.
    places: Array


@dataclass(frozen=True)
class FlatGame:
    """States, moves and outcomes are laid out as in a `StateGraph`.

    `signs[s]` is 1 if state s seeks the highest total, and -1 if the lowest. Move m has the lottery
    `lottery_of[m]`, and pays `prizes[prize_of[m]]` on average. A prize `is_free` if no outcome pays at all.
    """

    first_move: Array
    first_outcome: Array
    targets: Array
    signs: Array
    odds: Odds
    lottery_of: Array
    prizes: Sequence[fmpq]
    is_free: Array
    prize_of: Array

    @classmethod
    def of(cls, graph: StateGraph) -> Self:
        """Nobody in the graph chooses at once."""
        distinct, kinds = _by_identity(list(graph.lotteries))
        lotteries = [*distinct, SURE]
        odds = Odds(
            firsts_of([len(lottery.weights) for lottery in lotteries]),
            np.fromiter(chain.from_iterable(lottery.weights for lottery in lotteries), object),
            np.fromiter((lottery.scale for lottery in lotteries), object),
            np.fromiter(chain.from_iterable(lottery.rewards for lottery in lotteries), object),
        )
        prizes = [
            fmpq(1, scale) * sum(map(mul, weights, rewards)) for weights, scale, rewards, _ in lotteries
        ]
        is_free = np.array([not any(lottery.rewards) for lottery in lotteries])
        sign_of = {(): 1, (0,): direction(graph, 0), (1,): direction(graph, 1)}
        menus, menu_of = _by_identity(graph.menus)
        signs = np.array([sign_of[menu.choosers] for menu in menus], np.int8)[menu_of]
        firsts = np.array(graph.first_move, np.int32), np.array(graph.first_outcome, np.int32)
        return cls(*firsts, np.asarray(graph.targets), signs, odds, kinds, prizes, is_free, kinds)

    def __len__(self) -> int:
        return len(self.signs)

    @cached_property
    def counts(self) -> Array:
        """The number of moves in each state."""
        return np.diff(self.first_move)

    @cached_property
    def playing(self) -> Array:
        return np.flatnonzero(self.counts).astype(np.int32)

    @cached_property
    def owners(self) -> Array:
        """The state of each move."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.counts)

    def with_moves(self, moves: Array, owners: Array | None = None) -> Self:
        """The game with only these moves, in their own states or in `owners`, which must not fall."""
        owners = self.owners[moves] if owners is None else owners
        batches = np.array_split(moves, len(moves) // _MOVES_AT_ONCE + 1)
        return replace(
            self,
            first_move=firsts_of(np.bincount(owners, minlength=len(self))),
            first_outcome=firsts_of(self.first_outcome[moves + 1] - self.first_outcome[moves]),
            targets=np.concatenate([self.targets[spans(self.first_outcome, batch)] for batch in batches]),
            lottery_of=self.lottery_of[moves],
            prize_of=self.prize_of[moves],
        )

    def with_exit_to(self, end: int) -> Self:
        """With one more move, which leads to `end` unpaid. Only `with_moves` gives it to a state."""
        return replace(
            self,
            first_outcome=np.append(self.first_outcome, np.int32(len(self.targets) + 1)),
            targets=np.append(self.targets, np.int32(end)),
            lottery_of=np.append(self.lottery_of, np.int32(len(self.odds.scales) - 1)),
            prizes=[*self.prizes, fmpq(0)],
            is_free=np.append(self.is_free, True),
            prize_of=np.append(self.prize_of, np.int32(len(self.prizes))),
        )

    def moves_of(self, policy: Array) -> Array:
        """The move of each state that is still in play."""
        moves: Array = (self.first_move[:-1] + policy)[self.playing]
        return moves

    def left_to(self, side: int, policy: Array) -> Self:
        """The game of whoever seeks the highest (1) or lowest (-1) total, against the other's policy."""
        is_kept = self.signs[self.owners] == side
        is_kept[self.moves_of(policy)] = True
        game = self if is_kept.all() else self.with_moves(np.flatnonzero(is_kept))
        return replace(game, signs=np.full(len(self), side, np.int8))

    def blocks(self) -> Iterator[Block]:
        """All the moves, a few at a time, since long integers take much memory."""
        for first in range(0, len(self.lottery_of), _MOVES_AT_ONCE):
            moves = slice(first, first + _MOVES_AT_ONCE)
            ends = self.first_outcome[first : moves.stop + 1]
            places = spans(self.odds.firsts, self.lottery_of[moves])
            yield Block(moves, ends[:-1] - ends[0], self.targets[ends[0] : ends[-1]], places)

    def links(self) -> Any:
        """A sparse matrix that marks where each state can lead."""
        from scipy.sparse import csr_array  # It is slow to import, and exact games do without it.

        entries = np.ones(len(self.targets), bool), self.targets.copy(), self.first_outcome[self.first_move]
        links = csr_array(entries, shape=(len(self), len(self)))
        # SciPy's search for strong components never returns if an entry is repeated.
        links.sum_duplicates()
        # It would also make a float of each entry, which takes more memory than the game.
        links.data = np.broadcast_to(1.0, links.nnz)
        return links
