"""Many rationals at once: `Ratios` for arithmetic on them, and `Column` to keep millions."""

import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, TypeAlias
from weakref import finalize

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from oddsbook.exact.rational import to_float
from oddsbook.support.errors import OddsbookError

Array: TypeAlias = NDArray[Any]

PAGE_SIZE = 4096
_MOST_BYTES_IN_MEMORY = 24_000_000
_ZERO = fmpq(0)


def objects(items: Iterable[Any]) -> Array:
    """An array of Python's numbers. NumPy's own would overflow."""
    return items.astype(object) if isinstance(items, np.ndarray) else np.fromiter(items, object)


def to_bytes(integers: Sequence[int]) -> Array:
    """A row of bytes for each, lowest first, in two's complement."""
    width = max(map(int.bit_length, integers), default=0) // 8 + 1
    rows = b"".join([number.to_bytes(width, "little", signed=True) for number in integers])
    return np.frombuffer(rows, np.uint8).reshape(-1, width)


def from_bytes(rows: Array) -> Array:
    raw, width = rows.tobytes(), rows.shape[1]
    return objects(
        [int.from_bytes(raw[at : at + width], "little", signed=True) for at in range(0, len(raw), width)]
    )


def _common_denominator(denominators: Iterable[int]) -> int | None:
    """None if it would be far longer than any of them."""
    common, *others = sorted({1, *denominators}, reverse=True)
    most_bits = 4 * common.bit_length() + 2048
    for other in others:
        if common % other and (common := math.lcm(common, other)).bit_length() > most_bits:
            return None
    return common


