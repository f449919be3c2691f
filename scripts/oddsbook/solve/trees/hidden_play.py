"""The best play of two opponents with hidden information."""

from flint import fmpq

from oddsbook.model.behaviour import played
from oddsbook.model.equilibrium import player_values
from oddsbook.model.game_tree import HiddenGame
from oddsbook.solve.best_play import BestPlay
from oddsbook.solve.trees.sequence_form import solve_tree
from oddsbook.solve.trees.unfolding import unfold


def solve_hidden(game: HiddenGame) -> BestPlay:
    """The certificate has the chances at each information set, up to the last choice that is made."""
    tree, zero = unfold(game), fmpq(0)
    value, behaviour = solve_tree(tree)
    mixes = [[mix.get(index, zero) for index in range(max(mix) + 1)] for mix in behaviour]
    solved = played(tree, behaviour)
    quantities = {
        "value": value,
        "player_values": player_values(solved),
        "tie_states": None,
        "tie_conflicts": 0,
    }
    return BestPlay(solved, quantities, {"behaviour": mixes})
