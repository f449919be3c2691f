"""What games are made of. Solvers, proofs and simulations are written against these."""
