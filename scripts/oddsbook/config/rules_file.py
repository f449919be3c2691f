"""A rules file: what is published of it, and where it lies, which is not."""

import base64
import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any, Self

from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import file_sha256, sha256

# A file's text, or {"base64": ...}, or {"sha256": ..., "path": ...} for one that is too large to copy.
Stored = str | Mapping[str, str]

MOST_STORED_BYTES = 4_000_000
MOST_FILES = 1_000
_OUR_FOLDERS = ("results", "logs", "__pycache__")


@dataclass(frozen=True)
class Home:
    """Where the rules lie on the writer's machine."""

    # Those of the rules, of the config and of the build: where a relative path is looked for.
    folders: Sequence[str]
    # Each absolute path among the parameters, by the name that stands for it in results.
    paths: dict[str, str] = field(default_factory=dict)

    def hide(self, parameter: Any) -> Any:
        """The parameter as results show it. Raises ValueError if two paths would look alike."""
        if isinstance(parameter, list | tuple):
            return list(map(self.hide, parameter))
        if not is_absolute_path(parameter):
            return parameter
        name = public_name(parameter, self.folders[0])
        if self.paths.setdefault(name, str(parameter)) != str(parameter):
            raise ValueError(f"results would show two paths as {name}. Write them relative to the rules")
        return name

    def reveal(self, parameter: Any) -> Any:
        if isinstance(parameter, tuple):
            return tuple(map(self.reveal, parameter))
        return self.paths.get(parameter, parameter) if isinstance(parameter, str) else parameter


class Source(str):
    """The text of a rules file, with its origin. Writing it as JSON leaves the origin behind."""

    home: Home | None
    # A module, an object or a function that stands in for a file.
    live: Any

    def __new__(cls, text: str, home: Home | None = None, live: Any = None) -> Self:
        source = super().__new__(cls, text)
        source.home, source.live = home, live
        return source


@dataclass(frozen=True)
class RulesFile:
    """With neither `home` nor `live` it is a stored copy, which runs among copies of its `files`."""

    name: str
    source: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, Stored] = field(default_factory=dict)
    home: Home | None = None
    live: Any = None


# A stack, of which `rules_at` sets the top.
_homes: list[Mapping[str, Home]] = [{}]


@contextmanager
def rules_at(homes: Mapping[str, Home]) -> Iterator[None]:
    """Tell a job, which reads its specs from JSON, where the rules with each text lie."""
    _homes.append(homes)
    try:
        yield
    finally:
        _homes.pop()


def home_of(source: str) -> Home | None:
    return source.home if isinstance(source, Source) else _homes[-1].get(source)


def is_absolute_path(value: Any) -> bool:
    """A word such as `/` or `/x/o` is none, since it leads nowhere."""
    parts = PurePath(value).parts if isinstance(value, str | PurePath) else ()
    return len(parts) > 1 and parts[0] == os.sep and os.access(Path(*parts[:2]), os.F_OK)


def public_name(path: str | PurePath, folder: str | PurePath | None = None) -> str:
    """An absolute path, with nothing of what lies outside the folder."""
    path = PurePath(os.path.normpath(path))
    return str(path.relative_to(folder)) if folder and path.is_relative_to(folder) else f".../{path.name}"


def without_folders(text: str, folder: Path | None) -> str:
    """A message, with each absolute path in it shortened to its public name."""

    def shortened(match: re.Match[str]) -> str:
        return public_name(match[0], folder) if is_absolute_path(match[0]) else match[0]

    # Only quotes tell where a path with spaces ends.
    return re.sub(r"(?<=')/[^']+(?=')|(?<![\w./])/[^\s'\"),]+", shortened, text.replace(f"{folder}/", ""))


def listed_files(patterns: Iterable[str], folders: Sequence[str]) -> dict[str, Path]:
    """What `files:` lists, each by the name that the rules know it by. Raises ValueError with the cause."""
    files: dict[str, Path] = {}
    for pattern in patterns:
        for folder in folders:
            is_name = Path(folder, pattern).exists()
            # Unlike Path.glob, this passes over hidden files.
            matches = glob.iglob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
            # `**/*.csv` would take in the last build's tables.
            unnamed = set(_OUR_FOLDERS).difference(PurePath(pattern).parts)
            names = (
                [pattern] if is_name else [own for own in matches if unnamed.isdisjoint(PurePath(own).parts)]
            )
            if found := [(file, folder) for name in names for file in _files_in(Path(name), folder)]:
                break
        else:
            raise ValueError(f"found no file {pattern!r} beside the rules or the config")
        for file, folder in found:
            name = public_name(file, folders[0]) if file.is_absolute() else os.path.normpath(file)
            if not files.setdefault(name, folder / file).samefile(folder / file):
                raise ValueError(f"two files would be stored as {name}. Write them relative to the rules")
        if len(files) > MOST_FILES:
            raise ValueError(f"expected at most {MOST_FILES:,} files. The rules may read others unlisted")
    return dict(sorted(files.items()))


def _files_in(path: Path, folder: str) -> Iterator[Path]:
    """A folder stands for its files, except hidden ones, links and Oddsbook's own."""
    if (folder / path).is_file():
        yield path
    elif (folder / path).is_dir() and path.name not in _OUR_FOLDERS:
        for inner in sorted((folder / path).iterdir()):
            if not inner.name.startswith(".") and not inner.is_symlink():
                yield from _files_in(path / inner.name, folder)


def packed(files: Mapping[str, Path]) -> dict[str, Stored]:
    stored: dict[str, Stored] = {}
    room = MOST_STORED_BYTES
    for name, path in files.items():
        if path.stat().st_size > room:
            stored[name] = {"sha256": file_sha256(path), "path": name}
            continue
        content = path.read_bytes()
        room -= len(content)
        try:
            stored[name] = content.decode()
        except UnicodeDecodeError:
            stored[name] = {"base64": base64.b64encode(content).decode()}
    return stored


def is_copied(stored: Stored) -> bool:
    return isinstance(stored, str) or "base64" in stored


def _content(stored: Stored) -> bytes:
    if isinstance(stored, str):
        return stored.encode()
    if "base64" in stored:
        return base64.b64decode(stored["base64"])
    path = Path(stored["path"])
    if not path.is_file() or sha256(content := path.read_bytes()) != stored["sha256"]:
        raise OddsbookError(
            f"the rules read {path}, of which the results hold only a digest. It is missing or changed: "
            "put the writer's file at that path."
        )
    return content


def unpack(file: RulesFile, scratch: Path) -> Path:
    """Write the copies, and return the folder of the rules. It lies deep enough for any `..` in a name."""
    depth = max((PurePath(name).parts.count("..") for name in file.files), default=0)
    folder = scratch.joinpath(*["rules"] * depth)
    for name, stored in {file.name: file.source, **file.files}.items():
        content = _content(stored)
        if not PurePath(name).is_absolute():
            path = Path(os.path.normpath(folder / name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return folder
