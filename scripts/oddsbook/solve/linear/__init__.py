"""Exact linear algebra and linear programming."""
