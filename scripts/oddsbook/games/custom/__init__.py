"""A one-player game whose rules the user writes in Python."""
