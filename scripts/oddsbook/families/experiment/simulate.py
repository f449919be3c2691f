"""Plays the user's `play(rng)` as its first batch settled."""

from oddsbook.families.experiment.spec import ExperimentSpec
from oddsbook.model.certificates import read_certificate
from oddsbook.model.solution import Solution
from oddsbook.simulate.direct.blocks import compiled_for, play_block
from oddsbook.simulate.direct.method import Method
from oddsbook.simulate.play import Experiment
from oddsbook.simulate.record import KEPT_GAMES
from oddsbook.simulate.stream import Array
from oddsbook.simulate.tally import Tallies, Tally


def experiments(spec: ExperimentSpec, solution: Solution) -> list[Experiment]:
    play, method = spec.play, read_certificate(Method, solution.certificate)
    fast = compiled_for(play, method)

    def play_games(stream: Array, games: int) -> Tallies:
        tallies = play_block(play, method, fast, stream, games)
        kept = {KEPT_GAMES: Tally.of_event(tallies[0].games, games)}
        return kept | {name: tally for name, tally in zip(spec.glossary, tallies, strict=True) if tally.games}

    return [Experiment(play_games, affordable_games=method.affordable_games)]
