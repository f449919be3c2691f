"""A user's rules file: loading it, naming its mistakes, and the walks that build a model."""
