"""What a rules file finds around it while it runs: its own files, somewhere to print, and a watch."""

import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from oddsbook.frontends.rules.companions import Stored, reads_files, unpack
from oddsbook.frontends.rules.labels import label
from oddsbook.support.paths import PACKAGE
from oddsbook.support.progress import watching


@contextmanager
def among_own_files(name: str, source: str, files: Mapping[str, Stored]) -> Iterator[Path | None]:
    """Yields the folder that holds the copies, which is then the current one. None if there is no need."""
    with ExitStack() as stack:
        # Standard output may be a command's JSON.
        stack.enter_context(redirect_stdout(sys.stderr))
        folder = None
        if files or "__file__" in source:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="oddsbook-"))).resolve()
            folder = unpack({name: source, **files}, scratch)
            stack.enter_context(chdir(folder))
            stack.enter_context(_importing_from(folder, (str(scratch), *files)))
        if reads_files(source) or files:
            tracked = [*files, sys.prefix, sys.base_prefix, *([str(scratch)] if folder else [])]
            stack.enter_context(_warning_of_other_files(_Reader(name, folder, tuple(tracked))))
        yield folder


@contextmanager
def _importing_from(folder: Path, tracked: tuple[str, ...]) -> Iterator[None]:
    """The modules are forgotten afterwards: the next game may have others of the same names."""
    own = {path.stem for path in folder.iterdir() if path.suffix == ".py" or any(path.rglob("*.py"))}
    own -= sys.stdlib_module_names | {PACKAGE.name}

    def set_aside() -> dict[str, Any]:
        names = [name for name, module in sys.modules.items() if name.partition(".")[0] in own]
        return {name: sys.modules.pop(name) for name in names}

    hidden, search_path = set_aside(), list(sys.path)
    loaded_before = set(sys.modules)
    # After the standard library, so that a file such as numbers.py does not take a module's place.
    library = str(Path(os.__file__).parent)
    sys.path.insert(sys.path.index(library) + 1 if library in sys.path else 0, str(folder))
    try:
        yield
    finally:
        set_aside()
        # The rules may have put other folders on the path.
        for name in sys.modules.keys() - loaded_before:
            if str(getattr(sys.modules[name], "__file__", None)).startswith(tracked):
                del sys.modules[name]
        for entry in set(sys.path) - set(search_path):
            sys.path_importer_cache.pop(entry, None)
        sys.path[:] = search_path
        sys.modules.update(hidden)


@dataclass
class _Reader:
    name: str
    folder: Path | None
    tracked: tuple[str, ...]
    warned: set[str] = field(default_factory=set)

    def is_calling(self, frame: FrameType) -> bool:
        """Whether the user's code opens the file, and not an import or Oddsbook itself."""
        for caller, _ in traceback.walk_stack(frame):
            path = caller.f_code.co_filename
            if path == self.name or (self.folder and path.startswith(str(self.folder))):
                return True
            if path.startswith(("<frozen importlib", str(PACKAGE))):
                return False
        return False


_readers: list[_Reader] = []


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _readers or not isinstance(arguments[0], str | os.PathLike):
        return
    reader, path = _readers[-1], Path(arguments[0]).absolute()
    is_news = not str(path).startswith(reader.tracked) and str(path) not in reader.warned
    if is_news and "r" in (arguments[1] or "") and path.is_file() and reader.is_calling(sys._getframe(1)):
        reader.warned.add(str(path))
        advice = "so changing it reruns nothing. List it under the game's `files`"
        print(
            f"Warning: {reader.name} reads {arguments[0]}, which is not tracked, {advice}.", file=sys.stderr
        )


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)


@contextmanager
def _warning_of_other_files(reader: _Reader) -> Iterator[None]:
    _listen()
    _readers.append(reader)
    try:
        yield
    finally:
        _readers.pop()


@contextmanager
def naming_stuck_calls(place_of: Callable[[FrameType, int | None], str | None]) -> Iterator[None]:
    """Say where the user's code is, and about which state, when one call lasts from one look to the next."""
    thread = threading.get_ident()
    last_seen: FrameType | None = None

    def describe() -> str | None:
        nonlocal last_seen
        stack = traceback.walk_stack(sys._current_frames()[thread])
        own = [(frame, where) for frame, line in stack if (where := place_of(frame, line))]
        call, earlier = (own[-1][0] if own else None), last_seen
        last_seen = call
        if call is None or call is not earlier:
            return None
        code = call.f_code
        about = f" about state {label(call.f_locals.get(code.co_varnames[0]))}" if code.co_argcount else ""
        return f"`{code.co_name}` has not answered{about}. It is at {own[0][1]}"

    with watching(describe):
        yield
