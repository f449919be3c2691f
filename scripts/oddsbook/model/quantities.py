"""The quantities that every solved game has."""

from typing import TYPE_CHECKING

from oddsbook.exact.quantity import Quantity

if TYPE_CHECKING:
    from oddsbook.model.model import Model

PLAY_QUANTITIES = {
    "value": Quantity("The expected total reward under the best play", is_average=True),
    "variance": Quantity("The variance of the total reward under the best play"),
    "reward_distribution": Quantity(
        "The chance of each total reward", keys=("total",), is_average=True, is_chance=True
    ),
    "reward_remainder": Quantity("The chance of the totals beyond those listed", is_chance=True),
    "reward_median": Quantity("The median of the total reward"),
    "is_probability": Quantity(
        "Whether the best play always totals 0 or 1, so that the value is a probability"
    ),
    "expected_moves": Quantity("The expected number of moves under the best play", is_average=True),
    "moves_variance": Quantity("The variance of the number of moves under the best play"),
    "opening_worths": Quantity(
        "The value after committing to each first move, in the order of the moves' names"
    ),
    "states": Quantity("The states that some play can reach, finished ones included"),
    "reached_states": Quantity("The states that the best play can reach, finished ones included"),
    "choice_states": Quantity("The states with more than one move"),
    "tie_states": Quantity("The states with more than one best move"),
    "has_cycles": Quantity("Whether some play can return to a state"),
}
SPREAD_OF_THE_TOTAL = (
    "variance",
    "reward_distribution",
    "reward_remainder",
    "reward_median",
    "is_probability",
)

PLAYER_QUANTITIES = {
    "player_values": Quantity(
        "Each player's expected total reward under the best play",
        keys=("player",),
        has_text_keys=True,
        is_average=True,
    ),
    "tie_conflicts": Quantity("The states where a tie between best moves changes another player's result"),
}

EQUILIBRIUM_QUANTITIES = {
    "equilibria": Quantity("The extreme Nash equilibria", keys=("number", "part"), has_text_keys=True),
    "equilibrium_count": Quantity("The number of extreme Nash equilibria"),
    "payoff_matrix": Quantity(
        "The payoffs of each pair of pure strategies", keys=("row", "column", "player"), has_text_keys=True
    ),
}

PLAYER_RULE_QUANTITIES = {
    "player_rule_values": Quantity(
        "What each player gets by the short rule that the report states", keys=("player",), has_text_keys=True
    ),
    "player_rule_tests": Quantity("The number of tests in that rule", keys=("player",), has_text_keys=True),
}
SOLO_RULE_QUANTITIES = {
    "simple_rule_value": Quantity("The value of the short rule that the report states"),
    "simple_rule_tests": Quantity("The number of tests in that rule"),
}
BOUNDED_QUANTITIES = {
    "explored_states": Quantity("The states of an endless game that the bounds rest on"),
    "undecided_states": Quantity("The states in which the bounds do not single out one best move"),
}


def quantities_of(model: "Model") -> list[str]:
    """The names of the quantities that an exact solution has."""
    rules = SOLO_RULE_QUANTITIES if model.seats == 1 else PLAYER_RULE_QUANTITIES
    has_rules = not model.has_secrets and (model.features or not model.players)
    names = [*PLAY_QUANTITIES, *(rules if has_rules else ()), *model.questions]
    return [*names, *PLAYER_QUANTITIES] if model.players else names
