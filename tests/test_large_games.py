"""A large game is solved in layers and blocks, and kept on disk.

With the sizes lowered, a small one is too.
"""

import random

import pytest

from brute_players import random_game
from oddsbook.check.equilibrium import prove_play
from oddsbook.exact import columns
from oddsbook.model import builder, model
from oddsbook.solve import components
from oddsbook.solve.induction import Induction
from rules_games import example
from solving import solved


@pytest.mark.parametrize(
    "spec",
    [example("solitaire", cards=6), example("ruin", chips=3, target=9)],
    ids=["layered", "with cycles"],
)
def test_small_blocks_and_pages_on_disk_change_no_result(spec, monkeypatch):
    usual = solved(spec)
    monkeypatch.setattr(columns, "_MOST_BYTES_IN_MEMORY", 0)
    monkeypatch.setattr(columns, "PAGE_SIZE", 4)
    monkeypatch.setattr(components, "PAGE_SIZE", 4)
    monkeypatch.setattr(components, "_NARROWEST_LAYER", 1)
    monkeypatch.setattr(components, "_COMPONENTS_IN_A_BATCH", 3)
    monkeypatch.setattr(builder, "_OUTCOMES_IN_LISTS", 7)
    monkeypatch.setattr(model, "_MOVES_IN_A_BLOCK", 5)
    monkeypatch.setattr(model, "_MOVES_IN_A_RUN", 6)
    small = solved(spec)
    assert (small.quantities, list(small.values)) == (usual.quantities, list(usual.values))


def test_layers_agree_with_induction_state_by_state(monkeypatch):
    def findings(game, narrowest):
        monkeypatch.setattr(components, "_NARROWEST_LAYER", narrowest)
        play = (induction := Induction(game)).solve()
        prove_play(game, play)
        marks = play.strategy.policy, induction.is_tied, induction.is_conflict
        return [list(own) for own in (*play.values, *marks)]

    for seed in range(150):
        players = 1 + seed % 3
        game = random_game(random.Random(seed), players, players < 3 and seed % 2, has_cycles=False)
        assert findings(game, 1) == findings(game, 99), seed
