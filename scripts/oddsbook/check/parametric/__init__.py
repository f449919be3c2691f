"""Proofs that hold for every value of a parameter within a stretch."""
