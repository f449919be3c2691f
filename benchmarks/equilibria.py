"""Every extreme equilibrium of a matrix game, against Gambit's exact `enummixed`."""

import random
from fractions import Fraction

from benchmarks.measure import Answer, Work

Payoffs = list[list[int]]

# From B. von Stengel, "New maximal numbers of equilibria in bimatrix games" (1999). It has 75.
_SIX = (
    [
        [9504, -660, 19976, -20526, 1776, -8976],
        [-111771, 31680, -130944, 168124, -8514, 52764],
        [397584, -113850, 451176, -586476, 29216, -178761],
        [171204, -45936, 208626, -263076, 14124, -84436],
        [1303104, -453420, 1227336, -1718376, 72336, -461736],
        [737154, -227040, 774576, -1039236, 48081, -300036],
    ],
    [
        [72336, 48081, 29216, 14124, 1776, -8514],
        [-461736, -300036, -178761, -84436, -8976, 52764],
        [1227336, 774576, 451176, 208626, 19976, -130944],
        [-1718376, -1039236, -586476, -263076, -20526, 168124],
        [1303104, 737154, 397584, 171204, 9504, -111771],
        [-453420, -227040, -113850, -45936, -660, 31680],
    ],
)


def _games(size: int) -> list[tuple[Payoffs, Payoffs]]:
    pick = random.Random(size)

    def payoffs() -> Payoffs:
        return [[pick.randrange(1000) for _ in range(size)] for _ in range(size)]

    return [_SIX] if size == 6 else [(payoffs(), payoffs()) for _ in range(3)]


def ours(size: int) -> Work:
    """With the proof of each, and the second enumeration that confirms the list."""
    import oddsbook

    oddsbook.solve({"matrix": [[[1, 1], [0, 0]], [[0, 0], [1, 1]]]})
    games = [[list(zip(*rows, strict=True)) for rows in zip(*game, strict=True)] for game in _games(size)]
    return lambda: Answer(
        Fraction(sum(oddsbook.solve({"matrix": game}).quantities["equilibrium_count"] for game in games))
    )


def gambit(size: int) -> Work:
    import pygambit

    games = [pygambit.StrategicGame.from_arrays(*game) for game in _games(size)]
    solve = pygambit.nash.enummixed_solve
    return lambda: Answer(Fraction(sum(len(solve(game, rational=True).equilibria) for game in games)))
