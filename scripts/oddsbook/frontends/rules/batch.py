"""A walk's newest states in plain lists, which are quicker to fill than the graph is."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from oddsbook.frontends.rules.moves import Outcome, as_reward, lottery_paying, on_one_scale
from oddsbook.model.lottery import FlatLotteries, Lottery, extended
from oddsbook.model.state_graph import Menu, StateGraph

_MOST_REMEMBERED = 20_000
# Lotteries go flat once so many differ, unless those are a small share of the moves.
_FLAT_FROM_LOTTERIES = 2_000
_FLAT_FROM_SHARE = 0.1


def _sliceable(terms: list[Any]) -> Sequence[Any]:
    """Bytes are the quickest keys, and dice need no more."""
    try:
        return bytes(terms)
    except (TypeError, ValueError):
        return tuple(terms)


@dataclass(slots=True)
class Batch:
    """Move m has the outcomes from `firsts[m]` up to `firsts[m + 1]`, whose weights sum to `scales[m]`.

    `terms` holds each outcome's weight and then its reward, in the usual form.
    """

    graph: StateGraph
    may_go_flat: bool
    menus: list[Menu] = field(default_factory=list)
    firsts: list[int] = field(default_factory=lambda: [0])
    scales: list[int] = field(default_factory=list)
    targets: list[Any] = field(default_factory=list)
    terms: list[Any] = field(default_factory=list)
    _lotteries: dict[Sequence[Any], Lottery] = field(default_factory=dict)
    _made: int = 0

    def reweigh(self, outcomes: Sequence[Outcome]) -> tuple[int, int]:
        """Put the unfinished move's weights on their least common scale. Returns their sum, and the scale."""
        weights, scale = on_one_scale(outcomes)
        self.terms[2 * self.firsts[-1] :: 2] = weights
        return sum(weights), scale

    def keep_only(self, moves: int) -> None:
        """Drop all later moves, and the outcomes of an unfinished one."""
        stop = self.firsts[moves]
        del self.firsts[moves + 1 :], self.scales[moves:], self.targets[stop:], self.terms[2 * stop :]

    def hand_over(self) -> None:
        """Move it all into the graph."""
        graph, stops = self.graph, array("i")
        extended(stops, self.firsts[1:])
        np.frombuffer(stops, np.intc)[:] += len(graph.targets)
        if isinstance(graph.lotteries, FlatLotteries):
            graph.lotteries.extend(stops, self.terms[::2], self.scales, self._rewards())
        else:
            graph.lotteries += self._shared_lotteries()
            most_shared = max(_FLAT_FROM_LOTTERIES, _FLAT_FROM_SHARE * len(graph.lotteries))
            if self.may_go_flat and self._made > most_shared:
                graph.lotteries = FlatLotteries.of(graph.lotteries)
        counts = [len(menu.names) for menu in self.menus]
        extended(graph.first_move, list(accumulate(counts, initial=graph.first_move.pop())))
        extended(graph.targets, self.targets)
        graph.first_outcome += stops
        graph.menus += self.menus
        self.menus.clear()
        self.keep_only(0)

    def _rewards(self) -> list[Any]:
        rewards = self.terms[1::2]
        return rewards if {int}.issuperset(map(type, rewards)) else list(map(as_reward, rewards))

    def _shared_lotteries(self) -> list[Lottery]:
        terms, known = _sliceable(self.terms), self._lotteries
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        return [
            known.get(own := terms[2 * first : 2 * stop]) or self._new_lottery(own)
            for first, stop in pairwise(self.firsts)
        ]

    def _new_lottery(self, terms: Sequence[Any]) -> Lottery:
        weights, rewards = tuple(terms[::2]), tuple(terms[1::2])
        lottery = self._lotteries[terms] = lottery_paying(weights, rewards, len(self.graph.players))
        self._made += 1
        return lottery
