"""Backward induction over every set of cards drawn. Decks with a negative card need it."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from oddsbook.exact.rational import to_fmpq
from oddsbook.families.stopping.outcomes import Outcomes, RuleResult
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.families.stopping.urn import DRAW, STOP, TIE, Array, Urn
from oddsbook.support.arithmetic import ceil_div


def induction(spec: StoppingSpec) -> "Induction":
    urn = Urn(list(spec.points), list(spec.points.values()), spec.jokers)
    value, actions = urn.solve()
    return Induction(spec, urn, to_fmpq(value), actions)


@dataclass(frozen=True)
class Induction:
    spec: StoppingSpec
    urn: Urn
    value: fmpq
    actions: Array

    @property
    def certificate(self) -> dict[str, str]:
        return {"policy": self.actions.tobytes().decode()}

    def threshold(self) -> int | None:
        """A threshold is optimal if every state that it reaches allows the action that it takes there."""
        urn, spec = self.urn, self.spec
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
        exact_type = np.int64 if math.perm(urn.items, len(urn.layers) - 1) < 2**63 else object
        ways: Array = np.ones(1, dtype=exact_type)
        orders, reached = 1, np.zeros(len(urn.scores), dtype=bool)
        stops: dict[tuple[int, int], fmpq] = {}
        for drawn, layer in enumerate(urn.layers):
            reached[layer] = ways != 0
            ends = reached[layer] & ~(draws[layer] & (drawn < urn.items))
            counts: dict[int, int] = defaultdict(int)
            for score, count in zip(urn.scores[layer][ends].tolist(), ways[ends].tolist(), strict=True):
                counts[score] += count
            stops |= {(drawn, score): fmpq(count, orders) for score, count in counts.items()}
            if drawn + 1 < len(urn.layers):
                ways[ends] = 0
                onward: Array = np.zeros(len(urn.layers[drawn + 1]), dtype=exact_type)
                for able, left, following in urn.draws(drawn):
                    onward[following] += ways[able] * left.astype(exact_type)
                ways, orders = onward, orders * (urn.items - drawn)
        return stops, reached

    def outcomes(self) -> Outcomes:
        urn, draws = self.urn, self.actions == DRAW
        stops, reached = self._play(draws)
        threshold = self.threshold()
        results = {limit: _summary(self._play(urn.scores < limit)[0]) for limit in self.spec.thresholds}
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
