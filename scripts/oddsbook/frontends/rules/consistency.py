"""Finds rules that answer differently when asked again, or that tell equal states apart."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from oddsbook.exact.rational import to_fmpq
from oddsbook.frontends.rules.game import ONLY_ARGUMENTS, Rules
from oddsbook.frontends.rules.moves import Offered, asked_afresh, on_one_scale, payoffs_of
from oddsbook.frontends.rules.players import choosers
from oddsbook.frontends.rules.states import MOST_DEPTH, types_in
from oddsbook.model.state_graph import StateGraph
from oddsbook.support.errors import clipped

_Merged = dict[Hashable, Counter[Any]]


def _merged(rules: Rules, offered: Offered) -> _Merged:
    """The moves in a form that neither the order of their outcomes nor repeats can change."""
    players, merged = len(rules.settings.players) or 1, {}
    for name, outcomes in offered.items():
        merged[name] = chances = Counter[Any]()
        payoffs = payoffs_of((reward for _, _, reward in outcomes), players)
        for (chance, target, _), payoff in zip(outcomes, payoffs, strict=True):
            chances[target, payoff] += to_fmpq(chance)
    return merged


def _recorded(graph: StateGraph, number: int) -> _Merged:
    merged = {}
    for name, (targets, lottery) in zip(graph.menus[number].names, graph.moves(number), strict=True):
        merged[name] = chances = Counter[Any]()
        payoffs = zip(*map(lottery.rewards_to, range(len(graph.players) or 1)), strict=True)
        for chance, target, payoff in zip(lottery.chances, targets, payoffs, strict=True):
            chances[graph.states[target], payoff] += chance
    return merged


def _is_as_recorded(graph: StateGraph, number: int, offered: Offered) -> bool:
    """Outcome for outcome, which is quicker to see than that they merge alike."""
    return tuple(offered) == graph.menus[number].names and all(
        lottery.payoffs is None
        and on_one_scale(outcomes) == (list(lottery.weights), lottery.scale)
        and [(target, reward) for _, target, reward in outcomes]
        == [(graph.states[target], reward) for target, reward in zip(targets, lottery.rewards, strict=True)]
        for outcomes, (targets, lottery) in zip(offered.values(), graph.moves(number), strict=True)
    )


@dataclass
class Consistency:
    rules: Rules
    _compared: set[tuple[Any, Any]] = field(default_factory=set)

    def ask_again(self, graph: StateGraph, number: int) -> None:
        state, menu, rules = graph.states[number], graph.menus[number], self.rules
        offered = asked_afresh(rules, state)
        if not _is_as_recorded(graph, number, offered):
            recorded, again = _recorded(graph, number), _merged(rules, offered)
            for name in [*recorded, *again]:
                if recorded.get(name) != again.get(name):
                    fault = f"`moves` answered differently when asked again. It {ONLY_ARGUMENTS}"
                    raise rules.moves.mistake(fault, state, move=name)
        if rules.player and choosers(rules, state, menu.names) != menu.choosers:
            raise rules.player.mistake(
                f"`player` answered differently when asked again. It {ONLY_ARGUMENTS}", state
            )
        known = {graph.states[target]: graph.states[target] for target in graph.successors(number)}
        for outcomes in offered.values():
            for _, target, _ in outcomes:
                self.require_alike(target, known[target])

    def require_alike(self, new: Any, known: Any) -> None:
        """Equal states count as one, which is right only if the rules treat them alike from there on."""
        pairs = [(new, known)]
        for one, other in pairs:
            kinds = types_in(one), types_in(other)
            if kinds[0] == kinds[1] or (one, kinds) in self._compared:
                continue
            self._compared.add((one, kinds))
            ours, theirs = asked_afresh(self.rules, one), asked_afresh(self.rules, other)
            if _merged(self.rules, ours) != _merged(self.rules, theirs):
                fault = (
                    f"the states {clipped(repr(new))} and {clipped(repr(known))} are equal in Python, "
                    'so they count as one, but the rules tell them apart. Rename one, for example to "won"'
                )
                raise self.rules.moves.mistake(fault, one)
            if len(pairs) < MOST_DEPTH:
                for name, outcomes in ours.items():
                    twins = {target: target for _, target, _ in theirs[name]}
                    pairs += [(target, twins[target]) for _, target, _ in outcomes]
