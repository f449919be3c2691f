"""The memory that a search of a large game takes."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# The GNU C library's number for the size from which a block gets pages of its own.
_M_MMAP_THRESHOLD = -3


def peak_megabytes() -> float:
    """The most that this process has held, or 0 where the system does not say."""
    if sys.platform == "win32":
        return 0.0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1e-6 if sys.platform == "darwin" else 1024e-6
    )


def return_freed_memory() -> None:
    """Now and from now on. The GNU C library would keep freed arrays of up to 32 MB for later use."""
    gc.collect()  # It also drops Python's spare tuples, which hold on to their pages.
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.mallopt(_M_MMAP_THRESHOLD, 2**20)
        library.malloc_trim(0)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python's cycle collector would walk the millions of tuples of a game again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
