"""Writes the report folder, with report.json to vouch for it."""

import os
from pathlib import Path

from oddsbook import artifacts
from oddsbook.files import write_file, write_folder
from oddsbook.pipeline import job
from oddsbook.publish.report import FOLDERS, copied_files, documents, summary_line
from oddsbook.stored import StoredGame


def report(order: job.Order, output: Path) -> None:
    results, own_templates = output.parent.parent, os.environ.get("ODDSBOOK_TEMPLATES")
    games = [
        StoredGame.read(results / name, entry["title"], [*entry["extras"], "plots"])
        for name, entry in order["games"].items()
    ]
    files = copied_files(results, games)
    files |= documents(order, games, files, Path(own_templates) if own_templates else None)
    for folder in FOLDERS:
        inside = {name: data for name, data in files.items() if name.startswith(f"{folder}/")}
        write_folder(output.parent / folder, {name.partition("/")[2]: data for name, data in inside.items()})
    for name, data in files.items():
        if "/" not in name:
            write_file(output.parent / name, data)
    record = {"summary": [summary_line(game, order["digits"]) for game in games]}
    artifacts.write(output, record | {"files": artifacts.digests(files), "provenance": order["provenance"]})


if __name__ == "__main__":
    job.run(report)
