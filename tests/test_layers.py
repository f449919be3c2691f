"""Each folder of the package imports only from those before it. docs/architecture.md has the same list."""

import re

import pytest

from oddsbook.pipeline.provenance import imports
from oddsbook.support.paths import HOME, PACKAGE

LAYERS = [
    *("support", "exact", "models", "formats", "rules", "solvers", "proofs", "config", "family"),
    *("simulation", "results", "publish", "games", "pipeline", "api", "commands", "cli"),
]


def layers_imported_by(layer):
    files = [*(PACKAGE / layer).rglob("*.py"), *PACKAGE.glob(f"{layer}.py")]
    assert files
    return {
        (module.split(".")[1], path.relative_to(PACKAGE).as_posix())
        for path in files
        for module in imports(path)
        if module.startswith("oddsbook.") and not module.startswith("oddsbook.__")
    }


def test_every_module_has_a_layer():
    present = {
        path.stem for path in PACKAGE.iterdir() if path.suffix == ".py" or (path / "__init__.py").is_file()
    }
    assert present - {"__init__", "__main__"} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_none_after_it(layer):
    later = LAYERS[LAYERS.index(layer) + 1 :]
    assert [pair for pair in layers_imported_by(layer) if pair[0] in later] == []


@pytest.mark.parametrize("layer", ["proofs", "config", "simulation", "results", "publish"])
def test_no_solver_stands_behind_a_check_or_a_page(layer):
    assert [pair for pair in layers_imported_by(layer) if pair[0] == "solvers"] == []


def test_the_docs_list_the_layers_in_order():
    page = (HOME / "docs/architecture.md").read_text(encoding="utf-8")
    assert [name for name in re.findall(r"(?m)^\| `(\w+)(?:/|\.py)` \|", page) if name in LAYERS] == LAYERS
