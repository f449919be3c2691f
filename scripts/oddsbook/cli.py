"""The `oddsbook` command. Each subcommand imports only what it needs."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from oddsbook import __version__
from oddsbook.config import families
from oddsbook.support.errors import OddsbookError
from oddsbook.support.progress import never_silent


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("oddsbook", description="Exact, checked answers to card and dice games.")
    parser.add_argument("--version", action="version", version=f"oddsbook {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    init = commands.add_parser("init", help="write a starter config.yaml")
    init.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="DIR")
    run = commands.add_parser(
        "run",
        help="build the report",
        usage="oddsbook run [CONFIG] [--directory DIR] [--watch] [--verbose] [Snakemake options]",
        description="CONFIG defaults to config.yaml, and may be a game's Python file. "
        "Any other option, such as --cores 4, goes to Snakemake.",
        allow_abbrev=False,
    )
    run.add_argument(
        "--directory", "-d", type=Path, default=Path(), metavar="DIR", help="where results/ goes"
    )
    run.add_argument("--watch", action="store_true", help="build again on each save, until Ctrl-C")
    run.add_argument(
        "--verbose", action="count", default=0, help="show Snakemake's output; twice, its debugging output"
    )
    draft = commands.add_parser("draft", help="write a first post.md beside the config")
    draft.add_argument("config", nargs="?", type=Path, metavar="CONFIG")
    solve = commands.add_parser("solve", help="print one checked answer, with no pipeline")
    solve.add_argument("family", help=f"a Python file, or one of {', '.join(families.names())}")
    solve.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="as in the config")
    solve.add_argument("--all", action="store_true", help="print every quantity")
    solve.add_argument("--json", action="store_true", help="print JSON")
    verify = commands.add_parser("verify", help="recheck stored results without solving")
    verify.add_argument("folder", nargs="?", type=Path, default=Path("results"), metavar="DIR")
    verify.add_argument(
        "--run-rules",
        action="store_true",
        help="also run the stored Python code, and confirm that it gives the stored results",
    )
    return parser


def _verify(root: Path, run_rules: bool) -> int:
    from oddsbook.publish.verify import Verifier

    verifier, status = Verifier(root, run_rules), 0
    for folder, findings in verifier.folders():
        print(f"{folder}: {findings.outcome}", flush=True)
        for line in findings.proved if not findings.faults else ():
            print(f"  {line}")
        if findings.needs_rules:
            print(
                "  It is from before models were stored. The flag runs the code in its spec: read that first."
            )
        for subject in findings.unchecked:
            print(f"Not checked: {subject}", flush=True)
        for fault in dict.fromkeys(findings.faults):
            print(fault, file=sys.stderr)
        status |= findings.outcome != "verified"
    for path in verifier.other_files():
        print(f"Not checked: {path} (no stored result lists it)")
    return status


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)
    if arguments.command == "solve" and not any(argument.startswith("-") for argument in rest):
        arguments.settings += rest  # Those that follow an option.
    elif rest and arguments.command != "run":
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    try:
        if arguments.command == "init":
            from oddsbook.pipeline.commands import init_command

            return init_command(arguments.folder)
        if arguments.command == "draft":
            from oddsbook.pipeline.commands import draft_command

            with never_silent():
                return draft_command(arguments.config)
        if arguments.command == "run":
            from oddsbook.pipeline.commands import run_command

            run_command(arguments.directory, rest, arguments.verbose, arguments.watch)
        if arguments.command == "solve":
            from oddsbook.config.entry import read_typed
            from oddsbook.publish.terminal import print_solved

            with never_silent():
                print_solved(*read_typed(arguments.family, arguments.settings), arguments.all, arguments.json)
            return 0
        with never_silent():
            return _verify(arguments.folder, arguments.run_rules)
    except BrokenPipeError:
        os._exit(0)
    except (OddsbookError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
