"""A new family is one folder and one report section, with no other edit."""

import shutil

from conftest import FIXTURES, copy_of_checkout, snakemake
from reading import assert_well_set, section

CONFIG = """
trials: 10_000
games:
  heads:
    family: coins
    sweep: {coins: 1..4}
    claims: [{quantity: value, published: 0.13}]
    notes: That is << value | odds >>.
"""


def test_a_new_family_gets_the_whole_pipeline(tmp_path):
    root = copy_of_checkout(tmp_path / "checkout")
    folder = shutil.copytree(FIXTURES / "coins", root / "scripts/oddsbook/families/coins")
    (folder / "section.md.j2").rename(root / "report/sections/coins.md.j2")
    (tmp_path / "config.yaml").write_text(CONFIG)
    done = snakemake(tmp_path, "--configfile", tmp_path / "config.yaml", root=root)
    assert done.returncode == 0, done.stderr
    assert_well_set(tmp_path / "results/report")
    text = section(tmp_path / "results/report", "heads")
    assert all(
        said in text for said in ("three coins", "Correctly rounded", "1 in 8", "4 1/16", "10000 games")
    )
