"""A custom game without choices that never ends."""
