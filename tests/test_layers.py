"""Each folder of the package imports only from those before it. docs/architecture.md has the same list."""

import re
from functools import cache
from graphlib import TopologicalSorter

import pytest

from oddsbook.pipeline.provenance import imports
from oddsbook.support.paths import HOME, PACKAGE, SCRIPTS

LAYERS = [
    *("support", "exact", "model", "solve", "check", "config", "frontends", "simulate"),
    *("results", "publish", "families", "pipeline", "api", "cli"),
]
MODULES = {
    ".".join(path.relative_to(SCRIPTS).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
    if not path.stem.startswith("__")
}


@cache
def imported_by(module):
    """Of the package's own, inside functions too."""
    return imports(MODULES[module]) & MODULES.keys()


def layer_of(module):
    return module.split(".")[1]


def imports_from(layer):
    return [
        (module, other) for module in MODULES if layer_of(module) == layer for other in imported_by(module)
    ]


def test_every_module_has_a_layer():
    assert set(map(layer_of, MODULES)) == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_none_after_it(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    assert [pair for pair in imports_from(layer) if layer_of(pair[1]) in later] == []


def test_no_modules_import_one_another_in_a_cycle():
    order = TopologicalSorter({module: imported_by(module) for module in MODULES}).static_order()
    assert set(order) == MODULES.keys()


def test_a_checker_imports_only_the_model_and_exact_arithmetic():
    allowed = ("oddsbook.check.", "oddsbook.model.", "oddsbook.exact.", "oddsbook.support.")
    assert [pair for pair in imports_from("check") if not pair[1].startswith(allowed)] == []
    # These know nothing of games or numbers.
    plumbing = {other for _, other in imports_from("check") if layer_of(other) == "support"}
    assert plumbing <= {f"oddsbook.support.{name}" for name in ("errors", "progress", "memory")}


@pytest.mark.parametrize("layer", ["config", "frontends", "simulate"])
def test_no_solver_stands_behind_a_model_or_a_simulation(layer):
    assert [pair for pair in imports_from(layer) if layer_of(pair[1]) == "solve"] == []


def test_every_import_of_our_own_is_of_a_module_that_exists():
    """One inside a function would otherwise fail only when that is called."""
    packages = {".".join(path.parent.relative_to(SCRIPTS).parts) for path in PACKAGE.rglob("__init__.py")}
    named = {
        (path.name, module)
        for path in SCRIPTS.rglob("*.py")
        for module in re.findall(r"(?m)^\s*from (oddsbook\S*) import", path.read_text(encoding="utf-8"))
    }
    assert [pair for pair in named if pair[1] not in packages | MODULES.keys()] == []


def foreign_private_names(source):
    """Those that it imports from Snakemake or Numba, or takes from any object, and does not define itself."""
    imported = [line for line in source.splitlines() if re.match(r"\s*(from|import) (snakemake|numba)", line)]
    names = re.findall(r"\b_[a-z]\w*|numba\.core\.(?!errors\b)\w+", " ".join(imported))
    names += re.findall(r"(?<!\bself)(?<!\bcls)(?<!\bos)(?<!\bsys)\.(_[a-z]\w*)", source)
    names += re.findall(r"attr\([^,]+, [\"'](_[a-z]\w*)", source)
    own = re.findall(r"(?:def |self\.)(_\w+)", source)
    return set(names) - {*own, "_replace", "_asdict", "_fields"}


def test_nothing_touches_a_private_name_of_snakemake_or_numba():
    assert foreign_private_names("from numba.core.caching import _Cache\nscheduler._lock = 1") == {
        "numba.core.caching",
        "_lock",
    }
    files = [HOME / "Snakefile", *(HOME / "workflow").rglob("*.smk"), *SCRIPTS.rglob("*.py")]
    sources = {path: path.read_text(encoding="utf-8") for path in files}
    touching = {
        path.name: names
        for path, source in sources.items()
        if path.suffix != ".py" or re.search(r"(?m)^\s*(from|import) (snakemake|numba)|\bworkflow\.", source)
        if (names := foreign_private_names(source))
    }
    assert touching == {}


def test_the_docs_list_the_layers_in_order():
    page = (HOME / "docs/architecture.md").read_text(encoding="utf-8")
    assert [name for name in re.findall(r"(?m)^\| `(\w+)(?:/|\.py)` \|", page) if name in LAYERS] == LAYERS
