"""A job's code hash follows the real import graph, and the data files beside it."""

import subprocess
import sys

import pytest

from conftest import SMALL, copy_of_checkout

PRINT_HASHES = """
import json, pathlib, sys
from oddsbook.config.book import load_book
from oddsbook.pipeline.plan import Plan
plan = Plan(load_book([pathlib.Path(sys.argv[1])]))
for game in ("snap", "kuhn"):
    print(json.loads(plan.params(game, "exact").content)["provenance"]["code"])
"""


def hashes(root):
    command = [sys.executable, "-c", PRINT_HASHES, SMALL]
    return subprocess.run(command, cwd=root / "scripts", capture_output=True, check=True).stdout.split()


@pytest.mark.parametrize("edited", ["__init__.py", "inner.py", "tables/primes.txt"])
def test_a_solver_that_is_a_package_is_tracked(tmp_path, edited):
    root = copy_of_checkout(tmp_path)
    package = root / "scripts/oddsbook/families/matching/solve"
    (package / "tables").mkdir(parents=True)
    package.with_suffix(".py").rename(package / "inner.py")
    (package / "__init__.py").write_text("if True: import os; from .inner import answer, solve\n")
    (package / "tables/primes.txt").write_text("2 3 5\n")
    snap, kuhn = hashes(root)
    with (package / edited).open("a") as file:
        file.write("# An edit.\n")
    snap_after, kuhn_after = hashes(root)
    assert snap_after != snap
    assert kuhn_after == kuhn
