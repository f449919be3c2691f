"""The files that a build has read, with their state at that time. `oddsbook run --watch` waits for a change.

The list is of what reading the config opened, even in vain, so it is there when the config is refused.
What the rules read is added from the jobs' logs, while they run.
"""

import json
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oddsbook.frontends.inputs import is_installed, state_of
from oddsbook.pipeline.rule_inputs import paths_read
from oddsbook.support.files import write_file
from oddsbook.support.paths import WATCH_VARIABLE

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
