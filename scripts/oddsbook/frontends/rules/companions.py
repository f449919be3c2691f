"""The modules and data files that a rules file uses. They are stored with it, and it runs on the copies.

They are found by reading its text, since loading a config runs no rules.
"""

import ast
import base64
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from oddsbook.frontends.rules.outline import parse
from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import sha256

# A file's text, or {"base64": ...}, or {"sha256": ..., "path": ...} for one that is tracked but not copied.
Stored = str | Mapping[str, str]

MOST_STORED_BYTES = 4_000_000
MOST_FILES = 1_000
# The audit event for a file that is looked for by name, and may not exist yet.
SOUGHT = "oddsbook.sought"
_READS_FILES = re.compile(
    r"\b(open|Path|__file__|read_\w+|load\w*|genfromtxt|fromfile|glob|listdir|scandir|connect|run_path)\b"
)
_CLIMBS = re.compile(r"""\.parent\.parent|\.parents\[|dirname\([\w.]*dirname|pardir|["']\.\.["']""")
_LISTS_ITS_FOLDER = re.compile(
    r"""\b(listdir|scandir|os\.walk)\((\)|["']\./?["']|.*(__file__|getcwd))"""
    r"""|(parent|Path\(("."|'.')?\)|cwd\(\))\.iterdir"""
)
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\w")
_OUR_FOLDERS = ("results", "logs", "__pycache__")


@dataclass(frozen=True)
class RulesFile:
    name: str
    source: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    # Its own modules and data files.
    files: Mapping[str, Stored] = field(default_factory=dict)


class _Module(NamedTuple):
    """The rules themselves have no name and no path."""

    name: str
    path: Path | None
    text: str
    tree: ast.Module


def reads_files(source: str) -> bool:
    return bool(_READS_FILES.search(source))


def find(
    source: str, folders: Sequence[Path], texts: Sequence[str], listed: Iterable[str]
) -> dict[str, Path]:
    """Each file by the name that the rules know it by. The first of the `folders` holds the rules.

    `texts` are parameters, which may name a file, and `listed` the user's own patterns.
    Raises ValueError with the cause.
    """
    files: dict[str, Path] = {}
    for pattern in listed:
        if not (matches := _matches(pattern, folders)):
            raise ValueError(f"found no file {pattern!r} beside the rules or the config")
        files |= matches
    code = _code(source, folders, files)
    files |= {module.name: module.path for module in code if module.path}
    reads = any(reads_files(module.text) for module in code)
    for module in code:
        for pattern in {*texts, *_patterns(module.tree)}:
            if reads or (PurePath(pattern).suffix and "*" not in pattern):
                files = _matches(pattern, folders) | _around(module, pattern, folders) | files
        if _LISTS_ITS_FOLDER.search(module.text):
            files = {path.name: path for path in folders[0].glob("[!.]*") if path.is_file()} | files
    if len(files) > MOST_FILES:
        raise ValueError(
            f"the rules seem to use more than {MOST_FILES:,} files. Give them a folder of their own"
        )
    return dict(sorted(files.items()))


def _code(source: str, folders: Sequence[Path], listed: Mapping[str, Path]) -> list[_Module]:
    """The rules, the listed modules, and each module of the user's that those import."""
    modules = {name: path for name, path in listed.items() if name.endswith(".py")}
    waiting, code = ["", *modules], []
    # The folders that the code may have put on `sys.path`.
    roots: list[str] = []
    for name in waiting:
        text = _text(modules[name]) if name else source
        try:
            tree = parse(name, text)
        except ValueError:  # Loading the file names the line.
            tree = ast.Module([], [])
        code.append(_Module(name, modules.get(name), text, tree))
        if "sys.path" in text:
            roots += [".", "..", *(root for root in _patterns(tree) if "*" not in root)]
        for imported in _imported_files(tree, PurePath(name).parent):
            matches = _matches(imported, folders[:1])
            for root in roots:
                matches = matches or _matches(f"{root}/{imported}", folders)
            waiting += [match for match in matches if match not in modules]
            modules = matches | modules
    return code


