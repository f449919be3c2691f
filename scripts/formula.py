"""Finds one game's formula: writes formula.json."""

from pathlib import Path

from oddsbook.config.formula import stored_request
from oddsbook.pipeline import job
from oddsbook.results.answering import formula_of
from oddsbook.results.stored import StoredGame, made_from
from oddsbook.simulate.blocks import Sampling


def formula(params: job.Params, output: Path) -> None:
    game = StoredGame.read(output.parent, params["game"])
    request, sampling = stored_request(params["formula"]), Sampling(params["seed"], params["trials"])
    record = formula_of(game.spec, lambda: game.solution, request, sampling)
    job.write(params, output, record | made_from({"exact": game.records["exact"]}))


if __name__ == "__main__":
    job.run(formula)
