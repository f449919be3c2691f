"""What the Snakemake rules need to know about a config."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from oddsbook import __version__
from oddsbook.config.book import Book
from oddsbook.config.families import has_part, module_of
from oddsbook.config.game import Game
from oddsbook.config.rules_file import RulesFile, is_copied
from oddsbook.config.rules_spec import RulesSpec
from oddsbook.pipeline import provenance, templates
from oddsbook.pipeline.params import Params
from oddsbook.simulate.blocks import shards
from oddsbook.support.arithmetic import ceil_div
from oddsbook.support.files import file_sha256, sha256
from oddsbook.support.paths import OWN_FIGURES, RESULTS, STATE

REPORT = RESULTS / "report"
DRAFT = STATE / "draft"
OPTIONAL_ARTIFACTS = ("model", "formula", "claims", "sweep")
POINTS_PER_JOB = 100
MOST_SWEEP_JOBS = 32


def _parts(game: Game, *parts: str) -> list[str]:
    """The modules of those that its family has. A program that is only estimated is an experiment."""
    families = {game.spec.family, "experiment"} if game.spec.may_be_estimated else {game.spec.family}
    pairs = product(sorted(families), ("spec", *parts))
    return [module_of(family, part) for family, part in pairs if has_part(family, part)]


def _claims_a_formula(game: Game) -> bool:
    return any("formula" in claim for claim in game.claims)


def artifact_path(name: str, artifact: str) -> Path:
    """The name of a writer's own figure is given with a _ before it, as no game's can be."""
    return (OWN_FIGURES if artifact == "figure" else RESULTS) / name / f"{artifact}.json"


@dataclass(frozen=True)
class Stage:
    """How one artifact is made. `details` is its part of the config."""

    rule: str
    script: str
    modules: list[str]
    details: dict[str, Any]


class Plan:
    def __init__(self, book: Book, pinned: bool = False) -> None:
        self.book, self._pinned = book, pinned
        self.params = cache(self._params)

    def games(self, keep: Callable[[Game], object] = lambda _: True) -> str:
        """A wildcard constraint."""
        return "|".join(re.escape(name) for name, game in self.book.games.items() if keep(game)) or "(?!)"

    def solved_by(self, rule: str) -> str:
        return self.games(lambda game: game.spec.rule == rule)

    def sharded(self, wanted: bool) -> str:
        return self.games(lambda game: (len(self._shards(game)) > 1) == wanted)

    def extras(self, name: str) -> list[str]:
        """The optional artifacts that the game has."""
        game = self.book.games[name]
        asked_for = {"formula": game.formula, "claims": game.claims, "sweep": game.sweep}
        return [artifact for artifact, entry in asked_for.items() if entry]

    def artifacts(self, name: str) -> list[str]:
        model = ["model"] if self.book.games[name].spec.has_model else []
        return [*model, "exact", "simulation", "checks", *self.extras(name), "plots"]

    def every_artifact(self) -> list[tuple[str, str]]:
        """Pairs of a folder and an artifact, the report's last."""
        of_games = [(name, artifact) for name in self.book.games for artifact in self.artifacts(name)]
        return [*of_games, ("report", "report")]

    def every_job(self) -> list[tuple[str, str]]:
        """The same, with the writer's own figures, which are kept outside the results."""
        return [*self.every_artifact(), *((f"_{name}", "figure") for name in self.book.figures)]

    def own_figures(self) -> list[str]:
        return [str(artifact_path(f"_{name}", "figure")) for name in self.book.figures]

    def rules_files(self) -> dict[str, RulesFile]:
        """The user's code, by the name of the job that runs it."""
        games = {name: getattr(game.spec, "rules_file", None) for name, game in self.book.games.items()}
        return {name: file for name, file in games.items() if file} | {
            f"_{name}": file for name, file in self.book.figures.items()
        }

    def published_files(self) -> list[str]:
        """The writer's code and data that the report holds copies of, with any that a claim is `about`."""
        names = []
        for game in self.book.games.values():
            others = [claim["about"] for claim in game.claims if "about" in claim]
            for record in (game.spec.record(), *others) if isinstance(game.spec, RulesSpec) else ():
                names.append(record["rules"])
                names += [name for name, stored in record.get("files", {}).items() if is_copied(stored)]
        return list(dict.fromkeys(names))

    def params_for(self, artifact: str) -> Callable[[Any], str]:
        """An input function."""
        return lambda wildcards: str(self.params(wildcards.get("game", "report"), artifact).path)

    def if_any(self, artifact: str) -> Callable[[Any], list[str]]:
        """An input function for one of the `OPTIONAL_ARTIFACTS`."""

        def files(wildcards: Any) -> list[str]:
            has_it = artifact in self.artifacts(wildcards.game)
            return [str(artifact_path(wildcards.game, artifact))] if has_it else []

        return files

    def policy(self, wildcards: Any) -> list[str]:
        """exact.json, if the simulation plays its strategy."""
        game = self.book.games[wildcards.game]
        needed = game.spec.simulation_plays_solution and self.book.trials(game)
        return [str(artifact_path(game.name, "exact"))] if needed else []

    def shard_files(self, wildcards: Any) -> list[str]:
        return self._pieces(wildcards.game, "simulation", self._shards(self.book.games[wildcards.game]))

    def sweep_parts(self, wildcards: Any) -> list[str]:
        game = self.book.games[wildcards.game]
        count = len(game.sweep.points) if game.sweep else 0
        is_slow = game.spec.may_be_estimated
        size = max(1 if is_slow else POINTS_PER_JOB, ceil_div(count, MOST_SWEEP_JOBS))
        parts = [range(first, min(first + size, count)) for first in range(0, count, size)]
        return self._pieces(wildcards.game, "sweep", parts)

    def claimed_formula(self, wildcards: Any) -> list[str]:
        game = self.book.games[wildcards.game]
        return [str(artifact_path(game.name, "formula"))] if _claims_a_formula(game) else []

    def report_inputs(self) -> list[str]:
        paths = [artifact_path(name, a) for name in self.book.games for a in self.artifacts(name)]
        paths += [RESULTS / name / "sweep.csv" for name in self.book.games if "sweep" in self.extras(name)]
        return list(map(str, paths))

    def folders(self) -> dict[Path, Path]:
        """The folders that may be asked for as targets, each with the artifact that lists its files."""
        folders = {REPORT / folder: artifact_path("report", "report") for folder in ("figures", "data")}
        for name in self.book.games:
            folders |= {RESULTS / name / each: artifact_path(name, "plots") for each in ("figures", "tables")}
        return folders

    def _shards(self, game: Game) -> list[range]:
        return shards(self.book.trials(game), self.book.settings.shard_trials, game.spec.is_estimated)

    def _pieces(self, name: str, artifact: str, spans: list[range]) -> list[str]:
        # The digest of the params is in the name, so that a piece of another run is never taken.
        stem = RESULTS / name / "pieces" / f"{artifact}-{self.params(name, artifact).digest[:12]}"
        return [f"{stem}-{span.start}-{span.stop}.json" for span in spans]

    def _params(self, name: str, artifact: str) -> Params:
        stage = self.stage(name, artifact)
        files = provenance.sources(stage.script, stage.modules)
        versions = {
            library: provenance.version(library, self._pinned) for library in provenance.distributions(files)
        }
        origin = {"rule": stage.rule, "oddsbook": __version__, "code": provenance.digest(files)}
        return Params.of(stage.details, origin | {"libraries": versions})

    def libraries(self) -> list[str]:
        """Those that any job imports."""
        stages = [self.stage(*pair) for pair in self.every_job()]
        return provenance.distributions(
            set().union(*(provenance.sources(each.script, each.modules) for each in stages))
        )

    def stage(self, name: str, artifact: str) -> Stage:
        if artifact == "report":
            return self._report_stage()
        if artifact == "figure":
            script = self.book.figures[name[1:]]
            modules = [m for game in self.book.games.values() for m in _parts(game, "figures", "story")]
            details = {"game": name, "file": script.name, "source": script.source, "digests": self._digests()}
            return Stage("draw", "draw", modules, details)
        game = self.book.games[name]
        spec = {"game": name, "spec": game.spec.record()}
        if artifact == "model":
            return Stage(
                "explore", "explore", _parts(game, "solve"), spec | {"claims": game.claimed_functions}
            )
        if artifact == "exact":
            return Stage(game.spec.rule, "solve", _parts(game, "solve"), spec)
        if artifact == "simulation":
            return Stage("simulate", "simulate", _parts(game, "simulate"), spec | self._sampling(game))
        if artifact == "checks":
            return Stage("check", "check", _parts(game, "check"), spec)
        if artifact == "claims":
            claims: dict[str, Any] = {"game": name, "claims": game.claims}
            claims["extras"] = ["formula"] if _claims_a_formula(game) else []
            return Stage("judge", "judge", _parts(game, "judge", "other_optima", "check"), claims)
        if artifact == "formula" and game.formula:
            asked = spec | {"formula": game.formula.record()} | self._sampling(game)
            return Stage("formula", "formula", _parts(game, "formula", "solve", "check", "simulate"), asked)
        if artifact == "sweep" and game.sweep:
            sweep = {"game": name, "keys": game.sweep.keys, "points": game.sweep_points}
            if game.spec.may_be_estimated:
                parts = _parts(game, "solve", "check", "simulate")
                return Stage("sweep", "sweep", parts, sweep | self._sampling(game))
            return Stage("sweep", "sweep", _parts(game, "solve", "check"), sweep)
        drawn = [extra for extra in self.extras(name) if extra != "claims"]
        return Stage(
            "plot", "plot", _parts(game, "figures", "exports", "play"), {"game": name, "extras": drawn}
        )

    def _sampling(self, game: Game) -> dict[str, int]:
        settings = self.book.settings
        is_default = game.trials is None and "trials" not in settings.model_fields_set
        return {"seed": settings.seed, "trials": self.book.trials(game), "trials_are_default": is_default}

    def _digests(self) -> dict[str, dict[str, str]]:
        return {
            name: {artifact: self.params(name, artifact).digest for artifact in self.artifacts(name)}
            for name in self.book.games
        }

    def _report_stage(self) -> Stage:
        settings, games = self.book.settings, self.book.games.values()
        details = {
            key: getattr(settings, key)
            for key in ("title", "authors", "date", "introduction", "digits", "macros")
        }
        details["games"] = {
            game.name: {"title": game.title, "credit": game.credit, "notes": game.notes}
            | {"extras": self.extras(game.name)}
            for game in games
        }
        details["digests"] = self._digests()
        details["figures"] = {name: self.params(f"_{name}", "figure").digest for name in self.book.figures}
        if post := self.book.post:
            images = {name: file_sha256(path) for name, path in post.images.items() if os.path.isfile(path)}  # noqa: PTH113
            details["post"] = {"name": post.path.name, "text": post.text, "images": images}
            details["title"] = settings.title if "title" in settings.model_fields_set else None
        files = templates.tracked(self.book.templates)
        details["templates"] = {name: sha256(path.read_bytes()) for name, path in files.items()}
        modules = [module for game in games for module in _parts(game, "story", "figures")]
        return Stage("report", "report", modules, details)
