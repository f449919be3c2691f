"""Plays a family's experiments, block by block."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, cast

from numpy.typing import NDArray

from oddsbook.config.families import load_part
from oddsbook.config.spec import Spec
from oddsbook.model.solution import Solution
from oddsbook.simulate.blocks import BLOCK_GAMES, Block, OwnGames
from oddsbook.simulate.tally import Tallies, add_into
from oddsbook.support.files import sha256
from oddsbook.support.progress import Progress


@dataclass(frozen=True)
class Experiment:
    """Games that a kernel plays. `play(stream, games)` returns tallies by address."""

    play: Callable[[NDArray[Any], int], Tallies]
    most_games: int | None = None


class Simulator(Protocol):
    """A family's part `simulate`. It imports no solver."""

    def experiments(self, spec: Spec, solution: Solution, /) -> Iterable[Experiment | OwnGames]:
        """The solution is empty unless the spec has `simulation_plays_solution`."""


def curve_games(draws_per_game: int) -> int:
    """The cap on an experiment that only feeds a curve: 2 million games or 3 * 10^8 draws."""
    return min(2 * 10**6, 3 * 10**8 // max(draws_per_game, 1))


def _blocks(entropy: int, number: int, games: int, size: int, span: range) -> Iterator[Block]:
    firsts = range(span.start * size, min(games, span.stop * size), size)
    progress = Progress("games played", firsts.stop - firsts.start)
    for first in firsts:
        yield Block(entropy, (number, first // size), min(size, games - first))
        progress.reached(min(first + size, games) - firsts.start)


def play_blocks(
    spec: Spec, solution: Solution | None, seed: int, trials: int, blocks: range, default_for: int = 0
) -> Tallies:
    """If the user gave no `trials`, `default_for` is the number of settings that share the default."""
    # Seeding by the rules, not by name or position, keeps each game's run to itself.
    entropy = int(sha256(json.dumps([seed, spec.play_record()], sort_keys=True).encode()), 16)
    spec = spec.as_solved(solution) if solution else spec
    simulator = cast(Simulator, load_part(spec.family, "simulate"))
    tallies: Tallies = {}
    for number, experiment in enumerate(simulator.experiments(spec, solution or Solution({}))):
        if isinstance(experiment, OwnGames):
            games = experiment.games(trials, default_for)
            own_blocks = _blocks(entropy, number, games, experiment.block_games(games), blocks)
            add_into(tallies, experiment.play(own_blocks))
            continue
        from oddsbook.simulate.stream import new_stream  # Numba is slow to import.

        games = min(trials, experiment.most_games or trials)
        for block in _blocks(entropy, number, games, BLOCK_GAMES, blocks):
            add_into(tallies, experiment.play(new_stream(block.entropy, block.position), block.games))
    return tallies
