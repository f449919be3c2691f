"""Looks over the build's folder before any job: for a second build, damage, and files in the way."""

import fcntl
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from oddsbook.pipeline import ledger
from oddsbook.pipeline.ledger import InTheWay
from oddsbook.pipeline.params import PARAMS
from oddsbook.pipeline.plan import OPTIONAL_ARTIFACTS, REPORT, Plan, artifact_path
from oddsbook.results import artifacts
from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import PARTIALS, file_sha256, remove
from oddsbook.support.paths import RESULTS, STATE

LOGS = Path("logs")
_DOCUMENTS = ("index.html", "report.pdf", "report.tex", "numbers.tex")
_SPAN = r"-[0-9a-f]{12}-\d+-\d+"
_OPENING_OF_AN_ARTIFACT = b'{"format":'


def lock() -> bool:
    """False if another build has the folder. The lock dies with its process, so none needs `--unlock`."""
    STATE.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(STATE / "lock", os.O_CREAT | os.O_WRONLY, 0o666)
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        os.close(descriptor)
        # Some cluster file systems have no locks.
        return not isinstance(error, BlockingIOError | PermissionError)
    return True


def _named(folder: Path, pattern: str) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if re.fullmatch(pattern, path.name)]


def _pieces(game: str) -> list[Path]:
    return _named(RESULTS / game / "pieces", rf"(simulation|sweep){_SPAN}\.json")


def _unwanted_artifacts(plan: Plan, game: str) -> list[Path]:
    return [artifact_path(game, name) for name in OPTIONAL_ARTIFACTS if name not in plan.artifacts(game)]


def _listing(artifact: Path) -> dict[Path, str]:
    """The files that a sound artifact lists, with their digests."""
    files = json.loads(artifact.read_bytes(), parse_int=str).get("files", {})
    return {artifact.parent / name: digest for name, digest in files.items()}


def is_whole(artifact: Path) -> bool:
    return all(path.is_file() for path in _listing(artifact))


def _enter(artifact: Path) -> None:
    """Enter an artifact and its files in the ledger, or say what is wrong with them."""
    if not os.path.lexists(artifact):
        return
    if artifact.is_symlink() or not artifact.is_file():
        raise InTheWay(artifact)
    try:
        artifacts.check_seal(artifact)
    except OddsbookError:
        with artifact.open("rb") as file:
            opening = b"".join(file.read(100).split())[: len(_OPENING_OF_AN_ARTIFACT)]
        if _OPENING_OF_AN_ARTIFACT.startswith(opening):
            raise
        raise InTheWay(artifact) from None
    ledger.enter(artifact, file_sha256(artifact))
    faults: list[OddsbookError] = []
    for path, digest in _listing(artifact).items():
        ledger.enter(path, digest)
        if path.is_symlink() or path.is_dir():
            faults.append(InTheWay(path))
        elif path.exists() and not ledger.is_ours(path):
            faults.append(artifacts.DamagedArtifact(path, "was changed after it was written"))
    if faults:
        raise OddsbookError("\n".join(map(str, faults)))


def _enter_originals(game: str) -> None:
    """Without plots.json or a ledger, the report's copies still tell which figures are Oddsbook's."""
    if not artifact_path(game, "plots").exists():
        for copy in (*(REPORT / "figures" / game).glob("*"), *(REPORT / "data" / game / "tables").glob("*")):
            if ledger.is_ours(copy):
                folder = "tables" if copy.is_relative_to(REPORT / "data") else "figures"
                ledger.enter(RESULTS / game / folder / copy.name, file_sha256(copy))


def _require_folder(path: Path) -> None:
    """It may be a link, as to a larger disk."""
    if os.path.lexists(path) and not path.is_dir():
        raise InTheWay(path)


def _require_own_folder(folder: Path, artifact: Path) -> None:
    """The names that a job will write there are not known yet, so it must be new or Oddsbook's."""
    _require_folder(folder)
    if folder.is_symlink():
        raise InTheWay(folder)
    if any(path.is_file() and not path.name.startswith(".") for path in folder.rglob("*")):
        listed = _listing(artifact) if ledger.is_ours(artifact) else {}
        if not any(path.is_relative_to(folder) for path in listed) and not any(ledger.files_in(folder)):
            raise InTheWay(folder)


