"""A game's tables and figures' data, written again from its checked values, for `verify` to compare."""

import csv
import io
from dataclasses import dataclass

from oddsbook import family
from oddsbook.publish.figures.sweep import sweep_figure
from oddsbook.publish.play.data import FILE_NAME, play_json
from oddsbook.publish.quantity_tables import quantity_tables
from oddsbook.results.stored import StoredGame
from oddsbook.support.files import Content, file_sha256, sha256, whole
from oddsbook.support.sheets import csv_bytes, without_caveats


def _comparable(name: str, content: Content, is_of_this_version: bool) -> str:
    """Another version may have other words for the meanings and the columns, so the digest omits them."""
    if is_of_this_version or not name.endswith(".csv"):
        return file_sha256(content)
    content = whole(content)
    try:
        header, *rows = [*csv.reader(io.StringIO(content.decode(errors="replace")))] or [[]]
    except csv.Error:  # A cell is longer than the reader's limit.
        header, rows = [], [[line.decode(errors="replace")] for line in content.splitlines()[1:]]
    kept = [
        [cell for place, cell in enumerate(row) if header[place : place + 1] != ["meaning"]] for row in rows
    ]
    return sha256(repr(kept).encode())


@dataclass(frozen=True)
class Remade:
    is_of_this_version: bool
    # By each file's path in the game's folder, the digests of the forms that it may have.
    digests: dict[str, set[str]]

    def agrees(self, name: str, content: Content) -> bool:
        return _comparable(name, content, self.is_of_this_version) in self.digests[name]


def _data_of_figures(game: StoredGame) -> dict[str, bytes]:
    files, figures = {}, family.illustrator(game.spec).figures(game)
    if "sweep" in game.records and (sweep := sweep_figure(game)):
        figures["sweep"] = sweep
    for name, figure in figures.items():
        header, *rows = figure.rows()
        files[f"{name}.csv"] = csv_bytes(list(map(str, header)), rows)
    if host := family.host(game.spec):
        files[FILE_NAME] = play_json(host.playable(game))
    return files


def _forms(content: Content, is_of_this_version: bool) -> set[Content]:
    if is_of_this_version or not isinstance(content, bytes):
        return {content}
    return {content, without_caveats(content)}


def remake(game: StoredGame) -> Remade:
    exporter = family.exporter(game.spec)
    tables = {**quantity_tables(game), **(exporter.files(game) if exporter else {})}
    files = {f"tables/{name}": content for name, content in tables.items()}
    if game.is_of_this_version:
        files |= {f"figures/{name}": content for name, content in _data_of_figures(game).items()}
    is_current = game.is_of_this_version
    digests = {
        name: {_comparable(name, form, is_current) for form in _forms(content, is_current)}
        for name, content in files.items()
    }
    return Remade(is_current, digests)
