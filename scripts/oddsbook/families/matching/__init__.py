"""Deal a deck while chanting ranks, and win if no card matches the chant."""