def _require_own_log(log: Path, line: str) -> None:
    """Each log has a line that names its job."""
    if log.is_symlink() or log.is_dir():
        raise InTheWay(log)
    with log.open("rb") as file:
        if log.stat().st_size and not any(re.match(line.encode(), each) for each in file):
            raise InTheWay(log)


def _looks(plan: Plan) -> Iterator[tuple[Callable[..., None], *tuple[object, ...]]]:
    """Each function with its arguments. The ledger is complete before it is consulted."""
    yield from ((_require_folder, folder) for folder in (RESULTS, REPORT, LOGS))
    yield from ((_enter, artifact_path(*pair)) for pair in plan.every_artifact())
    report = artifact_path("report", "report")
    for game in plan.book.games:
        yield from ((_require_folder, at) for at in (RESULTS / game, RESULTS / game / "pieces", LOGS / game))
        yield from ((_enter, piece) for piece in _pieces(game))
        yield _enter_originals, game
        for folder in ("figures", "tables"):
            yield _require_own_folder, RESULTS / game / folder, artifact_path(game, "plots")
        for folder in ("figures", "data"):
            yield _require_own_folder, REPORT / folder / game, report
        if "sweep" in plan.extras(game) and not artifact_path(game, "sweep").exists():
            yield ledger.require_free, RESULTS / game / "sweep.csv"
        if plan.book.games[game].spec.has_model:
            for name in {"model", "exact", "sweep", "formula", "claims"} & {*plan.artifacts(game)}:
                if not artifact_path(game, name).exists():
                    yield ledger.require_free, artifacts.arrays_of(artifact_path(game, name))
        rules = "|".join(plan.stage(game, artifact).rule for artifact in plan.artifacts(game))
        for log in _named(LOGS / game, rf"({rules})({_SPAN}|-(figures|tables)-[\w-]+\.\w+)?\.log"):
            yield _require_own_log, log, rf"({rules}) {re.escape(game)}: "
    yield from ((_require_own_folder, REPORT / folder, report) for folder in ("figures", "data"))
    if not report.exists():
        yield from ((ledger.require_free, REPORT / name) for name in _DOCUMENTS)
    for log in _named(LOGS, r"(report|publish)\.log"):
        yield _require_own_log, log, "report: (started$|wrote results/)"


def inspect(plan: Plan) -> None:
    """Name every file that is damaged or in the way, also when Snakemake would see nothing to do."""
    faults = []
    for look, *arguments in _looks(plan):
        try:
            look(*arguments)
        except OddsbookError as error:
            faults.append(str(error))
    if faults:
        raise OddsbookError("\n".join(dict.fromkeys(faults)))


def tidy(plan: Plan) -> None:
    """Remove half-written files, and what the config no longer asks of its games."""
    for folder in (REPORT, *(RESULTS / game for game in plan.book.games)):
        for partial in folder.rglob(PARTIALS):
            partial.unlink()
    for params in set(PARAMS.iterdir()) - {plan.params(*pair).path for pair in plan.every_job()}:
        remove(params)
    for game in plan.book.games:
        wanted = {plan.params(game, artifact).digest[:12] for artifact in plan.artifacts(game)}
        pieces = [p for p in _pieces(game) if not (wanted & set(p.name.split("-")) and is_whole(p))]
        for artifact in (*_unwanted_artifacts(plan, game), *pieces):
            with suppress(OddsbookError):
                _enter(artifact)
            if ledger.is_ours(artifact):
                for path in (*_listing(artifact), artifact):
                    ledger.remove(path)


def reported(plan: Plan) -> Iterator[tuple[str, Path, str]]:
    """For Snakemake's own report: each game's folders, with a pattern that no other file there matches."""
    for game in plan.book.games:
        if ledger.is_ours(artifact := artifact_path(game, "plots")):
            for folder, suffix in (("figures", ".svg"), ("tables", ".csv")):
                files = [path for path in _listing(artifact) if path.match(f"{folder}/*{suffix}")]
                if names := "|".join(re.escape(path.stem) for path in files if path.is_file()):
                    yield game, RESULTS / game / folder, f"{{name,{names}}}{suffix}"
