"""Runs one job: `script.py PARAMS LOG PATH...`. Messages go to the terminal and to the log."""

import contextlib
import faulthandler
import io
import json
import os
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

from oddsbook.pipeline import job_log, ledger, rule_inputs
from oddsbook.results import artifacts
from oddsbook.results.artifacts import DamagedArtifact, Record
from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import before_replacing, sha256
from oddsbook.support.paths import BRIEF_VARIABLE, SCRATCH_VARIABLE
from oddsbook.support.progress import never_silent

Params = dict[str, Any]


class _Streams(io.TextIOBase):
    """Writes to each stream that it can: a full disk must not hide the message that says so."""

    def __init__(self, streams: list[TextIO]) -> None:
        self._streams = streams
        self.has_lost_text = False

    def write(self, text: str) -> int:
        for stream in self._streams:
            try:
                stream.write(text)
                stream.flush()
            except OSError:
                self.has_lost_text = True
        return len(text)


def _end_with(build: int) -> None:
    """A job that outlived a killed Snakemake would write into the next build's results."""
    with contextlib.suppress(OSError):
        while True:
            os.kill(build, 0)
            time.sleep(0.1)
    os._exit(1)


def _attempt(stage: Callable[..., None], params: Params, paths: list[Path], name: str) -> str | None:
    """The cause of the stage's failure, or None."""
    try:
        with rule_inputs.recording(params.get("game"), paths):
            stage(params, *paths)
    except OddsbookError as error:
        return f"{name}: {error}"
    except OSError as error:
        return f"{name}: {error}. Put that right, and run the build again."
    except MemoryError:
        return f"{name}: out of memory. {job_log.MEMORY_ADVICE}"
    except KeyboardInterrupt:
        return f"{name}: interrupted"
    except Exception:
        return traceback.format_exc().rstrip()
    return None


def _logged(stage: Callable[..., None], params: Params, paths: list[Path], log: TextIO) -> bool:
    """Whether the stage succeeded."""
    name = os.environ["ODDSBOOK_JOB"] = f"{params['provenance']['rule']} {params.get('game', '')}".strip()
    # Under `oddsbook run`, the build reads the logs, and it alone writes to the terminal.
    streams = [log] if os.environ.get(BRIEF_VARIABLE) else [log, sys.stderr]
    sys.stdout = sys.stderr = messages = _Streams(streams)
    record = _Streams([log])
    record.write(f"{name}{job_log.STARTED}\n")
    faulthandler.enable(log)
    started = time.monotonic()
    with never_silent([stream.fileno() for stream in streams]):
        cause = _attempt(stage, params, paths, name)
    if cause is None:
        record.write(f"{name}: wrote {paths[0]} in {time.monotonic() - started:.2f} s\n")
        return True
    record.write(f"{name}{job_log.FAILED}\n")
    print(cause)
    if messages.has_lost_text and streams == [log]:
        print(cause, file=sys.__stderr__)
    return False


def run(stage: Callable[..., None]) -> None:
    """Call `stage(params, *paths)`."""
    if build := os.environ.get("ODDSBOOK_BUILD"):
        threading.Thread(target=_end_with, args=[int(build)], daemon=True).start()
    # In another locale, pandoc cannot open a path with an accent in it.
    os.environ["LC_ALL"] = "C.UTF-8"
    if Path(scratch := os.environ.get(SCRATCH_VARIABLE, os.devnull)).is_dir():
        tempfile.tempdir = os.environ["TMPDIR"] = scratch
    before_replacing.append(ledger.claim)
    params_path, log_path, *paths = map(Path, sys.argv[1:])
    content = params_path.read_bytes().partition(b"\n")[0]
    params = json.loads(content)
    params["provenance"]["params"] = sha256(content)
    # Snakemake has removed the last artifact. Its arrays go too, so that a failure leaves none unlisted.
    if not paths[0].exists():
        ledger.remove(artifacts.arrays_of(paths[0]))
    try:
        log = log_path.open("w", encoding="utf-8", errors="replace")
    except OSError as error:
        sys.exit(f"{error}. Put that right, and run the build again.")
    # Every file is written and synced. Taking Numba apart would only cost time.
    os._exit(0 if _logged(stage, params, paths, log) else 1)


def require_params(path: Path, record: Record, digest: str) -> Record:
    """Refuse a sound artifact that was made for other settings, as when it was copied in."""
    if record["provenance"]["params"] != digest:
        raise DamagedArtifact(path, "was made for another config, or by other code")
    return record


def read_piece(params: Params, path: Path) -> Record:
    record = require_params(path, artifacts.read(path), params["provenance"]["params"])
    if record["piece"] != path.name:
        raise DamagedArtifact(path, f"is a copy of {record['piece']}")
    return record


def write(params: Params, path: Path, record: Record) -> None:
    """The provenance goes last, where `params.Params.made` looks for it."""
    artifacts.write(path, record | {"provenance": params["provenance"]})


def write_piece(params: Params, path: Path, record: Record) -> None:
    write(params, path, record | {"piece": path.name})


def span_of(piece: Path) -> range:
    """The blocks or points that a piece's name ends with."""
    *_, first, stop = piece.stem.split("-")
    return range(int(first), int(stop))
