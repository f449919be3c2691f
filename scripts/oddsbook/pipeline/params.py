"""A job's params are all that it may know: its part of the config, and the code that carries it out.

Their file is named by their digest, so any change to either gives the job a new input.
"""

import json
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from oddsbook.support.files import sha256, tail, write_file
from oddsbook.support.paths import STATE

PARAMS = STATE / "params"
# An artifact ends with its provenance.
_PROVENANCE_BYTES = 100_000
_LONG_AGO = 10**9


@dataclass(frozen=True)
class Params:
    content: bytes
    digest: str

    @classmethod
    def of(cls, details: Mapping[str, Any], provenance: Mapping[str, Any]) -> Self:
        content = json.dumps({**details, "provenance": provenance}).encode()
        return cls(content, sha256(content))

    @property
    def path(self) -> Path:
        return PARAMS / f"{self.digest[:32]}.json"

    def made(self, artifact: Path) -> bool:
        return artifact.is_file() and f'"params": "{self.digest}"'.encode() in tail(
            artifact, _PROVENANCE_BYTES
        )

    def place(self, artifact: Path, is_current: Callable[[Path], bool]) -> None:
        """Write the file, so that it reruns the job of an artifact that is of other params, or not current.

        Snakemake wants a later date, and a new checksum if it has a record of the last one.
        """
        content, date = self.content, float(_LONG_AGO)
        if artifact.is_file() and not (self.made(artifact) and is_current(artifact)):
            content += f"\nreplaces the result of {artifact.stat().st_mtime_ns}".encode()
            # No later than needed, so that the shards of an interrupted run stay newer.
            date = min(artifact.stat().st_mtime + 1, time.time())
        if not self.path.is_file() or self.path.read_bytes() != content:
            write_file(self.path, content)
        os.utime(self.path, (date, date))
