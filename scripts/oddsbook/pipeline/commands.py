"""`oddsbook init` writes a starter config, and `oddsbook run` builds the report with Snakemake."""

import os
import sys
from pathlib import Path
from typing import NoReturn

import yaml

from oddsbook.pipeline.watch import watch
from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import write_file
from oddsbook.support.paths import CONFIG_VARIABLE, DEFAULT_CONFIG, HOME


def _is_target(argument: str) -> bool:
    return Path(argument).parts[:1] == ("results",)


def _names_a_config(argument: str) -> bool:
    return Path(argument).suffix.lower() in (".yaml", ".yml", ".json", ".py") and not _is_target(argument)


def _is_config(argument: str) -> bool:
    """Anything else in the place of CONFIG is an option or a target for Snakemake."""
    if argument.startswith("-") or _is_target(argument):
        return False
    return _names_a_config(argument) or Path(argument).exists()


def _nearest_config(folder: Path) -> Path:
    for place in (folder, folder / "config", Path(), Path("config")):
        if (place / "config.yaml").is_file():
            return place / "config.yaml"
    raise OddsbookError("There is no config.yaml here. Name a config, or write one with: oddsbook init")


def _default_options() -> list[str]:
    """Those of profiles/default, spelled out: Snakemake announces a profile before it reads the workflow."""
    profile = yaml.safe_load((HOME / "profiles" / "default" / "config.yaml").read_bytes())
    options = [f"--{key}" if value is True else f"--{key}={value}" for key, value in profile.items()]
    return [*options, "--workflow-profile=none", "--cores=all"]


def _snakemake(folder: Path, options: list[str]) -> list[str]:
    # -P: a file of the user's, such as numbers.py, must not take the place of a library.
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(HOME / "workflow" / "Snakefile")]
    # A later option wins. The last of ours takes one value, so that no target is taken for another.
    return [*command, *_default_options(), f"--directory={folder}", *options]


def run_command(folder: Path, options: list[str], verbosity: int, keep_watching: bool) -> NoReturn:
    if options and _is_config(options[0]):
        os.environ[CONFIG_VARIABLE] = str(Path(options.pop(0)).absolute())
    elif not any(option.startswith("--configfile") for option in options):
        os.environ[CONFIG_VARIABLE] = str(_nearest_config(folder).absolute())
    if verbosity == 0:
        options.append("--logger=oddsbook")
    elif verbosity > 1:
        options.append("--verbose")
    if keep_watching:
        # Snakemake reads a --configfile itself. If it refuses one, the build lists nothing to watch.
        configs = [path for option in options if _names_a_config(path := option.rpartition("=")[2])]
        watch(_snakemake(folder, options), configs)
    os.execv(sys.executable, _snakemake(folder, options))


def init_command(folder: Path) -> int:
    config = folder / "config.yaml"
    if os.path.lexists(config):
        raise OddsbookError(f"{config} exists already, and was left as it is. Choose another folder.")
    if not os.path.lexists(schema := folder / "schema.json"):
        write_file(schema, DEFAULT_CONFIG.with_name("schema.json").read_bytes())
    write_file(config, DEFAULT_CONFIG.read_bytes())
    print(f"Wrote {config}. Edit it, then build the report in that folder with: oddsbook run")
    return 0


def draft_command(config: Path | None) -> int:
    # They are slow to import, and `oddsbook run` does without them.
    from oddsbook.config.book import load_book
    from oddsbook.publish.draft import draft

    config = config or _nearest_config(Path())
    if os.path.lexists(post := config.with_name("post.md")):
        raise OddsbookError(f"{post} exists already, and was left as it is. Move it away to get a new draft.")
    # The config may name the post already.
    write_file(post, draft(load_book([config], ["post="])).encode())
    print(f"Wrote {post}. Put `post: post.md` in the config, edit the post, and build it with: oddsbook run")
    return 0
