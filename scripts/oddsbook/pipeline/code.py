"""Identifies the code that a stage runs: its files, by following imports, and its libraries."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from oddsbook.errors import OddsbookError
from oddsbook.files import sha256
from oddsbook.paths import HOME, PACKAGE, SCRIPTS

_IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.M)
_DISTRIBUTIONS = {
    "flint": "python-flint",
    "fontTools": "fonttools",
    "jinja2": "jinja2",
    "matplotlib": "matplotlib",
    "numba": "numba",
    "numpy": "numpy",
    "pandas": "pandas",
    "pydantic": "pydantic",
    "pypandoc": "pypandoc-binary",
    "scipy": "scipy",
    "sympy": "sympy",
    "typst": "typst",
}


@cache
def _file_of(module: str) -> Path | None:
    first, *rest = module.split(".")
    path = PACKAGE.joinpath(*rest).with_suffix(".py")
    return path if first == "oddsbook" and rest and path.is_file() else None


@cache
def _read(path: Path) -> tuple[str, frozenset[str]]:
    """A file's digest and the modules that it may import. Line endings do not count."""
    source = path.read_text(encoding="utf-8")
    modules = set()
    for plain, package, names in _IMPORT.findall(source):
        modules |= {plain or package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))}
    return sha256(source.encode()), frozenset(modules)


@cache
def _version(distribution: str, pinned: bool) -> str:
    if pinned:
        pins = (HOME / "envs" / "requirements.txt").read_text(encoding="utf-8").splitlines()
        return next(pin.partition("==")[2] for pin in pins if pin.startswith(f"{distribution}=="))
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        raise OddsbookError(f"{distribution} is not installed. Start the build with ./run") from None


def sources(script: str, modules: Iterable[str]) -> set[Path]:
    """`modules` are the parts of families that the script loads by name."""
    waiting = [SCRIPTS / f"{script}.py", *filter(None, map(_file_of, modules))]
    found = set()
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += filter(None, map(_file_of, _read(path)[1]))
    return found


def identify(files: Iterable[Path], pinned: bool) -> dict[str, Any]:
    """With `pinned`, the jobs run in the conda environment, and not with this process's libraries."""
    digests, imports = zip(*map(_read, files), strict=True)
    libraries = {module.partition(".")[0] for modules in imports for module in modules}
    names = sorted(_DISTRIBUTIONS[library] for library in libraries & _DISTRIBUTIONS.keys())
    return {
        "code": sha256(" ".join(sorted(digests)).encode()),
        "libraries": {name: _version(name, pinned) for name in names},
    }
