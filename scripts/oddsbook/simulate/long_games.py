"""How often a game that lasts long is played."""

from fractions import Fraction

_LONG_GAME = 200
_MOST_SIMULATED_MOVES = 2 * 10**9
_LONGEST_SIMULATED_WAIT = 5 * 10**7


def most_games(longest_wait: Fraction, mean_length: Fraction) -> int | None:
    """The cap on `trials` for a game that lasts long: 0 if even a few games might not finish."""
    if longest_wait > _LONGEST_SIMULATED_WAIT:
        return 0
    return _MOST_SIMULATED_MOVES // mean_length if mean_length > _LONG_GAME else None
