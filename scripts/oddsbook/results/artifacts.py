"""Stored results: NAME.json, sealed by a digest of its own content, with any long arrays in NAME.npz."""

import json
import shlex
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import file_sha256, sha256, write_file

FORMAT = 2
_SEAL = b',\n "digest": "'
_END = b'"\n}\n'

Record = dict[str, Any]


class DamagedArtifact(OddsbookError):
    def __init__(self, path: Path, fault: str) -> None:
        remedy = f"move it away or delete it (rm -r {shlex.quote(str(path))})"
        super().__init__(f"{path} {fault}. To rebuild it, {remedy} and run the build again.")


def arrays_of(path: Path) -> Path:
    return path.with_suffix(".npz")


def _text(record: Mapping[str, Any]) -> str:
    return json.dumps(record, indent=1, ensure_ascii=False, allow_nan=False)


def _with_seal(text: str) -> bytes:
    body = text.removesuffix("\n}").encode()
    return body + _SEAL + sha256(body).encode() + _END


def sealed(content: Mapping[str, Any]) -> bytes:
    """Of plain JSON values."""
    return _with_seal(_text({"format": FORMAT, **content}))


def write(path: Path, content: Mapping[str, Any]) -> None:
    # Snakemake's own process only checks seals, and does without NumPy.
    from oddsbook.model import storage

    text, arrays = storage.dumps({"format": FORMAT, **content})
    if arrays:
        with TemporaryFile() as file:
            storage.write_arrays(file, arrays)
            file.seek(0)
            write_file(arrays_of(path), iter(partial(file.read, 2**20), b""))
        record = json.loads(text)
        record["files"] = record.get("files", {}) | digests({arrays_of(path).name: arrays_of(path)})
        text = _text(record)
    write_file(path, _with_seal(text))


def parse(path: Path) -> Record:
    """The JSON as it stands, whether or not its seal holds."""
    try:
        record = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise OddsbookError(f"{path} is missing. Run the build to make it.") from None
    except (ValueError, RecursionError):
        raise DamagedArtifact(path, "is truncated or is not JSON") from None
    if not isinstance(record, dict) or type(record.get("format")) is not int:
        raise DamagedArtifact(path, "has no format version")
    if not 1 <= record["format"] <= FORMAT:
        raise OddsbookError(
            f"{path} has format {record['format']}, and this Oddsbook reads formats up to {FORMAT}. "
            "Upgrade Oddsbook, or delete the file and run the build again."
        )
    return record


def check_seal(path: Path) -> None:
    body, _, digest = path.read_bytes().rpartition(_SEAL)
    if digest == sha256(body).encode() + _END:
        return
    # New line endings or indentation, as from a version control system, alter no content.
    record = parse(path)
    try:
        intact = record.pop("digest", None) == sha256(_text(record).removesuffix("\n}").encode())
    except ValueError:
        intact = False
    if not intact:
        raise DamagedArtifact(path, "was changed after it was written")


def with_arrays(path: Path, record: Record) -> Record:
    """What `parse` gave, with each array in the place of its reference."""
    if arrays_of(path).name not in record.get("files", {}):
        return record
    from oddsbook.model import storage

    try:
        return dict(storage.loads(path.read_bytes(), arrays_of(path)))
    except (OSError, ValueError, LookupError, ZeroDivisionError):
        raise DamagedArtifact(arrays_of(path), f"does not hold the arrays of {path.name}") from None


def read(path: Path) -> Record:
    record = parse(path)
    check_seal(path)
    if arrays_of(path).name in record.get("files", {}):
        listed_files(path, record)
    return with_arrays(path, record)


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
