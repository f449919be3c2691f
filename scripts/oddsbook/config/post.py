"""The writer's own files: the post, the images that it may show, and the scripts of their figures."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from oddsbook.config import values
from oddsbook.config.document import read_text
from oddsbook.config.python_source import read_source, syntax_fault
from oddsbook.config.rules_file import Home, RulesFile

# Where a link or a link's definition leads. The report finds which of those are images.
_TARGET = re.compile(r"(?i)\](?:\(|:)\s*<?(.+?\.(?:png|jpe?g|svg))(?=[>)\s]|$)")


@dataclass(frozen=True)
class Post:
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> "Post":
        """Raises ValueError with the cause."""
        return cls(path.absolute(), read_text(path))

    @property
    def images(self) -> dict[str, Path]:
        """Each that it may show, whether or not the file is there."""
        starts = (match.start() for match in re.finditer(r"\][(:]", self.text))
        matches = filter(None, (_TARGET.match(self.text, start) for start in starts))
        return {match[1]: self.path.parent / unquote(match[1]) for match in matches}


def named_lines(raw: Any, name: str, example: str) -> dict[str, str]:
    """`name` is the pattern of a key."""
    if not isinstance(raw, Mapping):
        raise ValueError(f"expected names as in {example}, found {values.shown(raw)}")
    for key in raw:
        if not re.fullmatch(name, str(key)):
            raise ValueError(f"expected a name as in {example}, found {values.shown(key)}")
    return {str(key): values.line(text, most=4096) for key, text in raw.items()}


def figure_script(path: Path, config_folder: Path) -> RulesFile:
    """It runs where it lies, as a rules file does. Raises ValueError with the cause."""
    if fault := syntax_fault(path.name, source := read_source(path)):
        raise ValueError(fault)
    folders = dict.fromkeys(map(os.path.realpath, (path.parent, config_folder, Path())))
    return RulesFile(path.name, source, home=Home(list(folders)))
