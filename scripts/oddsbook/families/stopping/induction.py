"""Backward induction over every hand of drawn cards. Decks with a negative card need it.

A state is the number drawn of each kind of card, coded in mixed radix with the first kind lowest.
States with equally many draws form a layer, and each layer is solved at once.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from oddsbook.families.stopping.spec import Certificate, StoppingSpec
from oddsbook.families.stopping.thresholds import Outcomes, RuleResult
from oddsbook.support.arithmetic import ceil_div
from oddsbook.support.progress import Progress

Array = NDArray[Any]
DRAW, STOP, TIE = b"dst"


@dataclass
class Urn:
    """The states of a deck without replacement, in points."""

    spec: StoppingSpec

    @cached_property
    def counts(self) -> list[int]:
        return list(self.spec.points.values())

    @cached_property
    def strides(self) -> list[int]:
        return [math.prod(count + 1 for count in self.counts[:kind]) for kind in range(len(self.counts))]

    @cached_property
    def largest(self) -> int:
        return sum(abs(points) * count for points, count in self.spec.points.items())

    @cached_property
    def scores(self) -> Array:
        scores: Array = np.zeros(1, dtype=np.int64 if self.largest < 2**62 else object)
        for points, count in self.spec.points.items():
            scores = np.concatenate([scores + points * taken for taken in range(count + 1)])
        return scores

    @cached_property
    def layers(self) -> list[Array]:
        drawn = np.zeros(1, dtype=np.uint16 if self.spec.deck < 2**16 else np.int64)
        for count in self.counts:
            drawn = np.concatenate([drawn + taken for taken in range(count + 1)])
        return np.split(np.argsort(drawn, kind="stable"), np.cumsum(np.bincount(drawn))[:-1])

    @cached_property
    def _place(self) -> Array:
        """Each state's place in its layer."""
        place = np.zeros(len(self.scores), dtype=np.int64)
        for layer in self.layers:
            place[layer] = np.arange(len(layer))
        return place

    def draws(self, drawn: int) -> list[tuple[Array, Array, Array]]:
        """For each kind: the layer's states that can draw it, how many are left, and where they go."""
        layer, by_kind = self.layers[drawn], []
        for stride, count in zip(self.strides, self.counts, strict=True):
            left = count - layer // stride % (count + 1)
            able = np.flatnonzero(left)
            by_kind.append((able, left[able], self._place[layer[able] + stride]))
        return by_kind

    def solve(self) -> "Induction":
        """A layer's values are integers over one denominator: the orderings of what is left to draw."""
        last = len(self.layers) - 1
        fits = math.perm(self.spec.deck, last) * max(self.largest, 1) < 2**63
        number_type = np.int64 if fits else object
        actions = np.zeros(len(self.scores), dtype=np.uint8)
        values: Array = np.zeros(0, dtype=number_type)
        denominator, solved, progress = 1, 0, Progress("states solved", len(self.scores))
        for drawn in range(last, -1, -1):
            progress.reached(solved)
            layer = self.layers[drawn]
            solved += len(layer)
            go_on: Array = np.zeros(len(layer), dtype=number_type)
            if drawn < last:
                denominator *= self.spec.deck - drawn
                for able, left, following in self.draws(drawn):
                    go_on[able] += values[following] * left.astype(number_type)
            keep = self.scores[layer].astype(number_type) * denominator
            if drawn == self.spec.deck:
                actions[layer], values = STOP, keep
            else:
                actions[layer] = np.where(keep > go_on, STOP, np.where(keep < go_on, DRAW, TIE))
                values = np.maximum(keep, go_on)
        return Induction(self, fmpq(int(values[0]), denominator), actions)


@dataclass(frozen=True)
class Induction:
    """The optimal value, and the optimal action at each state."""

    urn: Urn
    value: fmpq
    actions: Array

    @property
    def certificate(self) -> dict[str, str]:
        return Certificate(policy=self.actions.tobytes().decode()).model_dump()

    def threshold(self) -> int | None:
        """A threshold is optimal if every state that it reaches allows the action that it takes there."""
        urn, spec = self.urn, self.urn.spec
        ceiling = urn.largest + 1
        # The lowest threshold that reaches each state.
        opens = np.full(len(urn.scores), ceiling, dtype=urn.scores.dtype)
        opens[0] = 0
        for drawn, layer in enumerate(urn.layers[:-1]):
            onward = np.maximum(opens[layer], urn.scores[layer] + 1)
            for able, _, following in urn.draws(drawn):
                targets = urn.layers[drawn + 1][following]
                opens[targets] = np.minimum(opens[targets], onward[able])
        must_draw, must_stop = self.actions == DRAW, self.actions == STOP
        must_stop[-1] &= spec.jokers > 0
        candidate = max(0, ceil_div(spec.total_points, spec.jokers + 1))
        while len(too_early := urn.scores[must_draw & (opens <= candidate) & (urn.scores >= candidate)]):
            candidate = int(too_early.max()) + 1
        return None if (must_stop & (opens <= candidate) & (urn.scores < candidate)).any() else candidate

    def _play(self, draws: Array) -> tuple[dict[tuple[int, int], fmpq], Array]:
        """The chance of each stop, and the states reached, when drawing at the marked states."""
        urn = self.urn
        exact_type = np.int64 if math.perm(urn.spec.deck, len(urn.layers) - 1) < 2**63 else object
        ways: Array = np.ones(1, dtype=exact_type)
        orders, reached = 1, np.zeros(len(urn.scores), dtype=bool)
        stops: dict[tuple[int, int], fmpq] = {}
        for drawn, layer in enumerate(urn.layers):
            reached[layer] = ways != 0
            ends = reached[layer] & ~(draws[layer] & (drawn < urn.spec.deck))
            counts: dict[int, int] = defaultdict(int)
            for score, count in zip(urn.scores[layer][ends].tolist(), ways[ends].tolist(), strict=True):
                counts[score] += count
            stops |= {(drawn, score): fmpq(count, orders) for score, count in counts.items()}
            if drawn + 1 < len(urn.layers):
                ways[ends] = 0
                onward: Array = np.zeros(len(urn.layers[drawn + 1]), dtype=exact_type)
                for able, left, following in urn.draws(drawn):
                    onward[following] += ways[able] * left.astype(exact_type)
                ways, orders = onward, orders * (urn.spec.deck - drawn)
        return stops, reached

    def outcomes(self) -> Outcomes:
        urn, draws = self.urn, self.actions == DRAW
        stops, reached = self._play(draws)
        threshold = self.threshold()
        results = {limit: _summary(self._play(urn.scores < limit)[0]) for limit in urn.spec.thresholds}
        boundary = {}
        for drawn, layer in enumerate(urn.layers):
            states = layer[reached[layer]]
            if len(states):
                boundary[drawn] = {
                    "highest_draw": max(urn.scores[states[draws[states]]].tolist(), default=None),
                    "lowest_stop": min(urn.scores[states[~draws[states]]].tolist(), default=None),
                }
        ties = sorted(set(urn.scores[reached & (self.actions == TIE)].tolist()))
        return Outcomes(self.value, threshold, _summary(stops).bust, stops, ties, results, boundary)


def _summary(stops: dict[tuple[int, int], fmpq]) -> RuleResult:
    mean = sum((score * chance for (_, score), chance in stops.items()), fmpq(0))
    return RuleResult(mean, 1 - sum(stops.values(), fmpq(0)))
