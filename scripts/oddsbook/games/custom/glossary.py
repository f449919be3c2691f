"""What each quantity of a custom game means."""

QUANTITIES = {
    "value": "The expected total reward under the best play",
    "variance": "The variance of the total reward under the best play",
    "is_probability": "Whether the best play always totals 0 or 1, so that the value is a probability",
    "expected_moves": "The expected number of moves under the best play",
    "moves_variance": "The variance of the number of moves under the best play",
    "opening_worths": "The value after committing to each first move, in the order of the moves' names",
    "states": "The states that some play can reach, finished ones included",
    "reached_states": "The states that the best play can reach, finished ones included",
    "choice_states": "The states with more than one move",
    "tie_states": "The states with more than one best move",
    "has_cycles": "Whether some play can return to a state",
}

SIMULATED = ("value", "expected_moves")
