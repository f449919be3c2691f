"""`oddsbook run --watch` builds again whenever a file that the build read is saved.

The build lists what reading the config opened, even in vain, so the list is there when the config is refused.
What the rules read is added from the jobs' logs, while they run.
"""

import json
import os
import signal
import stat
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from oddsbook.frontends.inputs import is_installed, state_of
from oddsbook.pipeline.rule_inputs import paths_read
from oddsbook.support import scratch
from oddsbook.support.files import write_file
from oddsbook.support.paths import WATCH_VARIABLE

_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_TO_STOP = 5
States = dict[str, str]


def _state(path: str) -> str:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return "absent"
    if stat.S_ISDIR(status.st_mode):
        return state_of("listing", path)
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"


def states_of(paths: Iterable[str | Path]) -> States:
    return {path: _state(path) for path in map(os.path.abspath, paths)}


def changed(states: States) -> list[str]:
    return [path for path, state in states.items() if _state(path) != state]


def with_list(known: States, listing: Path) -> States:
    if not listing.is_file():
        return known
    build, listed = json.loads(listing.read_bytes())
    new = set(map(os.path.abspath, paths_read(Path(build)))) - known.keys()
    return known | states_of(new) | dict(listed)


@contextmanager
def listing_what_is_read() -> Iterator[Callable[[Iterable[Path]], None]]:
    """Yields a function that adds more paths. Does nothing except under --watch."""
    if not (listing := os.environ.pop(WATCH_VARIABLE, None)):
        yield lambda _: None
        return
    states: States = {}
    is_listening = True

    def add(paths: Iterable[str | Path]) -> None:
        for path, state in states_of(paths).items():
            if not is_installed(path) and "__pycache__" not in path:
                states.setdefault(path, state)

    def listen(event: str, arguments: tuple[Any, ...]) -> None:
        if is_listening and event == "open" and not isinstance(arguments[0], int):
            path, _, flags = arguments
            # A syntax error in unnamed code opens "". As a path that is the folder, which each build changes.
            if path and flags & os.O_ACCMODE == os.O_RDONLY:
                add([os.fsdecode(path)])

    sys.addaudithook(listen)
    try:
        yield add
    finally:
        is_listening = False  # A hook cannot be removed.
        write_file(Path(listing), json.dumps([str(Path.cwd()), states]).encode())


def _stop(build: subprocess.Popen[bytes]) -> None:
    """First as Ctrl-C does, on which Snakemake cancels a cluster's jobs."""
    if build.poll() is None:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(build.pid, signal.SIGINT)
            build.wait(_SECONDS_TO_STOP)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(build.pid, signal.SIGKILL)
        build.wait()


def _build_until_a_save(command: Sequence[str], states: States, listing: Path) -> States:
    """A save also ends a build that is under way, which may be one that never ends."""
    listing.unlink(missing_ok=True)
    environment = os.environ | {WATCH_VARIABLE: str(listing)}
    build = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, process_group=0)
    try:
        while build.poll() is None and not changed(states := with_list(states, listing)):
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    finally:
        _stop(build)
    states = with_list(states, listing) | states
    if not changed(states):
        print("\nWatching for changes. Ctrl-C stops.", file=sys.stderr, flush=True)
    while not changed(states):
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return states


def watch(command: Sequence[str], configs: Sequence[str]) -> NoReturn:
    """A file stays watched once it has been read, since a broken config hides the files that it names."""
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    states = states_of(configs)
    with tempfile.TemporaryDirectory(prefix="oddsbook-") as folder:
        scratch.hold(Path(folder))
        while True:
            states = _build_until_a_save(command, states, Path(folder, "read.json"))
            names = ", ".join(Path(path).name for path in changed(states))
            print(f"\nChanged: {names}", file=sys.stderr, flush=True)
            # An editor may save in several steps.
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            states = states_of(states)
