"""What each quantity of a custom game means. Its questions add their own."""

from oddsbook.exact.quantity import Quantity
from oddsbook.model.quantities import PLAY_QUANTITIES

QUANTITIES = {
    **PLAY_QUANTITIES,
    "simple_rule_value": Quantity("The value of the short rule that the report states"),
    "simple_rule_tests": Quantity("The number of tests in that rule"),
}

BOUNDED_QUANTITIES = {
    "explored_states": Quantity("The states of an endless game that the bounds rest on"),
    "undecided_states": Quantity("The states in which the bounds do not single out one best move"),
}
