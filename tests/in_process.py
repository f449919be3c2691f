"""Runs a config's jobs in this process, for tests of what a report says. It spares each job its imports."""

import json
import os
import runpy
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from oddsbook.config.book import load_book
from oddsbook.pipeline import rule_inputs
from oddsbook.pipeline.plan import REPORT, Plan, artifact_path
from oddsbook.support.paths import SCRIPTS


def build_in_process(folder, config, *overrides):
    plan = Plan(load_book([config], overrides))

    def job(script, name, artifact, *paths):
        params = plan.params(name, artifact)
        content = json.loads(params.content)
        content["provenance"]["params"] = params.digest
        stage = runpy.run_path(str(SCRIPTS / f"{script}.py"))["judge_claims" if script == "judge" else script]
        with rule_inputs.recording(content.get("game"), list(map(Path, paths))):
            stage(content, *map(Path, paths))

    folder.mkdir(exist_ok=True)
    with chdir(folder):
        rule_inputs.write_homes(plan.rules_files())
        for name in plan.book.games:
            game = SimpleNamespace(game=name)
            path = {artifact: artifact_path(name, artifact) for artifact in plan.artifacts(name)}
            if "model" in path:
                job("explore", name, "model", path["model"])
            job("solve", name, "exact", path["exact"], *plan.if_any("model")(game))
            job("simulate", name, "simulation", path["simulation"], *plan.policy(game))
            job("check", name, "checks", path["checks"], path["exact"], path["simulation"])
            if "formula" in path:
                job("formula", name, "formula", path["formula"])
            if "claims" in path:
                job("judge", name, "claims", path["claims"])
            if "sweep" in path:
                for part in plan.sweep_parts(game):
                    job("sweep", name, "sweep", part)
                job("sweep", name, "sweep", path["sweep"], *plan.sweep_parts(game))
            job("plot", name, "plots", path["plots"])
        for name, path in zip(plan.book.figures, plan.own_figures(), strict=True):
            job("draw", f"_{name}", "figure", path)
        with patch.dict(
            os.environ, ODDSBOOK_POST_FOLDER=str(plan.book.post.path.parent) if plan.book.post else ""
        ):
            job("report", "report", "report", REPORT)
