"""Plays one game: writes simulation.json or one shard of it, or adds shards up."""

from pathlib import Path

from oddsbook.config.spec import Spec, stored_spec
from oddsbook.pipeline import job
from oddsbook.results.stored import read_records, stored_solution
from oddsbook.simulate.blocks import block_count
from oddsbook.simulate.play import play_blocks
from oddsbook.simulate.record import KEPT_GAMES, simulation_record, stored_tallies
from oddsbook.simulate.tally import Tallies, add_into, warn_of_doubt


def _played(params: job.Params, spec: Spec, blocks: range, policy: tuple[Path, ...]) -> tuple[Tallies, str]:
    """The tallies, and the headline's address."""
    solution = stored_solution(read_records(policy[0].parent)) if policy else None
    default_for = 1 if params["trials_are_default"] else 0
    tallies = play_blocks(spec, solution, params["seed"], params["trials"], blocks, default_for)
    return tallies, (spec.as_solved(solution) if solution else spec).headline


def simulate(params: job.Params, output: Path, *inputs: Path) -> None:
    spec = stored_spec(params["spec"])
    if output.name != "simulation.json":
        played = _played(params, spec, job.span_of(output), inputs)
        job.write_piece(params, output, simulation_record(spec, params["seed"], *played))
        return
    tallies: Tallies = {}
    headline = spec.headline
    if inputs and inputs[0].name != "exact.json":
        for shard in (job.read_piece(params, path) for path in inputs):
            add_into(tallies, stored_tallies(shard))
            headline = shard["quantity"]
    elif params["trials"]:
        tallies, headline = _played(params, spec, range(block_count(params["trials"])), inputs)
    if KEPT_GAMES in tallies:
        warn_of_doubt(params["game"], tallies)
    record = simulation_record(spec, params["seed"], tallies, headline)
    job.write(params, output, record)


if __name__ == "__main__":
    job.run(simulate)
