"""Keeps the work on a large game within the memory that there is."""

import gc
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil

from oddsbook.support.errors import OddsbookError

# Past a cap of the system's, GMP aborts or the process is killed. The rest is for growth between two looks.
_USABLE_SHARE = 0.75
_SECONDS_BETWEEN_LOOKS = 0.005
_next_look = 0.0


class TooLarge(OddsbookError):
    """The work needs more memory than it may have."""


@cache
def _machine_bytes() -> int:
    """The machine's memory, or the least cap of this process's control groups, as in a container or Slurm."""
    caps = [psutil.virtual_memory().total]
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text(encoding="utf-8").splitlines():
            _, controllers, group = line.split(":", 2)
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            for level in (Path(group), *Path(group).parents):
                with suppress(OSError, ValueError):
                    caps.append(int(Path(f"/sys/fs/cgroup/{controllers}{level}/{name}").read_bytes()))
    return int(min(caps))


def require_room(max_megabytes: float | None, what: str, more_bytes: int = 0) -> None:
    """Raise `TooLarge` if the process, with `more_bytes` yet to come, passes `max_megabytes` or nears a cap.

    Cheap enough for every state of a loop. `what` starts the message, as in "solving the game".
    """
    global _next_look
    if not more_bytes and time.monotonic() < _next_look:
        return
    _next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
    use = psutil.Process().memory_info()
    caps = [(use.rss, _machine_bytes(), "this machine or job has")]
    caps += [(use.vms, resource.getrlimit(resource.RLIMIT_AS)[0], "`ulimit -v` allows")]
    caps += [(getattr(use, "data", 0), resource.getrlimit(resource.RLIMIT_DATA)[0], "`ulimit -d` allows")]
    for used, cap, source in caps:
        if cap != resource.RLIM_INFINITY and used + more_bytes > _USABLE_SHARE * cap:
            raise TooLarge(
                f"the game is too large: {what} comes too near the {cap / 1e6:,.0f} MB that {source}. "
                "Make the game smaller, or run it with more memory."
            )
    if max_megabytes is not None and use.rss + more_bytes > max_megabytes * 1e6:
        raise TooLarge(
            f"the game is too large: {what} takes more than max_megabytes ({max_megabytes:,.0f}). "
            "Make the game smaller, or raise max_megabytes."
        )


def peak_megabytes() -> float:
    """The most that this process has held."""
    unit_bytes = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit_bytes / 1e6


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
