"""A custom game of one player, or of no choices."""
