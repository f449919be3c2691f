"""The quantities that a game of several players adds."""

from oddsbook.exact.quantity import Quantity

PLAYER_QUANTITIES = {
    "player_values": Quantity(
        "Each player's expected total reward under the best play",
        keys=("player",),
        has_text_keys=True,
        is_average=True,
    ),
    "tie_conflicts": Quantity("The states where a tie between best moves changes another player's result"),
}

PLAYER_RULE_QUANTITIES = {
    "player_rule_values": Quantity(
        "What each player gets by the short rule that the report states", keys=("player",), has_text_keys=True
    ),
    "player_rule_tests": Quantity("The number of tests in that rule", keys=("player",), has_text_keys=True),
}
