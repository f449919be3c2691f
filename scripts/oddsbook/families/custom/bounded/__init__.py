"""A custom game with `proved_digits`: one player, or two opponents who see everything."""
