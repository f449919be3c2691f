"""The `play` key of a custom game: the user's own simulation, as a test of their states and moves."""

from oddsbook.config.rules_file import RulesFile
from oddsbook.simulate.blocks import BLOCK_GAMES
from oddsbook.simulate.direct.blocks import compiled_for, play_block
from oddsbook.simulate.direct.calling import Play
from oddsbook.simulate.direct.first_batch import first_batch
from oddsbook.simulate.play import Experiment
from oddsbook.simulate.record import OWN_PLAY
from oddsbook.simulate.stream import Array
from oddsbook.simulate.tally import Tallies
from oddsbook.support.errors import OddsbookError


def own_simulation(file: RulesFile, function: str) -> Experiment:
    play = Play(file, function)
    method = first_batch(play)
    fast = compiled_for(play, method)

    def play_games(stream: Array, games: int) -> Tallies:
        (tally,) = play_block(play, method, fast, stream, games)
        if not tally.games and games >= method.first_games:
            raise OddsbookError(f"{file.name}: `{function}` returned None in all of {games:,} games.")
        return {OWN_PLAY: tally} if tally.games else {}

    # By default it is one block, so that no two shards need agree on what is affordable.
    return Experiment(play_games, affordable_games=min(BLOCK_GAMES, method.affordable_games))
