"""Judges one game's claims: writes claims.json."""

import sys
from contextlib import nullcontext
from pathlib import Path

from oddsbook.frontends.models import explaining
from oddsbook.pipeline import job
from oddsbook.results.claims import judge
from oddsbook.results.stored import StoredGame, made_from


def judge_claims(params: job.Params, output: Path) -> None:
    game = StoredGame.read(output.parent, params["game"], params["extras"])
    spec, formula = game.spec, game.records.get("formula")
    with explaining(spec) if spec.has_model else nullcontext():
        claims = [judge(spec, game.solution, claim, formula) for claim in params["claims"]]
    for number, claim in enumerate(claims, 1):
        if claim["verdict"] == "unjudged" and "about" not in claim:
            print(f"Warning: claim {number} of {game.name} is not judged: {claim['reason']}", file=sys.stderr)
    source = made_from({name: game.records[name] for name in ("exact", "formula") if name in game.records})
    job.write(params, output, {"claims": claims, **source})


if __name__ == "__main__":
    job.run(judge_claims)
