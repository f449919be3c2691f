"""Keeps compiled kernels on disk, and compiles again any that it cannot trust.

Numba's own files have no checksum, so damage ends in an exception or in running damaged machine code.
They also share an index, on which two jobs that compile the same function at once can collide.
"""

import fcntl
import pickle
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from oddsbook.support.files import sha256, write_file

_LONGEST_WAIT_SECONDS = 20


def _wait_for_lock(file: IO[str]) -> None:
    """Gives up on a job that was stopped while it held the lock."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        time.sleep(0.02)


class _SealedFiles:
    """One file for each signature: a digest of the code and of what it was compiled from, then the code."""

    def __init__(self, stem: Path, sources: str) -> None:
        self._stem, self._sources = stem, sources
        self._turn = ExitStack()

    def _path(self, key: Any) -> Path:
        signature, processor, _ = key
        return Path(f"{self._stem}.{sha256(repr((signature, processor)).encode())[:16]}.nbc")

    def _seal(self, key: Any, code: bytes) -> bytes:
        return sha256(repr((key, self._sources, numba.__version__)).encode() + code).encode()

    def _read(self, key: Any) -> Any:
        with suppress(OSError):
            seal, _, code = self._path(key).read_bytes().partition(b"\n")
            if seal == self._seal(key, code):
                return pickle.loads(code)
        return None

    def load(self, key: Any) -> Any:
        """None tells Numba to compile. Jobs that start together take turns, so that only one of them does."""
        if (compiled := self._read(key)) is None:
            with suppress(OSError):
                _wait_for_lock(self._turn.enter_context(self._path(key).with_suffix(".lock").open("w")))
            if (compiled := self._read(key)) is not None:
                self._turn.close()
        return compiled

    def save(self, key: Any, compiled: Any) -> None:
        code = dumps(compiled)
        with self._turn, suppress(OSError):
            write_file(self._path(key), self._seal(key, code) + b"\n" + code)


def keep_on_disk(kernel: Any, included: list[Path]) -> None:
    """In place of `cache=True`, in the same folder."""
    try:
        cache = FunctionCache(kernel.py_func)
    except RuntimeError:  # No folder can be written.
        return
    files = [Path(kernel.py_func.__code__.co_filename), *included]
    sources = sha256(b"".join(file.read_bytes() for file in files))
    cache._cache_file = _SealedFiles(Path(cache.cache_path, cache._impl.filename_base), sources)
    kernel._cache = cache
