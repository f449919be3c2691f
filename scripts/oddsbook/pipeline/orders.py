"""An order is all that a job may know: its part of the config, and the code that carries it out.

Its file is named by its digest, so any change to either gives the job a new input.
"""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from oddsbook import __version__
from oddsbook.files import sha256, write_file
from oddsbook.pipeline.code import identify

STATE = Path(".snakemake/oddsbook")
_LONG_AGO = 10**9


@dataclass(frozen=True)
class Order:
    content: bytes
    digest: str

    @classmethod
    def of(cls, rule: str, script: str, modules: Iterable[str], details: Mapping[str, Any]) -> Self:
        provenance = {"rule": rule, "oddsbook": __version__, **identify(script, modules)}
        content = json.dumps({**details, "provenance": provenance}).encode()
        return cls(content, sha256(content))

    def place(self, outdated: bool) -> str:
        """Write the file. Its date alone reruns an outdated job, even if Snakemake's records are lost."""
        path = STATE / "orders" / f"{self.digest[:32]}.json"
        if not path.is_file() or path.read_bytes() != self.content:
            write_file(path, self.content)
        os.utime(path, None if outdated else (_LONG_AGO, _LONG_AGO))
        return str(path)
