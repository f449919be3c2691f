"""Observes what a user's code takes from outside: files, folders, modules and environment variables.

Each input is appended, with its state when it was first used, to the log that `LOG_VARIABLE` names.
So a job that hangs or fails still tells what it read, and so do the processes that it starts.
"""

import json
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass, field
from functools import cache, wraps
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from itertools import filterfalse
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from oddsbook.support.files import file_sha256, sha256
from oddsbook.support.paths import PACKAGE

LOG_VARIABLE = "ODDSBOOK_INPUTS"
RULES_MODULE = "oddsbook_rules"
_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
_OURS = f"{PACKAGE}{os.sep}"
# What a build or its shell sets for each job, and what a build adds to a folder.
_BUILD_VARIABLES = re.compile(
    r"ODDSBOOK_.*|.*_(NUM|MAXIMUM)_THREADS|TE?MP(DIR)?|PYTHON(HASHSEED|UTF8)|PYDANTIC_DISABLE_PLUGINS|LC_ALL|(OLD)?PWD|SHLVL|_"
)
_BUILD_ENTRIES = {"results", "logs", ".snakemake", "__pycache__"}
_SYSTEM = ("/proc/", "/sys/", os.devnull)
_KIND_OF_EVENT = {
    **dict.fromkeys(["open", "sqlite3.connect", "ctypes.dlopen"], "file"),
    **dict.fromkeys(["os.listdir", "os.scandir"], "listing"),
    **dict.fromkeys(["subprocess.Popen", "os.system", "os.posix_spawn", "socket.connect"], "unknown"),
}


def state_of(kind: str, name: str) -> str:
    """A text that changes when the input does."""
    if kind == "unknown":  # What another program answers cannot be known without asking it again.
        return os.urandom(8).hex()
    if kind == "variable":
        return sha256(ascii(os.environ.get(name)).encode())
    if kind == "variables":
        return sha256(ascii(sorted(filterfalse(_BUILD_VARIABLES.fullmatch, os.environ))).encode())
    try:
        if kind == "link":
            return os.readlink(name)
        if kind == "listing":
            return sha256(ascii(sorted(set(os.listdir(name)) - _BUILD_ENTRIES)).encode())
        if os.path.isdir(name):
            return "folder"
        status = os.stat(name)
        if kind in ("size", "status"):  # Rules may take the newest of some files.
            return f"{status.st_size} bytes" + f" at {status.st_mtime_ns}" * (kind == "status")
        # Reading a pipe would empty it.
        return file_sha256(Path(name)) if os.path.isfile(name) else state_of("unknown", name)
    except (OSError, ValueError):
        return "absent"


def append(log: str | Path, kind: str, name: str, state: str) -> None:
    with open(log, "a", encoding="ascii") as file:
        file.write(json.dumps([kind, name, state]) + "\n")


def is_installed(path: str) -> bool:
    return path.startswith((_STANDARD_LIBRARY, _OURS)) or "/site-packages" in path or "/dist-packages" in path


def _is_own(module: ModuleType) -> bool:
    """A package with no `__init__.py` has folders in place of a file."""
    attributes = getattr(module, "__dict__", {})
    if isinstance(path := attributes.get("__file__"), str):
        return attributes.get("__name__") == RULES_MODULE or (path.endswith(".py") and not is_installed(path))
    spec = attributes.get("__spec__")
    if not isinstance(spec, ModuleSpec) or spec.origin:
        return False
    return any(not is_installed(folder) for folder in spec.submodule_search_locations or ())


# A notebook has thousands of these, and each load of a file asks several times which modules are the user's.
_libraries: dict[str, ModuleType] = {}


def own_modules() -> dict[str, ModuleType]:
    own = {}
    for name, module in list(sys.modules.items()):
        if _libraries.get(name) is module:
            continue
        if not name.startswith("__") and _is_own(module):
            own[name] = module
        elif "__file__" in getattr(module, "__dict__", {}):
            _libraries[name] = module
    return own


