"""Proposes a short rule for a solved game."""
