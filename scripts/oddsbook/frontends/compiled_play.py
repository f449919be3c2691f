"""Serves a `play` that its author compiled with Numba. Oddsbook compiles no function of theirs."""

import math
import random
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from oddsbook.support.kernels import kernel


@kernel
def seed_numba(first: int, second: int) -> None:
    """Compiled code has generators of its own behind these names."""
    random.seed(first)
    np.random.seed(second)


def loop_of(
    play: Any, arguments: tuple[Any, ...], largest: float
) -> Callable[[int], NDArray[np.float64] | None] | None:
    """Plays many games in one call, since a call from Python takes longer than most games.

    None unless the function returns a number or None. The loop gives None if a game went wrong.
    """

    @numba.njit(nogil=True)  # type: ignore[untyped-decorator]
    def fill(results: NDArray[np.float64], *arguments: Any) -> bool:
        for game in range(len(results)):
            result = play(*arguments)
            if result is None:
                results[game] = math.nan
            else:
                results[game] = result
                if not abs(results[game]) <= largest:
                    return False
        return True

    def loop(games: int) -> NDArray[np.float64] | None:
        results = np.empty((1, games))
        try:
            return results if fill(results[0], *arguments) else None
        except Exception:  # Calling it from Python raises the same error, and finds the place.
            return None

    return None if loop(0) is None else loop
