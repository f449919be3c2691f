"""What the solver and the proof of bounds both speak of."""
