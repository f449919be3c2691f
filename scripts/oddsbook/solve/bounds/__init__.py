"""Proposes bounds on values whose fractions are out of reach. `check.bounds` proves them."""