@dataclass(frozen=True)
class Ratios:
    """Entry i is `tops[i] / bottom`.

    Over one denominator nothing is reduced, which is where fractions are slow.

    The tops are whole numbers, or else all `fmpq`, where no common denominator is short enough.
    """

    tops: Array
    bottom: int = 1

    @classmethod
    def of(cls, numbers: Iterable[int | fmpq]) -> "Ratios":
        numbers = numbers.tolist() if isinstance(numbers, np.ndarray) else list(numbers)
        bottoms = [int(number.denominator) for number in numbers]
        if (common := _common_denominator(bottoms)) is None:
            return cls(objects(map(fmpq, numbers)))
        pairs = zip(numbers, bottoms, strict=True)
        return cls(objects([int(number.numerator) * (common // own) for number, own in pairs]), common)

    @classmethod
    def joined(cls, parts: Sequence["Ratios"]) -> "Ratios":
        loose = {int(number.q) for part in parts if not part.is_whole for number in part.rationals()}
        if (common := _common_denominator([*loose, *(part.bottom for part in parts)])) is None:
            return cls(objects(number for part in parts for number in part.rationals()))
        factors = {own: common // own for own in loose}
        tops = (
            part._over(common)
            if part.is_whole
            else objects([int(number.p) * factors[int(number.q)] for number in part.rationals()])
            for part in parts
        )
        return cls(np.concatenate(list(tops)), common)

    def _over(self, bottom: int) -> Array:
        return self.tops if bottom == self.bottom else self.tops * (bottom // self.bottom)

    @property
    def is_whole(self) -> bool:
        return not len(self.tops) or type(self.tops[0]) is int

    def __getitem__(self, index: Array | slice) -> "Ratios":
        return Ratios(self.tops[index], self.bottom)

    def __add__(self, other: "Ratios | int") -> "Ratios":
        if isinstance(other, int):
            return Ratios(self.tops + other * self.bottom, self.bottom)
        bottom = math.lcm(self.bottom, other.bottom)
        return Ratios(self._over(bottom) + other._over(bottom), bottom)

    def __sub__(self, other: "Ratios | int") -> "Ratios":
        return self + other * -1

    def __mul__(self, other: "Ratios | Array | int") -> "Ratios":
        if isinstance(other, Ratios):
            return Ratios(self.tops * other.tops, self.bottom * other.bottom)
        return self if np.all(other == 1) else Ratios(self.tops * other, self.bottom)

    def __truediv__(self, divisors: Array) -> "Ratios":
        if (common := _common_denominator(divisors.tolist())) is None:
            return Ratios(objects(self.rationals()) / objects(divisors))
        return Ratios(self.tops, self.bottom * common) * (common // objects(divisors))

    def sums(self, starts: Array) -> "Ratios":
        """Of the runs of entries that begin at `starts`."""
        return Ratios(np.add.reduceat(self.tops, starts), self.bottom)

    def signs(self) -> Array:
        tops = self.tops if self.is_whole else objects(number.p for number in self.tops)
        return np.asarray(tops > 0, np.int8) - np.asarray(tops < 0, np.int8)

    def reduced(self) -> "Ratios":
        if not self.is_whole:
            return Ratios(objects(self.rationals()))
        shared = math.gcd(self.bottom, *self.tops)
        return self if shared == 1 else Ratios(self.tops // shared, self.bottom // shared)

    def rationals(self) -> list[fmpq]:
        if self.is_whole:
            return [fmpq(top, self.bottom) for top in self.tops]
        return list(self.tops if self.bottom == 1 else self.tops / self.bottom)

    def floats(self) -> Array:
        if self.is_whole and max(map(abs, self.tops), default=0) < self.bottom << 900:
            return np.asarray(self.tops / self.bottom, float)
        return np.array(list(map(to_float, self.rationals())))

    def to_bytes(self) -> Array:
        """The denominator and the tops, or else 0 and each entry's numerator and denominator."""
        if self.is_whole:
            return to_bytes([self.bottom, *self.tops])
        return to_bytes([0, *(int(part) for number in self.rationals() for part in (number.p, number.q))])

    @classmethod
    def from_bytes(cls, rows: Array) -> "Ratios":
        integers = from_bytes(rows)
        if integers[0] > 0:
            return cls(integers[1:], integers[0])
        return cls(objects(map(fmpq, integers[1::2], integers[2::2])))


class Column(Sequence[fmpq]):
    """A rational for each state, 0 until it is put. Of a long column, only the pages in use are in memory.

    State s is entry `places[s]` of page `page_of[s]`, or of none if that is -1. `read` gives a stored page.
    """

    def __init__(self, page_of: Array, places: Array, read: Callable[[int], Array] | None = None) -> None:
        self.page_of, self.places, self._read = page_of, places, read
        self.pages = int(page_of.max(initial=-1)) + 1
        self._held: dict[int, Ratios] = {}
        self._bytes_held = 0
        self._file: IO[bytes] | None = None
        self._offsets: dict[int, int] = {}

    @classmethod
    def zeros(cls, size: int) -> "Column":
        return cls(np.full(size, -1, np.int32), np.zeros(size, np.uint16))

    @classmethod
    def of(cls, numbers: Sequence[int | fmpq]) -> "Column":
        column, states = cls.zeros(len(numbers)), [state for state, number in enumerate(numbers) if number]
        column.put_each(states, [numbers[state] for state in states])
        return column

    def put(self, states: Array, numbers: Ratios) -> None:
        for first in range(0, len(states), PAGE_SIZE):
            own = states[first : first + PAGE_SIZE]
            self.page_of[own], self.places[own] = self.pages, np.arange(len(own))
            self._hold(self.pages, numbers[first : first + PAGE_SIZE])
            self.pages += 1

    def put_each(self, states: Sequence[int], numbers: Iterable[int | fmpq]) -> None:
        self.put(np.asarray(states, int), Ratios(objects(map(fmpq, numbers))))

    def take(self, states: Array) -> Ratios:
        distinct, repeats = np.unique(states, return_inverse=True)
        order = np.argsort(self.page_of[distinct], kind="stable")
        parts = list(self._parts(distinct[order]))
        return Ratios.joined(parts or [Ratios(objects([]))])[np.argsort(order)[repeats]]

    def by_state(self, states: Iterable[int]) -> dict[int, fmpq]:
        distinct = np.unique(np.fromiter(states, int))
        distinct = distinct[np.argsort(self.page_of[distinct], kind="stable")]
        numbers = (number for part in self._parts(distinct) for number in part.rationals())
        return dict(zip(distinct.tolist(), numbers, strict=True))

    def floats(self) -> Array:
        floats, states = np.zeros(len(self)), np.argsort(self.page_of, kind="stable")
        floats[states] = np.concatenate([part.floats() for part in self._parts(states)])
        return floats

    def largest(self) -> fmpq:
        parts = self._parts(np.argsort(self.page_of, kind="stable"))
        return max(fmpq(part.tops.max()) / part.bottom for part in parts)

    def __len__(self) -> int:
        return len(self.page_of)

    def __getitem__(self, state: Any) -> Any:
        if (number := int(self.page_of[state])) < 0:
            return _ZERO
        page = self._page(number)
        return fmpq(page.tops[self.places[state]]) / page.bottom

    def __iter__(self) -> Iterator[fmpq]:
        for first in range(0, len(self), PAGE_SIZE):
            states = range(first, min(first + PAGE_SIZE, len(self)))
            yield from map(self.by_state(states).__getitem__, states)

    def page_bytes(self, number: int) -> Array:
        if self._read:
            return self._read(number)
        if self._file and number in self._offsets:
            self._file.seek(self._offsets[number])
            return np.asarray(np.load(self._file))
        return self._held[number].to_bytes()

    def _parts(self, states: Array) -> Iterator[Ratios]:
        """The entries of states that are sorted by page."""
        pages = self.page_of[states]
        for own in np.split(states, np.flatnonzero(np.diff(pages)) + 1) if len(states) else ():
            number = int(self.page_of[own[0]])
            try:
                yield (
                    self._page(number)[self.places[own]]
                    if number >= 0
                    else Ratios(np.zeros(len(own), object))
                )
            except (LookupError, ValueError, ZeroDivisionError):
                raise OddsbookError("a stored column of numbers lacks some of its entries.") from None

    def _page(self, number: int) -> Ratios:
        if number not in self._held:
            self._hold(number, Ratios.from_bytes(self.page_bytes(number)))
        return self._held[number]

    def _hold(self, number: int, page: Ratios) -> None:
        while self._bytes_held > _MOST_BYTES_IN_MEMORY:
            oldest = next(iter(self._held))
            if not self._read and oldest not in self._offsets:
                self._write_out(oldest)
            self._bytes_held -= _bytes_in(self._held.pop(oldest))
        self._held[number] = page
        self._bytes_held += _bytes_in(page)

    def _write_out(self, number: int) -> None:
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the column)
            finalize(self, self._file.close)
        self._offsets[number] = self._file.seek(0, 2)
        np.save(self._file, self._held[number].to_bytes())


def _bytes_in(page: Ratios) -> int:
    """Roughly, from its last entry."""
    last = page.tops[-1]
    bits = max(last.bit_length(), page.bottom.bit_length()) if page.is_whole else 2 * last.height_bits()
    return len(page.tops) * (48 + int(bits) // 7)
