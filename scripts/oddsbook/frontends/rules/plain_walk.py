"""The checker's own walk through the rules. It shares no loop with the solver's, and misses no mistake."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

from oddsbook.frontends.rules.batch import Batch
from oddsbook.frontends.rules.consistency import Consistency
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import in_order, move_key
from oddsbook.frontends.rules.moves import is_usual_reward, usual_form
from oddsbook.frontends.rules.players import choosers
from oddsbook.frontends.rules.states import is_simple, state_fault, types_in
from oddsbook.model.state_graph import Menu, StateGraph
from oddsbook.support.progress import Progress

_STATES_AT_ONCE = 512
_NO_CHANCE: Any = object()


@lru_cache(maxsize=20_000, typed=True)
def _solo_menu(*names: Hashable) -> Menu:
    return Menu(tuple(sorted(names, key=move_key)), (0,) if len(names) > 1 else ())


@lru_cache(maxsize=20_000, typed=True)
def _menu(who: tuple[int, ...], *names: Hashable) -> Menu:
    return Menu(names, who)


@dataclass
class _Reader:
    """Numbers the states breadth first, and the new states of one move in sorted order."""

    rules: Rules
    players: int
    batch: Batch
    states: list[Any]
    numbers: dict[Any, int]
    consistency: Consistency
    # The types in each state that is not simple, and one copy of each such pattern.
    kinds: dict[int, Any]
    patterns: dict[Any, Any] = field(default_factory=dict)

    def add_state(self, state: Any, offered: Any) -> None:
        if type(offered) is not dict:
            offered = usual_form(self.rules, state, offered)
        menu = _solo_menu(*offered)
        for name in menu.names:
            try:
                self._add_move(offered[name])
            except (TypeError, ValueError, OverflowError):
                self.batch.keep_only(len(self.batch.scales))
                offered = usual_form(self.rules, state, offered)
                self._add_move(offered[name])
        if self.players and menu.choosers:
            menu = _menu(choosers(self.rules, state, menu.names), *menu.names)
        self.batch.menus.append(menu)

    def _add_move(self, outcomes: Any) -> None:
        """Raises for a mistake, or for any form but the usual one."""
        if type(outcomes) is not list and type(outcomes) is not tuple:
            raise TypeError("not a list")
        batch, numbers, new = self.batch, self.numbers, []
        last_chance, is_on_scale, all_simple = _NO_CHANCE, True, True
        scale, total = 1, 0
        for outcome in outcomes:
            if type(outcome) is not tuple:
                raise TypeError("not an outcome")
            chance, target, reward = outcome
            if chance is not last_chance:
                if type(chance) is not Fraction and type(chance) is not int:
                    raise TypeError("not an exact chance")
                last_chance = chance
                weight, bottom = chance.as_integer_ratio()
                if weight < 0:
                    raise ValueError("not a probability")
                if not total:
                    scale = bottom
                elif bottom != scale:
                    times, rest = divmod(scale, bottom)
                    if rest:
                        is_on_scale = False
                    else:
                        weight *= times
            if not weight:
                continue
            if (type(reward) is not int or self.players > 2) and not is_usual_reward(reward, self.players):
                raise TypeError("not an exact reward")
            if not is_simple(target):
                all_simple = False
                if state_fault(target):
                    raise ValueError("not a state")
            if (number := numbers.get(target)) is None:
                new.append((len(batch.targets), target))
            batch.targets.append(number)
            batch.terms.append(weight)
            batch.terms.append(reward)
            total += weight
        if not is_on_scale:
            total, scale = batch.reweigh(outcomes)
        if type(total) is not int or total != scale:
            raise ValueError("not probabilities")
        first_new = len(numbers)
        if len(new) == 1:
            ((place, state),) = new
            batch.targets[place] = numbers[state] = first_new
            self.states.append(state)
        elif new:
            self._number(new)
        if not all_simple or (self.kinds and any(map(self.kinds.get, batch.targets[batch.firsts[-1] :]))):
            self._compare_types(outcomes, first_new)
        batch.scales.append(total)
        batch.firsts.append(len(batch.targets))

    def _number(self, new: list[tuple[int, Any]]) -> None:
        """`new` holds each outcome of the newest move that leads to a new state, and that state."""
        for state in in_order([state for _, state in new]):
            self.numbers[state] = len(self.states)
            self.states.append(state)
        for outcome, state in new:
            self.batch.targets[outcome] = self.numbers[state]

    def _compare_types(self, outcomes: Any, first_new: int) -> None:
        following = [target for chance, target, _ in outcomes if chance]
        for state, number in zip(following, self.batch.targets[self.batch.firsts[-1] :], strict=True):
            kind, known = types_in(state), self.states[number]
            if number >= first_new and state is known:
                if not is_simple(state):
                    self.kinds[number] = self.patterns.setdefault(kind, kind)
            elif kind != (self.kinds.get(number) or types_in(known)):
                self.consistency.require_alike(state, known)


def plain_walk(rules: Rules, most_states: int | None = None, packs: bool = False) -> StateGraph:
    """The game, as far as its first `most_states` states. Any beyond are in `states`, but get no moves.

    With `packs`, a large graph keeps its states on disk, and may keep its lotteries flat.
    """
    graph = _walked(rules, rules.settings.max_states if most_states is None else most_states, packs)
    if packs:
        graph.pack_states()
    return graph


def _walked(rules: Rules, most_states: int, packs: bool) -> StateGraph:
    states = [rules.start]
    graph = StateGraph(states, rules.settings.players, rules.settings.minimises)
    kinds = {} if is_simple(rules.start) else {0: types_in(rules.start)}
    reader = _Reader(
        rules, len(graph.players), Batch(graph, packs), states, {rules.start: 0}, Consistency(rules), kinds
    )
    ask, progress = rules.moves.unguarded, Progress("states checked")
    for number, state in enumerate(islice(states, most_states)):
        try:
            offered = ask(state)
        except (Exception, SystemExit) as error:
            raise rules.moves.raised(error, state) from None
        reader.add_state(state, offered)
        if number % _STATES_AT_ONCE == 0:
            reader.batch.hand_over()
            progress.reached(number)
    reader.batch.hand_over()
    return graph
