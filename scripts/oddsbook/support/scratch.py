"""Temporary folders that the next build removes, if their process was killed before it could."""

import fcntl
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

_LOCK = ".oddsbook-scratch.lock"


def hold(folder: Path) -> None:
    """Mark a new temporary folder with a lock, which dies with this process."""
    with suppress(OSError):  # Some file systems have no locks.
        descriptor, name = tempfile.mkstemp(dir=folder)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        Path(name).rename(folder / _LOCK)


def remove_abandoned() -> None:
    for prefix in ("snakemake", "oddsbook-"):
        for folder in Path(tempfile.gettempdir()).glob(f"{prefix}????????"):
            with suppress(OSError), (folder / _LOCK).open("r+b") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if folder.stat().st_uid == os.getuid():
                    shutil.rmtree(folder)
