"""Runs a user's own `play(rng)`, which simulates one whole game."""
