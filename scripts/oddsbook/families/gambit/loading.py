"""Reads a game's file, and refuses the kinds of hidden information that no solver takes."""

from oddsbook.families.gambit.spec import GambitSpec
from oddsbook.frontends.gambit.game_file import MOST_NODES, GameFile
from oddsbook.frontends.gambit.reading import read_game
from oddsbook.frontends.gambit.tokens import BrokenFile
from oddsbook.model.game_tree import HiddenGame
from oddsbook.model.opponents import remaining_sums
from oddsbook.support.errors import OddsbookError
from oddsbook.support.memory import collector_paused


def game_file(spec: GambitSpec) -> GameFile:
    try:
        with collector_paused():
            file = read_game(spec.source)
    except BrokenFile as fault:
        raise OddsbookError(f"{spec.file}, {fault}.") from None
    if file.forgetting:
        raise OddsbookError(f"{spec.file}, {file.forgetting}. Oddsbook solves only games of perfect recall.")
    if file.sights and remaining_sums(file.graph) is None:
        count = len(file.graph.players)
        if count == 2:
            lacking = "its payoffs do not have a constant sum"
        else:
            lacking = "it has one player" if count == 1 else f"it has {count} players"
        raise OddsbookError(
            f"{spec.file}: the game has hidden information, and {lacking}. Hidden information is solved "
            "only between two opponents, whose payoffs have the same sum at every ending."
        )
    return file


def hidden_game(spec: GambitSpec, file: GameFile) -> HiddenGame:
    def mistake(state: int, fault: str) -> OddsbookError:
        return OddsbookError(f"{spec.file}, {file.graph.states[state]}: {fault}.")

    return HiddenGame(file.graph, lambda state, _: file.sights[state], mistake, MOST_NODES + 1)
