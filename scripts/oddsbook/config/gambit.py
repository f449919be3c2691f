"""A Gambit game: the name and the text of its file, or a matrix in its place."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.claims import Claim
from oddsbook.config.custom import read_players
from oddsbook.config.document import read_named_file, read_text
from oddsbook.config.fields import Line, parsed
from oddsbook.config.matrix import Matrix, read_matrix, read_mix
from oddsbook.config.problems import Problem
from oddsbook.config.spec import Spec, Workload
from oddsbook.exact.quantity import Glossary
from oddsbook.model.quantities import EQUILIBRIUM_QUANTITIES, PLAY_QUANTITIES, PLAYER_QUANTITIES

MOST_BYTES = 50_000_000


def _text(raw: Any) -> str:
    if not isinstance(raw, str):
        raise ValueError(f"expected the text of an .efg or .nfg file, found {values.shown(raw)}")
    return raw


class GambitSpec(Spec):
    family = "gambit"
    rule = "solve_lp"
    has_model = True
    headline: ClassVar[str] = "value"
    family_glossary = PLAY_QUANTITIES | PLAYER_QUANTITIES | EQUILIBRIUM_QUANTITIES
    keys_beside_play = ("file", "meaning")

    file: Line = Field(
        "game.efg",
        description="An .efg or .nfg file, relative to the config. Required without `source` or `matrix`",
    )
    source: Annotated[str, parsed(_text), WithJsonSchema({"type": "string"})] = Field(
        "", description="The text of the file. If it is given, no file is read"
    )
    matrix: Annotated[Matrix, parsed(read_matrix), WithJsonSchema({"type": ["object", "array"]})] | None = (
        Field(None, description="In place of a file: rows of cells, each with both payoffs, as in `[3, 2]`")
    )
    players: Annotated[list[str], parsed(read_players), WithJsonSchema({"type": "array"})] | None = Field(
        None, description="With `matrix`: who picks the row, and who the column. Default: `[Row, Column]`"
    )
    meaning: Line | None = Field(None, description="The words for `value`, the first player's payoff")

    @classmethod
    def with_files(cls, entry: dict[str, Any], folder: Path) -> dict[str, Any]:
        if "source" in entry or ("matrix" in entry and "file" not in entry):
            return entry
        read = partial(read_text, most_bytes=MOST_BYTES)
        source = read_named_file(entry, "file", "an .efg or .nfg file", folder, read)
        return entry | {"file": Path(entry["file"]).name, "source": source}

    @classmethod
    def varied(cls, entry: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
        if key.lower() != "matrix":
            raise ValueError("only `matrix` can vary. Give each file a game of its own")
        return super().varied(entry, key, value)

    def settle(self) -> Iterator[Problem]:
        if self.matrix and self.source:
            yield Problem(("matrix",), "does not go with `file`. Keep one")
        if self.players and (not self.matrix or len(self.players) != 2):
            yield Problem(("players",), "expected two names, and only beside `matrix`")

    @property
    def glossary(self) -> Glossary:
        meaning = self.meaning or "The first player's expected payoff in equilibrium"
        return {**self.family_glossary, "value": replace(self.family_glossary["value"], meaning=meaning)}

    def workload(self) -> Workload:
        nodes = len(self.source) / 20
        return Workload(megabytes=500 + nodes / 200, seconds=60 + nodes / 500)


def _decisions(raw: Any) -> dict[str, dict[str, str]]:
    if not isinstance(raw, Mapping):
        raise ValueError(f"expected each decision's name with its action, found {values.shown(raw)}")
    return {str(name): read_mix(str(name), mix) for name, mix in raw.items()}


class StrategyClaim(Claim):
    player: Line = Field(description="Who plays it")
    strategy: Annotated[dict[str, dict[str, str]], parsed(_decisions), WithJsonSchema({"type": "object"})] = (
        Field(description="Each decision, named as in the report, with its action or `{action: chance}`")
    )


def read(spec: GambitSpec, raw: Any) -> dict[str, Any]:
    claim = StrategyClaim.read(raw)
    return {"player": claim.player, "strategy": claim.strategy, "source": claim.source}


SPEC = GambitSpec
