"""The files that a build has read, with their state at that time. `oddsbook run --watch` waits for a change.

The list is of what reading the config opened, or looked for. So it holds a rules file, its modules
and its data, even missing ones, and it is there even when the config is refused.
"""

import json
import os
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oddsbook.frontends.rules.companions import SOUGHT
from oddsbook.support.files import write_file
from oddsbook.support.paths import PACKAGE, WATCH_VARIABLE

States = dict[str, str]


def _state(path: str) -> str:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return "absent"
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"


def states_of(paths: Iterable[str | Path]) -> States:
    return {path: _state(path) for path in map(os.path.abspath, paths)}


def changed(states: States) -> list[str]:
    return [path for path, state in states.items() if _state(path) != state]


def read_list(listing: Path) -> States:
    states: States = json.loads(listing.read_bytes()) if listing.is_file() else {}
    return states


@contextmanager
def listing_what_is_read() -> Iterator[Callable[[Iterable[Path]], None]]:
    """Yields a function that adds more paths. Does nothing except under --watch."""
    if not (listing := os.environ.pop(WATCH_VARIABLE, None)):
        yield lambda _: None
        return
    states: States = {}
    libraries = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), f"{PACKAGE}/")
    is_listening = True

    def add(paths: Iterable[str | Path]) -> None:
        for path, state in states_of(paths).items():
            if not path.startswith(libraries) and "__pycache__" not in path:
                states.setdefault(path, state)

    def listen(event: str, arguments: tuple[Any, ...]) -> None:
        if is_listening and event == SOUGHT:
            add(arguments)
        elif is_listening and event == "open" and not isinstance(arguments[0], int):
            path, _, flags = arguments
            # A syntax error in unnamed code opens "". As a path that is the folder, which each build changes.
            if path and flags & os.O_ACCMODE == os.O_RDONLY:
                add([os.fsdecode(path)])

    sys.addaudithook(listen)
    try:
        yield add
    finally:
        is_listening = False  # A hook cannot be removed.
        write_file(Path(listing), json.dumps(states).encode())
