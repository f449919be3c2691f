"""A first batch of games settles how the rest are played: compiled or not, how many, and in what bins."""

import math
import time
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from oddsbook.simulate.direct.calling import Play, Results, draws_made, new_generator, returned_by, tracing
from oddsbook.simulate.direct.compiling import NotCompiled, compile_play
from oddsbook.simulate.direct.method import FIRST_SEED, MOST_FIRST_GAMES, Column, Method, column_of
from oddsbook.simulate.direct.outside import played_twice

FEWEST_GAMES = 10
# The default number of games rests on counts of lines and draws, so that it is the same on any machine.
SECONDS_BY_DEFAULT = 30
_PYTHON_LINE, _COMPILED_LINE, _DRAW = 1e-6, 5e-9, 1e-8
# The clock rules only where the counts miss the true time by this factor, as with heavy work in a library.
_MOST_MISS = 20
_MOST_TRACED_GAMES, _MOST_TRACED_LINES = 100, 100_000


@dataclass(frozen=True)
class _Work:
    """Of one game. `is_chance` says for each name whether all its results were flags."""

    lines: float
    draws: float
    seconds: float
    is_chance: list[bool]

    def cost(self, per_line: float, measured: float) -> float:
        counted = (1 + self.lines) * per_line + self.draws * _DRAW
        return measured if measured > _MOST_MISS * counted else counted


def _work(play: Play) -> _Work:
    lines, rng = 0, new_generator(FIRST_SEED)
    returned: list[Any] = []

    def count(frame: FrameType, event: str, _: Any) -> None:
        nonlocal lines
        lines += 1

    with play.loaded() as hook:
        draws, deadline = draws_made(rng), time.monotonic() + SECONDS_BY_DEFAULT / 10
        while (
            len(returned) < _MOST_TRACED_GAMES and lines < _MOST_TRACED_LINES and time.monotonic() < deadline
        ):
            with tracing(hook, count):
                returned += returned_by(hook, rng, 1)
        games, draws, times = len(returned), draws_made(rng) - draws, []
        for _ in range(min(games, 5)):
            start = time.perf_counter()
            returned_by(hook, rng, 1)
            times.append(time.perf_counter() - start)
    rows = [[one.get(name) for one in returned if isinstance(one, dict)] for name in play.names] or [returned]
    kinds = [set(map(type, row)) - {type(None)} for row in rows]
    is_chance = [bool(kind) and kind <= {bool, np.bool_} for kind in kinds]
    return _Work(lines / games, draws / games, min(times), is_chance)


def _games_within(seconds: float, cost: float) -> int:
    """A power of ten, so that a small change to the file or the machine leaves it as it is."""
    return max(FEWEST_GAMES, int(10 ** math.floor(math.log10(seconds / cost))))


def _compiled_seconds(play: Play, expected: Results) -> float:
    """The time of a compiled game. Raises `NotCompiled` unless the batch comes out as it does in Python."""
    compiled, games = compile_play(play), expected.shape[1]
    start = time.thread_time()
    results = compiled.played(new_generator(FIRST_SEED), games)
    seconds = time.thread_time() - start
    # Sums may be taken in another order, and functions such as exp may differ in their last bit.
    size = np.nan_to_num(np.abs(expected)).mean(axis=1, keepdims=True)
    if results is None or not np.isclose(results, expected, 1e-10, 1e-13 * size, equal_nan=True).all():
        raise NotCompiled("compiled, it gave other results than in Python")
    return seconds / int(games)


def first_batch(play: Play) -> Method:
    work = _work(play)
    cost = work.cost(_PYTHON_LINE, work.seconds)
    games = min(MOST_FIRST_GAMES, 2 * _games_within(SECONDS_BY_DEFAULT / 30, cost))
    results = played_twice(play, FIRST_SEED, games)
    try:
        cost, why_not = work.cost(_COMPILED_LINE, _compiled_seconds(play, results)), None
    except NotCompiled as error:
        why_not = str(error)
    columns: list[Column] = list(map(column_of, results, work.is_chance))
    return Method(games, columns, why_not, _games_within(SECONDS_BY_DEFAULT, cost))
