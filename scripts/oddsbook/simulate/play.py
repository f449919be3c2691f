"""Plays a family's experiments, block by block."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from oddsbook import family
from oddsbook.config.spec import Spec
from oddsbook.model.solution import Solution
from oddsbook.simulate.blocks import BLOCK_GAMES, block_count
from oddsbook.simulate.stream import Array, new_stream
from oddsbook.simulate.tally import Tallies, add_into
from oddsbook.support.files import sha256
from oddsbook.support.progress import Progress

FEWEST_BY_DEFAULT = 10


@dataclass(frozen=True)
class Experiment:
    """`play(stream, games)` returns tallies by address. `affordable_games` caps only the default `trials`."""

    play: Callable[[Array, int], Tallies]
    most_games: int | None = None
    affordable_games: int | None = None


def curve_games(draws_per_game: int) -> int:
    """The cap on an experiment that only feeds a curve: 2 million games or 3 * 10^8 draws."""
    return min(2 * 10**6, 3 * 10**8 // max(draws_per_game, 1))


def _games(experiment: Experiment, trials: int, default_for: int) -> int:
    games = min(trials, experiment.most_games or trials)
    if not default_for or experiment.affordable_games is None:
        return games
    if default_for > 1:
        games = min(games, BLOCK_GAMES)
    return min(games, max(FEWEST_BY_DEFAULT, experiment.affordable_games // default_for))


def play_blocks(
    spec: Spec, solution: Solution | None, seed: int, trials: int, blocks: range, default_for: int = 0
) -> Tallies:
    """If the user gave no `trials`, `default_for` is the number of settings that share the default."""
    # Seeding by the rules, not by name or position, keeps each game's run to itself.
    entropy = int(sha256(json.dumps([seed, spec.play_record()], sort_keys=True).encode()), 16)
    experiments = family.simulator(spec).experiments(spec, solution or Solution({}))
    lengths = [_games(experiment, trials, default_for) for experiment in experiments]
    trials, first = max(lengths, default=0), blocks.start * BLOCK_GAMES
    progress = Progress("games played", min(trials, blocks.stop * BLOCK_GAMES) - first)
    tallies: Tallies = {}
    for block in range(blocks.start, min(blocks.stop, block_count(trials))):
        for number, (experiment, length) in enumerate(zip(experiments, lengths, strict=True)):
            if (games := min(BLOCK_GAMES, length - block * BLOCK_GAMES)) > 0:
                add_into(tallies, experiment.play(new_stream(entropy, (number, block)), games))
        progress.reached(min(trials, (block + 1) * BLOCK_GAMES) - first)
    return tallies
