"""A list that keeps its items in a temporary file. A million small tuples take 100 MB as objects."""

import marshal
import os
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, SupportsIndex, TypeVar, cast, overload
from weakref import finalize

T = TypeVar("T")

_REMEMBERED = 2**12
_LONGEST = 2**16


def _as_bytes(item: Any) -> bytes | None:
    try:
        packed = marshal.dumps(item)
    except ValueError:
        return None
    # NumPy's numbers would come back as bytes.
    return packed if len(packed) < _LONGEST and marshal.loads(packed) == item else None


class Packed(Sequence[T]):
    """Reading an item makes an equal one. One with any but Python's built-in types stays in memory."""

    def __init__(self, items: Iterable[T]) -> None:
        file, held = tempfile.TemporaryFile("wb"), list[T]()  # noqa: SIM115 (closed with the list)
        finalize(self, file.close)

        @lru_cache(maxsize=_REMEMBERED)
        def read(place: int) -> T:
            if place < 0:
                return held[~place]
            file.flush()
            start, length = divmod(place, _LONGEST)
            return cast(T, marshal.loads(os.pread(file.fileno(), length, start)))

        self._file, self._size, self._read = file, 0, read
        # Each item's start and length in the file, or the complement of its index among those held.
        self._places, self._held = array("q"), held
        for item in items:
            self.append(item)

    def append(self, item: T) -> None:
        if packed := _as_bytes(item):
            self._places.append(self._size * _LONGEST + len(packed))
            self._size += self._file.write(packed)
        else:
            self._places.append(~len(self._held))
            self._held.append(item)

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[T]:
        # As a generator, it keeps the list and so the file.
        yield from map(self._read, self._places)

    @overload
    def __getitem__(self, index: SupportsIndex) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> T | list[T]:
        if isinstance(index, slice):
            return list(map(self._read, self._places[index]))
        return self._read(self._places[index])
