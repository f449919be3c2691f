"""Reruns a job when anything that its rules read, imported or took from the environment has changed.

Each job keeps a log of those inputs. The logs hold absolute paths, and digests of what may be secret, so
they stay out of the results. There, an empty marker says only that a game has such inputs: if its logs are
lost, it runs again.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

from oddsbook.config.rules_file import Home, RulesFile, rules_at
from oddsbook.frontends.inputs import LOG_VARIABLE, append, state_of
from oddsbook.support.files import file_sha256, sha256, write_file
from oddsbook.support.paths import HAS_INPUTS, STATE

INPUTS = STATE / "inputs"
_HOMES = INPUTS / "homes.json"
# A log opens with where the rules lay, and closes with the digest of what the job made.
_HOME, _MADE = "home", "made"

Entry = tuple[str, str, str]


def write_homes(files: Mapping[str, RulesFile]) -> None:
    """Tell the jobs where each game's rules lie. Their params are the same in any folder, and cannot."""
    homes = {
        name: {"source": file.source, "home": asdict(file.home)} for name, file in files.items() if file.home
    }
    write_file(_HOMES, json.dumps(homes).encode())


def _homes(game: str | None) -> dict[str, Home]:
    """By the text of the rules: those of one game, or of all."""
    homes = json.loads(_HOMES.read_bytes()) if _HOMES.is_file() else {}
    return {each["source"]: Home(**each["home"]) for name, each in homes.items() if game in (None, name)}


def _digest(homes: Mapping[str, Home]) -> str:
    return sha256(repr(list(homes.values())).encode())


def _log(game: str, product: Path) -> Path:
    return INPUTS / game / f"{product.stem}.log"


def _entries(log: Path) -> list[Entry]:
    """A killed job may have left half a line."""
    entries = []
    with suppress(OSError, ValueError):
        for line in log.read_bytes().splitlines():
            kind, name, state = json.loads(line)
            entries.append((kind, name, state))
    return entries


def _inputs(log: Path, build: Path = Path()) -> list[Entry]:
    """Rules that search their folder also pass through what each build changes."""
    ours = [os.path.realpath(build / folder) + os.sep for folder in ("results", "logs", ".snakemake")]
    return [
        (kind, name, state)
        for kind, name, state in _entries(log)
        if kind not in (_HOME, _MADE)
        and (kind == "file" or not (os.path.realpath(name) + os.sep).startswith(tuple(ours)))
    ]


@contextmanager
def recording(game: str | None, paths: Sequence[Path]) -> Iterator[None]:
    """Around a job that makes the first of the paths from the others."""
    homes = _homes(game)
    with rules_at(homes):
        if not (game and homes):
            yield
            return
        product, log = paths[0], _log(game, paths[0])
        write_file(log, json.dumps([_HOME, "", _digest(homes)]).encode() + b"\n")
        os.environ[LOG_VARIABLE] = str(log.absolute())
        try:
            yield
        finally:
            del os.environ[LOG_VARIABLE]
    if _inputs(log):
        is_piece = product.parent.name != game
        (product.parents[1 if is_piece else 0] / HAS_INPUTS).touch()
    # Those of pieces that went into an earlier artifact.
    for old in set(log.parent.glob(f"{product.stem}-*.log")) - {_log(game, path) for path in paths}:
        old.unlink()
    append(log, _MADE, "", file_sha256(product))


def _is_logged(game: str, product: Path) -> bool:
    return _entries(_log(game, product))[-1:] == [(_MADE, "", file_sha256(product))]


def outdated(artifacts: Iterable[Path]) -> Iterator[Path]:
    """Those that may not be what the rules give now."""
    state_now, homes = cache(state_of), cache(_homes)

    def has_changed(game: str, log: Path, artifact: Path) -> bool:
        entries, inputs = _entries(log), _inputs(log)
        # A piece that failed has lost the inputs that the old artifact was made from.
        if artifact.exists() and (not entries or entries[-1][0] != _MADE):
            return True
        has_moved = bool(inputs) and entries[0] != (_HOME, "", _digest(homes(game)))
        return has_moved or any(state_now(kind, name) != state for kind, name, state in inputs)

    for artifact in artifacts:
        folder, game = artifact.parent, artifact.parent.name
        products = [*folder.glob(artifact.name), *folder.glob(f"pieces/{artifact.stem}-*.json")]
        if homes(game) and (
            any(has_changed(game, log, artifact) for log in (INPUTS / game).glob(f"{artifact.stem}*.log"))
            or ((folder / HAS_INPUTS).exists() and not all(_is_logged(game, each) for each in products))
        ):
            yield artifact


def force(params: Path) -> None:
    """Rerun the pieces too. Snakemake wants a new date and checksum, so add a line, which jobs skip."""
    with params.open("a", encoding="ascii") as file:
        file.write(f"\n{os.urandom(8).hex()}")


def paths_read(build: Path) -> list[str]:
    """For `--watch`: the files that were read or looked for, and the folders that were listed."""
    return [
        name
        for log in (build / INPUTS).glob("*/*.log")
        for kind, name, state in _inputs(log, build)
        if kind in ("file", "listing", "size", "status") and state != "folder"
    ]
