"""Verifies every file of a results folder: by its mathematics, by making it again, or by its digest."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from oddsbook.publish import parts
from oddsbook.publish.documents.glyphs import fallback_fonts
from oddsbook.publish.figures.charts import figure_csv
from oddsbook.publish.figures.sweep import sweep_figure
from oddsbook.publish.play.data import FILE_NAME, play_json
from oddsbook.publish.quantity_tables import quantity_tables
from oddsbook.results.artifacts import DamagedArtifact, Record, arrays_of
from oddsbook.results.migration import recheck_of
from oddsbook.results.stored import StoredGame
from oddsbook.results.verify import ARTIFACTS, Findings, Recheck, check_sources, read_sealed
from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import Content, file_sha256, sha256, whole
from oddsbook.support.paths import HAS_INPUTS

_SIGNS_OF_A_GAME = (
    *(f"{name}.json" for name in ARTIFACTS),
    "plots.json",
    "sweep.csv",
    "tables/quantities.csv",
)
_DOCUMENTS = ("index.html", "report.pdf", "report.tex", "numbers.tex")
_FIGURE_SUFFIXES = (".svg", ".pdf", ".csv")


def _is_game(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _SIGNS_OF_A_GAME)


def _games_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("[!.]*")) if _is_game(path)]


def _is_report(folder: Path) -> bool:
    has_document = any((folder / name).is_file() for name in _DOCUMENTS)
    is_placed = folder.resolve().name == "report" or bool(_games_in(folder / "data"))
    return (folder / "report.json").is_file() or (has_document and is_placed)


def _files_in(folder: Path) -> Iterator[Path]:
    """A hidden or linked folder counts as one file. A build's empty markers count as none."""
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not path.is_symlink() and not path.name.startswith("."):
            yield from _files_in(path)
        elif path.name not in (".snakemake_timestamp", HAS_INPUTS) or path.stat().st_size:
            yield path


def _is_our_font(path: Path) -> bool:
    """A report's data holds the fonts that its LaTeX needs."""
    return any(
        path.name == font.name and path.is_file() and file_sha256(path) == file_sha256(font)
        for font in fallback_fonts()
    )


def _digests(path: Path) -> Iterator[str]:
    """Version control may change the line endings of JSON, which has a seal of its own."""
    yield file_sha256(path)
    if path.suffix == ".json":
        yield sha256(path.read_bytes().replace(b"\r\n", b"\n"))


def _remade(game: StoredGame) -> dict[str, Content]:
    """A game's tables and its figures' data, written again from the checked values."""
    exporter, figures = parts.exporter(game.spec), parts.illustrator(game.spec).figures(game)
    tables = {**quantity_tables(game), **(exporter.files(game) if exporter else {})}
    files: dict[str, Content] = {f"tables/{name}": content for name, content in tables.items()}
    if "sweep" in game.records and (sweep := sweep_figure(game)):
        figures["sweep"] = sweep
    for name, figure in figures.items():
        files[f"figures/{name}.csv"] = figure_csv(figure)
    if host := parts.host(game.spec):
        files[f"figures/{FILE_NAME}"] = play_json(host.playable(game))
    return files


@dataclass(frozen=True)
class _Proved:
    remade: dict[str, bytes]
    recheck: Recheck


