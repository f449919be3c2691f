"""The best move along one feature: "draw at 12 or less, stop at 15 or more, and in between it depends"."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from oddsbook.frontends.rules.features import in_words, spoken
from oddsbook.model.choices import Choices
from oddsbook.publish.strategy.best_moves import ANY, DEPENDS, BestMoves

_MOST_SPANS = 4
_MOST_FEATURES = 6
_LEAST_SETTLED = 0.7


@dataclass(frozen=True)
class Span:
    """`move` is None where the feature does not settle it."""

    feature: str
    values: str
    move: str | None


def spans(choices: Choices) -> list[Span] | None:
    """For the number that settles most choices, if it settles most of them in a few spans."""
    best, found = BestMoves(choices), []
    numeric = [c for c in choices.columns if c.numeric_levels == len(c.levels) and c.codes.min() >= 0]
    for column in numeric[:_MOST_FEATURES]:
        held = best.cells(column.codes.astype(np.int64), len(column.levels))
        settled = float((held[column.codes] != DEPENDS).mean())
        runs = [list(codes) for _, codes in groupby(np.flatnonzero(held != ANY), key=held.__getitem__)]
        if (
            settled < _LEAST_SETTLED
            or len(runs) > _MOST_SPANS
            or len({held[r[0]] for r in runs} - {DEPENDS}) < 2
        ):
            continue
        listed = []
        for run in runs:
            low, high = in_words(column.levels[run[0]]), in_words(column.levels[run[-1]])
            values = {1: low, 2: f"{low} or {high}"}.get(len(run), f"{low} to {high}")
            if len(run) > 1 and run in (runs[0], runs[-1]):
                values = f"{high} or less" if run is runs[0] else f"{low} or more"
            move = None if held[run[0]] == DEPENDS else best.names[held[run[0]]]
            listed.append(Span(spoken(column.name), values, move))
        found.append((settled, listed))
    return max(found, key=lambda entry: entry[0])[1] if found else None
