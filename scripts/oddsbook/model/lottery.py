"""The chances and rewards of a move, and a compact list of them."""

import struct
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any, NamedTuple, Self, TypeAlias, overload

from flint import fmpq, fmpz

Reward: TypeAlias = int | fmpq
Numbers: TypeAlias = "array[int] | list[Any]"

_WIDER_TYPE = {"b": "h", "h": "i", "i": "q"}


class Lottery(NamedTuple):
    """Outcome i has the chance `weights[i] / scale`, above 0, and pays the first player `rewards[i]`.

    Where the rules pay each player a number of their own, `payoffs[i]` holds them all.
    """

    weights: tuple[int, ...]
    scale: int
    rewards: tuple[Reward, ...]
    payoffs: tuple[tuple[Reward, ...], ...] | None = None

    @classmethod
    def of(
        cls,
        chances: Sequence[fmpq],
        rewards: Iterable[Reward],
        payoffs: tuple[tuple[Reward, ...], ...] | None = None,
    ) -> Self:
        scale = fmpz(1)
        for chance in chances:
            scale = scale.lcm(chance.q)
        weights = tuple(int((chance * scale).p) for chance in chances)
        return cls(weights, int(scale), tuple(rewards), payoffs)

    @property
    def chances(self) -> list[fmpq]:
        return [fmpq(weight, self.scale) for weight in self.weights]

    def rewards_to(self, player: int) -> tuple[Reward, ...]:
        """A reward of one number is what the first player gains and the second loses."""
        if self.payoffs is not None:
            return tuple(payoff[player] for payoff in self.payoffs)
        if player == 0:
            return self.rewards
        return tuple(-reward for reward in self.rewards)


@lru_cache(maxsize=1_000)
def _sure(reward: Reward) -> Lottery:
    return Lottery((1,), 1, (reward,))


def extended(numbers: Numbers, more: Sequence[Any]) -> Numbers:
    """In place if they fit, and else in a wider array or a list."""
    while isinstance(numbers, array):
        try:
            # Three times as fast as `extend`. The formats that `struct.pack` caches would pin freed pages.
            numbers.frombytes(struct.Struct(f"{len(more)}{numbers.typecode}").pack(*more))
            return numbers
        except struct.error:
            wider = _WIDER_TYPE.get(numbers.typecode)
            numbers = array(wider, numbers) if wider else numbers.tolist()
    numbers += more
    return numbers


@dataclass
class FlatLotteries(Sequence[Lottery]):
    """For a game of one player whose lotteries mostly differ: as objects they take 300 bytes each.

    Lottery k has the weights and rewards from `firsts[k]` up to `firsts[k + 1]`. Reading it makes an
    equal one, so `id` says nothing of a lottery that the reader has let go.
    """

    firsts: "array[int]" = field(default_factory=lambda: array("i", [0]))
    weights: Numbers = field(default_factory=lambda: array("b"))
    scales: Numbers = field(default_factory=lambda: array("b"))
    rewards: Numbers = field(default_factory=lambda: array("b"))

    @classmethod
    def of(cls, lotteries: Sequence[Lottery]) -> Self:
        flat, (weights, scales, rewards, _) = cls(), zip(*lotteries, strict=True)
        stops = array("i", accumulate(map(len, weights)))
        flat.extend(stops, list(chain(*weights)), scales, list(chain(*rewards)))
        return flat

    def extend(
        self, stops: Iterable[int], weights: Sequence[int], scales: Sequence[int], rewards: Sequence[Reward]
    ) -> None:
        """`stops` continues `firsts`."""
        self.firsts.extend(stops)
        self.weights = extended(self.weights, weights)
        self.scales = extended(self.scales, scales)
        self.rewards = extended(self.rewards, rewards)

    def append(self, lottery: Lottery) -> None:
        weights, scale, rewards, _ = lottery
        self.extend([len(self.weights) + len(weights)], weights, [scale], rewards)

    def __len__(self) -> int:
        return len(self.scales)

    def __iter__(self) -> Iterator[Lottery]:
        return map(self.__getitem__, range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Lottery: ...
    @overload
    def __getitem__(self, index: slice) -> list[Lottery]: ...
    def __getitem__(self, index: int | slice) -> Lottery | list[Lottery]:
        """An index counts from the start."""
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        if (scale := self.scales[index]) == 1:
            return _sure(self.rewards[self.firsts[index]])
        span = slice(self.firsts[index], self.firsts[index + 1])
        return Lottery(tuple(self.weights[span]), scale, tuple(self.rewards[span]))
