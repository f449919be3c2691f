"""Identifies the code that a stage runs: its files, by following imports, and its libraries."""

import ast
import os
import shlex
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path

from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import sha256
from oddsbook.support.paths import HOME, PACKAGE, SCRIPTS


@cache
def _files_of(module: str) -> tuple[Path, ...]:
    """What importing a module runs: each package on the way to it, then its own file."""
    first, *rest = module.split(".")
    if first != PACKAGE.name:
        return ()
    packages = _files_of(module.rpartition(".")[0])
    stem = "/".join([str(PACKAGE), *rest])
    own = next(filter(os.path.isfile, [f"{stem}/__init__.py", f"{stem}.py"]), None)
    return (*packages, Path(own)) if own else packages


def _is_type_checking(test: ast.expr) -> bool:
    return "TYPE_CHECKING" in (getattr(test, "id", None), getattr(test, "attr", None))


def _statements(block: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Every statement that can run, at any depth."""
    for node in block:
        yield node
        if isinstance(node, ast.If) and _is_type_checking(node.test):
            yield from _statements(node.orelse)
        else:
            for part in ("body", "orelse", "handlers", "finalbody", "cases"):
                if inner := getattr(node, part, None):
                    yield from _statements(inner)


def _opening(path: Path) -> ast.Module:
    """The file as far as it may import anything. Parsing the rest would slow the start of every run."""
    source = path.read_bytes()
    stop = source.find(b"\n\n\ndef ", max(source.rfind(b"import"), 0))
    try:
        return ast.parse(source if stop < 0 else source[:stop], path)
    except SyntaxError:  # The cut fell inside a string, or the file is at fault.
        return ast.parse(source, path)


@cache
def imports(path: Path) -> frozenset[str]:
    """The modules that a file may import. In `from a import b`, `a.b` may be one."""
    if path.suffix != ".py":
        return frozenset()
    modules = set()
    for node in _statements(_opening(path).body):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            origin = node.module or ""
            if node.level:
                package = ".".join(path.parent.relative_to(PACKAGE.parent).parts)
                origin = resolve_name("." * node.level + origin, package)
            modules |= {origin, *(f"{origin}.{alias.name}" for alias in node.names)}
    return frozenset(modules)


@cache
def _data_files(folder: Path) -> list[Path]:
    """The files that a package's modules may read: all but Python's, down to its subpackages."""
    files = []
    for path in folder.iterdir():
        if path.name.startswith((".", "__")) or path.name.endswith((".py", ".typed", "~")):
            continue
        if path.is_file():
            files.append(path)
        elif path != HOME and not (path / "__init__.py").is_file():
            files += _data_files(path)
    return files


@cache
def _file_digest(path: Path) -> str:
    """Of the name and the content. Line endings do not count."""
    name = path.relative_to(PACKAGE).as_posix() if path.is_relative_to(PACKAGE) else path.name
    return sha256(name.encode() + b"\0" + path.read_bytes().replace(b"\r\n", b"\n"))


def sources(script: str, modules: Iterable[str]) -> set[Path]:
    """`modules` are the parts of families that the script loads by name."""
    waiting = [SCRIPTS / f"{script}.py", *(file for module in modules for file in _files_of(module))]
    reached: set[Path] = set()
    while waiting:
        if (path := waiting.pop()) not in reached:
            reached.add(path)
            waiting += _imported_files(path)
    return reached


@cache
def _imported_files(path: Path) -> set[Path]:
    files = {file for module in imports(path) for file in _files_of(module)}
    return files.union(_data_files(path.parent)) if path.name == "__init__.py" else files


def distributions(files: Collection[Path]) -> list[str]:
    """The libraries that the files import."""
    modules = frozenset[str]().union(*map(imports, files))
    names = {module.partition(".")[0] for module in modules}
    return sorted(DISTRIBUTIONS[name] for name in names & DISTRIBUTIONS.keys())


def digest(files: Collection[Path]) -> str:
    return sha256(" ".join(sorted(map(_file_digest, files))).encode())


# From the name that is imported to the name that is installed.
DISTRIBUTIONS = {
    "flint": "python-flint",
    "fontTools": "fonttools",
    "highspy": "highspy",
    "jinja2": "jinja2",
    "markupsafe": "markupsafe",
    "matplotlib": "matplotlib",
    "numba": "numba",
    "numpy": "numpy",
    "pandas": "pandas",
    "PIL": "pillow",
    "psutil": "psutil",
    "pydantic": "pydantic",
    "pypandoc": "pypandoc-binary",
    "pygraphviz": "pygraphviz",
    "scipy": "scipy",
    "sympy": "sympy",
    "typst": "typst",
    "yaml": "pyyaml",
}
_PINS = HOME / "envs" / "requirements.txt"


@cache
def _pinned_versions() -> dict[str, str]:
    lines = _PINS.read_text(encoding="utf-8").splitlines()
    return dict(line.split("==") for line in lines if "==" in line)


@cache
def _installed_version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def version(distribution: str, pinned: bool) -> str:
    """With `pinned`, that of the conda environment. A run that starts no job needs none installed."""
    installed = None if pinned else _installed_version(distribution)
    return installed or _pinned_versions()[distribution]


def _not_installed(distributions: Iterable[str]) -> OddsbookError:
    return OddsbookError(
        f"Oddsbook needs libraries that are not installed ({', '.join(sorted(distributions))}). "
        f"Run `pip install -r {shlex.quote(str(_PINS))}`, or start the build with ./run, or add --sdm conda."
    )


def require_installed(distributions: Iterable[str]) -> None:
    if missing := [name for name in distributions if not _installed_version(name)]:
        raise _not_installed(missing)


@contextmanager
def named_if_missing() -> Iterator[None]:
    """Reading a config may need FLINT."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (library := str(error.name).partition(".")[0]) not in DISTRIBUTIONS:
            raise
        raise _not_installed([DISTRIBUTIONS[library]]) from None
