"""The `oddsbook` command. Each subcommand imports only what it needs."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from oddsbook import __version__, family
from oddsbook.errors import OddsbookError
from oddsbook.files import write_file
from oddsbook.paths import CONFIG_VARIABLE, DEFAULT_CONFIG, HOME


def _init(folder: Path) -> int:
    config = folder / "config.yaml"
    if config.exists():
        raise OddsbookError(f"{config} exists already, and was left as it is. Choose another folder.")
    if not (schema := folder / "schema.json").exists():
        write_file(schema, DEFAULT_CONFIG.with_name("schema.json").read_bytes())
    write_file(config, DEFAULT_CONFIG.read_bytes())
    print(f"Wrote {config}. Edit it, then build the report in that folder with: oddsbook run")
    return 0


def _is_config(argument: str) -> bool:
    """Anything else in the place of CONFIG is an option or a target for Snakemake."""
    if argument.startswith("-") or Path(argument).parts[:1] == ("results",):
        return False
    return Path(argument).suffix.lower() in (".yaml", ".yml", ".json") or Path(argument).exists()


def _nearest_config(folder: Path) -> Path:
    for place in (folder, folder / "config", Path(), Path("config")):
        if (place / "config.yaml").is_file():
            return place / "config.yaml"
    raise OddsbookError("There is no config.yaml here. Name a config, or write one with: oddsbook init")


def _run(folder: Path, options: list[str]) -> int:
    if options and _is_config(options[0]):
        os.environ[CONFIG_VARIABLE] = str(Path(options.pop(0)).absolute())
    elif not any(option.startswith("--configfile") for option in options):
        os.environ[CONFIG_VARIABLE] = str(_nearest_config(folder).absolute())
    # -P: a file of the user's, such as numbers.py, must not take the place of a library.
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(HOME / "workflow" / "Snakefile")]
    # A later --cores wins. The last flag here takes one value, so that no target is taken for another.
    command += ["--cores", "all", "--workflow-profile", str(HOME / "profiles" / "default")]
    os.execv(sys.executable, [*command, f"--directory={folder}", *options])


def _solve(family_name: str, settings: Sequence[str], everything: bool, as_json: bool) -> int:
    from fractions import Fraction

    from oddsbook.api import solve
    from oddsbook.config.document import parse_document
    from oddsbook.config.problems import ConfigError
    from oddsbook.decimals import plain_decimal
    from oddsbook.rational import to_text
    from oddsbook.solution import leaves

    game: dict[str, object] = {"family": family_name}
    for setting in settings:
        key, equals, typed = setting.partition("=")
        if not equals or key in game:
            raise OddsbookError(f"expected each key once, as key=value, found {setting!r}")
        if key.strip().lower() in ("sweep", "claims", "notes"):
            raise OddsbookError(f"`{key}` needs the pipeline. Put it in a config, and use: oddsbook run")
        if (document := parse_document(typed, key)).problems:
            raise ConfigError(document.problems)
        game[key] = document.data
    limits = game.pop("limits", None)
    result = solve(game, limits=limits)  # type: ignore[arg-type]
    names = list(result.quantities) if everything else [result.headline]
    if as_json:
        print(json.dumps({name: result.quantities[name] for name in names}, indent=1, default=to_text))
        return 0
    for address, value in (leaf for name in names for leaf in leaves(result.quantities[name], name)):
        if isinstance(value, Fraction):
            print(
                f"{address} = {to_text(value)}" + f" ({plain_decimal(value, 10)})" * (value.denominator > 1)
            )
        else:
            print(f"{address} = {json.dumps(value)}")
    return 0


def _verify(root: Path) -> int:
    from oddsbook.verify import faults, result_folders

    status = 0
    for folder in result_folders(root):
        found = faults(folder)
        print(f"{folder}: {'FAILED' if found else 'verified'}", flush=True)
        for fault in found:
            print(fault, file=sys.stderr)
            status = 1
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("oddsbook", description="Exact, checked answers to card and dice games.")
    parser.add_argument("--version", action="version", version=f"oddsbook {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    init = commands.add_parser("init", help="write a starter config.yaml")
    init.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="DIR")
    run = commands.add_parser(
        "run",
        help="build the report",
        usage="oddsbook run [CONFIG] [--directory DIR] [Snakemake options]",
        description="CONFIG defaults to config.yaml. Any other option, such as --cores 4, goes to Snakemake.",
        allow_abbrev=False,
    )
    run.add_argument(
        "--directory", "-d", type=Path, default=Path(), metavar="DIR", help="where results/ goes"
    )
    solve = commands.add_parser("solve", help="print one checked answer, with no pipeline")
    solve.add_argument("family", help=", ".join(family.names()))
    solve.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="as in the config")
    solve.add_argument("--all", action="store_true", help="print every quantity")
    solve.add_argument("--json", action="store_true", help="print JSON")
    verify = commands.add_parser("verify", help="recheck stored results without solving")
    verify.add_argument("folder", nargs="?", type=Path, default=Path("results"), metavar="DIR")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)
    if arguments.command == "solve" and not any(argument.startswith("-") for argument in rest):
        arguments.settings += rest  # Those that follow an option.
    elif rest and arguments.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    try:
        if arguments.command == "init":
            return _init(arguments.folder)
        if arguments.command == "run":
            return _run(arguments.directory, rest)
        if arguments.command == "solve":
            return _solve(arguments.family, arguments.settings, arguments.all, arguments.json)
        return _verify(arguments.folder)
    except BrokenPipeError:
        os._exit(0)
    except (OddsbookError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
