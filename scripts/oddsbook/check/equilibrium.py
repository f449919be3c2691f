"""Proves that no player of a game without secrets gains by changing strategy.

While the others keep to their strategies, a player faces a game of one player. The Bellman equations alone
can have false solutions where there are cycles. Two more facts make the stored numbers its values. The
stored play ends, so it attains them. And play that never ends either keeps making worse moves, and loses
without bound, or settles where nothing is paid and ending would have been worth at least 0.
Between opponents, each strategy then guarantees the value.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from oddsbook.check.wellformed import require, require_play
from oddsbook.exact.columns import Array, Column
from oddsbook.model import graphs
from oddsbook.model.model import Model, Move
from oddsbook.model.solved import Play, Values
from oddsbook.support.errors import OddsbookError
from oddsbook.support.progress import Progress

BELLMAN = "The Bellman equations at every state"
ENDS = "Best play ends"
NO_BETTER = "Endless play does no better"


class Disproved(OddsbookError):
    """A check fails, with the figures that show it."""

    def __init__(self, check: str, **figures: Any) -> None:
        super().__init__(
            f"{check}: it fails, with {', '.join(f'{key} = {value}' for key, value in figures.items())}."
        )
        self.check, self.figures = check, figures


class Ties(NamedTuple):
    """Marks the moves as good as the one played, and the states where they differ for another player."""

    is_best: Array
    is_conflict: Array


def require_none(check: str, model: Model, states: Array) -> None:
    if len(states):
        raise Disproved(check, state=model.label(int(states[0])))


def exact(values: Values | None) -> Column:
    require(isinstance(values, Column), "expected a column of exact numbers")
    assert isinstance(values, Column)
    return values


def q_value(move: Move, values: Sequence[fmpq]) -> fmpq:
    """The worth of a move, if the values hold after it."""
    return sum((chance * (reward + values[target]) for chance, target, reward in move.outcomes()), fmpq(0))


def gaps(model: Model, values: Column, player: int = 0) -> Array:
    """For each move, the sign of its worth less its state's value.

    Where play is over, the value must be 0.
    """
    ends = np.flatnonzero(model.is_over)
    require_none(BELLMAN, model, ends[values.take(ends).signs() != 0])
    signs, progress = np.zeros(len(model.owners), np.int8), Progress("moves proved", len(model.owners))
    for block in model.blocks(np.arange(len(signs), dtype=np.int32)):
        known, count = values.take(np.concatenate([block.targets, block.owners])), len(block.targets)
        ahead = (known[:count] * block.weights).sums(block.starts)
        paid = (model.reward_ratios[player][block.payoff_of] * block.weights).sums(block.starts)
        signs[block.moves] = (
            ahead + paid - known[count:] * np.add.reduceat(block.weights, block.starts)
        ).signs()
        progress.reached(int(block.moves[-1]))
    return signs


def prove_play(model: Model, play: Play) -> Ties:
    """Raises `Disproved` unless the strategies are an equilibrium, and the values are theirs."""
    require_play(model, play)
    require(
        play.strategy.mixes.keys() <= set(model.simultaneous),
        "mixes: expected one move where players take turns",
    )
    columns, owners = list(map(exact, play.values)), model.owners
    signs = [gaps(model, values, player) for player, values in enumerate(columns)]
    is_played, is_best = play.strategy.is_played(model), np.zeros(len(owners), bool)
    is_turn = model.by_menu((len(menu.decisions) < 2 for menu in model.menus), bool)[owners]
    for column, own in enumerate(signs):
        _require_no_move(model, columns, column, is_played & is_turn & (own != 0))
    _prove_mixes(model, play, columns[0])
    _prove_ending(model, is_played, columns)
    for player in range(model.seats):
        (column, sign), is_own = model.aim(player), (model.chooser == player)[owners]
        _require_no_move(model, columns, column, is_own & (signs[column] == sign))
        is_best |= (is_level := is_own & (signs[column] == 0))
        if (is_level & ~is_played).any():
            repeats = graphs.repeatable(model, is_level | is_played)
            is_behind = columns[column].take(owners[repeats]).signs() == -sign
            require_none(NO_BETTER, model, owners[repeats][model.pays(column)[repeats] | is_behind])
    return Ties(is_best, np.bincount(owners[is_best & np.any(signs, axis=0)], minlength=len(model)) > 0)


def _require_no_move(model: Model, columns: list[Column], column: int, is_false: Array) -> None:
    for move in np.flatnonzero(is_false)[:1].tolist():
        state, values = int(model.owners[move]), columns[column]
        index = move - model.first_move[state]
        worth, name = q_value(model.moves(state, column)[index], values), model.menu(state).names[index]
        figures = {"stored": values[state], "recomputed": worth, "difference": values[state] - worth}
        raise Disproved(BELLMAN, state=model.label(state), move=name, **figures)


def _prove_mixes(model: Model, play: Play, values: Column) -> None:
    """Neither player's choices beat the value against the other's mix, so the two mixes attain it."""
    if not model.simultaneous:
        return
    require(model.remaining_sums is not None, "players choose at once, and are not two opponents")
    require(
        not graphs.on_cycles(graphs.links(model))[model.simultaneous].any(), "a simultaneous move can repeat"
    )
    for state, moves in model.moves_by_state(model.simultaneous).items():
        menu, worths = model.menu(state), [q_value(move, values) - values[state] for move in moves]
        for player in (0, 1):
            theirs = play.strategy.own_mix(model, state, 1 - player)
            for row in menu.matrix(player):
                if (
                    gain := model.aim(player)[1] * sum(worths[row[j]] * share for j, share in theirs.items())
                ) > 0:
                    raise Disproved(
                        BELLMAN, state=model.label(state), player=model.players[player], gain=gain
                    )


def _prove_ending(model: Model, is_played: Array, columns: list[Column]) -> None:
    """Where play from the start never goes, it may also settle in a draw: unpaid, and worth 0."""
    links = graphs.links(model, is_played)
    if not (is_stuck := ~graphs.can_reach(links, model.is_over)).any():
        return
    require_none(ENDS, model, np.flatnonzero(is_stuck & graphs.reached(links)))
    repeats = graphs.repeatable(model, is_played)
    for column, values in enumerate(columns):
        is_worth_something = values.take(model.owners[repeats]).signs() != 0
        require_none(ENDS, model, model.owners[repeats][model.pays(column)[repeats] | is_worth_something])
