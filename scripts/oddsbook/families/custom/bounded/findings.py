"""The quantities that follow from a game's bounds and its play, on the solver's walk or the checker's."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.families.custom.asking import questions_of
from oddsbook.families.custom.bounded.spread import extremes_of
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.game import Rules
from oddsbook.model.bounds.enclosure import Enclosure
from oddsbook.model.bounds.flat_game import FlatGame
from oddsbook.model.bounds.play import LOW, Play, undecided_states
from oddsbook.model.bounds.totals import Totals
from oddsbook.model.opponents import remaining_sums
from oddsbook.model.questions import Asked
from oddsbook.model.solution import Solution
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Chain


@dataclass(frozen=True)
class BoundedGame:
    """The first `explored` states are those of the rules. Any others close off an endless game."""

    graphs: Mapping[int, StateGraph]
    explored: int
    play: Play
    enclosure: Enclosure

    @property
    def is_whole(self) -> bool:
        return self.explored == len(self.graphs[LOW])

    def contradicted_state(self, spec: CustomSpec) -> int | None:
        """The first state in play whose bounds lie wholly outside `future_rewards`."""
        if not spec.future_rewards:
            return None
        least, most = (end * (1 << self.enclosure.bits) for end in spec.future_rewards)
        is_outside = (self.enclosure.low > math.floor(most)) | (self.enclosure.high < math.ceil(least))
        is_outside &= np.diff(self.graphs[LOW].first_move) > 0
        return int(is_outside.argmax()) if is_outside[: self.explored].any() else None


@dataclass(frozen=True)
class Findings:
    """`bounded` holds `Bounds`, or tables of them. `extremes` are what a simulation is judged by."""

    bounded: dict[str, Any]
    exact: dict[str, Any] = field(default_factory=dict)
    extremes: dict[str, Any] = field(default_factory=dict)

    def solution(self, spec: CustomSpec, certificate: dict[str, Any]) -> Solution:
        known = dict.fromkeys(self.bounded) | self.exact
        quantities = {name: known[name] for name in spec.glossary if name in known}
        bounds = {name: _as_pairs(self.bounded[name]) for name in quantities if name in self.bounded}
        return Solution(quantities, certificate | self.extremes, bounds=bounds)


def _as_pairs(value: Bounds | dict[str, Bounds]) -> object:
    if isinstance(value, Bounds):
        return [value.low, value.high]
    return {key: _as_pairs(entry) for key, entry in value.items()}


def own_bounds(graph: StateGraph, player: int, first: Bounds) -> Bounds:
    """An opponent's total is a constant less the first player's."""
    if player == 0:
        return first
    sums = remaining_sums(graph)
    assert sums is not None
    return Bounds(to_fraction(sums[0]) - first.high, to_fraction(sums[0]) - first.low)


def explored_questions(spec: CustomSpec, rules: Rules, chain: Chain, explored: int) -> dict[str, Asked]:
    return questions_of(spec, rules, Chain(chain.graph, [s for s in chain.reached if s < explored]))


def findings_of(
    spec: CustomSpec, rules: Rules, game: BoundedGame, enclose: Callable[[FlatGame], Enclosure]
) -> Findings:
    graph, value = game.graphs[LOW], game.enclosure.at(0)
    exact: dict[str, Any] = {"undecided_states": undecided_states(game.graphs, game.play, game.enclosure)}
    totals = Totals(game.play.chain(graph), game.explored, enclose)
    bounded: dict[str, Any] = {"value": value}
    if spec.players:
        bounded["player_values"] = {name: own_bounds(graph, p, value) for p, name in enumerate(spec.players)}
    asked: dict[str, Asked] = {}
    if spec.questions:
        asked = explored_questions(spec, rules, game.play.solved(graph, game.enclosure).chain, game.explored)
    bounded |= {name: totals.answer(question) for name, question in asked.items()}
    extremes = extremes_of(totals, game.enclosure, asked, [] if game.is_whole else spec.future_rewards or [])
    if not game.is_whole:
        return Findings(bounded, exact | {"explored_states": game.explored}, extremes.record())
    exact |= {
        "states": len(graph),
        "reached_states": len(totals.reached),
        "choice_states": sum(len(menu.names) > 1 for menu in graph.menus),
    }
    if extremes.is_event:
        exact["is_probability"] = True
    return Findings(bounded | {"expected_moves": totals.lengths.at(0)}, exact, extremes.record())
