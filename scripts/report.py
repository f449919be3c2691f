"""Writes a draft of the report folder, with report.json to list its digests."""

import os
from pathlib import Path

from oddsbook.pipeline import job, ledger
from oddsbook.publish.documents.report import copied_files, documents, summary_line
from oddsbook.results import artifacts
from oddsbook.results.stored import StoredGame
from oddsbook.support.files import write_file
from oddsbook.support.paths import OWN_FIGURES, RESULTS


def report(params: job.Params, output: Path) -> None:
    own_templates = os.environ.get("ODDSBOOK_TEMPLATES")
    games = [
        StoredGame.read(RESULTS / name, entry["title"], [*entry["extras"], "plots"])
        for name, entry in params["games"].items()
    ]
    for game in games:
        for artifact, digest in params["digests"][game.name].items():
            job.require_params(RESULTS / game.name / f"{artifact}.json", game.records[artifact], digest)
    post_folder = Path(os.environ.get("ODDSBOOK_POST_FOLDER", ""))
    figures = {name: OWN_FIGURES / f"_{name}" for name in params["figures"]}
    copies = copied_files(RESULTS, games)
    files: dict[str, bytes | Path] = {
        **copies,
        **documents(
            params, games, copies, Path(own_templates) if own_templates else None, post_folder, figures
        ),
    }
    record: artifacts.Record = {"summary": [summary_line(game, params["digits"]) for game in games]}
    record |= {"files": artifacts.digests(files), "provenance": params["provenance"]}
    for name, content in (files | {"report.json": artifacts.sealed(record)}).items():
        # Found here, a file in the way leaves the last report whole.
        ledger.require_free(RESULTS / "report" / name)
        write_file(output / name, content)


if __name__ == "__main__":
    job.run(report)
