"""A lower and an upper bound for every state, as whole numbers, and the text that stores them."""

import base64
import zlib
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from oddsbook.exact.values import Bounds
from oddsbook.model.bounds.flat_game import Array, FlatGame

_WORD = 8


@dataclass(frozen=True)
class Enclosure:
    """State s is worth from `low[s]` to `high[s]`, in units of 2^-bits."""

    bits: int
    low: Array
    high: Array

    def at(self, state: int) -> Bounds:
        unit = Fraction(1, 1 << self.bits)
        return Bounds(int(self.low[state]) * unit, int(self.high[state]) * unit)

    def record(self) -> dict[str, Any]:
        return {"bits": self.bits, "low": packed(self.low), "widths": packed(self.high - self.low)}


def size_of(numbers: Array) -> int:
    """The largest absolute value."""
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))


def narrowed(numbers: Array) -> Array:
    """In machine words if a sum of two cannot overflow them, and else as Python's integers."""
    return numbers.astype(np.int64 if size_of(numbers) < 2**62 else object, copy=False)


def advantages(game: FlatGame, numbers: Array, bits: int) -> Array:
    """Each move's worth less its state's number, in units of 2^-bits. It is up to 2 too low."""
    prizes = np.array([int((prize * (1 << bits)).floor()) for prize in game.prizes], object)
    fits = size_of(game.odds.scales) * (size_of(numbers) + 1) + size_of(prizes) < 2**62
    kind = np.int64 if fits else object
    numbers, prizes = numbers.astype(kind), prizes.astype(kind)
    weights, scales = game.odds.weights.astype(kind), game.odds.scales.astype(kind)
    gaps: Array = prizes[game.prize_of] - numbers[game.owners]
    for moves, starts, targets, places in game.blocks():
        gaps[moves] += (
            np.add.reduceat(weights[places] * numbers[targets], starts) // scales[game.lottery_of[moves]]
        )
    return narrowed(gaps)


def packed(numbers: Array) -> str:
    """Base64 of zlib of every number's lowest byte, then its next, and so on, in two's complement."""
    numbers = narrowed(numbers)
    if numbers.dtype == object:
        width = size_of(numbers).bit_length() // 8 + 1
        raw = b"".join(number.to_bytes(width, "little", signed=True) for number in numbers)
    else:
        raw = numbers.astype("<i8").tobytes()
    planes = np.frombuffer(raw, np.uint8).reshape(len(numbers), -1).T
    return base64.b64encode(zlib.compress(planes.tobytes(), 1)).decode()


def unpacked(text: str, count: int) -> Array:
    """Raises ValueError unless the text holds so many numbers."""
    try:
        planes = np.frombuffer(zlib.decompress(base64.b64decode(text, validate=True)), np.uint8)
    except zlib.error as error:
        raise ValueError(str(error)) from None
    width, rest = divmod(len(planes), count)
    if rest or width < _WORD:
        raise ValueError(f"expected {count:,} numbers")
    rows = np.ascontiguousarray(planes.reshape(width, count).T)
    if width == _WORD:
        return narrowed(rows.view("<i8").ravel())
    return narrowed(np.fromiter((int.from_bytes(row.data, "little", signed=True) for row in rows), object))


def shortfall(bounds: Bounds, digits: int) -> int:
    """How often the width must be halved to be within 10^-digits, relative to the value or to 1."""
    ratio = (bounds.high - bounds.low) * 10**digits / max(1, bounds.low, -bounds.high)
    return 0 if ratio <= 1 else int(ratio).bit_length()