@dataclass(eq=False)
class Observer:
    """Also an import finder. `sources` are the files whose code is the user's."""

    folders: Sequence[str]
    sources: set[str]
    log: str | None
    # The folder that this last entered. Rules that enter another themselves keep it.
    current: str
    _seen: set[tuple[str, str]] = field(default_factory=set)

    def is_users_call(self, through_imports: bool = False) -> bool:
        """False for what Oddsbook does itself, and for what a library does as it is imported."""
        for frame, _ in traceback.walk_stack(sys._getframe(1)):
            path, function = frame.f_code.co_filename, frame.f_code.co_name
            if path in self.sources:
                return True
            is_ours = function in ("note", "note_path") if path == __file__ else path.startswith(_OURS)
            is_import = path.startswith("<frozen importlib") and not through_imports
            if is_ours or is_import or (function == "<module>" and is_installed(path)):
                return False
        # A thread that the rules started may hold only a library's frames.
        return self.log is not None

    def note(self, kind: str, name: str) -> None:
        if self.log and (kind, name) not in self._seen:
            self._seen.add((kind, name))
            append(self.log, kind, name, state_of(kind, name))

    def note_path(self, kind: str, path: Any) -> None:
        """A relative path means the first folder that has it, which becomes the current one."""
        if not isinstance(path, str | bytes | os.PathLike):
            return
        name, here = os.fsdecode(path), os.getcwd()
        is_sought = here == self.current and not os.path.isabs(name)
        places = {folder: os.path.join(folder, name) for folder in (self.folders if is_sought else [here])}
        for folder, full in places.items():
            if not (is_installed(full) or "__pycache__" in full or full.startswith(_SYSTEM)):
                self.note(kind, full)
            if is_sought and os.path.exists(full):
                self.enter(folder)
                return
        if is_sought:
            self.enter(self.folders[0])

    def enter(self, folder: str) -> None:
        if os.getcwd() == self.current != folder:
            os.chdir(folder)
            self.current = folder

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        entries = [os.path.join(folder, entry) for entry in path or sys.path for folder in self.folders]
        entries = list(dict.fromkeys(map(os.path.normpath, entries)))
        if name in sys.stdlib_module_names:
            # A file such as numbers.py must not take the place of a module that a library needs.
            return PathFinder.find_spec(name, [entry for entry in entries if is_installed(entry + os.sep)])
        spec = PathFinder.find_spec(name, entries)
        if not (spec and is_installed(spec.origin or "")) and self.is_users_call(through_imports=True):
            self.note("variable", "PYTHONPATH")
            for entry in entries:
                if not is_installed(entry + os.sep):
                    if os.path.isfile(entry):  # A zip file of modules.
                        self.note("file", entry)
                    for ending in (".py", "", "/__init__.py"):
                        self.note("size", os.path.join(entry, name.rpartition(".")[2] + ending))
            if spec and spec.origin:
                self.note("file", spec.origin)
        return spec


_observers: list[Observer] = []


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _KIND_OF_EVENT and _observers and (observer := _observers[-1]).is_users_call():
        kind = _KIND_OF_EVENT[event]
        if kind == "unknown":
            observer.note(kind, event)
        elif event == "open" and (arguments[2] & os.O_TRUNC or arguments[2] & os.O_ACCMODE == os.O_WRONLY):
            observer.enter(observer.folders[0])
        elif event == "sqlite3.connect":
            observer.note_path(kind, re.sub(r"^file:([^?]*).*", r"\1", os.fsdecode(arguments[0])))
        else:
            observer.note_path(kind, "." if arguments[0] is None else arguments[0])


@cache
def _listen() -> None:
    """An audit hook slows `id` and cannot be removed, so it is added only once it is needed."""
    sys.addaudithook(_on_event)


@contextmanager
def replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    """As `unittest.mock.patch.object`, which is slow to import."""
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


def _spying(owner: Any, name: str, note: Callable[..., None]) -> Any:
    """For the calls that raise no audit event."""
    original = getattr(owner, name)

    @wraps(original)
    def spy(*arguments: Any, **keywords: Any) -> Any:
        if arguments and _observers and _observers[-1].is_users_call():
            note(_observers[-1], *arguments)
        return original(*arguments, **keywords)

    return replaced(owner, name, spy)


def _note_variable(observer: Observer, _: Any, key: Any) -> None:
    if isinstance(key, str | bytes) and not _BUILD_VARIABLES.fullmatch(os.fsdecode(key)):
        observer.note("variable", os.fsdecode(key))


@contextmanager
def _importing_afresh(observer: Observer) -> Iterator[None]:
    """The user's modules are compiled from their text, and forgotten afterwards."""
    cached_code = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if is_installed(loader.path):
            return cached_code(loader, name)
        observer.sources.add(loader.path)
        observer.note_path("file", loader.path)
        return compile(loader.get_data(loader.path), loader.path, "exec", dont_inherit=True)

    # A library that Oddsbook has imported gives way to a module of the same name beside the rules.
    beside = {path.stem for path in Path(observer.folders[0]).glob("[!_]*.py")}
    beside -= {*sys.stdlib_module_names, PACKAGE.name}

    def set_aside() -> dict[str, ModuleType]:
        names = {*own_modules(), *(name for name in list(sys.modules) if name.partition(".")[0] in beside)}
        return {name: sys.modules.pop(name) for name in names}

    earlier = set_aside()
    PathFinder.invalidate_caches()
    with (
        replaced(SourceFileLoader, "get_code", get_code),
        replaced(sys, "path", [observer.folders[0], *sys.path]),
    ):
        sys.meta_path.insert(sys.meta_path.index(PathFinder), observer)
        try:
            yield
        finally:
            sys.meta_path.remove(observer)
            set_aside()
            sys.modules.update(earlier)


@contextmanager
def observed(folders: Sequence[str], sources: set[str], is_logged: bool) -> Iterator[None]:
    """Run code in the first of the folders. `sources` gains the file of each module of the user's."""
    observer = Observer(folders, sources, os.environ.get(LOG_VARIABLE) if is_logged else None, folders[0])
    with ExitStack() as stack:
        stack.enter_context(chdir(folders[0]))
        stack.enter_context(_importing_afresh(observer))
        if observer.log or len(folders) > 1:
            _listen()
            for name in ("stat", "lstat", "access"):
                stack.enter_context(_spying(os, name, lambda by, path, *_: by.note_path("status", path)))
            stack.enter_context(_spying(os, "readlink", lambda by, path: by.note_path("link", path)))
            stack.enter_context(_spying(type(os.environ), "__getitem__", _note_variable))
            stack.enter_context(_spying(type(os.environ), "__iter__", lambda by, _: by.note("variables", "")))
        _observers.append(observer)
        stack.callback(_observers.pop)
        yield
