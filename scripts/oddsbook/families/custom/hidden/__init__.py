"""A custom game of two opponents with hidden information."""
