"""A line on standard error every few seconds, for work that takes long.

`Progress` counts a loop's steps, `watching` describes work from another thread,
and `never_silent` fills every gap that those two leave. It runs this file, which so imports no Oddsbook.
"""

import math
import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

_heartbeats: list[int] = []


def interval() -> float:
    return float(os.environ.get("ODDSBOOK_PROGRESS_SECONDS", "3"))


def _name() -> str:
    return os.environ.get("ODDSBOOK_JOB", "oddsbook")


def _say(text: str) -> None:
    print(f"{_name()}: {text}", file=sys.stderr, flush=True)
    for pipe in _heartbeats:
        with suppress(OSError):
            os.write(pipe, b".")


@contextmanager
def never_silent(outputs: Sequence[int] = (2,)) -> Iterator[None]:
    """Write to the file descriptors `outputs` whenever nothing has reported for a few seconds."""
    if math.isinf(interval()):
        yield
        return
    # Longer than the interval, so that a line which says more comes first.
    patience = max(1.3 * interval(), 0.1)
    command = [sys.executable, "-I", "-S", __file__, _name(), str(patience), *map(str, outputs)]
    # A session of its own keeps Ctrl-C away from it.
    with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=outputs, start_new_session=True) as child:
        assert child.stdin
        _heartbeats.append(child.stdin.fileno())
        try:
            yield
        finally:
            _heartbeats.pop()
            child.kill()


@contextmanager
def watching(describe: Callable[[], str | None]) -> Iterator[None]:
    """For work that cannot report by itself: every few seconds, another thread says what `describe` finds."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(min(max(interval(), 0.05), threading.TIMEOUT_MAX)):
            if text := describe():
                _say(text)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


class Progress:
    def __init__(self, unit: str, total: int | None = None) -> None:
        self._unit, self._total = unit, total
        self._interval = interval()
        self._last = time.monotonic()

    def reached(self, done: int) -> None:
        now = time.monotonic()
        if now - self._last >= self._interval:
            self._last = now
            of_total = f" of {self._total:,}" if self._total else ""
            _say(f"{done:,}{of_total} {self._unit}")


def _beat(name: str, patience: float, outputs: list[int]) -> None:
    """Speaks for a silent process. No thread can, while a long call into FLINT holds Python's global lock.

    That process sends a byte whenever it reports by itself. When it ends, in whatever way, so does the input.
    """
    started = time.monotonic()
    while True:
        if not select.select([0], [], [], patience)[0]:
            for output in outputs:
                os.write(output, f"{name}: still working after {time.monotonic() - started:.0f} s\n".encode())
        elif not os.read(0, 4096):
            return


if __name__ == "__main__":
    # With a full disk or a closed terminal, the work goes on without this.
    with suppress(OSError):
        _beat(sys.argv[1], float(sys.argv[2]), list(map(int, sys.argv[3:])))
