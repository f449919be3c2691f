"""What each quantity of a matching game means."""

from oddsbook.exact.quantity import Quantity

QUANTITIES = {
    "win_probability": Quantity("The chance of winning", is_average=True),
    "match_distribution": Quantity(
        "The chance of each number of matches", keys=("matches",), is_average=True
    ),
    "games_per_win": Quantity("The mean number of games for one win", null_means_none=True),
    "mean_matches": Quantity("The mean number of matches", is_average=True),
    "variance_matches": Quantity("The variance of the number of matches"),
    "first_match": Quantity(
        "The chance that the first match comes at each card", keys=("card",), is_average=True
    ),
    "mean_first_match": Quantity("The mean place of the first match in a lost game"),
    "independence_estimate": Quantity("The chance of winning if the cards were independent", is_chance=True),
    "independence_error": Quantity("The relative error of the independence estimate"),
    "rank_factors": Quantity(
        "The coefficients of each kind of rank's polynomial", keys=("copies_x_calls", "power")
    ),
    "poisson_limit": Quantity("The Poisson estimate of the chance of winning", is_chance=True),
}
