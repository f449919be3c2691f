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
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from oddsbook.pipeline import job_log
from oddsbook.support import progress
from oddsbook.support.errors import clipped

_CLEAR_LINE = "\r\x1b[K"
_SECONDS_BETWEEN_REDRAWS = 0.25


@dataclass(frozen=True)
class _Job:
    name: str
    log: Path


class Display:
    """Follows the events of Snakemake's logger. What an option such as --lint prints is left as it is."""

    def __init__(self, text_of: Callable[[logging.LogRecord], str]) -> None:
        # Snakemake's own account of a failure, for one that no job's log explains.
        self.errors: list[str] = []
        self._text_of = text_of
        self._in_place = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._started = time.monotonic()
        self._is_building = False
        # What Snakemake said before any job. A build shows only the latest, and in passing.
        self._opening: list[str] = []
        self._steps_done = self._steps = 0
        self._running: dict[int, _Job] = {}
        self._shown: set[str] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def follow(self, record: logging.LogRecord) -> None:
        with self._lock:
            self._follow(record, vars(record))

    def _follow(self, record: logging.LogRecord, fields: dict[str, Any]) -> None:
        match fields.get("event"):
            case LogEvent.WORKFLOW_STARTED:
                self._is_building = True
                threading.Thread(target=self._keep_drawing, daemon=True).start()
            case LogEvent.RUN_INFO:
                self._steps = fields["stats"]["total"]
            case LogEvent.PROGRESS:
                self._steps_done, self._steps = fields["done"], fields["total"]
            case LogEvent.JOB_INFO:
                name = f"{fields['rule_name']} {fields['wildcards'].get('game', '')}".strip()
                for log in fields["log"]:
                    self._running[fields["jobid"]] = _Job(name, Path(log).absolute())
            case LogEvent.JOB_FINISHED:
                if job := self._running.pop(fields["job_id"], None):
                    self._show(job_log.remarks(job.log))
            case LogEvent.JOB_ERROR:
                self._running.pop(fields["jobid"], None)
                self.errors.append(record.getMessage())
            case _ if record.levelno >= logging.ERROR and self._steps:
                self.errors.append(self._text_of(record))
            case _ if record.levelno >= logging.WARNING and self._is_building:
                self._show([self._text_of(record)])
            case _ if not self._steps:
                self._opening.append(self._text_of(record))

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
        seconds = f"{time.monotonic() - self._started:.0f} s"
        if not self._steps:
            return f"[{seconds}] {' '.join(''.join(self._opening[-1:]).split())}"
        jobs = [job_log.progress(job.log) or job.name for job in self._running.values()]
        return f"[{self._steps_done}/{self._steps} steps, {seconds}] {'; '.join(jobs)}".strip()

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
            if not self._closed.is_set():
                self._closed.set()
                self._clear()
                self._show([] if self._is_building else self._opening)
