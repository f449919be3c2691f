"""The solver's walk through the rules. It reads the usual form of a move.

States are numbered breadth first. Moves are taken in the order of their names, and the new states
of one move in sorted order, so the numbers do not depend on how the rules iterate over a set.
"""

import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice
from typing import Any

from oddsbook.frontends.rules.batch import Batch
from oddsbook.frontends.rules.consistency import Consistency
from oddsbook.frontends.rules.floats import SUSPECT, FloatWatch
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import in_order, label, move_key
from oddsbook.frontends.rules.moves import is_usual_reward, usual_form
from oddsbook.frontends.rules.players import choosers
from oddsbook.frontends.rules.states import MOST_DEPTH, MOST_PARTS, is_oversized, is_simple
from oddsbook.model.state_graph import Menu, StateGraph
from oddsbook.support.errors import OddsbookError
from oddsbook.support.memory import peak_megabytes
from oddsbook.support.progress import Progress

# These states are asked about twice, and after them a sample.
_CLOSELY_WATCHED = 100
_SAMPLE_EVERY = 503
_MOST_CACHED = 20_000
# Keeps a key with choosers from equalling any tuple of names.
_CHOSEN = object()
_NO_CHANCE: Any = object()


class LimitReached(OddsbookError):
    def __init__(self, message: str, fault: str) -> None:
        super().__init__(message)
        self.fault = fault


