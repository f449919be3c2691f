"""Games of hidden information."""
