"""Two-player poker with one hidden hand each and one round of betting."""
