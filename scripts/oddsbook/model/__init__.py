"""A game, its strategies and its solution, and their files. Data only."""
