"""Finds and proves one game's formula: writes formula.json."""

from pathlib import Path

from oddsbook.config.formula import Request
from oddsbook.pipeline import job
from oddsbook.results import artifacts
from oddsbook.results.formulas.derivation import derive_formula
from oddsbook.results.stored import StoredGame, made_from
from oddsbook.simulate.blocks import Sampling


def formula(params: job.Params, output: Path) -> None:
    game = StoredGame.read(output.parent, params["game"])
    request, sampling = Request.from_record(params["formula"]), Sampling(params["seed"], params["trials"])
    record = derive_formula(game.spec, game.solution, request, sampling)
    source = made_from({"exact": game.records["exact"]})
    artifacts.write(output, record | source | {"provenance": params["provenance"]})


if __name__ == "__main__":
    job.run(formula)
