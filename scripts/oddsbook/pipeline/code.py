"""Identifies the code that a stage runs: its files, by following imports, and its libraries."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from oddsbook.files import sha256
from oddsbook.paths import PACKAGE, SCRIPTS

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
def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "from envs/"  # With conda, only the jobs have the libraries.


def identify(script: str, modules: Iterable[str]) -> dict[str, Any]:
    """`modules` are the parts of families that the script loads by name."""
    waiting = [SCRIPTS / f"{script}.py", *filter(None, map(_file_of, modules))]
    digests: dict[Path, str] = {}
    libraries = set()
    while waiting:
        if (path := waiting.pop()) not in digests:
            digests[path], imported = _read(path)
            waiting += filter(None, map(_file_of, imported))
            libraries |= {module.partition(".")[0] for module in imported}
    names = sorted(_DISTRIBUTIONS[library] for library in libraries & _DISTRIBUTIONS.keys())
    return {
        "code": sha256(" ".join(sorted(digests.values())).encode()),
        "libraries": {name: _version(name) for name in names},
    }
