"""Checks a program's model against the untouched function.

That plays some games, with real draws. The same draws must then lead through the model, step by step, to
the same result, and must go each way as often as the model's chances say. It is then steered to each part of
its code, since chance would leave out the rare ones.
"""

import copy
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import repeat
from numbers import Real
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np

from oddsbook.exact.rational import to_float
from oddsbook.frontends.inputs import replaced
from oddsbook.frontends.programs.decisions import chosen_by
from oddsbook.frontends.programs.generators import Dice, TooLong
from oddsbook.frontends.programs.machine import LEFT_OUT, OVER, START, Machine, Node
from oddsbook.frontends.programs.routes import Recorder
from oddsbook.frontends.programs.run import RUN, OutOfReach
from oddsbook.frontends.programs.search import Graph

_MOST_GAMES, _ENOUGH_DRAWS = 400, 2_500
_MOST_STEERED, _ENOUGH_STEERED_DRAWS = 100, 1_000
# Of a game that goes on too long, so many draws after its opening are followed.
_FIRST_DRAWS = 100
# By Freedman's inequality, a right model strays so far less than once in 10^9 times.
_DEVIATIONS, _SLACK = 7, 16
_ADVICE = (
    "It may rest on a float's rounding, on the order of a set, or on randomness from outside `random` "
    "and `numpy.random`"
)


class _Game(NamedTuple):
    """Its draws and choices, and its result. If it was cut short, only `followed` draws are compared."""

    script: list[Any]
    result: Any
    followed: int | None = None


def _is_same(entry: Any, parts: Sequence[Any]) -> bool:
    """Whether an entry of a result is the sum of what was paid. A float's error grows with the parts."""
    numbers = [part for part in parts if isinstance(part, Real)]
    if not isinstance(entry, Real | np.bool_) or entry == (total := sum(numbers)):
        return True
    size = sum(map(abs, numbers)) if isinstance(entry, float) else 0
    return size > sys.float_info.max or math.isclose(entry, total, rel_tol=1e-9, abs_tol=1e-9 + 1e-13 * size)


class Replay:
    def __init__(self, machine: Machine, graph: Graph, play: Callable[[], Any]) -> None:
        self._machine, self._graph, self._play = machine, graph, play
        self._moves, self._dice = cache(graph.model.moves), Dice(0)
        self._surplus = self._variance = 0.0

    def run(self) -> int:
        """Returns how many games chance led to an end. Raises `OutOfReach` if the model is wrong."""
        try:
            games = self._replayed(repeat((), _MOST_GAMES), _ENOUGH_DRAWS)
            if abs(self._surplus) > _DEVIATIONS * math.sqrt(self._variance) + _SLACK:
                raise OutOfReach("its draws do not have the chances of its exact reading", _ADVICE)
            covering, others = self._openings()
            self._replayed(covering, math.inf)
            self._replayed(others, _ENOUGH_STEERED_DRAWS)
            return games
        finally:
            RUN.script, RUN.true_uniforms = None, []

    def _openings(self) -> tuple[list[list[Any]], list[list[Any]]]:
        """Scripts that between them take every branch, and some that lead to other rewards."""
        examples, generators = list(self._graph.examples.items()), self._machine.surroundings.generators
        self._dice.random.shuffle(examples)
        covering, others, covered, draws = list[list[Any]](), list[list[Any]](), 0, 0
        RUN.script = None
        with self._machine.surroundings.swapped(is_rewritten=True):
            for (branches, _), step in examples:
                if branches & ~covered or (draws < _ENOUGH_STEERED_DRAWS and len(others) < _MOST_STEERED):
                    recorder = Recorder(self._machine, generators.source, self._dice.random)
                    with replaced(generators, "source", recorder):
                        script = recorder.script(self._graph.route(step))
                    (covering if branches & ~covered else others).append(script)
                    covered |= branches if script else 0
                    draws += len(script)
        return covering, others

    def _replayed(self, openings: Iterable[Sequence[Any]], enough_draws: float) -> int:
        games, machine = self._untouched_games(openings, enough_draws), self._machine
        with machine.surroundings.swapped(is_rewritten=True), chosen_by(machine.choose):
            if not all(map(self._follows, games)):
                raise OutOfReach("with the same draws, it does not do what its exact reading does", _ADVICE)
        return sum(game.followed is None for game in games)

    def _untouched_games(self, openings: Iterable[Sequence[Any]], enough_draws: float) -> list[_Game]:
        """After its opening, a game's draws and choices are made at random."""
        surroundings, dice, games, draws = self._machine.surroundings, self._dice, [], 0

        def choose(options: list[Any], *_: Any) -> int:
            return int(dice.pick(range(len(options)))) if len(options) > 1 else 0

        with (
            replaced(surroundings.generators, "source", dice),
            surroundings.swapped(is_rewritten=False),
            chosen_by(choose),
        ):
            for dice.opening in openings:
                surroundings.restore()
                dice.script = []
                try:
                    games.append(_Game(dice.script, copy.copy(self._play())))
                except TooLong:
                    games.append(_Game(dice.script, None, len(dice.opening) + _FIRST_DRAWS))
                except (OverflowError, RecursionError):
                    # A route may go further than Python's floats or its stack, and no real game does.
                    if not dice.opening:
                        raise
                if (draws := draws + len(dice.script)) >= enough_draws:
                    break
        return games

    def _follows(self, game: _Game) -> bool:
        (script, result, followed), machine = game, self._machine
        node, state, payments = Node(START), 0, list[tuple[Any, ...]]()
        done, uniforms, cards, luck = 0, list[float](), dict[int, int](), dict[int, Any]()
        while node.snapshot not in (OVER, LEFT_OUT):
            is_unexplored = self._graph.model.is_over[state]
            if is_unexplored or (followed and done >= followed):
                return True
            RUN.script = rest = iter(script[done:])
            RUN.true_uniforms = list(uniforms)
            RUN.true_cards = dict(cards)
            machine.luck = luck
            machine.decision = None
            given = len(node.trail)
            node, paid = machine.step(node, trail := list(node.trail), list(node.counts))
            if not self._is_step(
                state, trail[given] if machine.decision else 0, state := self._graph.numbers.get(node, -1)
            ):
                return False
            node = self._graph.nodes[state]  # Its equal, which must then do the same.
            payments.append(paid)
            if not node.trail:
                done, (uniforms, cards) = len(script) - length_hint(rest), machine.open_draws()
        if done < len(script) or (node.snapshot is LEFT_OUT) != (result is None):
            return False
        if machine.names and result is not None:
            result = [result[name] for name in machine.names]
        return all(
            _is_same(entry, [luck.get(place, 0), *(paid[place] for paid in payments if place < len(paid))])
            for place, entry in enumerate(result if isinstance(result, tuple | list) else [result])
        )

    def _is_step(self, state: int, index: int, target: int) -> bool:
        move = self._moves(state)[index]
        if len(move.targets) > 1:
            chance = to_float(
                Fraction(sum(w for t, w in zip(move.targets, move.weights, strict=True) if t % 2), move.scale)
            )
            self._surplus += target % 2 - chance
            self._variance += chance * (1 - chance)
        return target in move.targets
