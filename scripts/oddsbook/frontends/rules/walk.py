"""The one walk through a game's rules. Every proof trusts it, so it is plain, and tested against a naive one.

States are numbered breadth first. Moves are taken in the order of their names, and the new states
of one move in sorted order, so the numbers do not depend on how the rules iterate over a set.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import partial
from itertools import accumulate, groupby, islice
from typing import Any, NamedTuple

from oddsbook.frontends.loading import NO_MOVE, LoadedRules, described
from oddsbook.frontends.rules.labels import label, move_key, sort_key
from oddsbook.frontends.rules.moves import ExactReader, Mistake, Outcomes, Reader, as_list, choosers, menu_of
from oddsbook.frontends.rules.states import (
    MOST_DEPTH,
    MOST_PARTS,
    identities,
    identity,
    is_oversized,
    state_fault,
)
from oddsbook.model.builder import Builder
from oddsbook.model.model import Menu
from oddsbook.support.errors import OddsbookError
from oddsbook.support.memory import peak_megabytes, require_room
from oddsbook.support.progress import Progress

ONLY_ARGUMENTS = (
    "must depend on its arguments alone, with no random numbers and no changes to shared data, "
    "and a state of your own class needs __eq__ and __hash__"
)
_STATES_AT_A_TIME = 100
# So many of the first states are asked about again at the end, and then one in so many.
_ALWAYS_ASKED_AGAIN, _ONE_IN, _MOST_ASKED_AGAIN = 6, 8, 100


class Settings(NamedTuple):
    """What the config adds to the file."""

    players: tuple[str, ...]
    minimises: bool
    max_states: int
    max_megabytes: int


class Offer(NamedTuple):
    """A state's menu, and its moves as the rules name them."""

    menu: Menu
    names: tuple[Any, ...]


class LimitReached(OddsbookError):
    def __init__(self, message: str, fault: str) -> None:
        super().__init__(message)
        self.fault = fault


