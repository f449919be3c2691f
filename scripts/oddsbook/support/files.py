"""Atomic writes: a reader sees the old file or the whole new one."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

PARTIALS = ".oddsbook.*.[0-9]*.partial"
# Bytes, a file to copy, or bytes in pieces.
Content = bytes | Path | Iterator[bytes]
# Each is given a path, and the whole new file that is about to replace it. A build's job adds its ledger.
before_replacing: list[Callable[[Path, Path], None]] = []


def _partial(path: Path) -> Path:
    return path.with_name(f".oddsbook.{path.name}.{os.getpid()}.partial")


def _pieces(content: Content, size: int = sys.maxsize) -> Iterator[bytes]:
    if not isinstance(content, Path):
        yield from [content] if isinstance(content, bytes) else content
        return
    with content.open("rb") as file:
        while size > 0 and (piece := file.read(min(size, 2**20))):
            size -= len(piece)
            yield piece


def whole(content: Content) -> bytes:
    return b"".join(_pieces(content))


def _write_through(path: Path, content: Content) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("wb") as file:
            file.writelines(_pieces(content))
            file.flush()
            # Some file systems report a full disk only here.
            os.fsync(file.fileno())
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def write_file(path: Path, content: Content) -> None:
    partial = _partial(path)
    try:
        _write_through(partial, content)
        for hook in before_replacing:
            hook(path, partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_sha256(content: Content, size: int = sys.maxsize) -> str:
    """Of a file's first `size` bytes, or of any other content as a whole."""
    digest = hashlib.sha256()
    for piece in _pieces(content, size):
        digest.update(piece)
    return digest.hexdigest()


def tail(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - size))
        return file.read()
