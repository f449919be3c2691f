"""Gambit's .efg and .nfg files, to and from the models."""