def _around(module: _Module, pattern: str, folders: Sequence[Path]) -> dict[str, Path]:
    """What a name may stand for in a path that is built from the module's `__file__`."""
    if "__file__" not in module.text:
        return {}
    here = PurePath(module.name).parent
    above = _matches(str(here / ".." / pattern), folders[:1]) if _CLIMBS.search(module.text) else {}
    return above | _matches(str(here / pattern), folders)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _imported_files(tree: ast.Module, package: PurePath) -> Iterator[str]:
    """Where each import would be found, if it were beside the rules."""
    for node in ast.walk(tree):
        modules = []
        if isinstance(node, ast.Import):
            modules = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            above = package.parts[: len(package.parts) + 1 - node.level] if node.level else ()
            origin = [*above, *filter(None, (node.module or "").split("."))]
            modules = [[*origin, alias.name] for alias in node.names]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            modules = [str(name.value).split(".") for name in node.args[:1] if isinstance(name, ast.Constant)]
        for parts in modules:
            if parts[0] not in sys.stdlib_module_names:
                for depth in range(1, len(parts) + 1):
                    yield "/".join(parts[:depth]) + ".py"
                    yield "/".join(parts[:depth]) + "/__init__.py"


def _patterns(tree: ast.Module) -> Iterator[str]:
    """Each text in the code, as a file's name or as what is fixed of one."""
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            pattern = "".join(
                str(part.value) if isinstance(part, ast.Constant) else "*" for part in node.values
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            pattern = re.sub(r"^([-_]\w*)?(?=\.\w+$)", r"*\g<0>", _PLACEHOLDER.sub("*", node.value))
        else:
            continue
        if re.search(r"\w", pattern) and len(pattern) < 250 and "\n" not in pattern:
            yield pattern


def _matches(pattern: str, folders: Sequence[Path]) -> dict[str, Path]:
    """The files that a name, a folder's name or a pattern stands for, in the first folder that has any."""
    if not pattern.strip("./ "):
        return {}
    for folder in folders:
        try:
            is_pattern = "*" in pattern and not PurePath(pattern).is_absolute()
            if not is_pattern and PurePath(pattern).suffix:
                sys.audit(SOUGHT, folder / pattern)
            paths = list(folder.glob(pattern)) if is_pattern else [folder / pattern]
            matches = {
                _name(file, folder, pattern): file
                for path in paths
                for file in islice(_files_under(path, is_named=not is_pattern), MOST_FILES + 1)
            }
        except (OSError, ValueError):
            continue
        if matches:
            return matches
    return {}


def _name(file: Path, folder: Path, pattern: str) -> str:
    if PurePath(pattern).is_absolute():
        return file.as_posix()
    return PurePath(os.path.normpath(file.relative_to(folder))).as_posix()


def _files_under(path: Path, is_named: bool) -> Iterator[Path]:
    if path.is_file() and (is_named or not path.name.startswith(".")):
        yield path
    elif path.is_dir() and path.name not in _OUR_FOLDERS and not path.name.startswith("."):
        for inner in sorted(path.iterdir()):
            yield from _files_under(inner, is_named=False)


def packed(files: Mapping[str, Path]) -> dict[str, Stored]:
    stored: dict[str, Stored] = {}
    room = MOST_STORED_BYTES
    for name, path in files.items():
        content = path.read_bytes()
        if PurePath(name).is_absolute():
            stored[name] = {"sha256": sha256(content), "path": name}
        elif len(content) > room:
            stored[name] = {"sha256": sha256(content), "path": os.path.relpath(path)}
        else:
            room -= len(content)
            try:
                stored[name] = content.decode()
            except UnicodeDecodeError:
                stored[name] = {"base64": base64.b64encode(content).decode()}
    return stored


def content_of(stored: Stored) -> bytes:
    if isinstance(stored, str):
        return stored.encode()
    if "base64" in stored:
        return base64.b64decode(stored["base64"])
    path = Path(stored["path"])
    if not path.is_file() or sha256(content := path.read_bytes()) != stored["sha256"]:
        raise OddsbookError(
            f"the rules read {path}, which is not stored with them, and is missing or changed."
        )
    return content


def unpack(files: Mapping[str, Stored], scratch: Path) -> Path:
    """Write the copies, and return the folder of the rules. It lies deep enough for any `..` in a name."""
    depth = max((PurePath(name).parts.count("..") for name in files), default=0)
    folder = scratch.joinpath(*["rules"] * depth)
    folder.mkdir(parents=True, exist_ok=True)
    for name, stored in files.items():
        content = content_of(stored)
        if not PurePath(name).is_absolute():
            path = Path(os.path.normpath(folder / name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return folder
