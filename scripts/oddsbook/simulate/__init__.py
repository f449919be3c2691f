"""Seeded simulation with exact tallies."""
