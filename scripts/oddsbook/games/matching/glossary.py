"""What each quantity of a matching game means."""

QUANTITIES = {
    "win_probability": "The chance of winning",
    "match_distribution": "The chance of each number of matches",
    "games_per_win": "The mean number of games for one win",
    "mean_matches": "The mean number of matches",
    "variance_matches": "The variance of the number of matches",
    "first_match": "The chance that the first match comes at each card",
    "mean_first_match": "The mean place of the first match in a lost game",
    "independence_estimate": "The chance of winning if the cards were independent",
    "independence_error": "The relative error of the independence estimate",
    "rank_factors": "The coefficients of each kind of rank's polynomial",
    "poisson_limit": "The Poisson estimate of the chance of winning",
}
TABLE_KEYS = {
    "match_distribution": ("matches",),
    "first_match": ("card",),
    "rank_factors": ("copies_x_calls", "power"),
}
SIMULATED = ("win_probability", "match_distribution", "mean_matches", "first_match")
NULL_IF_NONE_EXISTS = ("games_per_win",)
