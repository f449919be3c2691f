"""Solvers for state graphs."""
