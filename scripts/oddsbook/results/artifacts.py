"""Stored results: JSON with a format version, sealed by a digest of its own content."""

import hashlib
import json
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from oddsbook import __version__
from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import file_sha256, sha256, tail, write_file

FORMAT = 1
_SEAL = b',\n "digest": "'
_END = b'"\n}\n'
_SEAL_BYTES = len(_SEAL) + 64 + len(_END)

Record = dict[str, Any]


class DamagedArtifact(OddsbookError):
    def __init__(self, path: Path, fault: str) -> None:
        remedy = f"move it away or delete it (rm -r {shlex.quote(str(path))})"
        super().__init__(f"{path} {fault}. To rebuild it, {remedy} and run the build again.")


def _body(record: Mapping[str, Any]) -> Iterator[bytes]:
    """The JSON, without its closing brace."""
    # Checking a seal needs no FLINT, which Snakemake's own process may lack.
    from oddsbook.results.large_json import pieces

    held = b""
    for piece in pieces(record):
        held += piece
        yield held[: -len("\n}")]
        held = held[-len("\n}") :]


def _sealed_pieces(content: Mapping[str, Any]) -> Iterator[bytes]:
    digest = hashlib.sha256()
    for piece in _body({"format": FORMAT, **content}):
        digest.update(piece)
        yield piece
    yield _SEAL + digest.hexdigest().encode() + _END


def sealed(content: Mapping[str, Any]) -> bytes:
    return b"".join(_sealed_pieces(content))


def write(path: Path, content: Mapping[str, Any]) -> None:
    write_file(path, _sealed_pieces(content))


def _loaded(path: Path) -> Any:
    if path.name != "exact.json":
        return json.loads(path.read_bytes())
    from oddsbook.results.large_json import load

    return load(path)


def parse(path: Path) -> Record:
    """The record, whether or not its seal holds."""
    try:
        record = _loaded(path)
    except FileNotFoundError:
        raise OddsbookError(f"{path} is missing. Run the build to make it.") from None
    except (ValueError, RecursionError):
        raise DamagedArtifact(path, "is truncated or is not JSON") from None
    if not isinstance(record, dict) or type(record.get("format")) is not int:
        raise DamagedArtifact(path, "has no format version")
    if record["format"] != FORMAT:
        raise OddsbookError(
            f"{path} has format {record['format']}, and this Oddsbook reads format {FORMAT}. "
            "Upgrade Oddsbook, or delete the file and run the build again."
        )
    return record


def check_seal(path: Path) -> None:
    body = path.stat().st_size - _SEAL_BYTES
    if tail(path, _SEAL_BYTES) == _SEAL + file_sha256(path, body).encode() + _END:
        return
    # New line endings or indentation, as from a version control system, alter no content.
    record = parse(path)
    try:
        intact = record.pop("digest", None) == sha256(b"".join(_body(record)))
    except ValueError:
        intact = False
    if not intact:
        raise DamagedArtifact(path, "was changed after it was written")


def read(path: Path) -> Record:
    record = parse(path)
    check_seal(path)
    return record


def digests(files: Mapping[str, bytes | Path]) -> dict[str, str]:
    """The `files` entry of an artifact that lists files beside it."""
    return {
        name: file_sha256(content) if isinstance(content, Path) else sha256(content)
        for name, content in sorted(files.items())
    }


def listed_files(path: Path, record: Record) -> dict[str, Path]:
    """The files that the artifact at `path` lists, each checked against its digest."""
    files = {}
    for name, digest in record.get("files", {}).items():
        file = files[name] = path.parent / name
        if not file.is_file():
            raise OddsbookError(f"{file} is missing. Run the build to make it.")
        if file_sha256(file) != digest:
            raise DamagedArtifact(file, "was changed after it was written")
    return files


def is_of_this_version(record: Mapping[str, Any]) -> bool:
    provenance = record.get("provenance")
    return isinstance(provenance, dict) and provenance.get("oddsbook") == __version__
