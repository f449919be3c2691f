"""Draws one game's figures and writes its tables, with plots.json to list their digests."""

from pathlib import Path

from oddsbook.pipeline import job, ledger
from oddsbook.publish import parts
from oddsbook.publish.figures.catalogue import figures_of
from oddsbook.publish.figures.drawing import figure_files
from oddsbook.publish.play.data import FILE_NAME, play_json
from oddsbook.publish.quantity_tables import quantity_tables
from oddsbook.results import artifacts
from oddsbook.results.stored import StoredGame, made_from
from oddsbook.support.errors import OddsbookError, did_you_mean
from oddsbook.support.files import Content, write_file


def plot(params: job.Params, output: Path, wanted: Path | None = None) -> None:
    game = StoredGame.read(output.parent, params["game"], params["extras"])
    figures = figures_of(game)
    folders: dict[str, dict[str, Content]] = {
        "figures": {**figure_files(figures)},
        "tables": {**quantity_tables(game)},
    }
    if exporter := parts.exporter(game.spec):
        folders["tables"].update(exporter.files(game))
    played = b""
    if host := parts.host(game.spec):
        folders["figures"][FILE_NAME] = played = play_json(host.playable(game))
    written = {}
    for folder, files in folders.items():
        for name, content in files.items():
            path = written[f"{folder}/{name}"] = output.parent / folder / name
            write_file(path, content)
        ledger.remove_all_but(written.values(), output.parent / folder)
    record = {"figures": {name: figure.alt for name, figure in figures.items()}, **made_from(game.records)}
    record["is_playable"] = played.startswith(b"{")
    record["captions"] = {name: figure.caption for name, figure in figures.items() if figure.caption}
    job.write(params, output, record | {"files": artifacts.digests(written)})
    if wanted and not wanted.is_file():
        raise OddsbookError(f"there is no {wanted}. {did_you_mean(wanted.name, folders[wanted.parent.name])}")


if __name__ == "__main__":
    job.run(plot)
