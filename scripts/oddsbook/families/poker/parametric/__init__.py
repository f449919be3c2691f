"""The value as a formula in the bet or the ante."""
