"""What each quantity of a stopping game means."""

from oddsbook.exact.quantity import Quantity

QUANTITIES = {
    "value": Quantity("The optimal expected score", is_average=True),
    "threshold": Quantity("The lowest score at which to stop", null_means_none=True),
    "bust_probability": Quantity("The chance of a joker under optimal play", is_average=True),
    "tie_scores": Quantity("The scores at which stopping and drawing can be equally good"),
    "card_total": Quantity("The sum of all cards"),
    "boundary": Quantity(
        "By cards drawn, the highest score that draws and the lowest that stops", keys=("cards_drawn", "side")
    ),
    "mean_overshoot": Quantity("The mean excess of a kept score over the threshold"),
    "score_distribution": Quantity("The chance of each final score", keys=("score",), is_average=True),
    "variance": Quantity("The variance of the final score"),
    "mean_card": Quantity("The mean value of a number card"),
    "unit_curve": Quantity(
        "The expected score of a fixed count, if every card is worth 1", keys=("draws",), is_average=True
    ),
    "best_unit_value": Quantity("The best expected score of a fixed count, if every card is worth 1"),
    "best_unit_counts": Quantity("The best fixed counts, if every card is worth 1"),
    "fixed_count_curve": Quantity("The expected score of a fixed count", keys=("draws",), is_average=True),
    "best_fixed_value": Quantity("The best expected score of a fixed count"),
    "best_fixed_counts": Quantity("The best fixed counts"),
    "fixed_count_loss": Quantity("What the best fixed count gives up"),
    "break_even_count": Quantity("The count at which one more card neither gains nor loses"),
    "relaxed_count": Quantity("The best fixed count, relaxed to a real number"),
    "relaxed_value": Quantity("The peak of the fixed-count curve over real counts"),
    "threshold_curve": Quantity("The expected score of each threshold", keys=("threshold",), is_average=True),
    "bust_curve": Quantity("The chance of a joker with each threshold", keys=("threshold",), is_average=True),
    "best_threshold": Quantity("The best threshold"),
    "best_threshold_value": Quantity("The expected score of the best threshold"),
    "threshold_loss": Quantity("What the best threshold gives up"),
    "line_slope": Quantity("The slope of the least-squares line through the bust probabilities"),
    "line_intercept": Quantity("The intercept of the least-squares line through the bust probabilities"),
    "line_largest_gap": Quantity("The largest distance of a bust probability from its line"),
    "ordered_draws": Quantity(
        "The ordered draws that stop on each card with each score", keys=("cards", "score")
    ),
    "orderings": Quantity("The ordered draws of each length without a joker", keys=("cards",)),
    "terms": Quantity("Each length's term of the expected score", keys=("cards",)),
    "term_weights": Quantity(
        "The chance of no joker in a draw of each length", keys=("cards",), is_chance=True
    ),
}
