"""What each quantity of a poker game means."""

QUANTITIES = {
    "value": "The value to A",
    "strategy_a": "A's chance of each action",
    "strategy_b": "B's chance of each action",
    "exploitability": "What best replies gain against the two strategies",
    "endings": "The chance of each way for a game to end",
    "variance": "The variance of A's winnings",
    "underdog_hands": "The number of A's hands that lose more showdowns than they win",
    "no_bluff_value": "The value to A without bluffs",
    "bluff_gain": "What bluffing is worth to A",
    "unique_a": "Whether A has only one optimal strategy",
    "unique_b": "Whether B has only one optimal strategy",
    "ranges_a": "The lowest and highest chance of each action over A's optimal strategies",
    "ranges_b": "The lowest and highest chance of each action over B's optimal strategies",
    "normal_form_value": "The value of the matrix of all pure strategies",
    "pure_strategies": "The number of each player's pure strategies",
    "payoff_matrix": "A's payoff for each betting set and calling threshold",
    "payoff_matrix_value": "The value of the matrix of betting sets and calling thresholds",
    "indifference": "The terms of each player's indifference equation",
}
TABLE_KEYS = {
    "strategy_a": ("after", "action", "hand"),
    "strategy_b": ("after", "action", "hand"),
    "endings": ("actions",),
    "ranges_a": ("after", "action", "hand", "end"),
    "ranges_b": ("after", "action", "hand", "end"),
    "pure_strategies": ("player",),
    "payoff_matrix": ("a_bets", "b_calls_from"),
    "indifference": ("player", "side", "power"),
}
SIMULATED = ("value", "endings")