class Walk:
    """A walk that can be taken further.

    Of the `states` found, those with an entry in `offers` have their moves.
    """

    def __init__(self, rules: LoadedRules, settings: Settings, reader: Reader | None = None) -> None:
        self.settings, start, self.moves = settings, rules.hook("start", ()), rules.hook("moves")
        for name in ("sees", "player") if not settings.players else ():
            if callable(rules.namespace.get(name)):
                raise OddsbookError(
                    f"{rules.file.name} defines `{name}`, and the config names no players. "
                    "Add `players: [A, B]` "
                    f"with their names, or `players: [You]` for one. If `{name}` is only a helper, rename it."
                )
        self._player = rules.hook("player") if len(settings.players) > 1 else None
        self.reader = reader or ExactReader(self.moves, len(settings.players))
        first, again = start(), start()
        if not (fault := state_fault(first) or state_fault(again)) and first != again:
            fault = f"is {label(first)}, and {label(again)} when asked again. It {ONLY_ARGUMENTS}"
        if fault:
            raise OddsbookError(f"{start.place()}: the start state {fault}.")
        self.states, self.offers = [first], list[Offer]()
        self.builder = Builder(settings.players, settings.minimises)
        self._numbers, self._known_offers = {identity(first): 0}, dict[Hashable, Offer]()
        self._memory_before, self._progress = peak_megabytes(), Progress("states found")

    def extend(self, most_states: int) -> None:
        """Give the first `most_states` states their moves."""
        while (first := len(self.offers)) < (stop := min(most_states, len(self.states))):
            # A few states at a time, so that Python's own loops do most of the work for each outcome.
            counts: list[int] = []
            outcomes = Outcomes([], [], [])
            for state in self.states[first : min(stop, first + _STATES_AT_A_TIME)]:
                self.offers.append(self._ask(state, counts, outcomes))
            targets = self._numbers_of(outcomes.targets, counts, first)
            self.builder.add(
                [menu for menu, _ in self.offers[first:]], counts, outcomes.weights, targets, outcomes.rewards
            )
            self._require_within_limits(len(self.offers) - 1)

    def is_in_play(self, number: int) -> bool:
        """Of a state that has been found, and not yet given its moves."""
        return bool(self.moves(self.states[number]))

    def finish(self) -> None:
        """Frees what only a further walk would need."""
        self._numbers.clear()

    def _ask(self, state: Any, counts: list[int], outcomes: Outcomes) -> Offer:
        """Adds the outcomes of each of its moves, and their count."""
        name, (all_weights, all_targets, all_rewards) = NO_MOVE, outcomes
        try:
            offered = self.moves.unguarded(state)
            if type(offered) is not dict and not isinstance(offered, Mapping):
                expected = "a dict from each move's name to its outcomes, or {} when the game is over"
                raise Mistake(f"`moves` returned {described(offered)}. Expected {expected}")
            offer = self._offer(state, tuple(offered))
            for name in offer.names:
                listed = offered[name]
                weights, targets, rewards = self.reader.outcomes(
                    state, listed if type(listed) is list else as_list(listed)
                )
                counts.append(len(weights))
                all_weights += weights
                all_targets += targets
                all_rewards += rewards
        except Mistake as mistake:
            raise self.moves.mistake(str(mistake), state, move=name) from None
        except (OddsbookError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise self.moves.raised(error, state) from None
        return offer

    def _offer(self, state: Any, names: tuple[Any, ...]) -> Offer:
        named = self._player(state) if self._player and len(names) > 1 else None
        if (offer := self._known_offers.get(key := identity((named, *names)))) is None:
            players = self.settings.players
            try:
                who = choosers(named, players) if self._player and len(names) > 1 else (0,)
            except Mistake as mistake:
                assert self._player
                raise self._player.mistake(str(mistake), state) from None
            names = tuple(sorted(names, key=move_key))
            offer = self._known_offers[key] = Offer(menu_of(names, who, players), names)
        return offer

    def _numbers_of(self, targets: list[Any], counts: list[int], first: int) -> Iterator[int]:
        """Of the targets of the newest moves, which belong to the states from `first` on."""
        numbers, ends = self._numbers, list(accumulate(counts))
        try:
            keys = identities(targets)
            earliest = dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
        except Exception as error:
            self._require_fit(targets, range(len(targets)), ends, first)
            raise self.moves.raised(error, self.states[first]) from None
        new = sorted([place for key, place in earliest.items() if key not in numbers])
        self._require_fit(targets, [] if keys is targets else new, ends, first)
        for _, of_one_move in groupby(new, partial(bisect_right, ends)):
            if len(places := list(of_one_move)) > 1:
                places.sort(key=lambda place: sort_key(targets[place]))
            for place in places:
                numbers[keys[place]] = len(self.states)
                self.states.append(targets[place])
        return map(numbers.__getitem__, keys)

    def _require_fit(self, targets: list[Any], places: Iterable[int], ends: list[int], first: int) -> None:
        for place in places:
            if fault := state_fault(targets[place]):
                moves = [
                    (self.states[n], name)
                    for n in range(first, len(self.offers))
                    for name in self.offers[n].names
                ]
                state, name = moves[bisect_right(ends, place)]
                raise self.moves.mistake(f"the next state {fault}", state, move=name)

    def _require_within_limits(self, number: int) -> None:
        states, settings = self.states, self.settings
        self._progress.reached(len(states))
        require_room(None, "listing its states")
        if is_oversized(states[-1]):
            fault = (
                f"a state has grown past {MOST_PARTS:,} entries, letters and digits, or {MOST_DEPTH} levels"
            )
            limit = ""
        elif len(states) > settings.max_states:
            fault, limit = f"the game has more than {settings.max_states:,} states", "max_states"
        elif peak_megabytes() - self._memory_before > settings.max_megabytes:
            fault = f"the first {len(states):,} states take more than {settings.max_megabytes:,} MB"
            limit = "max_megabytes"
        else:
            return
        advice = (
            "Leave out of the state what the future does not depend on, and pay a running total as rewards"
        )
        advice += f". If the game is finite, raise `{limit}`" if limit else ""
        newest = f"The newest state is {label(states[-1])}"
        raise LimitReached(
            f"{self.moves.place(states[number])}: {fault}, and the search may never end. {newest}. {advice}.",
            fault,
        )

    def ask_again(self) -> None:
        """About a sample of the states.

        Rules that change shared data may answer otherwise after other states.
        """
        model, size = self.builder.model(), len(self.offers)
        step = max(_ONE_IN, size // _MOST_ASKED_AGAIN)
        for number in [
            *range(min(size, _ALWAYS_ASKED_AGAIN)),
            *range(_ALWAYS_ASKED_AGAIN + step, size, step),
        ]:
            counts: list[int] = []
            offer = self._ask(state := self.states[number], counts, outcomes := Outcomes([], [], []))
            if (
                self._player
                and offer.menu.names == model.menu(number).names
                and offer.menu != model.menu(number)
            ):
                raise self._player.mistake(
                    f"`player` answered differently when asked again. It {ONLY_ARGUMENTS}", state
                )
            recorded = dict(zip(self.offers[number].names, model.moves_in_full(number), strict=True))
            targets = map(self._numbers.get, identities(outcomes.targets))
            listed = zip(outcomes.weights, targets, map(self.builder.payoff, outcomes.rewards), strict=True)
            again = {
                name: list(islice(listed, count)) for name, count in zip(offer.names, counts, strict=True)
            }
            for name in {**recorded, **again}:
                if Counter(recorded.get(name, ())) != Counter(again.get(name, ())):
                    fault = f"`moves` answered differently when asked again. It {ONLY_ARGUMENTS}"
                    raise self.moves.mistake(fault, state, move=name)
