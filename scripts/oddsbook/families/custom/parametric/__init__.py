"""A quantity as a formula in one parameter of the rules."""
