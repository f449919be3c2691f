"""A user's `play(rng)`, against the same function in a plain loop."""

import random
import runpy
from pathlib import Path
from typing import Any

from benchmarks.measure import Answer, Work

_RULES = Path(__file__).resolve().parent.parent / "config/examples/rules/higher_or_lower.py"
_THRESHOLD = 0.5


def experiment(games: int, is_compiled: bool = False) -> Work:
    """On one core, with the first batch, the tallies, the histogram and the checks."""
    from oddsbook.config.entry import read_entry
    from oddsbook.results.answering import checked_answer, estimates_of

    entry: dict[str, Any] = {
        "family": "experiment",
        "rules": str(_RULES),
        "parameters": {"threshold": _THRESHOLD},
    }
    if is_compiled:
        entry["source"] = _RULES.read_text().replace("def play", "import numba\n@numba.njit\ndef play")
    game = read_entry(entry | {"trials": games}, None)
    estimates_of(read_entry(entry | {"trials": 1000}, None), checked_answer(game.spec))

    def work() -> Answer:
        estimate = estimates_of(game, checked_answer(game.spec))["value"]
        wins = round(estimate.mean * games)
        return Answer.simulated(wins, wins, games)

    return work


def compiled_experiment(games: int) -> Work:
    """Under `numba.njit`. Compiling is on the clock."""
    return experiment(games, is_compiled=True)


def plain_loop(games: int) -> Work:
    play, rng = runpy.run_path(str(_RULES))["play"], random.Random(0)

    def work() -> Answer:
        wins = sum(play(rng, _THRESHOLD) for _ in range(games))
        return Answer.simulated(wins, wins, games)

    return work
