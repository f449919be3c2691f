"""Checks a program's model against the untouched function.

That plays some games, with real draws. The same draws must then lead through the model, step by step, to
the same result, and must go each way as often as the model's chances say.
"""

import copy
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import zip_longest
from numbers import Real
from operator import length_hint
from typing import Any

import numpy as np

from oddsbook.exact.rational import to_float
from oddsbook.frontends.programs.decisions import chosen_by
from oddsbook.frontends.programs.generators import Dice, TooLong
from oddsbook.frontends.programs.machine import LEFT_OUT, OVER, START, Machine, Node
from oddsbook.frontends.programs.run import RUN, OutOfReach
from oddsbook.frontends.programs.search import Graph

_MOST_GAMES, _ENOUGH_DRAWS = 400, 2_500
# By Freedman's inequality, a right model strays so far less than once in 10^9 times.
_DEVIATIONS, _SLACK = 7, 16
_ADVICE = (
    "It may rest on a float's rounding, on the order of a set, or on randomness from outside `random` "
    "and `numpy.random`"
)


def _untouched_games(machine: Machine, play: Callable[[], Any]) -> list[tuple[list[Any], Any]]:
    """Each game's draws and choices, with its result. The choices are made at random."""
    surroundings, dice, games, draws = machine.surroundings, Dice(0), list[tuple[list[Any], Any]](), 0
    source, surroundings.generators.source = surroundings.generators.source, dice

    def choose(options: list[Any], *_: Any) -> int:
        return int(dice.pick(range(len(options)))) if len(options) > 1 else 0

    try:
        with surroundings.swapped(is_rewritten=False), chosen_by(choose):
            while len(games) < _MOST_GAMES and draws < _ENOUGH_DRAWS:
                surroundings.restore()
                dice.script = []
                with suppress(TooLong):
                    games.append((dice.script, copy.copy(play())))
                draws += len(dice.script)
    finally:
        surroundings.generators.source = source
    return games


def _is_same(result: Any, totals: Sequence[Any], names: Sequence[str]) -> bool:
    entries = (
        [result[name] for name in names]
        if names
        else result
        if isinstance(result, tuple | list)
        else [result]
    )
    return all(
        not isinstance(entry, Real | np.bool_) or math.isclose(entry, total, rel_tol=1e-9, abs_tol=1e-9)
        for entry, total in zip_longest(entries, totals[: len(entries)], fillvalue=0)
    )


class Replay:
    def __init__(self, machine: Machine, graph: Graph) -> None:
        self._machine, self._model = machine, graph.model
        self._numbers, self._nodes = graph.numbers, graph.nodes
        self._moves = cache(graph.model.moves)
        self._surplus = self._variance = 0.0

    def run(self, play: Callable[[], Any]) -> int:
        """Returns the number of games. Raises `OutOfReach` if the model is not that of the function."""
        games, machine = _untouched_games(self._machine, play), self._machine
        try:
            with machine.surroundings.swapped(is_rewritten=True), chosen_by(machine.choose):
                for script, result in games:
                    if not self._follows(script, result):
                        raise OutOfReach(
                            "with the same draws, it does not do what its exact reading does", _ADVICE
                        )
        finally:
            RUN.script = None
        if abs(self._surplus) > _DEVIATIONS * math.sqrt(self._variance) + _SLACK:
            raise OutOfReach("its draws do not have the chances of its exact reading", _ADVICE)
        return len(games)

    def _follows(self, script: list[Any], result: Any) -> bool:
        machine, node, state, totals = self._machine, Node(START), 0, list[Any]()
        done, uniforms, cards, luck = 0, list[float](), dict[int, int](), dict[int, Any]()
        while node.snapshot not in (OVER, LEFT_OUT):
            if self._model.is_over[state]:  # It lies beyond the states that were explored.
                return True
            RUN.script = rest = iter(script[done:])
            RUN.true_uniforms = list(uniforms)
            RUN.true_cards = dict(cards)
            machine.luck = luck
            machine.decision = None
            given = len(node.trail)
            node, paid = machine.step(node, trail := list(node.trail), list(node.counts))
            if not self._is_step(
                state, trail[given] if machine.decision else 0, state := self._numbers.get(node, -1)
            ):
                return False
            node = self._nodes[state]  # Its equal, which must then do the same.
            totals = [
                (a or 0) + b if isinstance(b, Real) else 0 for a, b in zip_longest(totals, paid, fillvalue=0)
            ]
            if not node.trail:
                done = len(script) - length_hint(rest)
            if not node.trail and (freeze := machine.freeze) and node.snapshot not in (OVER, LEFT_OUT):
                uniforms = [RUN.true_uniforms[old] for old in freeze.uniforms]
                cards = {new: RUN.true_cards.get(old, -1) for old, new in freeze.cards.items()}
        if done < len(script) or (node.snapshot is LEFT_OUT) != (result is None):
            return False
        totals = [total + luck.get(place, 0) for place, total in enumerate(totals)]
        return result is None or _is_same(result, totals, machine.names or ())

    def _is_step(self, state: int, index: int, target: int) -> bool:
        move = self._moves(state)[index]
        if len(move.targets) > 1:
            chance = to_float(
                Fraction(sum(w for t, w in zip(move.targets, move.weights, strict=True) if t % 2), move.scale)
            )
            self._surplus += target % 2 - chance
            self._variance += chance * (1 - chance)
        return target in move.targets
