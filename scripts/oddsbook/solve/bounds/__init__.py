"""Proposes bounds on values whose fractions are out of reach. `proofs/bounds.py` proves them."""
