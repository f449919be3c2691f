"""Oddsbook's side of each comparison. Imports and compiling come before the clock starts."""

from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import Any

import oddsbook
from benchmarks.measure import Answer, Work
from oddsbook.config import families
from oddsbook.config.game import read_game
from oddsbook.config.spec import Spec
from oddsbook.results.answering import solver
from oddsbook.results.checks import checked_solution

# Past the blocks that also feed the curves, only the game itself is played, as in the baselines.
_FIRST_PLAIN_BLOCK = 10


def _spec(game: dict[str, Any]) -> Spec:
    return read_game("game", game, Path()).spec


def answer(game: dict[str, Any], known: str | None = None, margin: float = 0) -> Work:
    """From the config entry to the checked headline answer. Where no baseline gives one, it is `known`."""
    for part in ("solve", "check"):
        families.load_part(_spec(game).family, part)
    if "proved_digits" in game:
        import_module("oddsbook.solve.bounds.sweeps")

    def work() -> Answer:
        result = oddsbook.solve(game)
        low, high = result.bounds["value"] if result.bounds else [result.quantities[result.headline]] * 2
        found = Answer(low, float(high - low))
        if known and found.contradicts(Answer(Fraction(known), margin)):
            raise RuntimeError(f"the answer is {low}, and not {known}")
        return found

    return work


def everything(game: dict[str, Any]) -> Work:
    """Every quantity and table of the report, checked."""
    dict(oddsbook.solve({"family": game["family"]}).quantities)
    solver = families.load_part(game["family"], "solve")

    def work() -> Answer:
        spec = _spec(game)
        return Answer(checked_solution(spec, solver.solve(spec)).quantities[spec.headline])

    return work


def simulation(game: dict[str, Any], games: int) -> Work:
    from oddsbook.simulate.blocks import BLOCK_GAMES
    from oddsbook.simulate.play import play_blocks

    spec = _spec(game)
    solution = solver(spec).solve(spec)
    blocks = range(_FIRST_PLAIN_BLOCK, _FIRST_PLAIN_BLOCK + -(-games // BLOCK_GAMES))
    play_blocks(spec, solution, 0, 1, range(1))

    def work() -> Answer:
        tally = play_blocks(spec, solution, 0, blocks.stop * BLOCK_GAMES, blocks)[spec.headline]
        return Answer.simulated(tally.total, tally.squares, tally.games)

    return work
