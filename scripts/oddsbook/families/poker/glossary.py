"""What each quantity of a poker game means."""

from oddsbook.exact.quantity import Quantity

QUANTITIES = {
    "value": Quantity("The value to A", is_average=True),
    "strategy_a": Quantity("A's chance of each action", keys=("after", "action", "hand"), is_chance=True),
    "strategy_b": Quantity("B's chance of each action", keys=("after", "action", "hand"), is_chance=True),
    "exploitability": Quantity("What best replies gain against the two strategies"),
    "endings": Quantity("The chance of each way for a game to end", keys=("actions",), is_average=True),
    "variance": Quantity("The variance of A's winnings"),
    "underdog_hands": Quantity("The number of A's hands that lose more showdowns than they win"),
    "no_bluff_value": Quantity("The value to A without bluffs"),
    "bluff_gain": Quantity("What bluffing is worth to A"),
    "unique_a": Quantity("Whether A has only one optimal strategy"),
    "unique_b": Quantity("Whether B has only one optimal strategy"),
    "ranges_a": Quantity(
        "The lowest and highest chance of each action over A's optimal strategies",
        keys=("after", "action", "hand", "end"),
        is_chance=True,
    ),
    "ranges_b": Quantity(
        "The lowest and highest chance of each action over B's optimal strategies",
        keys=("after", "action", "hand", "end"),
        is_chance=True,
    ),
    "normal_form_value": Quantity("The value of the matrix of all pure strategies"),
    "pure_strategies": Quantity("The number of each player's pure strategies", keys=("player",)),
    "payoff_matrix": Quantity(
        "A's payoff for each betting set and calling threshold", keys=("a_bets", "b_calls_from")
    ),
    "payoff_matrix_value": Quantity("The value of the matrix of betting sets and calling thresholds"),
    "indifference": Quantity(
        "The terms of each player's indifference equation", keys=("player", "side", "power")
    ),
}
