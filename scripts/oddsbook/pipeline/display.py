"""The short display of `oddsbook run`: one line of progress in place of Snakemake's account of each job."""

import logging
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from oddsbook.pipeline import job_log
from oddsbook.support import progress
from oddsbook.support.errors import clipped

_OPENING_REMARKS = ("Building DAG of jobs", "Workflow has started", "Assuming unrestricted", "host:")
_ON_SIGNALS = ("Terminating processes", "Will exit after finishing")
_CLEAR_LINE = "\r\x1b[K"
_SECONDS_BETWEEN_REDRAWS = 0.25


@dataclass(frozen=True)
class _Job:
    name: str
    log: Path


class Display(logging.Filter):
    """A filter for Snakemake's terminal handler. Until jobs run, it lets nearly all pass.

    So an option that only prints, such as --list or --lint, is left as it is.
    """

    def __init__(self, is_executing: Callable[[], bool]) -> None:
        super().__init__()
        self._is_executing = is_executing
        self._in_place = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._started = time.monotonic()
        self._steps_done = self._steps = 0
        self._running: dict[int, _Job] = {}
        self._shown: set[str] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._errors: list[str] = []
        self._is_interrupted = False

    @property
    def errors(self) -> list[str]:
        """Snakemake's own account of a failure, for one that no job's log explains."""
        return ["Interrupted. The next build goes on from here."] if self._is_interrupted else self._errors

    def filter(self, record: logging.LogRecord) -> bool:
        if not self._is_executing():
            return not str(record.msg).startswith(_OPENING_REMARKS)
        with self._lock:
            self._follow(record)
        return False

    def _follow(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        event = str(fields.get("event"))
        if event == "run_info":
            self._steps = fields["stats"]["total"]
            threading.Thread(target=self._keep_drawing, daemon=True).start()
        elif event == "progress":
            self._steps_done, self._steps = fields["done"], fields["total"]
        elif event == "job_info":
            name = f"{fields['rule_name']} {fields['wildcards'].get('game', '')}".strip()
            for log in fields["log"]:
                self._running[fields["jobid"]] = _Job(name, Path(log).absolute())
        elif event == "job_finished":
            if job := self._running.pop(fields["job_id"], None):
                self._show(job_log.remarks(job.log))
        elif event == "job_error":
            self._running.pop(fields["jobid"], None)
            self._errors.append(str(record.msg))
        elif str(record.msg).startswith(_ON_SIGNALS):
            self._is_interrupted = True
        elif record.levelno >= logging.ERROR:
            self._errors.append(str(record.msg))
        elif record.levelno == logging.WARNING:
            self._show([str(record.msg)])

    def _show(self, lines: Iterable[str]) -> None:
        """Each job of a game may give the same warning."""
        if (text := "\n".join(lines)) and text not in self._shown:
            self._shown.add(text)
            self._clear()
            print(text, file=sys.stderr, flush=True)

    def _clear(self) -> None:
        if self._in_place:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    def _line(self) -> str:
        jobs = [job_log.progress(job.log) or job.name for job in self._running.values()]
        line = f"[{self._steps_done}/{self._steps} steps, {time.monotonic() - self._started:.0f} s]"
        return f"{line} {'; '.join(jobs)}".strip()

    def _keep_drawing(self) -> None:
        pause = _SECONDS_BETWEEN_REDRAWS
        if not self._in_place:
            pause = min(max(pause, progress.interval()), threading.TIMEOUT_MAX)
        while not self._closed.wait(pause):
            with self._lock:
                if self._closed.is_set():
                    return
                if self._in_place:
                    line = clipped(self._line(), shutil.get_terminal_size().columns - 1)
                    print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
                else:
                    print(clipped(self._line(), 300), file=sys.stderr, flush=True)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            self._clear()
