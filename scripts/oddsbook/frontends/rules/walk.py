"""The one walk through a game's rules. Every proof trusts it, so it is plain, and tested against a naive one.

States are numbered breadth first. Moves are taken in the order of their names, and the new states
of one move in sorted order, so the numbers do not depend on how the rules iterate over a set.
"""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from oddsbook.frontends.loading import NO_MOVE, LoadedRules, described
from oddsbook.frontends.rules.labels import label, move_key, sort_key
from oddsbook.frontends.rules.moves import ExactReader, Mistake, Outcomes, Reader, as_list, choosers, menu_of
from oddsbook.frontends.rules.states import MOST_DEPTH, MOST_PARTS, identity, is_oversized, state_fault
from oddsbook.model.builder import Builder
from oddsbook.model.model import Menu
from oddsbook.support.errors import OddsbookError
from oddsbook.support.memory import peak_megabytes, require_room
from oddsbook.support.progress import Progress

ONLY_ARGUMENTS = (
    "must depend on its arguments alone, with no random numbers and no changes to shared data, "
    "and a state of your own class needs __eq__ and __hash__"
)
_STATES_BETWEEN_LOOKS = 64
# So many of the first states are asked about again at the end, and then one in so many.
_ALWAYS_ASKED_AGAIN, _ONE_IN, _MOST_ASKED_AGAIN = 6, 8, 300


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
    """A walk that can be taken further. Of the `states` found, those with an entry in `offers` have their moves."""

    def __init__(self, rules: LoadedRules, settings: Settings, reader: Reader | None = None) -> None:
        self.settings, start, self.moves = settings, rules.hook("start", ()), rules.hook("moves")
        for name in ("sees", "player") if not settings.players else ():
            if callable(rules.namespace.get(name)):
                raise OddsbookError(
                    f"{rules.file.name} defines `{name}`, and the config names no players. Add `players: [A, B]` "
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
        states, offers, builder = self.states, self.offers, self.builder
        while (number := len(offers)) < most_states and number < len(states):
            offer, moves = self._ask(states[number])
            for name, (weights, targets, rewards) in zip(offer.names, moves, strict=True):
                builder.add_move(weights, self._numbers_of(targets, number, name), rewards)
            builder.end_state(offer.menu)
            offers.append(offer)
            if number % _STATES_BETWEEN_LOOKS == 0 or number < 64 or len(states) > self.settings.max_states:
                self._require_within_limits(number)

    def is_in_play(self, number: int) -> bool:
        """Of a state that has been found, and not yet given its moves."""
        return bool(self.moves(self.states[number]))

    def finish(self) -> None:
        """Frees what only a further walk would need."""
        self._numbers.clear()

    def _ask(self, state: Any) -> tuple[Offer, list[Outcomes]]:
        name, moves = NO_MOVE, []
        try:
            offered = self.moves.unguarded(state)
            if type(offered) is not dict and not isinstance(offered, Mapping):
                expected = "a dict from each move's name to its outcomes, or {} when the game is over"
                raise Mistake(f"`moves` returned {described(offered)}. Expected {expected}")
            offer = self._offer(state, tuple(offered))
            for name in offer.names:
                listed = offered[name]
                moves.append(self.reader.outcomes(state, listed if type(listed) is list else as_list(listed)))
        except Mistake as mistake:
            raise self.moves.mistake(str(mistake), state, move=name) from None
        except (OddsbookError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise self.moves.raised(error, state) from None
        return offer, moves

    def _offer(self, state: Any, names: tuple[Any, ...]) -> Offer:
        named = self._player(state) if self._player and len(names) > 1 else None
        if (offer := self._known_offers.get(key := (identity(names), identity(named)))) is None:
            players, who = self.settings.players, (0,)
            try:
                who = choosers(named, players) if self._player and len(names) > 1 else who
            except Mistake as mistake:
                assert self._player
                raise self._player.mistake(str(mistake), state) from None
            names = tuple(sorted(names, key=move_key))
            offer = self._known_offers[key] = Offer(menu_of(names, who, players), names)
        return offer

    def _numbers_of(self, targets: list[Any], source: int, name: Any) -> list[Any]:
        try:
            keys = list(map(identity, targets))
            numbers = list(map(self._numbers.get, keys))
        except Exception as error:
            fault = next(filter(None, map(state_fault, targets)), f"cannot be compared ({error})")
            raise self.moves.mistake(f"the next state {fault}", self.states[source], move=name) from None
        if None not in numbers:
            return numbers
        new = [
            (key, state) for key, state, number in zip(keys, targets, numbers, strict=True) if number is None
        ]
        for key, state in sorted(new, key=lambda pair: sort_key(pair[1])) if len(new) > 1 else new:
            if key is not state and (unfit := state_fault(state)):
                raise self.moves.mistake(f"the next state {unfit}", self.states[source], move=name)
            if self._numbers.setdefault(key, len(self.states)) == len(self.states):
                self.states.append(state)
        return list(map(self._numbers.__getitem__, keys))

    def _require_within_limits(self, number: int) -> None:
        states, settings = self.states, self.settings
        self._progress.reached(len(states))
        require_room(None, "listing its states")
        if is_oversized(states[-1]):
            fault, limit = (
                f"a state has grown past {MOST_PARTS:,} entries, letters and digits, or {MOST_DEPTH} levels",
                "",
            )
        elif len(states) > settings.max_states:
            fault, limit = f"the game has more than {settings.max_states:,} states", "max_states"
        elif peak_megabytes() - self._memory_before > settings.max_megabytes:
            fault, limit = (
                f"the first {len(states):,} states take more than {settings.max_megabytes:,} MB",
                "max_megabytes",
            )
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
        """About a sample of the states. Rules that change shared data may answer otherwise after other states."""
        model, count = self.builder.model(), len(self.offers)
        step = max(_ONE_IN, count // _MOST_ASKED_AGAIN)
        for number in [
            *range(min(count, _ALWAYS_ASKED_AGAIN)),
            *range(_ALWAYS_ASKED_AGAIN + step, count, step),
        ]:
            offer, moves = self._ask(state := self.states[number])
            if (
                self._player
                and offer.menu.names == model.menu(number).names
                and offer.menu != model.menu(number)
            ):
                raise self._player.mistake(
                    f"`player` answered differently when asked again. It {ONLY_ARGUMENTS}", state
                )
            recorded = dict(zip(self.offers[number].names, model.moves_in_full(number), strict=True))
            again = {
                name: zip(
                    weights,
                    map(self._numbers.get, map(identity, targets)),
                    map(self.builder.payoff, rewards),
                    strict=True,
                )
                for name, (weights, targets, rewards) in zip(offer.names, moves, strict=True)
            }
            for name in {**recorded, **again}:
                if Counter(recorded.get(name, ())) != Counter(again.get(name, ())):
                    fault = f"`moves` answered differently when asked again. It {ONLY_ARGUMENTS}"
                    raise self.moves.mistake(fault, state, move=name)
