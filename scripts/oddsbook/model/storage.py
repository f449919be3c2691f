"""Records as JSON, with their long arrays apart in one of NumPy's `.npz` files. Reading runs no code."""

import dataclasses
import json
import zipfile
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from oddsbook.exact.columns import Array, Column, from_bytes, objects, to_bytes
from oddsbook.exact.rational import to_fraction, to_text
from oddsbook.exact.rational_function import RationalFunction, function_line, read_function
from oddsbook.model.model import Marks, firsts_of
from oddsbook.support.errors import OddsbookError

# Each makes an array when it is written, so that no two long ones are in memory at once.
Arrays = list[Callable[[], Array]]


class PackedTexts(Sequence[str]):
    """Many texts in one run of UTF-8, which is read when one is needed."""

    def __init__(self, count: int, letters: Callable[[], Array], lengths: Callable[[], Array]) -> None:
        self._count, self.letters, self.lengths = count, cache(letters), lengths
        self._firsts = cache(lambda: firsts_of(lengths()))

    @classmethod
    def of(cls, texts: Sequence[str]) -> "PackedTexts":
        letters, lengths = bytearray(), np.zeros(len(texts), np.int32)
        for index, text in enumerate(texts):
            letters += (encoded := text.encode(errors="backslashreplace"))
            lengths[index] = len(encoded)
        return cls(len(texts), lambda: np.frombuffer(letters, np.uint8), lambda: lengths)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        try:
            firsts, letters = self._firsts(), self.letters()
        except ValueError as error:
            raise OddsbookError(f"the stored words cannot be read: {error}") from None
        return letters[firsts[index] : firsts[index + 1]].tobytes().decode(errors="replace")


class _Functions(dict[RationalFunction, int]):
    """Numbers a record's rational functions. One array holds them all, as lines of text."""

    def reference(self, arrays: Arrays, functions: Any) -> dict[str, Any]:
        if not self:
            self.array = len(arrays)
            arrays.append(lambda: np.frombuffer("\n".join(map(function_line, self)).encode(), np.uint8))
        if isinstance(functions, RationalFunction):
            return {"$functions": self.array, "at": self.setdefault(functions, len(self))}
        return {"$functions": self.array, "at": np.array([self.setdefault(f, len(self)) for f in functions])}


def _stored(arrays: Arrays, functions: _Functions, value: Any) -> Any:
    """What stands in the JSON for a value that it has no form for. A key with a `$` marks a reference."""
    match value:
        case RationalFunction():
            return functions.reference(arrays, value)
        case np.ndarray() if value.size and isinstance(value.flat[0], RationalFunction):
            return functions.reference(arrays, value)
        case np.ndarray():
            is_long = value.dtype == object
            arrays.append(lambda: to_bytes(value.tolist()) if is_long else value)
            return {"$integers" if is_long else "$array": len(arrays) - 1}
        case Column():
            arrays += [partial(value.page_bytes, page) for page in range(value.pages)]
            return {"$column": len(arrays) - value.pages, "page_of": value.page_of, "places": value.places}
        case Marks():
            levels = [
                {"$fraction": level} if isinstance(level, Fraction) else level for level in value.levels
            ]
            return {"levels": levels, "codes": value.codes}
        case _ if dataclasses.is_dataclass(value):
            return {part.name: getattr(value, part.name) for part in dataclasses.fields(value)}
        case Sequence():
            texts = value if isinstance(value, PackedTexts) else PackedTexts.of(value)
            arrays += [texts.letters, texts.lengths]
            return {"$texts": len(arrays) - 2, "count": len(texts)}
    return to_text(value)


def dumps(record: Any) -> tuple[str, Arrays]:
    arrays: Arrays = []
    return json.dumps(
        record, indent=1, ensure_ascii=False, allow_nan=False, default=partial(_stored, arrays, _Functions())
    ), arrays


def write_arrays(file: IO[bytes], arrays: Arrays) -> None:
    """Unlike `np.savez`, this holds one array at a time. The usual level takes six times as long on words."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as archive:
        for number, make in enumerate(arrays):
            with archive.open(f"{number}.npy", "w") as stream:
                np.save(stream, make(), allow_pickle=False)


def loads(text: str | bytes, arrays: Path | IO[bytes]) -> Any:
    """The file of arrays is opened only if the text refers to it. Raises ValueError for a false reference."""
    archive = cache(lambda: np.load(arrays, allow_pickle=False))

    def read(number: int) -> Array:
        try:
            return np.asarray(archive()[str(number)])
        except (LookupError, EOFError, zipfile.BadZipFile) as error:
            raise ValueError(f"array {number}: {error}") from None

    @cache
    def functions(number: int) -> Array:
        return objects(map(read_function, read(number).tobytes().decode().splitlines()))

    def restored(entry: dict[str, Any]) -> Any:
        match entry:
            case {"$functions": int(number), "at": places}:
                try:
                    return functions(number)[places]
                except (IndexError, ZeroDivisionError) as error:
                    raise ValueError(f"array {number}: {error}") from None
            case {"$array": int(number)}:
                return read(number)
            case {"$integers": int(number)}:
                return from_bytes(read(number))
            case {
                "$column": int(first),
                "page_of": np.ndarray() as page_of,
                "places": np.ndarray() as places,
            }:
                return Column(page_of, places, lambda page: read(first + page))
            case {"$texts": int(first), "count": int(count)}:
                return PackedTexts(count, partial(read, first), partial(read, first + 1))
            case {"$fraction": str(number)}:
                return to_fraction(number)
        return entry

    return json.loads(text, object_hook=restored)
