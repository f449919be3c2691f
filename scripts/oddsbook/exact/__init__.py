"""Exact numbers, functions and formulas, and the addresses of a game's quantities."""
