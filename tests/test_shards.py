"""A simulation depends on the seed and the rules, and not on how it is split."""

import pytest

from oddsbook.simulate.blocks import BLOCK_GAMES, MOST_SHARDS, block_count, shards
from oddsbook.simulate.play import play_blocks
from oddsbook.simulate.record import simulation_record, stored_tallies
from oddsbook.simulate.tally import add_into
from solving import as_stored, simulated, solved, spec_of

GAMES = [
    {"family": "matching", "ranks": 3},
    {"family": "poker", "hands": 3},
    {"family": "stopping", "cards": "1..4"},
]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game["family"])
def test_shards_add_up_to_the_whole_run_in_any_order(game):
    spec, trials = spec_of(game), 2 * BLOCK_GAMES + 12_345
    solution = solved(spec)
    whole = simulated(spec, solution, trials)
    assert whole["trials"] == trials
    for shard_trials in (1, 2 * BLOCK_GAMES):
        tallies = {}
        for blocks in reversed(shards(trials, shard_trials)):
            shard = simulation_record(spec, 0, play_blocks(spec, solution, 0, trials, blocks))
            add_into(tallies, stored_tallies(as_stored(shard)))
        assert as_stored(simulation_record(spec, 0, tallies)) == whole


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game["family"])
def test_each_seed_and_block_has_its_own_stream(game):
    spec = spec_of(game)
    solution = solved(spec)
    runs = [play_blocks(spec, solution, seed, 10**7, range(b, b + 1)) for seed, b in [(0, 8), (1, 8), (0, 9)]]
    assert len({tuple(tallies.values()) for tallies in runs}) == 3


@pytest.mark.parametrize("trials", [0, 1, BLOCK_GAMES, BLOCK_GAMES + 1, 10**10 + 1])
@pytest.mark.parametrize("may_be_slow", [False, True])
def test_shards_cover_each_block_once(trials, may_be_slow):
    found = shards(trials, BLOCK_GAMES, may_be_slow)
    assert [block for blocks in found for block in blocks] == list(range(block_count(trials)))
    assert len(found) <= MOST_SHARDS
