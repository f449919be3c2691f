"""Protects the results folder: from damaged artifacts, from a second build, and from leftovers."""

import fcntl
from typing import IO

from oddsbook import artifacts
from oddsbook.errors import OddsbookError
from oddsbook.files import PARTIAL_SUFFIX, remove
from oddsbook.pipeline.orders import STATE
from oddsbook.pipeline.plan import RESULTS, Plan, artifact_path

_held: list[IO[str]] = []


def audit(plan: Plan) -> None:
    """Name every damaged file, also when Snakemake would see nothing to do."""
    paths = [artifact_path(name, artifact) for name in plan.book.games for artifact in plan.artifacts(name)]
    faults = []
    for path in [*paths, artifact_path("report", "report")]:
        try:
            if path.is_file():
                artifacts.check_seal(path)
                if path.stem in ("sweep", "plots", "report"):
                    artifacts.read_vouched(path, artifacts.parse(path), missing_ok=True)
        except OddsbookError as error:
            faults.append(str(error))
    if faults:
        raise OddsbookError("\n".join(faults))


def lock() -> None:
    """The kernel drops this lock when the process dies, so no run needs `--unlock`."""
    STATE.mkdir(parents=True, exist_ok=True)
    file = (STATE / "lock").open("w")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise OddsbookError("Another build is running in this folder. Wait for it, or stop it.") from None
    except OSError:
        return  # Some cluster file systems have no locks.
    _held.append(file)


def tidy(plan: Plan) -> None:
    """Remove half-written files, and what the config no longer asks of its games."""
    for name in (*plan.book.games, "report"):
        for partial in (RESULTS / name).glob(f".*{PARTIAL_SUFFIX}"):
            remove(partial)
    for name, game in plan.book.games.items():
        unwanted = ["claims.json"] * (not game.claims) + ["sweep.json", "sweep.csv"] * (not game.sweep)
        for file in unwanted:
            remove(RESULTS / name / file)
        if (pieces := RESULTS / name / "pieces").is_dir():
            wanted = {plan.order(name, artifact).digest[:12] for artifact in plan.artifacts(name)}
            for piece in pieces.iterdir():
                if piece.suffix == PARTIAL_SUFFIX or not wanted & set(piece.name.split("-")):
                    remove(piece)
