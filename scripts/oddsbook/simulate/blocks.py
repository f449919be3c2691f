"""Splits trials into blocks and shards. A block's draws depend only on its number."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from oddsbook.support.arithmetic import ceil_div

if TYPE_CHECKING:
    from oddsbook.model.solved import Solved
    from oddsbook.simulate.tally import Tallies

BLOCK_GAMES = 1_000_000
# Blocks fill from the first, and any that are left over stay empty. Slow games need them all, for the cores.
FEWEST_BLOCKS = 64
# This does not follow the cores, or a build on another number of them would play its games again.
SLOW_GAME_SHARDS = 16
MOST_SHARDS = 1000
FEWEST_BY_DEFAULT = 10
_LONG_GAME = 200
_MOST_SIMULATED_MOVES = 2 * 10**9
_LONGEST_SIMULATED_WAIT = 5 * 10**7


@dataclass(frozen=True)
class Sampling:
    """How a simulation is asked for. Where the user gave no `trials`, a slow `play` gets fewer."""

    seed: int = 0
    trials: int = 0
    trials_are_default: bool = False


class Block(NamedTuple):
    """`position` ends in the block's number."""

    entropy: int
    position: tuple[int, ...]
    games: int


@dataclass(frozen=True)
class OwnGames:
    """Games that the user's own function plays. `affordable_games` caps only the default `trials`."""

    play: Callable[[Iterable[Block]], "Tallies"]
    affordable_games: int

    def games(self, trials: int, default_for: int) -> int:
        """`default_for` is 0 if the user gave `trials`, and else the number of settings that share them."""
        if not default_for:
            return trials
        shared = max(FEWEST_BY_DEFAULT, self.affordable_games // default_for)
        return min(trials, shared, BLOCK_GAMES if default_for > 1 else trials)

    def block_games(self, games: int) -> int:
        """Enough to be worth loading the file for, and to fit all the games into the blocks."""
        worth_a_block = min(BLOCK_GAMES, ceil_div(self.affordable_games, FEWEST_BLOCKS))
        return max(worth_a_block, ceil_div(games, block_count(games) or 1))


def most_simulated_games(solved: "Solved") -> int | None:
    """The cap on `trials` for a game that lasts long: 0 if even a few games might not finish."""
    if solved.longest_wait > _LONGEST_SIMULATED_WAIT:
        return 0
    mean_length = solved.certificate.totals["lengths"][0]
    return int((_MOST_SIMULATED_MOVES / mean_length).floor()) if mean_length > _LONG_GAME else None


def block_count(trials: int) -> int:
    return max(FEWEST_BLOCKS, ceil_div(trials, BLOCK_GAMES)) if trials else 0


def shards(trials: int, shard_trials: int, may_be_slow: bool = False) -> list[range]:
    """The blocks of each shard."""
    blocks, size = ceil_div(trials, BLOCK_GAMES), ceil_div(shard_trials, BLOCK_GAMES)
    if may_be_slow:
        blocks = min(trials, block_count(trials))
        size = min(size, ceil_div(blocks, SLOW_GAME_SHARDS))
    firsts = range(0, blocks, max(size, ceil_div(blocks, MOST_SHARDS), 1))
    return list(map(range, firsts, [*firsts[1:], block_count(trials)]))
