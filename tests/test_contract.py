"""What every family must do. A new family needs one example, in a config under config/."""

import ast
import dataclasses
from fractions import Fraction
from functools import cache

import pytest
import yaml

from oddsbook.config import families
from oddsbook.config.spec import stored_spec
from oddsbook.exact.addresses import children
from oddsbook.results.answering import solver
from oddsbook.results.checks import audit_solution
from oddsbook.support.paths import HOME, PACKAGE
from solving import assert_simulation_agrees, solved, spec_of

RULES = HOME / "config/examples/rules"
NUDGE = Fraction(1, 10**30)
# Small games that between them take each route through a checker.
SMALL_GAMES = {
    "matching": [{"ranks": 3, "copies": 2}, {"copies": [1, 0, 2], "jokers": 1, "chant": [3, 1], "deal": 3}],
    "poker": [{"hands": 3, "deal": "cards"}, {"weights": [1, 0, 2], "bet_after_check": True}],
    "stopping": [{"cards": "1..4"}, {"cards": [-2, 1, 1, 3]}, {"cards": [2, 3], "replace": True}],
    "custom": [
        {"rules": str(RULES / "secretary.py"), "parameters": {"candidates": 4}},
        {"rules": str(RULES / "ruin.py"), "parameters": {"chips": 1, "target": 3}},
    ],
}


def examples(name):
    if name in SMALL_GAMES:
        return [spec_of({"family": name} | game) for game in SMALL_GAMES[name]]
    for config in sorted((HOME / "config").rglob("*.yaml")):
        for game in yaml.safe_load(config.read_text(encoding="utf-8")).get("games", {}).values():
            if game.get("family") == name:
                return [spec_of(game, config.parent)]
    pytest.fail(f"no config under config/ has a {name} game")


def alterations(tree, address=""):
    """Copies of a tree of quantities, each with one leaf changed, and its address."""
    if not isinstance(tree, list | dict):
        yield address, Fraction(0) if tree is None else not tree if isinstance(tree, bool) else tree + NUDGE
    entries = children(tree)
    for key, entry in entries.items():
        for place, altered in alterations(entry, f"{address}.{key}"):
            changed = entries | {key: altered}
            yield place, list(changed.values()) if isinstance(tree, list) else changed


@pytest.mark.parametrize("name", families.names())
def test_altering_any_one_quantity_fails_the_checks(name):
    for spec in examples(name):
        solution = solved(spec)
        accepted = [
            address
            for part in ("quantities", "approximations")
            for address, altered in alterations(getattr(solution, part))
            if audit_solution(spec, dataclasses.replace(solution, **{part: altered})).passed
        ]
        assert accepted == []


@pytest.mark.parametrize("name", families.names())
def test_a_missing_or_unchecked_quantity_fails_the_checks(name):
    spec = examples(name)[0]
    solution = solved(spec)
    stored = solution.quantities
    for quantities in [
        stored | {"extra": 1},
        *({k: stored[k] for k in stored if k != key} for key in stored),
    ]:
        assert not audit_solution(spec, dataclasses.replace(solution, quantities=quantities)).passed


@pytest.mark.parametrize("name", families.names())
def test_the_short_answer_agrees_and_is_checked_too(name):
    for spec in examples(name):
        short = solver(spec).answer(spec)
        assert short.quantities.items() <= solved(spec).quantities.items()
        assert spec.headline in short.quantities
        assert audit_solution(spec, short, answer_only=True).passed
        for _, altered in alterations(short.quantities):
            assert not audit_solution(spec, dataclasses.replace(short, quantities=altered), True).passed


@pytest.mark.parametrize("name", families.names())
def test_a_stored_spec_is_the_same_game_and_its_simulation_agrees(name):
    for spec in examples(name):
        again = stored_spec(spec.record())
        assert again.record() == spec.record()
        assert_simulation_agrees(again, solved(spec), 20_000)


def source_of(module):
    path = PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
    return path if path.is_file() else None


@cache
def direct_imports(path):
    found = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import, which this test cannot follow"
            found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return found


def imports(paths):
    """Every module that the files can load, at the top or inside a function, directly or not."""
    found, waiting = set(), list(paths)
    while waiting:
        fresh = direct_imports(waiting.pop()) - found
        found |= fresh
        waiting += [
            path for module in fresh if module.startswith("oddsbook.") and (path := source_of(module))
        ]
    return found


@pytest.mark.parametrize("name", families.names())
@pytest.mark.parametrize("part", ["check", "simulate"])
def test_checks_and_simulations_import_no_solver(name, part):
    spec, solve, judge = (source_of(families.module_of(name, one)) for one in ("spec", "solve", part))
    loaded = imports([judge])
    assert not {module for module in loaded if module.startswith("oddsbook.solve")}
    assert f"oddsbook.families.{name}.solve" not in loaded
    shared = (loaded & imports([solve])) - imports([spec])
    own = {module for module in shared if module.startswith("oddsbook.families.") and source_of(module)}
    assert {module.rpartition(".")[2] for module in own} <= {"spec", "certificate"}


@pytest.mark.parametrize("name", sorted({*families.names()} - families.GENERAL.keys()))
def test_no_family_imports_another(name):
    loaded = imports((PACKAGE / "families" / name).glob("*.py"))
    assert {module.split(".")[2] for module in loaded if module.startswith("oddsbook.families.")} <= {name}


def test_the_solvers_know_no_game():
    assert not {m for m in imports((PACKAGE / "solve").rglob("*.py")) if m.startswith("oddsbook.families")}


def test_the_core_never_imports_snakemake():
    core = [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] != "pipeline"]
    assert PACKAGE / "api.py" in core
    assert [path for path in core if any(m.startswith("snakemake") for m in direct_imports(path))] == []
