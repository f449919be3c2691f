"""A line on standard error every few seconds, for jobs that take long."""

import os
import sys
import time


class Progress:
    def __init__(self, unit: str, total: int | None = None) -> None:
        self._unit, self._total = unit, total
        self._interval = float(os.environ.get("ODDSBOOK_PROGRESS_SECONDS", "3"))
        self._last = time.monotonic()

    def reached(self, done: int) -> None:
        now = time.monotonic()
        if now - self._last >= self._interval:
            self._last = now
            of_total = f" of {self._total:,}" if self._total else ""
            job = os.environ.get("ODDSBOOK_JOB", "oddsbook")
            print(f"{job}: {done:,}{of_total} {self._unit}", file=sys.stderr, flush=True)
