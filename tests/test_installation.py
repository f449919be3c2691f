"""The wheel, the pinned environments and the `run` script."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from conftest import ROOT, SMALL, contents, jobs_of
from oddsbook.pipeline import provenance
from oddsbook.pipeline.provenance import DISTRIBUTIONS


def pins(name):
    return [line for line in (ROOT / "envs" / name).read_text().splitlines() if not line.startswith("#")]


def test_the_wheel_builds_a_report_outside_the_checkout(tmp_path):
    def run(*command, **options):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    site = tmp_path / "site packages"
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        site,
        *tmp_path.glob("*.whl"),
    )
    assert (site / "oddsbook/py.typed").is_file()
    assert all((site / "oddsbook/bundle/scripts" / path.name).is_file() for path in ROOT.glob("scripts/*.py"))
    # A mark that only the wheel's own templates can put in the report.
    with (site / "oddsbook/bundle/report/style.css").open("a") as styles:
        styles.write("/* from the wheel */")
    command, env = site / "bin/oddsbook", os.environ | {"PYTHONPATH": str(site)}
    run(command, "init", env=env)
    assert set(contents(tmp_path)) > {"config.yaml", "schema.json"}
    (tmp_path / "config.yaml").write_text(
        "trials: 0\ngames:\n  snap: {family: matching, ranks: 4, copies: 1}"
    )
    assert "snap: win_probability = 3/8" in run(command, "run", env=env)
    assert "from the wheel" in (tmp_path / "results/report/index.html").read_text(encoding="utf-8")
    assert run(command, "verify", env=env).count("verified") == 2


def test_the_pins_are_plain_and_meet_the_packages_requirements():
    lines = [line for path in (ROOT / "envs").glob("requirements*.txt") for line in pins(path.name)]
    assert [line for line in lines if not re.fullmatch(r"[a-z0-9-]+==[\w.]+", line)] == []
    versions = dict(line.split("==") for line in lines)
    assert len(versions) == len(lines)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"] + project["optional-dependencies"]["slurm"]):
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier


def test_the_conda_file_has_the_same_pins():
    environment = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())
    assert environment["dependencies"][-1] == {"pip": pins("requirements.txt")}
    for_reading = yaml.safe_load((ROOT / "envs/reading.yaml").read_text())
    assert set(for_reading["dependencies"][-1]["pip"]) < set(pins("requirements.txt"))


def test_every_library_that_is_imported_is_tracked_and_pinned():
    imported = {
        name.partition(".")[0] for path in ROOT.glob("scripts/**/*.py") for name in provenance.imports(path)
    }
    assert (
        imported - sys.stdlib_module_names - {"oddsbook", "snakemake_interface_logger_plugins"}
        <= DISTRIBUTIONS.keys()
    )
    assert set(DISTRIBUTIONS.values()) <= {pin.partition("==")[0] for pin in pins("requirements.txt")}


def without(libraries, program, *arguments, cwd):
    """Run Python as if the libraries were not installed."""
    program = f"import sys; sys.modules.update(dict.fromkeys({sorted(libraries)})); {program}"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


BEYOND_SNAKEMAKE = DISTRIBUTIONS.keys() - {"jinja2", "markupsafe", "psutil", "pydantic", "yaml"}


def test_with_only_snakemake_it_lints_and_says_what_to_install(tmp_path):
    program = "from snakemake.cli import main; main()"
    linted = without(BEYOND_SNAKEMAKE, program, "-s", ROOT / "Snakefile", "--lint", cwd=tmp_path)
    assert linted.returncode == 0, linted.stderr
    built = without(BEYOND_SNAKEMAKE, program, "-s", ROOT / "Snakefile", "--cores", "8", cwd=tmp_path)
    assert built.returncode == 1
    assert "pip install -r" in built.stderr.splitlines()[-1]
    assert "Traceback" not in built.stderr


def test_reading_a_config_needs_only_what_conda_lends_to_snakemake():
    program = "from oddsbook.pipeline.launch import *; [load_book([Path(file)]) for file in sys.argv[1:]]"
    configs = [ROOT / "config/config.yaml", *ROOT.glob("config/examples/*.yaml")]
    done = without(BEYOND_SNAKEMAKE - {"flint"}, program, *configs, cwd=ROOT / "scripts")
    assert done.returncode == 0, done.stderr


def test_the_workflow_is_a_module_of_another(tmp_path):
    shutil.copytree(SMALL.parent, tmp_path / "mine")
    (tmp_path / "Snakefile").write_text(
        'configfile: "mine/config.yaml"\n'
        f'module oddsbook:\n    snakefile: "{ROOT / "workflow/Snakefile"}"\n    config: config\n'
        "use rule * from oddsbook\n"
    )
    done = without([], "from snakemake.cli import main; main()", "--dry-run", cwd=tmp_path)
    assert {"solve_lp kuhn", "sweep_part snap", "join_shards snap", "publish"} < set(jobs_of(done))


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "give a command"), (["pytest"], "needs Python 3.11")]
)
def test_run_says_what_it_lacks(tmp_path, arguments, message):
    folder = tmp_path / "a folder"
    shutil.copytree(ROOT / "envs", folder / "envs")
    command = [shutil.copy(ROOT / "run", folder), *arguments]
    done = subprocess.run(
        command, env=os.environ | {"PYTHON": "false"}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1
    assert message in done.stderr
    assert not (folder / ".venv").exists()