@dataclass
class Verifier:
    root: Path
    run_rules: bool = False
    # The files that a check has passed or failed.
    _covered: set[Path] = field(default_factory=set)
    # A report holds copies of its games' artifacts, which need not be proved twice.
    _proved: dict[tuple[str, ...], _Proved] = field(default_factory=dict)

    def folders(self) -> Iterator[tuple[Path, Findings]]:
        """Each game's folder and report in the root, or the root itself, with what was found in it."""
        root = self.root
        if not root.is_dir():
            raise OddsbookError(f"{root} is not a folder. Give the folder of the results.")
        if failure := self._report_around():
            yield failure
        if _is_game(root):
            yield root, self._game(root)
        elif _is_report(root):
            yield from ((folder, self._game(folder)) for folder in _games_in(root / "data"))
            yield root, self._report(root)
        elif folders := [f for f in sorted(root.glob("[!.]*")) if _is_game(f) or _is_report(f)]:
            for folder in folders:
                yield folder, self._game(folder) if _is_game(folder) else self._report_with_data(folder)
        else:
            raise OddsbookError(
                f"{root} holds no results. Expected a folder for each game, with an exact.json."
            )

    def other_files(self) -> list[Path]:
        """After `folders`: the files that are none of Oddsbook's, as far as it can tell."""
        return [path for path in _files_in(self.root) if path not in self._covered and not _is_our_font(path)]

    def _report_around(self) -> tuple[Path, Findings] | None:
        """A report lists its data, also when only the data was asked about."""
        findings, place = Findings(), self.root.resolve()
        for report in place.parents[:2]:
            prefix = f"{place.relative_to(report).as_posix()}/"
            if prefix.startswith("data/") and (report / "report.json").is_file():
                listed = (read_sealed(report / "report.json", findings) or {}).get("files", {})
                files = {
                    name.removeprefix(prefix): listed[name] for name in listed if name.startswith(prefix)
                }
                self._check_digests(self.root, {"files": files}, findings)
        return (self.root, findings) if findings.faults else None

    def _listing(self, path: Path, findings: Findings) -> Record | None:
        """An artifact, with each file that it lists checked against its digest."""
        if not path.is_file():
            return None
        self._covered.add(path)
        if (record := read_sealed(path, findings)) is not None:
            self._check_digests(path.parent, record, findings)
        return record

    def _check_digests(self, folder: Path, record: Record, findings: Findings) -> None:
        for name, digest in record.get("files", {}).items():
            path = folder / name
            self._covered.add(path)
            if not path.is_file():
                findings.faults.append(f"{path} is missing.")
            elif digest not in _digests(path):
                findings.faults.append(str(DamagedArtifact(path, "was changed after it was written")))

    def _require_listed(self, paths: list[Path], listing: Path, findings: Findings) -> None:
        why = "does not list it" if listing.is_file() else "is missing"
        for path in paths:
            if path.is_file() and path not in self._covered:
                self._covered.add(path)
                findings.faults.append(f"{path} cannot be checked: {listing.name} {why}.")

    def _game(self, folder: Path) -> Findings:
        findings = Findings()
        listings = {name: self._listing(folder / f"{name}.json", findings) for name in (*ARTIFACTS, "plots")}
        records = {name: record for name, record in listings.items() if record is not None}
        for name, record in records.items():
            check_sources(folder / f"{name}.json", record, records, findings)
        records.pop("plots", None)
        if listings["plots"] is None:
            self._require_listed(self._figures_in(folder / "figures"), folder / "plots.json", findings)
        self._require_listed([folder / "sweep.csv"], folder / "sweep.json", findings)
        for piece in sorted(folder.glob("pieces/*.json")):
            self._listing(piece, findings)
            findings.unchecked.append(f"{piece} (a piece of an unfinished job)")
        if proved := self._prove(folder, records, findings):
            self._compare(folder, proved, findings)
        elif findings.faults or findings.needs_rules:
            self._covered.update(folder.glob("tables/*"))
        else:
            self._require_listed(sorted(folder.glob("tables/*.csv")), folder / "plots.json", findings)
        return findings

    def _figures_in(self, folder: Path) -> list[Path]:
        """With no list, Oddsbook's are told from the user's own by coming in all three forms."""
        stems = {path.with_suffix("") for path in folder.glob("*.svg")}
        forms = [
            [stem.with_name(stem.name + suffix) for suffix in _FIGURE_SUFFIXES] for stem in sorted(stems)
        ]
        return [path for paths in forms if all(map(Path.is_file, paths)) for path in paths]

    def _prove(self, folder: Path, records: dict[str, Record], findings: Findings) -> _Proved | None:
        """Check the artifacts and, if they hold and the folder has tables, make those again."""
        sources = [folder / f"{name}.json" for name in records]
        sources += [*map(arrays_of, sources), folder / "sweep.csv"]
        key = tuple(file_sha256(path) for path in sources if path.is_file())
        if key in self._proved:
            findings.proved = self._proved[key].recheck.findings.proved
            return self._proved[key]
        recheck = recheck_of(folder, records, self.run_rules, findings)
        game = recheck.run()
        if game and any((folder / name).is_dir() for name in ("tables", "figures")):
            with findings.noting_faults(folder / "tables"):
                remade = {name: whole(content) for name, content in _remade(game).items()}
                self._proved[key] = _Proved(remade, recheck)
        return self._proved.get(key)

    def _compare(self, folder: Path, proved: _Proved, findings: Findings) -> None:
        is_in_report = folder.parent.name == "data" and folder.parent.parent.is_relative_to(self.root)
        for name, content in proved.remade.items():
            path = folder / name
            if is_in_report and name.startswith("figures/"):
                path = folder.parent.parent / "figures" / folder.name / path.name
            if path.is_file() and (is_same := proved.recheck.is_same_table(path, content)) is not None:
                self._covered.add(path)
                if not is_same:
                    findings.faults.append(f"{path} differs from the checked values in exact.json.")

    def _report(self, folder: Path) -> Findings:
        findings = Findings()
        own = [folder / name for name in _DOCUMENTS]
        if self._listing(folder / "report.json", findings) is None:
            own += [path for game in sorted(folder.glob("figures/*")) for path in self._figures_in(game)]
        self._require_listed(own, folder / "report.json", findings)
        return findings

    def _report_with_data(self, folder: Path) -> Findings:
        found = [*map(self._game, _games_in(folder / "data")), self._report(folder)]
        return Findings(
            faults=[fault for part in found for fault in part.faults],
            unchecked=[subject for part in found for subject in part.unchecked],
            needs_rules=any(part.needs_rules for part in found),
        )
