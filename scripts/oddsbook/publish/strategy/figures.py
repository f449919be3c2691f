"""The figures of one player's strategy: `policy`, and `states` for a small game."""

import numpy as np

from oddsbook.exact.rational import to_float
from oddsbook.frontends.rules.features import spoken
from oddsbook.model.choices import feature_columns
from oddsbook.publish.figures.charts import Curves, Figure, Series
from oddsbook.publish.strategy.colours import move_colours
from oddsbook.publish.strategy.maps import best_move_map
from oddsbook.publish.strategy.playbook import Playbook
from oddsbook.publish.strategy.state_diagram import MOST_STATES, state_diagram
from oddsbook.support.arithmetic import even_sample

MOST_DOTS = 600
_MOST_NAMED_STATES = 8


def play_figures(book: Playbook) -> dict[str, Figure]:
    """`policy` is the map of the best move or, without choices, the value of each state."""
    best_map, graph, choices = best_move_map(book), book.graph, book.choices
    figures: dict[str, Figure] = {"policy": best_map.figure if best_map else value_chart(book)}
    if len(graph) <= MOST_STATES:
        best = [
            (state, option.index)
            for state in choices.states.tolist()
            for option in book.decision(state).options
            if option.is_best
        ]
        if diagram := state_diagram(graph, book.namer, best, move_colours(choices)):
            figures["states"] = diagram
    return figures


def value_chart(book: Playbook) -> Curves:
    """Against a number that tells the states apart, or else for the first states by name."""
    graph, values = book.graph, book.choices.solved.values
    states = even_sample(np.flatnonzero(~book.choices.flows.is_over).tolist(), MOST_DOTS) or [0]
    heights = [to_float(values[state]) for state in states]
    alt = "The value of each state that is still in play."
    for column in feature_columns(book.namer.features(graph.states[state]) for state in states):
        if column.numeric_levels == len(states):
            name, places = spoken(column.name), [to_float(column.levels[code]) for code in column.codes]
            return Curves(
                alt, name[:1].upper() + name[1:], "Value", [Series("Value", places, heights, "dots")]
            )
    names = [book.words(state) for state in states[:_MOST_NAMED_STATES]]
    return Curves(
        alt, "State", "Value", [Series("Value", range(len(names)), heights[: len(names)], "dots")], names
    )
