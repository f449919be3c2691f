"""The same config gives the same bytes, wherever and however it is built."""

import shutil

import pytest

from conftest import FIXTURES, SMALL, contents, copy_of_checkout, jobs_of, snakemake
from oddsbook.config.book import load_book
from oddsbook.pipeline import provenance
from oddsbook.pipeline.plan import Plan
from oddsbook.support.paths import SCRIPTS


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    """The small config, built with everything different that must not matter, and no job forked."""
    base = tmp_path_factory.mktemp("elsewhere") / 'Zoë\'s "odd" $HOME; folder'
    root = copy_of_checkout(base / "check out")
    shutil.copytree(SMALL.parent, base / "my games")
    (base / "matplotlibrc").write_text(
        "font.size: 30\nsavefig.bbox: tight\nsvg.hashsalt: x\nlines.linewidth: 9\n"
    )
    (base / "code").mkdir()
    env = {
        "LC_ALL": "C",
        "LANG": "tr_TR.UTF-8",
        "TZ": "Pacific/Chatham",
        "SOURCE_DATE_EPOCH": "1234567890",
        "PYTHONHASHSEED": "12345",
        "MATPLOTLIBRC": str(base / "matplotlibrc"),
        "PYTHONPATH": str(FIXTURES / "hooks"),
        "TEST_CODE_LISTS": str(base / "code"),
    }
    options = ["--cores", "5", "--configfile", base / "my games/config.yaml", "--config", "shard_trials=1e9"]
    return base, jobs_of(snakemake(base, *options, root=root, env=env))


def test_every_byte_is_the_same_and_shards_change_none(elsewhere, small):
    base, jobs = elsewhere
    assert "simulate snap" in jobs
    assert list(small.parent.glob("logs/snap/simulate-*")), "the other build was in shards"
    assert contents(base / "results") == contents(small)


def test_the_code_hash_covers_all_that_a_job_runs(elsewhere):
    base, _ = elsewhere
    plan, scripts = Plan(load_book([SMALL])), f"{base / 'check out/scripts'}/"
    for name, artifact in plan.every_artifact():
        listed = (
            (base / "code" / plan.params(name, artifact).path.name).read_text(encoding="utf-8").splitlines()
        )
        ran = {line.removeprefix(scripts) for line in listed if line.startswith(scripts)}
        stage = plan.stage(name, artifact)
        hashed = {
            path.relative_to(SCRIPTS).as_posix() for path in provenance.sources(stage.script, stage.modules)
        }
        assert f"{stage.script}.py" in ran
        # A package's __init__.py holds only its docstring, and the others only start jobs or move files.
        beside = ("__init__.py", "start.py", "fork_client.py", "publish.py")
        assert {file for file in ran - hashed if not file.endswith(beside)} == set()


def test_other_games_and_their_order_change_no_simulation(small, tmp_path):
    (config := tmp_path / "config.yaml").write_text(
        "trials: 1000\ngames:\n"
        "  pile: {family: stopping, cards: 1..3}\n"
        "  new: {family: poker}\n"
        "  snap: {family: matching, ranks: 3, copies: 2, trials: 3e6}\n"
    )
    assert jobs_of(snakemake(tmp_path, "results/snap/simulation.json", "--configfile", config)) == [
        "simulate snap"
    ]
    assert contents(tmp_path / "results/snap") == {"simulation.json": contents(small)["snap/simulation.json"]}
