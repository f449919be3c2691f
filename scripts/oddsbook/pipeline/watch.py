"""`oddsbook run --watch` builds again whenever a file that the build read is saved."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from oddsbook.pipeline import watched
from oddsbook.support import scratch
from oddsbook.support.paths import WATCH_VARIABLE

_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_TO_STOP = 5


def _stop(build: subprocess.Popen[bytes]) -> None:
    """First as Ctrl-C does, on which Snakemake cancels a cluster's jobs."""
    if build.poll() is None:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(build.pid, signal.SIGINT)
            build.wait(_SECONDS_TO_STOP)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(build.pid, signal.SIGKILL)
        build.wait()


def _build_until_a_save(command: Sequence[str], states: watched.States, listing: Path) -> watched.States:
    """A save also ends a build that is under way, which may be one that never ends."""
    listing.unlink(missing_ok=True)
    environment = os.environ | {WATCH_VARIABLE: str(listing)}
    build = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, process_group=0)
    try:
        while build.poll() is None and not watched.changed(states := watched.with_list(states, listing)):
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    finally:
        _stop(build)
    states = watched.with_list(states, listing) | states
    if not watched.changed(states):
        print("\nWatching for changes. Ctrl-C stops.", file=sys.stderr, flush=True)
    while not watched.changed(states):
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return states


def watch(command: Sequence[str], configs: Sequence[str]) -> NoReturn:
    """A file stays watched once it has been read, since a broken config hides the files that it names."""
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    states = watched.states_of(configs)
    with tempfile.TemporaryDirectory(prefix="oddsbook-") as folder:
        scratch.hold(Path(folder))
        while True:
            states = _build_until_a_save(command, states, Path(folder, "read.json"))
            names = ", ".join(Path(path).name for path in watched.changed(states))
            print(f"\nChanged: {names}", file=sys.stderr, flush=True)
            # An editor may save in several steps.
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            states = watched.states_of(states)