@dataclass
class Walk:
    """A walk that can be taken further. `graph.states` holds the states found, with or without moves yet.

    Its loops run for every outcome, so they only notice that something is amiss. `usual_form` then says what.
    """

    rules: Rules
    graph: StateGraph
    _states: list[Any]
    _numbers: dict[Any, int]
    _consistency: Consistency
    _floats: FloatWatch
    _batch: Batch
    _has_many_players: bool
    _memory_before: float = field(default_factory=peak_megabytes)
    _progress: Progress = field(default_factory=lambda: Progress("states found"))
    # By the names of the moves as the rules list them, and with `players` by who chooses.
    _menus: dict[Any, Menu] = field(default_factory=dict)
    # It is shown the growing graph every few hundred states.
    onlooker: Callable[[StateGraph], None] | None = None

    @classmethod
    def of(cls, rules: Rules, packs: bool = False) -> "Walk":
        states = [rules.start]
        graph = StateGraph(states, rules.settings.players, rules.settings.minimises)
        watches = Consistency(rules), FloatWatch(rules.moves)
        return cls(
            rules, graph, states, {rules.start: 0}, *watches, Batch(graph, packs), len(graph.players) > 2
        )

    def extend(self, most_states: int = sys.maxsize) -> StateGraph:
        """Give the first `most_states` states their moves."""
        graph, ask, limit = self.graph, self.rules.moves.unguarded, self.rules.settings.max_states
        states, batch, watched = self._states, self._batch, len(graph)
        for number, state in enumerate(islice(states, len(graph), most_states), len(graph)):
            try:
                offered = ask(state)
            except (Exception, SystemExit) as error:
                raise self.rules.moves.raised(error, state) from None
            known, moves = len(states), len(batch.scales)
            try:
                self._add(state, offered)
            except OddsbookError:
                raise
            except Exception:
                self._take_back(known, moves)
                self._add(state, usual_form(self.rules, state, offered))
            if number == watched or len(states) > limit:
                self._watch(number)
                watched += 1 if number < _CLOSELY_WATCHED else _SAMPLE_EVERY
        batch.hand_over()
        # Rules that change shared data may answer differently only after other states.
        for number in range(min(len(graph), _CLOSELY_WATCHED)):
            self._consistency.ask_again(graph, number)
        return graph

    def _add(self, state: Any, offered: Any) -> None:
        if type(offered) is not dict:
            raise TypeError("not a dict")
        listed = tuple(offered)
        menu = self._menus.get(listed) or self._new_menu(state, listed)
        for name in menu.names:
            self._add_move(state, offered[name])
        self._batch.menus.append(menu)

    def _add_move(self, state: Any, outcomes: Any) -> None:
        if type(outcomes) is not list and type(outcomes) is not tuple:
            raise TypeError("not a list")
        batch, states, numbers = self._batch, self._states, self._numbers
        known, last_chance, is_on_scale = len(states), _NO_CHANCE, True
        scale, total = 1, 0
        for chance, target, reward in outcomes:
            if chance is not last_chance:
                if type(chance) is not Fraction and type(chance) is not int:
                    raise TypeError("not an exact chance")
                last_chance = chance
                weight, denominator = chance.as_integer_ratio()
                if weight < 0:
                    raise ValueError("not a probability")
                if not total:
                    scale = denominator
                elif denominator != scale:
                    times, rest = divmod(scale, denominator)
                    if rest:
                        is_on_scale = False
                    else:
                        weight *= times
            if weight:
                if type(reward) is not int or (reward and self._has_many_players):
                    self._inspect_reward(state, reward)
                if (number := numbers.get(target)) is None:
                    number = numbers[target] = len(states)
                    states.append(target)
                batch.targets.append(number)
                batch.terms.append(weight)
                batch.terms.append(reward)
                total += weight
        if not is_on_scale:
            total, scale = batch.reweigh(outcomes)
        if type(total) is not int or total != scale:
            raise ValueError("not probabilities")
        if total % SUSPECT == 0:
            self._floats.inspect(state, [total])
        if len(states) > known + 1:
            self._sort_new_states(known)
        batch.scales.append(total)
        batch.firsts.append(len(batch.targets))

    def _inspect_reward(self, state: Any, reward: Any) -> None:
        if not is_usual_reward(reward, len(self.graph.players)):
            raise TypeError("not an exact reward")
        for share in reward if type(reward) is tuple else [reward]:
            if share.denominator % SUSPECT == 0:
                self._floats.inspect(state, [share.denominator])

    def _sort_new_states(self, known: int) -> None:
        """Renumber those after the first `known`, which only the newest move leads to."""
        states, targets, first, moved = self._states, self._batch.targets, self._batch.firsts[-1], {}
        for number, state in enumerate(in_order(states[known:]), known):
            moved[self._numbers[state]] = number
            states[number], self._numbers[state] = state, number
        targets[first:] = [moved.get(target, target) for target in targets[first:]]

    def _take_back(self, known: int, moves: int) -> None:
        """Undo what was added of a state's moves."""
        for state in self._states[known:]:
            del self._numbers[state]
        del self._states[known:]
        self._batch.keep_only(moves)

    def _new_menu(self, state: Any, listed: tuple[Hashable, ...]) -> Menu:
        key: Any = listed
        if self.rules.player and len(listed) > 1:
            named = self.rules.player(state)
            key = _CHOSEN, listed, named if type(named) is str else choosers(self.rules, state, listed)
            if menu := self._menus.get(key):
                return menu
        menu = Menu(tuple(sorted(listed, key=move_key)), choosers(self.rules, state, listed))
        # Names that are equal, such as 1 and True, must still be told apart.
        if len(self._menus) < _MOST_CACHED and is_simple(listed):
            self._menus[key] = menu
        return menu

    def _watch(self, number: int) -> None:
        states, settings = self._states, self.rules.settings
        self._progress.reached(len(states))
        self._batch.hand_over()
        if self.onlooker:
            self.onlooker(self.graph)
        if is_oversized(states[-1]):
            size = f"{MOST_PARTS:,} entries, letters and digits, or {MOST_DEPTH} levels"
            raise self._endless(number, f"a state has grown past {size}", "")
        self._consistency.ask_again(self.graph, number)
        if len(states) > settings.max_states:
            raise self._endless(
                number, f"the game has more than {settings.max_states:,} states", "max_states"
            )
        if peak_megabytes() - self._memory_before > settings.max_megabytes:
            fault = f"the first {len(states):,} states take more than {settings.max_megabytes:,} MB"
            raise self._endless(number, fault, "max_megabytes")

    def _endless(self, number: int, fault: str, limit: str) -> OddsbookError:
        states = self._states
        advice = (
            "Leave out of the state what the future does not depend on, and pay a running total as rewards"
        )
        raised = f". If the game is finite, raise `{limit}`" if limit else ""
        return LimitReached(
            f"{self.rules.moves.place(states[number])}: {fault}, and the search may never end. "
            f"The newest state is {label(states[-1])}. {advice}{raised}. "
            "If the states have no end, give `proved_digits` and `future_rewards`.",
            fault,
        )


def fast_walk(
    rules: Rules, packs: bool = False, onlooker: Callable[[StateGraph], None] | None = None
) -> StateGraph:
    """With `packs`, a large graph keeps its states on disk, and may keep its lotteries flat."""
    graph = replace(Walk.of(rules, packs), onlooker=onlooker).extend()
    if packs:
        graph.pack_states()
    return graph
