"""A custom game of several players, in which nothing is hidden."""
