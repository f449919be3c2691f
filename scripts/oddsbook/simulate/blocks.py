"""Splits trials into blocks and shards. A block's stream depends only on its number."""

from dataclasses import dataclass

from oddsbook.support.arithmetic import ceil_div

BLOCK_GAMES = 1_000_000
MOST_SHARDS = 1000


@dataclass(frozen=True)
class Sampling:
    """How a simulation is asked for. Where the user gave no `trials`, a slow `play` gets fewer."""

    seed: int
    trials: int
    trials_are_default: bool


def block_count(trials: int) -> int:
    return ceil_div(trials, BLOCK_GAMES)


def shards(trials: int, shard_trials: int) -> list[range]:
    """The blocks of each shard."""
    blocks = block_count(trials)
    size = max(block_count(shard_trials), ceil_div(blocks, MOST_SHARDS), 1)
    return [range(first, min(first + size, blocks)) for first in range(0, blocks, size)]
