"""The ledger of the results that Oddsbook made. A build deletes and overwrites no other file.

A job enters each file, by its path and digest, before the file takes its place. A build starts by entering
the sealed artifacts and what they list, so the ledger need not come along with a copy of the results.
No folder of results may be a rule's output, because Snakemake would empty it.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import file_sha256
from oddsbook.support.paths import RESULTS, STATE


class InTheWay(OddsbookError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is in the way: Oddsbook did not make it. "
            "Move it elsewhere, or build in another folder with --directory."
        )


def _entry(path: Path) -> Path:
    """A file for each result, since jobs on a cluster cannot safely append to one."""
    return STATE / "ledger" / f"{path}.sha256"


def _digests(path: Path) -> list[str]:
    try:
        return _entry(path).read_text(encoding="ascii", errors="replace").split()
    except OSError:
        return []


def enter(path: Path, digest: str) -> None:
    """Earlier digests stay, since the write that follows may be interrupted."""
    if digest not in _digests(path):
        _entry(path).parent.mkdir(parents=True, exist_ok=True)
        with _entry(path).open("a", encoding="ascii") as entry:
            entry.write(f"\n{digest}")


def is_ours(path: Path) -> bool:
    digests = _digests(path)
    return bool(digests) and path.is_file() and not path.is_symlink() and file_sha256(path) in digests


def require_free(path: Path) -> None:
    if os.path.lexists(path) and not is_ours(path):
        raise InTheWay(path)


def claim(path: Path, content: Path) -> None:
    """Before `content` is renamed to `path`."""
    if path.absolute().is_relative_to(RESULTS.absolute()):
        path = path.absolute().relative_to(Path.cwd())
        require_free(path)
        enter(path, file_sha256(content))


def files_in(folder: Path) -> Iterator[Path]:
    """Those that were ever entered, and are still as Oddsbook made them."""
    ledger = STATE / "ledger"
    entries = sorted((ledger / folder).rglob("*.sha256"))
    return filter(is_ours, (entry.relative_to(ledger).with_suffix("") for entry in entries))


def remove(path: Path) -> None:
    """If it is Oddsbook's."""
    if is_ours(path):
        path.unlink(missing_ok=True)
        _entry(path).unlink(missing_ok=True)


def remove_all_but(kept: Collection[Path], folder: Path) -> None:
    """Oddsbook's other files in the folder, and the folders within it that this leaves empty."""
    for path in set(files_in(folder)).difference(kept):
        remove(path)
        with suppress(OSError):
            for parent in path.relative_to(folder).parents[:-1]:
                (folder / parent).rmdir()
