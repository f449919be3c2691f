"""Proves bounds on a game's value in whole numbers, with every rounding made against the bound.

Fix the strategy of whoever seeks the lowest total, and give each state a number, 0 once the game is over.
Suppose that each move left to the other is worth strictly less than the number of its state, or is idle:
it pays nothing, and leads only to states of the same number, which is at least 0. Then the total so far plus
the number of the state falls on average at every move but the idle ones. So play ends, or loses without
limit, or idles for ever where that gains nothing, and the number of the start is an upper bound.
The lower bound is the mirror image. No equation is solved, so none can have a false solution.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from oddsbook.model.bounds.enclosure import Enclosure, narrowed, size_of, unpacked
from oddsbook.model.bounds.flat_game import Array, FlatGame
from oddsbook.model.bounds.play import HIGH, LOW, Play, simultaneous_states
from oddsbook.model.certificates import Rational, UnreadableCertificate, Whole, read_certificate
from oddsbook.model.matrix_game import MatrixGame
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Mix

_StoredMix = list[tuple[Whole, Rational]]


@dataclass(frozen=True)
class StoredEnclosure:
    bits: Annotated[Whole, Field(ge=0, le=10**6)]
    low: str
    widths: str

    def read(self, states: int) -> Enclosure:
        low, widths = _column("low", self.low, states), _column("widths", self.widths, states)
        return Enclosure(self.bits, low, narrowed(low + widths))


@dataclass(frozen=True)
class _StoredPlay:
    policy: str
    mixes: list[tuple[Whole, _StoredMix, _StoredMix]]


class FalseBound(Exception):
    def __init__(self, side: int, state: int) -> None:
        super().__init__(side, state)
        self.side, self.state = side, state


def _column(name: str, text: str, states: int) -> Array:
    try:
        return unpacked(text, states)
    except ValueError as error:
        raise UnreadableCertificate(f"{name}: {error}") from None


def read_play(graph: StateGraph, certificate: Mapping[str, Any]) -> Play:
    """The stored strategies, which are made of legal moves."""
    stored = read_certificate(_StoredPlay, certificate)
    policy, choices = _column("policy", stored.policy, len(graph)), np.maximum(np.diff(graph.first_move), 1)
    mixes = {state: (dict(rows), dict(columns)) for state, rows, columns in stored.mixes}
    if sorted(mixes) != simultaneous_states(graph):
        raise UnreadableCertificate("mixes: expected a pair for each simultaneous move")
    for state, (rows, columns) in mixes.items():
        shape = MatrixGame.of(graph.menus[state])
        if not (_is_mix(rows, len(shape.rows)) and _is_mix(columns, len(shape.columns))):
            raise UnreadableCertificate(f"mixes: state {state} has no chances that sum to 1")
        choices[state] = 1
    if ((policy < 0) | (policy >= choices)).any():
        raise UnreadableCertificate("policy: expected one of each state's moves")
    return Play(policy.astype(np.int32), mixes)


def _is_mix(mix: Mix, choices: int) -> bool:
    return sum(mix.values()) == 1 and all(0 <= index < choices and share > 0 for index, share in mix.items())


def prove_side(game: FlatGame, side: int, enclosure: Enclosure) -> None:
    """Raises `FalseBound` unless no play of the game passes the `HIGH` or the `LOW` bound of any state."""
    numbers = enclosure.high if side == HIGH else -enclosure.low
    if (is_false := (game.counts == 0) & (numbers != 0)).any():
        raise FalseBound(side, int(is_false.argmax()))
    prizes = np.array([int((prize * (side << enclosure.bits)).ceil()) for prize in game.prizes], object)
    # A lottery's weights sum to its scale, so no sum below can be larger than this.
    largest = size_of(game.odds.scales) * (size_of(numbers) + size_of(prizes) + 1)
    kind = np.int64 if largest < 2**63 else object
    numbers, prizes, weights, scales = (
        column.astype(kind) for column in (numbers, prizes, game.odds.weights, game.odds.scales)
    )
    for moves, starts, targets, places in game.blocks():
        states, prize_of, ahead = game.owners[moves], game.prize_of[moves], numbers[targets]
        own, scale = numbers[states], scales[game.lottery_of[moves]]
        holds = np.add.reduceat(weights[places] * ahead, starts) + scale * prizes[prize_of] < scale * own
        if not holds.all():
            stays = (np.minimum.reduceat(ahead, starts) == own) & (np.maximum.reduceat(ahead, starts) == own)
            holds |= game.is_free[prize_of] & stays & (own >= 0)
        if not holds.all():
            raise FalseBound(side, int(states[holds.argmin()]))


def prove_guarantees(graphs: Mapping[int, StateGraph], play: Play, enclosure: Enclosure) -> None:
    """Each side's bound holds in its graph against the strategy of whoever seeks the other side."""
    for side in (LOW, HIGH):
        prove_side(play.left_to(side, graphs[side]), side, enclosure)


def proved_totals(chain: FlatGame, stored: StoredEnclosure) -> Enclosure:
    """Of a game without choices."""
    enclosure = stored.read(len(chain))
    for side in (LOW, HIGH):
        prove_side(chain, side, enclosure)
    return enclosure
