"""Judges one game's claims: writes claims.json."""

import sys
from pathlib import Path

from oddsbook.pipeline import job
from oddsbook.results import artifacts
from oddsbook.results.claims import judge
from oddsbook.results.stored import StoredGame, made_from


def judge_claims(params: job.Params, output: Path) -> None:
    game = StoredGame.read(output.parent, params["game"], params.get("extras", ()))
    claims = [
        judge(game.spec, game.solution, claim, game.records.get("formula")) for claim in params["claims"]
    ]
    for number, claim in enumerate(claims, 1):
        if claim["verdict"] == "unjudged" and "about" not in claim:
            print(f"Warning: claim {number} of {game.name} is not judged: {claim['reason']}", file=sys.stderr)
    source = made_from({name: game.records[name] for name in ("exact", "formula") if name in game.records})
    artifacts.write(output, {"claims": claims, **source, "provenance": params["provenance"]})


if __name__ == "__main__":
    job.run(judge_claims)
